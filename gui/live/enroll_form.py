"""Who is being enrolled, and their PIN and badge."""

from PySide6.QtCore import QObject, QStringListModel, Signal
from PySide6.QtWidgets import QCompleter

from facedesk.core.people.enrollment_steps import Draft
from facedesk.core.people.roster import departments, find_person
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.gui.live.people import PersonField
from facedesk.gui.widgets.badge import BadgeField
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.text import Field


class EnrollForm(QObject):
    """Two groups of fields, `details` and `credentials`, for the panel to place."""

    found = Signal(Person)
    """Someone on the roster has been picked, by their name or their ID."""

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.name = PersonField(store, tr("Name"))
        self.id = Field(tr("ID (optional)"))
        self.department = Field(tr("Department"))
        self.pin = Field(tr("PIN (optional)"), secret=True)
        self.badge = BadgeField()
        self._departments = QStringListModel(self)
        self.department.setCompleter(QCompleter(self._departments, self))
        self.department.textEdited.connect(self._list_departments)
        self.name.picked.connect(self.found)
        self.id.editingFinished.connect(self._find_by_id)
        self.details = column(self.name, row(self.id, self.department, gap=8), gap=8)
        self.credentials = row(self.pin, self.badge, gap=8)

    def show(self, person: Person | None) -> None:
        """Fill in someone who is on the roster, or empty the form."""
        shown = (person.name, person.id, person.department) if person else ("", "", "")
        for field, text in zip((self.name, self.id, self.department), shown, strict=True):
            field.setText(text)
            field.setEnabled(person is None)
        if person is None:
            self.pin.setText("")
            self.badge.setText("")

    def read(self) -> Draft:
        fields = (self.name, self.id, self.department, self.pin, self.badge)
        name, person_id, department, pin, badge = (field.text() for field in fields)
        if not person_id and (listed := self.name.suggested):
            name, person_id = listed.name, listed.id
        return Draft(name.strip(), person_id, department, pin, badge)

    def _list_departments(self, text: str) -> None:
        if len(text) == 1:
            self._departments.setStringList(departments(self._store))

    def _find_by_id(self) -> None:
        if not self.name.text() and (known := find_person(self._store, self.id.text())):
            self.found.emit(known)
