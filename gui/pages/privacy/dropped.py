"""People whom a restore dropped. They are on no roster, and can still ask to be erased."""

from facedesk.core.privacy.erasure import dropped_people
from facedesk.core.records.person import Person
from facedesk.core.system.language import tr
from facedesk.gui.pages.privacy.actions import erase_person
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label


class DroppedCard(Card):
    """Hidden while there is nobody."""

    def __init__(self, context: Context) -> None:
        super().__init__(title=tr("Only in a backup"))
        self._context = context
        self._people: Rows[Person] = Rows(
            [Column(tr("Name"), lambda it: it.name), Column(tr("ID"), lambda it: it.id, 160)]
        )
        self._table = Table(self._people)
        advice = tr("A restore dropped them. The backup made before it still has their records.")
        erase = Button(tr("Erase person…"), self._erase, kind="danger")
        self.body.addWidget(self._table)
        self.body.addLayout(row((Label(advice, "muted", wrap=True), 1), erase))
        self.hide()

    def load(self) -> None:
        self._context.jobs.run(
            lambda store, _: dropped_people(store), self._show, parent=self, replaces="dropped"
        )

    def _show(self, people: list[Person]) -> None:
        self._people.show(people)
        self._table.selectRow(0)
        row_height = self._table.verticalHeader().defaultSectionSize()
        self._table.setFixedHeight(row_height * (1 + min(len(people), 5)))
        self.setVisible(bool(people))

    def _erase(self) -> None:
        if (chosen := self._table.selected_row()) is not None:
            erase_person(self, self._context, self._people.rows[chosen], self.load)
