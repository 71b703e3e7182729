"""Changing a person's details, PIN and badge."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtWidgets import QCheckBox, QCompleter, QWidget

from facedesk.core.people.pins import has_badge, has_pin, set_badge, set_pin
from facedesk.core.people.roster import change_person, departments
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.language import LANGUAGES, tr
from facedesk.gui.pages.common.dates import DateField
from facedesk.gui.pages.common.fields import Choice, NewPin
from facedesk.gui.pages.common.hours import HoursEditor
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.badge import BadgeField
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import form, row
from facedesk.gui.widgets.text import Field, Label


class OptionalDay(QWidget):
    """A date, or none while its box is clear."""

    def __init__(self, name: str, day: date | None, today: date) -> None:
        super().__init__()
        self.wanted, self.field = QCheckBox(), DateField(name, day or today)
        self.wanted.setAccessibleName(name)
        self.wanted.setChecked(day is not None)
        self.field.setEnabled(day is not None)
        self.wanted.toggled.connect(self.field.setEnabled)
        self.setLayout(row(self.wanted, (self.field, 1), gap=4))

    def value(self) -> date | None:
        return self.field.day if self.wanted.isChecked() else None


class PersonDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        super().__init__(parent, tr("Edit {}").format(person.name), width=640)
        self._person, today = person, context.now().astimezone(context.zone).date()
        self._name = Field(text=person.name)
        self._department = Field(tr("Optional"), person.department)
        self._department.setCompleter(QCompleter(departments(context.store), self))
        self.hours = HoursEditor(person.expected)
        self._payroll_id = Field(tr("Only if it differs from their ID"), person.payroll_id)
        self.language = Choice()
        for code, name in {"": tr("The site's"), **LANGUAGES}.items():
            self.language.addItem(name, code)
        if self.language.findData(person.language) < 0:
            self.language.addItem(person.language, person.language)
        self.language.setCurrentIndex(self.language.findData(person.language))
        self.first_day = OptionalDay(tr("First day"), person.first_day, today)
        self.last_day = OptionalDay(tr("Last day"), person.last_day, today)
        days = row((self.first_day, 1), 6, Label(tr("Last day"), "muted"), (self.last_day, 1))
        self.body.addLayout(
            form(
                (tr("Name"), self._name),
                (tr("Department"), self._department),
                (tr("Expected hours"), self.hours),
                (tr("Language"), self.language),
                (tr("Payroll ID"), self._payroll_id),
                (tr("First day"), days),
            )
        )
        self.add_cancel()
        context.jobs.add_write(self, tr("Save"), self._prepare)

    def _prepare(self) -> Callable[[Store], Person]:
        typed = {
            "name": self._name.text(),
            "department": self._department.text(),
            "expected": self.hours.value(),
            "language": self.language.currentData(),
            "payroll_id": self._payroll_id.text(),
            "first_day": self.first_day.value(),
            "last_day": self.last_day.value(),
        }
        # Another desk may have changed the other fields while the form was open.
        changed = {name: new for name, new in typed.items() if new != getattr(self._person, name)}
        return partial(change_person, person_id=self._person.id, **changed)


class PinDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        pin, save = NewPin(), partial(set_pin, person_id=person.id)
        text = tr("Let them type it. At the desk they give their ID, {}, and this PIN.")
        super().__init__(
            parent, tr("PIN for {}").format(person.name), pin, text=text.format(person.id)
        )
        offer = partial(context.jobs.add_write, self)
        if has_pin(context.store, person.id):
            offer(tr("Remove PIN"), lambda: partial(save, pin=None), kind="danger")
        self.add_cancel()
        offer(tr("Save"), lambda: partial(save, pin=pin.value()))


class BadgeDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        code, save = BadgeField(tr("Badge code")), partial(set_badge, person_id=person.id)

        def prepare() -> Callable[[Store], None]:
            # If this badge is refused, the next one's code must not be added on to it.
            code.selectAll()
            code.setFocus()
            return partial(save, code=code.text())

        text = tr("Hold the badge to the reader, or type its code.")
        super().__init__(parent, tr("Badge for {}").format(person.name), code, text=text)
        offer = partial(context.jobs.add_write, self)
        if has_badge(context.store, person.id):
            offer(tr("Remove badge"), lambda: partial(save, code=None), kind="danger")
        self.add_cancel()
        offer(tr("Save"), prepare)
