"""Asking who something is about, and who is doing it."""

from PySide6.QtWidgets import QWidget

from facedesk.core.people.roster import find_person, get_person, search_people
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.text import Field, Label


class PersonField(Field):
    """Takes an ID, or enough of a name to fit one person. `found` shows who that is."""

    def __init__(self, context: Context, person: Person | None) -> None:
        super().__init__(tr("ID, or search by name"), person.id if person else "")
        self._context = context
        self.found = Label(person.name if person else "—", "strong", wrap=True)
        self.textChanged.connect(self._show_name)

    @property
    def rows(self) -> list[tuple[str, QWidget]]:
        return [(tr("Person"), self), (tr("Name"), self.found)]

    def person(self) -> Person:
        store, typed = self._context.store, check_text(self.text(), later("Person"))
        fitting = [] if find_person(store, typed) else self._fitting()
        return fitting[0] if len(fitting) == 1 else get_person(store, typed)

    def _fitting(self) -> list[Person]:
        operator = self._context.operator
        found = (x.person for x in search_people(self._context.store, self.text(), limit=50))
        return [x for x in found if not operator or operator.may(Role.MANAGER, x.department)][:3]

    def _show_name(self) -> None:
        try:
            person = self.person()
        except UserError:
            self.found.setText(", ".join(f"{x.name} ({x.id})?" for x in self._fitting()))
        else:
            self.found.setText(f"{person.name} ({person.id})")


class AuthorField(Field):
    """Needed only where nobody is signed in; otherwise the operator's name is used."""

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__()
        self.setParent(parent)
        self.rows: list[tuple[str, QWidget]] = [] if context.operator else [(tr("Your name"), self)]
        if not self.rows:
            self.hide()
