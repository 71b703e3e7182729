"""Showing and choosing an enrolled person."""

from contextlib import suppress
from typing import Final

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QLabel

from facedesk.core.faces.face_data import crops_of
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.roster import find_person, search_people
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.widgets.pictures import avatar
from facedesk.gui.widgets.text import Field

_SUGGESTIONS: Final = 8


def picture(image: Image | None, size: int, name: str = "", radius: float | None = None) -> QLabel:
    label = QLabel()
    label.setPixmap(avatar(name, image, size, radius))
    label.setFixedSize(size, size)
    return label


def portrait(store: Store, person: Person, size: int) -> QLabel:
    """Return the person's first shot, or their initials."""
    image = None
    with suppress(UserError):
        for _, crop in crops_of(store, person.id, limit=1):
            image = Shot.from_bytes(crop).portrait(2 * size)
    return picture(image, size, person.name)


class PersonField(Field):
    """Suggests people as a name or an ID is typed."""

    picked = Signal(Person)

    def __init__(self, store: Store, placeholder: str) -> None:
        super().__init__(placeholder)
        self._store = store
        self._suggested: dict[str, Person] = {}
        self._list = QStringListModel(self)
        completer = QCompleter(self._list, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.setCompleter(completer)
        # Queued, so that it follows the completer's own filling of the field.
        completer.activated.connect(self._pick, Qt.ConnectionType.QueuedConnection)
        self.textEdited.connect(self._suggest)

    @property
    def suggested(self) -> Person | None:
        """The suggestion that stands in the field, if one does."""
        return self._suggested.get(self.text())

    def person(self) -> Person:
        text = self.text()
        if chosen := self.suggested or find_person(self._store, text):
            return chosen
        found = search_people(self._store, text, limit=2) if text.strip() else []
        if len(found) != 1:
            raise UserError(tr("Type a name or an ID, and choose one person from the list."))
        return found[0].person

    def _suggest(self, text: str) -> None:
        found = (listed.person for listed in search_people(self._store, text, limit=_SUGGESTIONS))
        self._suggested = {f"{person.name} ({person.id})": person for person in found}
        self._list.setStringList(list(self._suggested))

    def _pick(self, text: str) -> None:
        if person := self._suggested.get(text):
            self.picked.emit(person)
