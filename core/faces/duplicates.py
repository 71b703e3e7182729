"""One face, enrolled under two IDs at two desks that could not see each other."""

import logging
from collections.abc import Mapping

from facedesk.core.faces.matching.gallery import Gallery
from facedesk.core.faces.matching.verdict import Candidate
from facedesk.core.faces.vision.face import Floats
from facedesk.core.store import conflicts, shots
from facedesk.core.store.conflicts import new_faces
from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.store.people import find_person

__all__ = ["mark_duplicates", "new_faces", "resembling"]

_log = logging.getLogger(__name__)


def resembling(gallery: Gallery, person_id: str, templates: Floats) -> tuple[Candidate, ...]:
    """Return the other enrolled people whom these shots of one person would match, best first."""
    probe = gallery.calibration.pool(templates)[0]
    return tuple(
        other
        for other in gallery.rank(probe)
        if other.person != person_id and other.score >= gallery.bar(probe, other)
    )


def mark_duplicates(store: Store, gallery: Gallery, arrived: Mapping[int, str]) -> None:
    """Check faces from other desks as enrollment would have. Both of a pair are asked for a PIN.

    `arrived` is from `new_faces`, called before the gallery was loaded.
    """
    if not arrived:
        return
    known = shots.look_alikes(store)
    pairs = [
        (person, other.person)
        for person in arrived.values()
        if person in gallery
        for other in resembling(gallery, person, gallery.shots(person))
        if (min(person, other.person), max(person, other.person)) not in known
        and conflicts.enrolled_apart(store, person, other.person)
    ]
    gallery.look_alikes.update(person for pair in pairs for person in pair)
    try:
        with store.transaction():
            for first, second in ((find_person(store, a), find_person(store, b)) for a, b in pairs):
                if first and second:
                    shots.add_look_alikes(store, first.uuid, second.uuid)
                    conflicts.add_same_face(store, first.uuid, second.uuid)
            conflicts.forget_new_faces(store, arrived)
    except StorageError as error:
        _log.warning("Faces from other desks will be compared again: %s", error)
