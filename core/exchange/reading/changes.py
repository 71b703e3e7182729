"""What an import does with each row of a file."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from facedesk.core.exchange.reading.tables import Row
from facedesk.core.records.person import LONGEST_ID, Person
from facedesk.core.records.punch import Punch
from facedesk.core.records.text import check_text
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later

# Beside "Employee ID", a plain "ID" numbers the rows of some other system's table.
ID_SPELLINGS: Final = (
    "employee id, staff id, person id, member id, emp id, worker id, employee number, employee no, "
    "staff number, staff no, member number, member no, emp no, employee code, emp code, user id, "
    "id, id number, id no, personnel number, personnel no, payroll id, payroll number, payroll no, "
    "badge id, badge number, badge no"
)
_FORMULA_ERRORS: Final = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"})


class Outcome(StrEnum):
    REFUSED = "refused"
    UPDATED = "updated"
    ADDED = "added"
    REPEATED = "repeated"
    UNCHANGED = "unchanged"


@dataclass(frozen=True, slots=True)
class Change:
    """The report on one row. `value` is what to save, if anything, in place of `replaces`."""

    row: int
    person_id: str
    outcome: Outcome
    detail: str
    value: Person | Punch | None = None
    replaces: Punch | None = None


def id_in(row: Row) -> str:
    """Return a row's ID, or raise `UserError` if the row cannot be trusted."""
    if row.spills:
        raise UserError("The row has more cells than there are headings. Is a comma unquoted?")
    if errors := _FORMULA_ERRORS.intersection(row.cells.values()):
        raise UserError(f"A cell holds the spreadsheet error {min(errors)}.")
    person_id = check_text(row.cells["id"], later("ID"), LONGEST_ID)
    if re.fullmatch(r"(?:grand |sub-?)?totals?:?", person_id, re.IGNORECASE):
        raise UserError("This is a row of totals.")
    if re.fullmatch(r"\d(?:[.,]\d+)?E\+\d+", person_id):
        raise UserError("A spreadsheet has rounded this ID. Format the column as text.")
    return person_id


def refusal(row: Row, error: UserError) -> Change:
    return Change(row.number, row.cells["id"][:LONGEST_ID], Outcome.REFUSED, str(error))
