"""Someone on the roster."""

from dataclasses import dataclass, replace
from typing import Final

from facedesk.core.records.schedule import Expected
from facedesk.core.records.text import check_text

LONGEST_ID: Final = 64


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    department: str = ""
    active: bool = True
    expected: Expected | None = None


def check_person(person: Person) -> Person:
    """Return the person as they are to be stored, or raise `UserError`."""
    return replace(
        person,
        id=check_text(person.id, "ID", LONGEST_ID),
        name=check_text(person.name, "name"),
        department=check_text(person.department, "department", needed=False),
    )
