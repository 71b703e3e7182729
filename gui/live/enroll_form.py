"""Who is being enrolled, and their PIN and badge."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QStringListModel
from PySide6.QtWidgets import QCompleter

from facedesk.core.people.pins import check_pin_form, set_badge, set_pin
from facedesk.core.people.roster import departments, find_person, next_free_id, save_person
from facedesk.core.records.person import Person, check_person
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.text import Field


@dataclass(frozen=True, slots=True)
class Applicant:
    """A blank `pin` or `badge` leaves what is on file."""

    person: Person
    pin: str
    badge: str

    def save(self, store: Store) -> None:
        with store.transaction():
            save_person(store, self.person)
            if self.pin:
                set_pin(store, self.person.id, self.pin)
            if self.badge:
                set_badge(store, self.person.id, self.badge)


class EnrollForm(QObject):
    """Two groups of fields, `details` and `credentials`, for the panel to place."""

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.name = Field(tr("Name"))
        self.id = Field(tr("ID (optional)"))
        self.department = Field(tr("Department"))
        self.pin = Field(tr("PIN (optional)"), secret=True)
        self.badge = Field(tr("Badge (scan it)"), secret=True)
        self._departments = QStringListModel(self)
        self.department.setCompleter(QCompleter(self._departments, self))
        self.department.textEdited.connect(self._list_departments)
        self.id.editingFinished.connect(self._fill_from_roster)
        self.details = column(self.name, row(self.id, self.department, gap=8), gap=8)
        self.credentials = row(self.pin, self.badge, gap=8)

    def show(self, person: Person | None) -> None:
        """Fill in someone who is on the roster, or empty the form."""
        shown = (person.name, person.id, person.department) if person else ("", "", "")
        for field, text in zip((self.name, self.id, self.department), shown, strict=True):
            field.setText(text)
            field.setEnabled(person is None)
        self.pin.setText("")
        self.badge.setText("")

    def read(self) -> Applicant:
        """Return what was typed, or raise `UserError`."""
        person_id = self.id.text().strip() or next_free_id(self._store)
        person = check_person(Person(person_id, self.name.text(), self.department.text()))
        if self.pin.text():
            check_pin_form(self.pin.text())
        if known := find_person(self._store, person.id):
            person = replace(
                known, name=person.name, department=person.department or known.department
            )
        return Applicant(person, self.pin.text(), self.badge.text())

    def _list_departments(self, text: str) -> None:
        if len(text) == 1:
            self._departments.setStringList(departments(self._store))

    def _fill_from_roster(self) -> None:
        if not self.name.text() and (known := find_person(self._store, self.id.text())):
            self.name.setText(known.name)
            self.department.setText(known.department)
