"""Punches and their corrections."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import uuid4
from zoneinfo import ZoneInfo


class Direction(StrEnum):
    IN = "in"
    OUT = "out"
    BREAK = "break"
    """Out for a break, and expected back."""
    ARRIVAL = "arrival"
    """Made at an arrival-only desk, so no check-out is awaited."""

    @property
    def leaves(self) -> bool:
        return self in (Direction.OUT, Direction.BREAK)

    @property
    def opposite(self) -> "Direction":
        return Direction.IN if self.leaves else Direction.OUT


class Basis(StrEnum):
    """Where a punch's direction came from."""

    STATED = "stated"
    """A person, a one-way door or another clock said so. It is a fact."""
    INFERRED = "inferred"
    """The desk worked it out, and later punches may show otherwise."""
    UNKNOWN = "unknown"
    ALTERNATED = "alternated"
    """From format 1, which took punches to be in and out by turns."""
    ESTIMATED = "estimated"
    """Nobody punched: a file gave only the length of a break, and the import chose its time."""


class Method(StrEnum):
    FACE = "face"
    PIN = "pin"
    BADGE = "badge"
    ID_AND_FACE = "id+face"
    FACE_AND_PIN = "face+pin"
    MANUAL = "manual"
    IMPORT = "import"


# Punches, stays and lines are tuples because a report makes them by the ten thousand.
class Punch(NamedTuple):
    """One recorded moment. `time` is in UTC, and `zone` is where the desk stood.

    Unless its direction was stated, `core.hours` works it out from the punches around it.
    """

    id: str
    person_id: str
    time: datetime
    zone: str
    direction: Direction | None
    method: Method
    clock_set_back: bool = False
    basis: Basis = Basis.STATED

    @property
    def local(self) -> datetime:
        """The time on the wall. Never subtract these: that ignores daylight saving."""
        return self.time.astimezone(ZoneInfo(self.zone))


def new_punch(
    person_id: str,
    time: datetime,
    zone: str,
    direction: Direction | None,
    method: Method,
    basis: Basis = Basis.STATED,
) -> Punch:
    """Return a punch with an ID of its own, to the whole second."""
    utc = time.astimezone(UTC).replace(microsecond=0)
    return Punch(
        str(uuid4()),
        person_id,
        utc,
        zone,
        direction,
        method,
        False,
        basis if direction else Basis.UNKNOWN,
    )


@dataclass(frozen=True, slots=True)
class Correction:
    """A punch added, voided or, when both are set, changed. The original always stays."""

    person_id: str
    voided: Punch | None
    added: Punch | None
    author: str
    reason: str
    time: datetime
