"""Turns of the head, asked for at random: a print cannot make them, and a video cannot know."""

from collections import deque
from itertools import pairwise, product
from random import Random
from statistics import median
from typing import Final

from facedesk.core.faces.vision.quality import Hint

_ENOUGH: Final = 0.35
"""To each side, in eye distances. Tilting and bending a print moves its nose about 0.3 in all."""
_AHEAD: Final = 0.3
_BACK: Final = 0.2
_LONGEST_STEP: Final = 0.4
_PAUSE_SECONDS: Final = (0.5, 1.2)
TURN_SECONDS: Final = 3
_LOOK_AHEAD_SECONDS: Final = 5
_MOST_BREAKS: Final = 3
_TRIES: Final = 3
_TRIES_SECONDS: Final = 600

# The camera faces the person, so their left is the picture's right, where yaw is positive.
_LEFT, _RIGHT = 1, -1
_SHORT: Final = ((_LEFT, _RIGHT), (_RIGHT, _LEFT))
_LONG: Final = tuple(
    sides
    for sides in product((_LEFT, _RIGHT), repeat=4)
    # Both sides, which no print can reach, and never plainly to and fro, as a video would go.
    if len(set(sides)) == 2 and any(one == following for one, following in pairwise(sides))
)


class Turn:
    """Asks for each side in turn, each after a random pause of looking straight ahead."""

    def __init__(self, sides: tuple[int, ...], time: float, random: Random) -> None:
        self._sides, self._random = deque(sides), random
        self._latest: deque[float] = deque(maxlen=3)
        self._steady: float | None = None
        self._ahead: float | None = None
        """The yaw of this person looking ahead. It is fixed when the first turn is asked for."""
        self._ahead_since: float | None = None
        self._breaks = 0
        self.failed = False
        self._look_ahead(time)

    @property
    def passed(self) -> bool:
        return not self._sides

    @property
    def hint(self) -> Hint:
        if not self._asking:
            return Hint.FACE_CAMERA
        return Hint.TURN_LEFT if self._sides[0] == _LEFT else Hint.TURN_RIGHT

    def seconds_left(self, time: float) -> float | None:
        return max(self._deadline - time, 0) if self._asking else None

    def interrupt(self, time: float) -> None:
        """A turn counts only if the face was followed through it, so this one begins again."""
        self._latest.clear()
        self._steady, self._ahead_since = None, None
        if self._asking:
            self._breaks += 1
            self.failed = self.failed or self._breaks >= _MOST_BREAKS
            self._look_ahead(time)

    def follow(self, yaw: float, time: float, recognised: bool) -> None:
        """Take in a frame. Only one in which the face was `recognised` again can end a turn."""
        self.failed = self.failed or time > self._deadline
        self._latest.append(yaw)
        if self.failed or len(self._latest) < 3:
            return
        # The median drops a landmark's slip; a leap is one photo being swapped for another.
        before, self._steady = self._steady, median(self._latest)
        if before is not None and abs(self._steady - before) > _LONGEST_STEP:
            self.interrupt(time)
        elif not self._asking:
            self._pause(self._steady, time)
        else:
            turned = (self._steady - (self._ahead or 0)) * self._sides[0]
            self.failed = turned <= -_ENOUGH
            if turned >= _ENOUGH and recognised:
                self._sides.popleft()
                self._look_ahead(time)

    def _look_ahead(self, time: float) -> None:
        self._asking, self._deadline = False, time + _LOOK_AHEAD_SECONDS
        self._ahead_since = None
        self._pause_seconds = self._random.uniform(*_PAUSE_SECONDS)

    def _pause(self, yaw: float, time: float) -> None:
        away = abs(yaw - (self._ahead or 0))
        if away > (_AHEAD if self._ahead is None else _BACK):
            # Once back from a turn, a head that turns again unasked is not listening.
            if self._ahead is None or self._ahead_since is None:
                self._ahead_since = None
            elif away >= _ENOUGH:
                self.failed = True
        elif self._ahead_since is None:
            self._ahead_since = time
        elif time - self._ahead_since >= self._pause_seconds:
            self._ahead = yaw if self._ahead is None else self._ahead
            self._asking, self._deadline = True, time + TURN_SECONDS


class Turns:
    """Draws the requests, and gives each person few tries, so that a video cannot wait for luck."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._tries: list[tuple[str, float]] = []

    def ask(self, person_id: str, time: float, short: bool) -> Turn:
        """Return a request, which has failed already if this person has no try left."""
        self._tries = [each for each in self._tries if 0 <= time - each[1] < _TRIES_SECONDS]
        turn = Turn(self._random.choice(_SHORT if short else _LONG), time, self._random)
        turn.failed = sum(tried == person_id for tried, _ in self._tries) >= _TRIES
        if not turn.failed:
            self._tries.append((person_id, time))
        return turn

    def forgive(self, person_id: str) -> None:
        self._tries = [each for each in self._tries if each[0] != person_id]
