"""From shots to a saved person."""

from collections.abc import Sequence
from typing import Final

from facedesk.core.faces import face_data
from facedesk.core.faces.matching.gallery import template_bytes
from facedesk.core.faces.matching.verdict import Candidate
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.face import Floats
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.roster import save_person
from facedesk.core.people.shot_review import review_templates
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.text import normal_id
from facedesk.core.system.errors import UserError

MOST_SHOTS: Final = 100
"""For one person, over all their looks."""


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
        raise UserError("Take at least one shot.")
    recogniser.refresh()
    templates = recogniser.engine.templates(shots)
    found = review_templates(recogniser.gallery, normal_id(person.id), templates)
    if found.foreign:
        numbers = ", ".join(str(position + 1) for position in found.foreign)
        raise UserError(f"These shots are not of the same person as the others: {numbers}.")
    if found.duplicate and not different_person:
        raise UserError(f"This face is already enrolled, under the ID {found.duplicate.person}.")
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
    stored = [(s.to_bytes(), template_bytes(t)) for s, t in zip(shots, templates, strict=True)]
    with store.transaction():
        was_current = store.revision("faces") == recogniser.faces_revision
        person = save_person(store, person)
        if len(face_data.shot_ids(store, person.id)) + len(shots) > MOST_SHOTS:
            raise UserError(f"One person can have at most {MOST_SHOTS} shots. Remove some first.")
        face_data.add_shots(store, person.id, recogniser.engine.template_kind, stored, consent)
        for other in look_alikes:
            face_data.mark_look_alikes(store, person.id, other.person)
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
