"""When pictures were held up to the camera. The card is absent until one has been."""

from typing import Final

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin.refused_pictures import DAYS, Refusals, refused_pictures
from facedesk.core.system.language import show_moment, show_number, tr, trn
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.layout import column
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label

_ROWS_IN_VIEW: Final = 6


class RefusedPictures(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._rows: Rows[Refusals] = Rows(
            [
                Column(tr("When"), lambda each: show_moment(each.time.astimezone(context.zone))),
                Column(tr("Door"), lambda each: each.door),
                Column(tr("Pictures"), lambda each: show_number(each.count), 110, right=True),
            ]
        )
        self._table, self._total = Table(self._rows), Label("", "strong")
        about = tr(
            "Only the time is kept, with no image or name. A real person can be counted too, "
            "if the camera was knocked or something hid the room."
        )
        words = column(self._total, Label(about, "muted", wrap=True), gap=0)
        self._card = Card(words, self._table, title=tr("Refused pictures"))
        self.setLayout(column(self._card))
        self._card.hide()

    def showEvent(self, event: QShowEvent) -> None:
        now = self._context.now()
        self._context.jobs.run(
            lambda store, _: refused_pictures(store, now), self._list, parent=self
        )

    def _list(self, found: list[Refusals]) -> None:
        total = sum(each.count for each in found)
        said = trn(
            "{count} picture in the last {days} days",
            "{count} pictures in the last {days} days",
            total,
        )
        self._total.setText(said.format(count=show_number(total), days=DAYS))
        self._rows.show(found)
        self._table.setColumnHidden(1, not any(each.door for each in found))
        row_height = self._table.verticalHeader().defaultSectionSize()
        self._table.setFixedHeight(row_height * (1 + min(len(found), _ROWS_IN_VIEW)))
        self._card.setVisible(bool(found))
