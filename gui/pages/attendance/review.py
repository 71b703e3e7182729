"""Working through the stays that need checking, a press each."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from facedesk.core.hours import fixes
from facedesk.core.hours.fixes import Fix
from facedesk.core.hours.stays import Stay
from facedesk.core.records.days import Days
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import describe
from facedesk.core.system.language import tr
from facedesk.gui.pages.attendance.asking import AuthorField
from facedesk.gui.pages.attendance.corrections import DayDialog, closed_notice
from facedesk.gui.pages.attendance.tables import Tables
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, form, row
from facedesk.gui.widgets.table import Table
from facedesk.gui.widgets.text import Label


class ReviewDialog(Dialog):
    """Enter accepts the suggestion for the chosen stay, and the next one takes its place."""

    def __init__(self, parent: QWidget, context: Context, days: Days, stays: list[Stay]) -> None:
        super().__init__(parent, tr("Stays to check"), width=940)
        self._context, self._days = context, days
        self._fixes: list[Fix] = []
        self._rows = Tables(context, self).stays()
        done = EmptyState("check-circle", tr("All settled"), tr("Nothing is left to check."))
        self.table = Table(self._rows, done)
        self.table.setMinimumHeight(250)
        self.table.selectionModel().selectionChanged.connect(self._suggest)
        self._choices = [
            Button("", partial(self._accept_fix, 0), kind="primary"),
            Button("", partial(self._accept_fix, 1)),
        ]
        self._choices[0].setDefault(True)
        self._edit = Button(tr("Correct by hand"), self._correct, icon="pencil-simple")
        self._edit.setShortcut(Qt.Key.Key_F2)
        self._author, self._note = AuthorField(context, self), Label("", "caption", wrap=True)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(*self._choices, self._edit, STRETCH))
        self.body.addWidget(self._note)
        self.body.addLayout(form(*self._author.rows))
        self.add_cancel(tr("Close"))
        self._show(stays, 0)

    @property
    def _stay(self) -> Stay | None:
        place = self.table.selected_row()
        return None if place is None else self._rows.rows[place]

    def _show(self, stays: list[Stay], place: int) -> None:
        self._rows.show(stays)
        self.table.setEnabled(True)
        self.table.selectRow(min(place, len(stays) - 1))
        self.table.setFocus()
        if not stays:
            self._suggest()

    def _suggest(self) -> None:
        stay, now = self._stay, self._context.now()
        self._offer(stay, [])
        self._edit.setEnabled(stay is not None)
        keys = tr(
            "Enter accepts the first suggestion, the arrows move on, and F2 corrects by hand."
        )
        self._note.setText(f"{keys} {closed_notice(self._context, stay.workday)}" if stay else "")
        if stay:
            self._context.jobs.run(
                lambda store, _: fixes.suggest(store, stay, now),
                partial(self._offer, stay),
                parent=self,
                replaces="suggestion",
            )

    def _offer(self, stay: Stay | None, found: list[Fix]) -> None:
        if stay == self._stay:
            self._fixes = found
            for button, fix in zip_longest(self._choices, found):
                button.setVisible(fix is not None)
                button.setText(fix.words if fix else "")

    def _accept_fix(self, number: int) -> None:
        if (stay := self._stay) and number < len(self._fixes):
            fix, author, now = self._fixes[number], self._author.text(), self._context.now()
            self.problem.say("")
            self._offer(stay, [])
            self.table.setEnabled(False)
            self._context.jobs.write(
                lambda store: fixes.apply(store, fix, author, now),
                lambda _: self._read_again(stay),
                parent=self,
                failed=self._refused,
            )

    def _refused(self, error: Exception) -> None:
        self.problem.say(describe(error), "bad")
        self.table.setEnabled(True)
        self._suggest()
        (self._author if self._author.rows and not self._author.text() else self.table).setFocus()

    def _correct(self) -> None:
        if stay := self._stay:
            DayDialog(self, self._context, stay.person, stay.workday, stay).ask()
            self._read_again(stay)

    def _read_again(self, stay: Stay) -> None:
        """One fix can settle the same person's other days, so all of theirs are read anew."""
        before, days, now = list(self._rows.rows), self._days, self._context.now()
        first = next(n for n, other in enumerate(before) if other.person.id == stay.person.id)
        others = [other for other in before if other.person.id != stay.person.id]

        def read(store: Store, _: object) -> list[Stay]:
            return fixes.exceptions(store, days, now, stay.person.id)

        def show(own: list[Stay]) -> None:
            passed = sum(other.time < stay.time for other in own)
            self._show([*others[:first], *own, *others[first:]], first + passed)

        self._context.jobs.run(read, show, parent=self)
