"""Checking shots before they are saved: one good face, one person, and nobody enrolled already."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from facedesk.core.faces.duplicates import resembling
from facedesk.core.faces.engine import Engine, ShotRefused
from facedesk.core.faces.matching.gallery import MARGIN, Gallery
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.matching.threshold import MOST_RAISE, threshold
from facedesk.core.faces.matching.verdict import Candidate
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.records.settings import Settings
from facedesk.core.records.text import normal_id

# How far short of a match a shot may fall, in score, and still be taken for the same person.
_NEW_LOOK: Final = 0.7
"""A new look is added because it fails to match."""
_FIRST_SHOTS: Final = 1.2
"""A person's first shots are meant to vary, and there is no one's record to take over."""
_FIRST_SHOTS_AT_MOST: Final = 1.7
"""Where the person would otherwise be left with no shot at all."""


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


def review_templates(gallery: Gallery, person_id: str, templates: Floats) -> Review:
    choose = _like_those_on_file if person_id in gallery else _like_most_others
    own = choose(gallery, person_id, templates)
    foreign = tuple(position for position in range(len(templates)) if position not in own)
    return Review(foreign, resembling(gallery, person_id, templates[own]) if own else ())


def _shortfall(gallery: Gallery, template: Floats, person_id: str, shots: Floats) -> float:
    """Return how far a shot is from matching others, at the usual strictness and gallery size."""
    score, usual = gallery.score(template, shots), Settings().strictness
    if score >= threshold(usual, 1) + MOST_RAISE:
        return 0
    return threshold(usual, 1, gallery.shift(template, person_id, shots)) - score


def _like_those_on_file(gallery: Gallery, person_id: str, templates: Floats) -> list[int]:
    """Each shot is judged alone, so that a stranger's shots cannot vouch for one another."""
    own, on_file = [], gallery.shots(person_id)
    for position, template in enumerate(templates):
        verdict = gallery.judge(template, person_id)
        claimed, *rivals = verdict.candidates
        outdone = any(r.score >= max(verdict.threshold, claimed.score + MARGIN) for r in rivals)
        if _shortfall(gallery, template, person_id, on_file) <= _NEW_LOOK and not outdone:
            own.append(position)
    return own


def _like_most_others(gallery: Gallery, person_id: str, templates: Floats) -> list[int]:
    own = [int(likeness(templates, templates).sum(1).argmax())]
    for allowance in (_FIRST_SHOTS, _FIRST_SHOTS_AT_MOST):
        while joined := [
            position
            for position, template in enumerate(templates)
            if position not in own
            and _shortfall(gallery, template, person_id, templates[own]) <= allowance
        ]:
            own += joined
        if 2 * len(own) > len(templates):
            return sorted(own)
    # With no majority, there is no telling which face is meant.
    return []
