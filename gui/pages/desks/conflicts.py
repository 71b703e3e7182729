"""The list of conflicts, each with its choices."""

from functools import partial
from typing import Final

from PySide6.QtWidgets import QComboBox, QWidget

from facedesk.core.sync.conflicts import Conflict, list_conflicts, resolve_conflict
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card, EmptyState
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import clear, column, row, scrolling
from facedesk.gui.widgets.text import Label

_MOST_SHOWN: Final = 20


class ConflictsDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        self._context, self._list = context, column()
        self._shown: object = None
        area = scrolling(self._list)
        area.setMinimumHeight(330)
        advice = tr("Two desks did these while they were apart. Both sides have been kept.")
        super().__init__(parent, tr("Conflicts"), (area, 1), text=advice, width=760)
        self.add_cancel(tr("Close"))
        context.changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        self._context.jobs.run(
            lambda store, _: list_conflicts(store), self._show, parent=self, replaces="conflicts"
        )

    def _show(self, conflicts: list[Conflict]) -> None:
        # Building it again at every punch would take a choice out of the user's hands.
        shown = [(conflict.key, conflict.description) for conflict in conflicts[:_MOST_SHOWN]]
        if shown == self._shown:
            return
        self._shown = shown
        clear(self._list)
        for conflict in conflicts[:_MOST_SHOWN]:
            self._list.addWidget(self._card(conflict))
        if conflicts:
            self._list.addStretch(1)
        else:
            self._list.addWidget(EmptyState("check-circle", tr("There are no conflicts.")))

    def _card(self, conflict: Conflict) -> Card:
        choices = QComboBox(placeholderText=tr("Choose…"), minimumContentsLength=20)
        choices.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        choices.setAccessibleName(conflict.description)
        choices.addItems([choice.label for choice in conflict.choices])
        resolve = Button(tr("Resolve"), lambda: self._resolve(conflict, choices.currentIndex() + 1))
        resolve.setEnabled(False)
        choices.currentIndexChanged.connect(lambda: resolve.setEnabled(True))
        return Card(Label(conflict.description, wrap=True), row((choices, 1), resolve), margin=16)

    def _resolve(self, conflict: Conflict, choice: int) -> None:
        work = partial(resolve_conflict, key=conflict.key, choice=choice)
        self._context.jobs.write(work, self._context.notify, parent=self)
