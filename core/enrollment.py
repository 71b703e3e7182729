"""From shots to a saved person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from facedesk.core.attendance.values import Person, normal_id
from facedesk.core.engine import Engine, ShotRefused
from facedesk.core.errors import UserError
from facedesk.core.matching.gallery import MARGIN, Gallery, template_bytes
from facedesk.core.matching.templates import likeness, pool
from facedesk.core.matching.verdict import Candidate
from facedesk.core.recognition import Recogniser
from facedesk.core.store import faces
from facedesk.core.store.consent import Consent
from facedesk.core.store.people import save_person
from facedesk.core.vision.face import Floats, Image
from facedesk.core.vision.quality import Hint
from facedesk.core.vision.shot import Shot

__all__ = ["MOST_SHOTS", "Review", "ShotRefused", "enroll", "review", "take_shot"]

MOST_SHOTS: Final = 100
"""For one person, over all their looks."""
_NEW_LOOK_ALLOWANCE: Final = 1.2
"""A new look is added because it fails to match, so it may fall this far short of a match."""


@dataclass(frozen=True, slots=True)
class Review:
    foreign: tuple[int, ...]
    """The positions of the shots that are not of the same person as the others."""
    look_alikes: tuple[Candidate, ...]
    """Other enrolled people whom the remaining shots would match, best first."""

    @property
    def duplicate(self) -> Candidate | None:
        """The person as whom this face seems to be enrolled already."""
        return self.look_alikes[0] if self.look_alikes else None


def take_shot(engine: Engine, image: Image) -> Shot:
    """Return a shot of a picture's one main face, or raise `ShotRefused`."""
    main = engine.examine(image)
    if not main.alone:
        raise ShotRefused(Hint.ONE_AT_A_TIME)
    return Shot.of(main.image, main.face)


def review(recogniser: Recogniser, person_id: str, shots: Sequence[Shot]) -> Review:
    """Say what stands in the way of saving these shots for this person, who may be new."""
    recogniser.refresh()
    templates = recogniser.engine.templates(shots)
    return review_templates(recogniser.gallery, normal_id(person_id), templates)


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
        if len(faces.shot_ids(store, person.id)) + len(shots) > MOST_SHOTS:
            raise UserError(f"One person can have at most {MOST_SHOTS} shots. Remove some first.")
        faces.add_shots(store, person.id, recogniser.engine.template_kind, stored, consent)
        for other in look_alikes:
            faces.mark_look_alikes(store, person.id, other.person)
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


def review_templates(gallery: Gallery, person_id: str, templates: Floats) -> Review:
    own = _own_shots(gallery, person_id, templates)
    foreign = tuple(position for position in range(len(templates)) if position not in own)
    ranked = gallery.rank(pool(templates[own])[0]) if own else []
    bar = gallery.threshold()
    return Review(foreign, tuple(c for c in ranked if c.person != person_id and c.score >= bar))


def _own_shots(gallery: Gallery, person_id: str, templates: Floats) -> list[int]:
    """Return the positions of the shots that are this person's."""
    bar = gallery.threshold(one_to_one=True) - _NEW_LOOK_ALLOWANCE
    positions = range(len(templates))
    if person_id in gallery:
        # Each is judged against what is on file alone, so a stranger's shots cannot vouch for it.
        scores = [gallery.score(template, gallery.shots(person_id)) for template in templates]
        return [
            position
            for position, score in enumerate(scores)
            if score >= bar and not _is_another(gallery, templates[position], person_id, score)
        ]
    own = [int(likeness(templates, templates).sum(1).argmax())]
    while joined := [
        position
        for position in positions
        if position not in own and gallery.score(templates[position], templates[own]) >= bar
    ]:
        own += joined
    # With no majority, there is no telling which face is meant.
    return sorted(own) if 2 * len(own) > len(templates) else []


def _is_another(gallery: Gallery, template: Floats, person_id: str, own_score: float) -> bool:
    best = gallery.rank(template)[0]
    return best.person != person_id and best.score >= max(gallery.threshold(), own_score + MARGIN)
