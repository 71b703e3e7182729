"""What an import does with each row of a file, and what the user can say about how to read it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from msgspec import Struct

from facedesk.core.exchange.reading.times import DateOrder
from facedesk.core.records.person import LONGEST_ID
from facedesk.core.records.text import check_text
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr


class RowOutcome(StrEnum):
    REFUSED = "refused"
    UPDATED = "updated"
    ADDED = "added"
    REPEATED = "repeated"
    UNCHANGED = "unchanged"


OUTCOME_WORDS: Final = {
    RowOutcome.REFUSED: later("refused"),
    RowOutcome.UPDATED: later("updated"),
    RowOutcome.ADDED: later("added"),
    RowOutcome.REPEATED: later("repeated"),
    RowOutcome.UNCHANGED: later("unchanged"),
}


# A struct, because a file makes them by the hundred thousand.
class Change(Struct, gc=False, omit_defaults=True, rename={"person_id": "id"}):
    """The report on one row. A `conflict` is a refusal that `Choices.same` can settle."""

    row: int
    person_id: str
    outcome: RowOutcome
    detail: str
    conflict: bool = False


@dataclass(frozen=True, slots=True)
class Choices:
    """The user's answers to whatever a file leaves open."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """A field's heading or column number. A blank one leaves the field unread."""
    dates: DateOrder | None = None
    encoding: str = ""
    same: Mapping[str, bool] = field(default_factory=dict)
    """For an ID in conflict: are the file's person and the roster's one and the same?"""


class Conflict(UserError):
    """The file and the roster may mean one person, or two."""


def check_id(text: str) -> str:
    """Return an ID from a file, or raise `UserError` if it cannot be one."""
    person_id = check_text(text, later("ID"), LONGEST_ID)
    if re.fullmatch(r"(?:grand |sub-?)?totals?:?", person_id, re.IGNORECASE):
        raise UserError(tr("This is a row of totals."))
    if re.fullmatch(r"\d(?:[.,]\d+)?E\+\d+", person_id):
        raise UserError(tr("A spreadsheet has rounded this ID. Format the column as text."))
    return person_id


def spilling() -> UserError:
    return UserError(tr("The row has more cells than there are headings. Is a comma unquoted?"))


def refusal(row: int, person_id: str, error: UserError) -> Change:
    conflict = isinstance(error, Conflict)
    return Change(row, person_id[:LONGEST_ID], RowOutcome.REFUSED, str(error), conflict)
