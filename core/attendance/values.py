"""People and their punches."""

import unicodedata
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Final, NamedTuple
from uuid import uuid4
from zoneinfo import ZoneInfo

from facedesk.core.attendance.expected import Expected
from facedesk.core.errors import UserError

LONGEST_ID: Final = 64
LONGEST_NAME: Final = 200


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    department: str = ""
    active: bool = True
    expected: Expected | None = None


class Direction(StrEnum):
    IN = "in"
    OUT = "out"
    ARRIVAL = "arrival"
    """Made at an arrival-only desk, so no check-out is awaited."""

    @property
    def opposite(self) -> "Direction":
        return Direction.IN if self is Direction.OUT else Direction.OUT


class Method(StrEnum):
    FACE = "face"
    PIN = "pin"
    BADGE = "badge"
    ID_AND_FACE = "id+face"
    FACE_AND_PIN = "face+pin"
    MANUAL = "manual"
    IMPORT = "import"


# Punches, shifts and lines are tuples because a report makes them by the ten thousand.
class Punch(NamedTuple):
    """One recorded moment. `time` is in UTC, and `zone` is where the desk stood.

    Only an imported punch can lack a direction; pairing then works it out.
    """

    id: str
    person_id: str
    time: datetime
    zone: str
    direction: Direction | None
    method: Method
    clock_set_back: bool = False

    @property
    def local(self) -> datetime:
        """The time on the wall. Never subtract these: that ignores daylight saving."""
        return self.time.astimezone(ZoneInfo(self.zone))


def new_punch(
    person_id: str, time: datetime, zone: str, direction: Direction | None, method: Method
) -> Punch:
    """Return a punch with an ID of its own, to the whole second."""
    utc = time.astimezone(UTC).replace(microsecond=0)
    return Punch(str(uuid4()), person_id, utc, zone, direction, method)


@dataclass(frozen=True, slots=True)
class Correction:
    """A punch added, voided or, when both are set, changed. The original always stays."""

    person_id: str
    voided: Punch | None
    added: Punch | None
    author: str
    reason: str
    time: datetime


@dataclass(frozen=True, slots=True)
class Visitor:
    """One visit by someone who is not on the roster."""

    id: str
    name: str
    host: str
    arrived: datetime
    left: datetime | None = None


def tidy(text: str) -> str:
    """Return text with single spaces and composed accents, so that equal looks compare equal."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def normal_id(text: str) -> str:
    """Return an ID as it is stored. Case and leading zeros count: 007 is not 7."""
    return tidy(text)


def folded(text: str) -> str:
    """Return text without case or accents, for searching and sorting."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def names_fit(search: str, *names: str) -> bool:
    return all(word in folded(" ".join(names)) for word in folded(search).split())


def check_text(text: str, what: str, longest: int = LONGEST_NAME, *, needed: bool = True) -> str:
    """Return `text` tidied, or raise a `UserError` that calls it `what`."""
    text = tidy(text)
    if needed and not text:
        raise UserError(f"The {what} is missing.")
    if len(text) > longest:
        raise UserError(f"The {what} is longer than {longest} characters.")
    if not text.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in text):
        raise UserError(f"The {what} contains a character that cannot be shown.")
    return text


def check_person(person: Person) -> Person:
    """Return the person as they are to be stored, or raise `UserError`."""
    return replace(
        person,
        id=check_text(person.id, "ID", LONGEST_ID),
        name=check_text(person.name, "name"),
        department=check_text(person.department, "department", needed=False),
    )
