"""Changing a person's details, PIN and badge."""

from dataclasses import replace
from datetime import date, time

from PySide6.QtCore import QLocale, QTime
from PySide6.QtWidgets import QCheckBox, QCompleter, QTimeEdit, QWidget

from facedesk.core.people.pins import has_badge, has_pin, set_badge, set_pin
from facedesk.core.people.roster import departments, get_person, save_person
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import NewPin
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, boxed, column, form, row
from facedesk.gui.widgets.text import Field, Label


class HoursEditor(QWidget):
    """Weekly hours, or none."""

    def __init__(self, expected: Expected | None) -> None:
        super().__init__()
        self._before = expected
        shown = expected or Expected(frozenset(range(5)), time(9), time(17))
        self._wanted = QCheckBox(tr("Has expected hours, to show late and absent"))
        names = (QLocale().dayName(day + 1, QLocale.FormatType.ShortFormat) for day in range(7))
        self._days = [QCheckBox(name) for name in names]
        for day in shown.days:
            self._days[day].setChecked(True)
        self.start = _clock(shown.start, tr("From"))
        self.end = _clock(shown.end, tr("Until"))
        times = row((self.start, 1), Label(tr("until"), "muted"), (self.end, 1))
        details = boxed(column(row(*self._days, gap=6), times))
        self.setLayout(column(self._wanted, details, STRETCH, gap=8))
        details.hide()
        self._wanted.toggled.connect(details.setVisible)
        self._wanted.setChecked(expected is not None)

    def value(self, today: date) -> Expected | None:
        """New hours count from `today`, so that they make nobody late or absent in the past."""
        if not self._wanted.isChecked():
            return None
        days = frozenset(day for day, box in enumerate(self._days) if box.isChecked())
        if not days:
            raise UserError(tr("Choose at least one day."))
        start, end = (time(c.time().hour(), c.time().minute()) for c in (self.start, self.end))
        hours = Expected(days, start, end, today)
        if self._before and replace(self._before, since=today) == hours:
            return self._before
        return hours


class PersonDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        super().__init__(parent, tr("Edit {}").format(person.name), width=560)
        self._context, self._id = context, person.id
        self._name = Field(text=person.name)
        self._department = Field(tr("Optional"), person.department)
        self._department.setCompleter(QCompleter(departments(context.store), self))
        self.hours = HoursEditor(person.expected)
        self.body.addLayout(
            form(
                (tr("ID"), Label(person.id, wrap=True)),
                (tr("Name"), self._name),
                (tr("Department"), self._department),
            )
        )
        self.body.addWidget(self.hours)
        self.add_cancel()
        self.add_action(tr("Save"), self._save)

    def _save(self) -> None:
        store, today = self._context.store, self._context.now().astimezone(self._context.zone)
        with store.transaction():
            # Read again: another program may have deactivated or erased them meanwhile.
            changed = replace(
                get_person(store, self._id),
                name=self._name.text(),
                department=self._department.text(),
                expected=self.hours.value(today.date()),
            )
            save_person(store, changed)


class PinDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        pin, store = NewPin(), context.store
        super().__init__(
            parent,
            tr("PIN for {}").format(person.name),
            pin,
            text=tr("Let them type it. At the desk they give their ID, {}, and this PIN.").format(
                person.id
            ),
        )
        if has_pin(store, person.id):
            self.add_action(tr("Remove PIN"), lambda: set_pin(store, person.id, None), "danger")
        self.add_cancel()
        self.add_action(tr("Save"), lambda: set_pin(store, person.id, pin.value()))


class BadgeDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        code, store = Field(tr("Badge code"), secret=True), context.store

        def save() -> None:
            # If this badge is refused, the next one's code must not be added on to it.
            code.selectAll()
            code.setFocus()
            set_badge(store, person.id, code.text())

        super().__init__(
            parent,
            tr("Badge for {}").format(person.name),
            code,
            text=tr("Hold the badge to the reader, or type its code."),
        )
        if has_badge(store, person.id):
            self.add_action(tr("Remove badge"), lambda: set_badge(store, person.id, None), "danger")
        self.add_cancel()
        self.add_action(tr("Save"), save)


def _clock(shown: time, name: str) -> QTimeEdit:
    clock = QTimeEdit(QTime(shown.hour, shown.minute))
    clock.setDisplayFormat("HH:mm")
    clock.setAccessibleName(name)
    return clock
