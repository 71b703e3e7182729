"""From shots to a saved person."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from facedesk.core.faces import face_data
from facedesk.core.faces.engine import Engine, ShotRefused
from facedesk.core.faces.matching.gallery import template_bytes
from facedesk.core.faces.matching.verdict import Candidate
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.face import Floats
from facedesk.core.faces.vision.images import UnreadablePhoto, read_photo
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.roster import find_person, save_person
from facedesk.core.people.shot_review import review_templates, take_shot
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person, check_person
from facedesk.core.records.text import folded, normal_id, tidy
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

MOST_SHOTS: Final = 100
"""For one person, over all their looks."""


def same_name(one: str, other: str) -> bool:
    return folded(tidy(one)) == folded(tidy(other))


def record_for(store: Store, person_id: str, name: str = "", department: str = "") -> Person:
    """Return the record to which an enrollment under this ID belongs: the roster's, or a new one.

    An ID that is held under another name is refused, or the face would check in as someone else.
    A record that has only its ID for a name may be given one.
    """
    person = find_person(store, person_id) or Person(person_id, person_id)
    if name and person.name == person.id:
        person = replace(person, name=name)
    elif name and not same_name(name, person.name):
        raise UserError(tr("The ID {} belongs to {}.").format(person.id, person.name))
    return check_person(replace(person, department=tidy(department) or person.department))


def shots_from_photos(engine: Engine, paths: Sequence[Path]) -> tuple[list[Shot], list[str]]:
    """Return a shot of each usable photo, and what is wrong with each of the others."""
    shots, problems = [], []
    for path in paths[:MOST_SHOTS]:
        try:
            shots.append(take_shot(engine, read_photo(path)))
        except UnreadablePhoto as error:
            problems.append(f"{path.name}: {error.cause}.")
        except ShotRefused as error:
            problems.append(f"{path.name}: {error}")
    return shots, problems


def enroll(
    recogniser: Recogniser,
    person: Person,
    shots: Sequence[Shot],
    consent: Consent | None,
    different_person: bool = False,
) -> Person:
    """Save a person and their shots in one transaction. They can check in at once.

    A face that is already enrolled is refused unless it is said to be a `different_person`, and
    then the desk will ask both for a PIN.
    """
    if not shots:
        raise UserError(tr("Take at least one shot."))
    recogniser.refresh()
    templates = recogniser.engine.templates(shots)
    found = review_templates(recogniser.gallery, normal_id(person.id), templates)
    if found.foreign:
        numbers = ", ".join(str(position + 1) for position in found.foreign)
        message = tr("These shots are not of the same person as the others: {}.")
        raise UserError(message.format(numbers))
    if found.duplicate and not different_person:
        message = tr("This face is already enrolled, under the ID {}.")
        raise UserError(message.format(found.duplicate.person))
    return save(recogniser, person, shots, templates, consent, found.look_alikes)


def save(
    recogniser: Recogniser,
    person: Person,
    shots: Sequence[Shot],
    templates: Floats,
    consent: Consent | None,
    look_alikes: Sequence[Candidate],
) -> Person:
    """Commit shots that have been reviewed."""
    store, gallery = recogniser.store, recogniser.gallery
    with store.transaction():
        was_current = store.revision("faces") == recogniser.faces_revision
        record_for(store, person.id, person.name)
        person = save_person(store, person)
        kind = recogniser.engine.template_kind
        store_shots(store, person.id, shots, templates, kind, consent, look_alikes)
        revision = store.revision("faces")
    # Loading the whole gallery again for each person would make a large import quadratic.
    if was_current:
        gallery.add(person.id, templates)
        gallery.look_alikes.update(
            id_ for other in look_alikes for id_ in (person.id, other.person)
        )
        recogniser.faces_revision = revision
    recogniser.refresh()
    return person


def store_shots(
    store: Store,
    person_id: str,
    shots: Sequence[Shot],
    templates: Floats,
    kind: str,
    consent: Consent | None,
    look_alikes: Sequence[Candidate],
) -> None:
    """Add shots to someone on the roster, within the caller's transaction."""
    if len(face_data.shot_ids(store, person_id)) + len(shots) > MOST_SHOTS:
        message = tr("One person can have at most {} shots. Remove some first.")
        raise UserError(message.format(MOST_SHOTS))
    stored = [(s.to_bytes(), template_bytes(t)) for s, t in zip(shots, templates, strict=True)]
    face_data.add_shots(store, person_id, kind, stored, consent)
    for other in look_alikes:
        face_data.mark_look_alikes(store, person_id, other.person)
