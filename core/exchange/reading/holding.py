"""Holding back the rest of a day that has lost a row, since what is left might add up wrongly."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, tzinfo
from typing import Final, NamedTuple, TypeAlias

from facedesk.core.records.punch import Direction

Found: TypeAlias = tuple[int, int, Direction | None]
"""A punch in a file: its time in Unix seconds, its row, and its direction."""

_HOUR: Final = 3600


class Refused(NamedTuple):
    row: int
    day: date | None


def held_back(found: Sequence[Found], refused: Sequence[Refused], zone: tzinfo) -> dict[int, int]:
    """Return the rows to hold, each with the refused row to blame. `found` is in order of time."""
    by_day: defaultdict[date, list[int]] = defaultdict(list)
    day_of_row: dict[int, date] = {}
    for at, (time, row, _) in enumerate(found):
        day = datetime.fromtimestamp(time, zone).date()
        by_day[day].append(at)
        day_of_row.setdefault(row, day)
    rows = sorted(day_of_row)
    held: dict[int, int] = {}
    for row, own_day in refused:
        place = bisect(rows, row)
        near = [day_of_row[other] for other in rows[max(place - 1, 0) : place + 1]]
        # With no date, the row belongs to the day around it, or to a neighbour that lacks a punch.
        likely = [day for day in near if near.count(day) == 2 or len(by_day[day]) % 2]
        for day in [own_day] if own_day else likely:
            for at in _with_its_nights(found, by_day[day]):
                held.setdefault(found[at][1], row)
    return held


def _with_its_nights(found: Sequence[Found], day: Sequence[int]) -> Iterator[int]:
    if day:
        first, last = day[0], day[-1]
        while first > 0 and _one_shift(found[first - 1], found[first]):
            first -= 1
        while last + 1 < len(found) and _one_shift(found[last], found[last + 1]):
            last += 1
        yield from range(first, last + 1)


def _one_shift(before: Found, after: Found) -> bool:
    stay = before[2] is Direction.IN and after[2] is not None and after[2].leaves
    return after[0] - before[0] <= (16 if stay else 6) * _HOUR
