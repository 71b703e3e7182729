"""Someone on the roster."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Final

from facedesk.core.records.schedule import Expected
from facedesk.core.records.text import check_text
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

LONGEST_ID: Final = 64


@dataclass(frozen=True, slots=True)
class Person:
    """`id` is the staff ID, which can change. `uuid` never does; it is blank until saved."""

    id: str
    name: str
    department: str = ""
    active: bool = True
    expected: Expected | None = None
    language: str = ""
    payroll_id: str = ""
    first_day: date | None = None
    last_day: date | None = None
    uuid: str = field(default="", compare=False)

    def is_valid_on(self, day: date) -> bool:
        return (self.first_day or day) <= day <= (self.last_day or day)


def check_person(person: Person) -> Person:
    """Return the person as they are to be stored, or raise `UserError`."""
    if person.first_day and person.last_day and person.last_day < person.first_day:
        raise UserError(tr("The last day is before the first."))
    return replace(
        person,
        id=check_text(person.id, later("ID"), LONGEST_ID),
        name=check_text(person.name, later("Name")),
        department=check_text(person.department, later("Department"), needed=False),
        payroll_id=check_text(person.payroll_id, later("Payroll ID"), LONGEST_ID, needed=False),
    )
