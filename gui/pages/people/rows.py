"""The roster and its portraits, read only as far as they are looked at."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QIcon

from facedesk.core.faces.face_data import crops_of
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.roster import Listed, count_people, search_people
from facedesk.core.records.person import Person
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.site.opening import Store
from facedesk.gui.widgets.pictures import avatar

_PAGE: Final = 100
_PAGES_KEPT: Final = 8
_THUMBNAILS_KEPT: Final = 300
_GONE: Final = Listed(Person("", ""), 0, False, False)
"""Stands in for someone who was erased after the rows were counted."""


class Roster(Sequence[Listed]):
    """The people that a search finds, in order of name."""

    def __init__(
        self, store: Store, text: str, department: str | None, active: bool | None
    ) -> None:
        self._count = count_people(store, text, department=department, active=active)

        @lru_cache(_PAGES_KEPT)
        def page(number: int) -> list[Listed]:
            return search_people(
                store,
                text,
                department=department,
                active=active,
                limit=_PAGE,
                offset=number * _PAGE,
            )

        self._page = page

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: Any) -> Any:
        number, place = divmod(range(self._count)[position], _PAGE)
        page = self._page(number)
        return page[place] if place < len(page) else _GONE

    def find_near(self, person_id: str, position: int) -> int | None:
        """Return a person's row, if it is still close to where it was."""
        nearby = range(max(position - _PAGE, 0), min(position + _PAGE, self._count))
        return next((row for row in nearby if self[row].person.id == person_id), None)


class Portraits(QObject):
    """People's pictures. Without the key to face data there are none, and `failed` says why."""

    failed = Signal(str)

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self._locked = False
        self._thumbnails: dict[tuple[str, str], QIcon] = {}

    def forget(self) -> None:
        self._locked = False
        self._thumbnails.clear()

    def shots(self, person_id: str, size: int, limit: int | None = None) -> dict[str, Image]:
        """Return a person's portraits by shot ID, sharp at 200% scale."""
        try:
            crops = [] if self._locked else crops_of(self._store, person_id, limit)
        except KeyUnavailable as error:
            # A locked keyring would otherwise ask for its password once for every row.
            self._locked, crops = True, []
            self.failed.emit(str(error))
        return {shot_id: Shot.from_bytes(crop).portrait(2 * size) for shot_id, crop in crops}

    def thumbnail(self, listed: Listed) -> QIcon:
        key = listed.person.id, listed.person.name
        if key not in self._thumbnails:
            if len(self._thumbnails) == _THUMBNAILS_KEPT:
                del self._thumbnails[next(iter(self._thumbnails))]
            shots = self.shots(listed.person.id, 32, limit=1) if listed.shots else {}
            picture = avatar(listed.person.name, next(iter(shots.values()), None), 32)
            icon = self._thumbnails[key] = QIcon(picture)
            # Otherwise Qt tints the face in the selected row.
            icon.addPixmap(picture, QIcon.Mode.Selected)
        return self._thumbnails[key]
