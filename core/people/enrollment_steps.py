"""Enrolling at the desk, as a state machine with no window.

A `Draft` is the whole state. `next_step` says what it needs before it can be saved; the caller
gets that, puts it in the draft, and asks again.
"""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.face import Floats
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.enrollment import record_for, same_name, store_shots
from facedesk.core.people.pins import check_pin_form, set_badge, set_pin
from facedesk.core.people.roster import get_person, next_free_id, save_person, search_people
from facedesk.core.people.shot_review import Review, review_templates
from facedesk.core.privacy.consent import has_consent
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text, normal_id
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr


@dataclass(frozen=True, slots=True)
class Agreement:
    """The consent of the person called `name`. A blank `language` is the site's."""

    name: str
    consent: Consent
    language: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Encoded:
    """A draft's templates, the kind of encoder that made them, and what they showed."""

    templates: Floats
    kind: str
    review: Review


@dataclass(frozen=True, slots=True)
class Draft:
    """A blank `person_id` is a new person. A blank `pin` or `badge` leaves what is on file."""

    name: str
    person_id: str = ""
    department: str = ""
    pin: str = ""
    badge: str = ""
    shots: tuple[Shot, ...] = ()
    agreement: Agreement | None = None
    encoded: Encoded | None = None
    is_not_a_namesake: bool = False
    is_a_look_alike: bool = False

    def for_person(self, person: Person) -> Self:
        """Return the draft for someone on the roster, against whose shots it is checked afresh."""
        return replace(self, name=person.name, person_id=person.id, encoded=None)


@dataclass(frozen=True, slots=True)
class AskWhichPerson:
    """No ID was given, and the roster has this name: use `for_person` or `is_not_a_namesake`."""

    namesakes: tuple[Person, ...]


@dataclass(frozen=True, slots=True)
class AskConsent:
    """Give the draft an `agreement`."""


@dataclass(frozen=True, slots=True)
class Encode:
    """Pass the draft through `encode`."""


@dataclass(frozen=True, slots=True)
class DropShots:
    """These show someone other than the rest do."""

    shots: tuple[Shot, ...]


@dataclass(frozen=True, slots=True)
class AskIfSameFace:
    """The face is enrolled as `known`: use `for_person` or `is_a_look_alike`."""

    known: Person


@dataclass(frozen=True, slots=True)
class Save:
    """Pass the draft to `save_draft`."""


Step: TypeAlias = AskWhichPerson | AskConsent | Encode | DropShots | AskIfSameFace | Save


def next_step(store: Store, draft: Draft) -> Step:
    """Say what the draft needs next, or raise `UserError` if something typed is wrong."""
    _record(store, draft)
    if draft.pin:
        check_pin_form(draft.pin)
    if not (draft.shots or draft.pin or draft.badge):
        raise UserError(tr("Take a shot, type a PIN or scan a badge first."))
    if not (normal_id(draft.person_id) or draft.is_not_a_namesake):
        listed = (each.person for each in search_people(store, draft.name))
        if namesakes := tuple(person for person in listed if same_name(person.name, draft.name)):
            return AskWhichPerson(namesakes)
    if not draft.shots:
        return Save()
    if needs_consent(store, draft):
        return AskConsent()
    if draft.encoded is None:
        return Encode()
    found = draft.encoded.review
    if found.foreign:
        return DropShots(tuple(draft.shots[position] for position in found.foreign))
    if found.duplicate and not draft.is_a_look_alike:
        return AskIfSameFace(get_person(store, found.duplicate.person))
    return Save()


def needs_consent(store: Store, draft: Draft) -> bool:
    return not (_agreement(draft) or has_consent(store, normal_id(draft.person_id)))


def encode(recogniser: Recogniser, draft: Draft) -> Draft:
    recogniser.refresh()
    templates = recogniser.engine.templates(draft.shots)
    found = review_templates(recogniser.gallery, normal_id(draft.person_id), templates)
    return replace(draft, encoded=Encoded(templates, recogniser.engine.template_kind, found))


def save_draft(store: Store, draft: Draft) -> tuple[Person, list[Person]]:
    """Save all of a finished draft or none. Return the person, and the people who look alike."""
    with store.transaction():
        if next_step(store, draft) != Save():
            raise UserError(tr("The roster has just changed. Press Save again."))
        person, agreement = _record(store, draft), _agreement(draft)
        person = save_person(
            store, replace(person, language=agreement.language) if agreement else person
        )
        if draft.pin:
            set_pin(store, person.id, draft.pin)
        if draft.badge:
            set_badge(store, person.id, draft.badge)
        if not draft.encoded:
            return person, []
        encoded, consent = draft.encoded, agreement.consent if agreement else None
        others = encoded.review.look_alikes
        store_shots(store, person.id, draft.shots, encoded.templates, encoded.kind, consent, others)
        return person, [get_person(store, other.person) for other in others]


def next_without_face(store: Store, passed: set[str]) -> Person | None:
    """Return the first active person, by name, who has no face and whose ID is not in `passed`."""
    waiting = search_people(store, active=True, has_face=False, limit=len(passed) + 1)
    return next((each.person for each in waiting if each.person.id not in passed), None)


def _record(store: Store, draft: Draft) -> Person:
    name = check_text(draft.name, later("Name"))
    person_id = normal_id(draft.person_id) or next_free_id(store)
    person = record_for(store, person_id, name, draft.department)
    if not person.active:
        raise UserError(tr("{} is not active. Reactivate them in People first.").format(name))
    return person


def _agreement(draft: Draft) -> Agreement | None:
    """Consent given under one name does not pass to the next name typed."""
    given = draft.agreement
    return given if given and same_name(given.name, draft.name) else None
