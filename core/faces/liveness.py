"""Is the face at the desk a person or a picture? The room and the texture must both agree."""

from collections import Counter
from dataclasses import replace
from typing import Final

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.turn import Turn, Turns
from facedesk.core.faces.vision.face import Face, Image
from facedesk.core.faces.vision.room import Room
from facedesk.core.faces.vision.surroundings import Surroundings
from facedesk.core.system.language import tr

_LIVE: Final = 0.4
_FAKE: Final = 0.1
"""Mean texture scores."""
_IN_THE_ROOM: Final = 2 / 3
_HIDING_THE_ROOM: Final = 1 / 3
"""Shares of the frames."""


class Liveness:
    """The signs of life in one face. No frame is forgotten while it stays."""

    def __init__(self, engine: Engine, room: Room, turns: Turns) -> None:
        self._engine, self._room, self._turns = engine, room, turns
        self._turn: Turn | None = None
        self._surroundings: Counter[Surroundings] = Counter()
        self._texture_sum, self._texture_known = 0.0, True
        self._turn_needed = False

    @property
    def turn(self) -> Turn | None:
        """The request that the person has yet to answer."""
        turn = self._turn
        return turn if turn and self._turn_needed and not (turn.passed or turn.failed) else None

    def add(self, image: Image, face: Face) -> None:
        self._surroundings[self._room.around(image, face.box)] += 1
        texture = self._engine.liveness(image, face)
        self._texture_sum += texture or 0
        self._texture_known &= texture is not None

    def applied_to(self, verdict: Verdict, time: float) -> Verdict:
        """Return the verdict, or a refusal in its place. In doubt, a match starts a `turn`."""
        seen, frames = self._surroundings, self._surroundings.total()
        texture = self._texture_sum / frames if self._texture_known else None
        covered, framed = seen[Surroundings.COVERED], seen[Surroundings.FRAMED]
        in_the_room = seen[Surroundings.ROOM] >= _IN_THE_ROOM * frames
        self._turn_needed = False
        hidden = covered + framed >= _HIDING_THE_ROOM * frames
        if hidden and covered > framed:
            return _refused(verdict, Outcome.SPOOF, tr("Something is hiding the room."))
        if hidden or (texture is not None and texture < _FAKE):
            return _refused(verdict, Outcome.SPOOF, tr("This looks like a picture, not a person."))
        if verdict.person is None:
            return verdict
        turned = self._turn is not None and self._turn.passed
        if turned or (in_the_room and texture is not None and texture >= _LIVE):
            self._turns.forgive(verdict.person)
            return verdict
        # With the room in sight around the head there is no screen, so fewer turns will do.
        self._turn = self._turn or self._turns.ask(verdict.person, time, short=in_the_room)
        self._turn_needed = True
        return _refused(verdict, Outcome.UNCONFIRMED, tr("The head did not turn as asked."))


def _refused(verdict: Verdict, outcome: Outcome, reason: str) -> Verdict:
    return replace(verdict, outcome=outcome, reason=reason, person=None)
