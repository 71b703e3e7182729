"""A file of past punches, held against those that are already recorded."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.exchange.reading.changes import ID_SPELLINGS, Change, Outcome, id_in, refusal
from facedesk.core.exchange.reading.tables import Layout, Row
from facedesk.core.exchange.reading.times import CLOCK, DateOrder, date_part, read_time
from facedesk.core.records.punch import Direction, Method, Punch, new_punch
from facedesk.core.records.text import folded
from facedesk.core.system.errors import UserError

PUNCHES: Final = Layout(
    {
        "id": f"{ID_SPELLINGS}, employee, person, member, user, ac no, badge, number, no, code",
        "time": "time, timestamp, date time, date and time, punch time, clock time, check time, "
        "log time, event time, when",
        "date": "date, punch date, log date, event date, day",
        "direction": "direction, in out, in or out, log type, punch type, check type, "
        "punch state, type, state, status, event, action",
    },
    needed=(("id",), ("time", "date")),
)

_DIRECTIONS: Final = {
    **dict.fromkeys(("in", "i", "entry", "enter", "start"), Direction.IN),
    **dict.fromkeys(("out", "o", "exit", "leave", "end"), Direction.OUT),
    "arrival": Direction.ARRIVAL,
}


@dataclass(frozen=True, slots=True)
class Recorded:
    """A punch on record. A voided one still counts, or importing again would bring it back."""

    punch: Punch
    voided: bool


def written_time(row: Row) -> str:
    """Return a row's date and time, whether they have one column or two."""
    time, date = row.cells.get("time"), row.cells.get("date", "")
    if time is None:
        return date
    return f"{date_part(date)} {time}".strip() if CLOCK.match(time) else time


def read_punches(
    rows: Iterable[Row], ids: Collection[str], timezone: str, order: DateOrder | None
) -> Iterator[Change]:
    """Yield each row as a punch to add, or as refused."""
    zone = ZoneInfo(timezone)
    padded = {person_id.lstrip("0"): person_id for person_id in ids}
    for row in rows:
        try:
            person_id = id_in(row)
            if person_id not in ids:
                twin = padded.get(person_id.lstrip("0"))
                advice = f"Is it {twin}? Zeros count." if twin else "Import the roster first."
                raise UserError(f"Nobody on the roster has this ID. {advice}")
            time = read_time(written_time(row), zone, order)
            direction = _direction(row.cells.get("direction", ""))
        except UserError as error:
            yield refusal(row, error)
        else:
            punch = new_punch(person_id, time, timezone, direction, Method.IMPORT)
            detail = f"{punch.local.isoformat(' ')} {direction or ''}".strip()
            yield Change(row.number, person_id, Outcome.ADDED, detail, punch)


def settle(
    rows: Sequence[tuple[Change, Punch]], recorded: Mapping[datetime, Sequence[Recorded]]
) -> Iterator[Change]:
    """Decide what becomes of one person's rows, given what is on record at the same moments."""
    in_file = {(punch.time, punch.direction) for _, punch in rows}
    first_row: dict[tuple[datetime, Direction | None], int] = {}
    replaced: set[str] = set()
    for change, punch in rows:
        known = recorded.get(punch.time, ())
        same = [old for old in known if punch.direction in (None, old.punch.direction)]
        first = first_row.setdefault((punch.time, punch.direction), change.row)
        if first != change.row:
            yield _passed_over(change, Outcome.REPEATED, f"The same as row {first}.")
        elif same or (known and all(old.voided for old in known)):
            voided = all(old.voided for old in same)
            note = ", which has since been corrected" if voided else ""
            yield _passed_over(change, Outcome.UNCHANGED, change.detail + note)
        elif outdated := [
            old.punch
            for old in known
            if not old.voided
            and old.punch.method is Method.IMPORT
            and old.punch.id not in replaced
            and (punch.time, old.punch.direction) not in in_file
        ]:
            replaced.add(outdated[0].id)
            detail = f"{change.detail}, which was {outdated[0].direction or 'without a direction'}"
            yield Change(change.row, punch.person_id, Outcome.UPDATED, detail, punch, outdated[0])
        else:
            yield change


def _passed_over(change: Change, outcome: Outcome, detail: str) -> Change:
    return Change(change.row, change.person_id, outcome, detail)


@lru_cache(maxsize=64)
def _direction(text: str) -> Direction | None:
    word = re.sub(r"^(?:check|clock|punch|sign|log|c(?=/))(?:ed)?|[\W_]", "", folded(text))
    if word and word not in _DIRECTIONS:
        raise UserError(f'The direction must be in, out or blank, not "{text}".')
    return _DIRECTIONS.get(word)
