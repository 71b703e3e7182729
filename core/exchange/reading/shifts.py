"""A row for a whole shift: with columns for in and out, or a list of times in one cell."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Final, NamedTuple

from facedesk.core.exchange.reading.columns import TIME_FIELDS
from facedesk.core.exchange.reading.layouts import is_blank, key, meanings
from facedesk.core.exchange.reading.times import CLOCK, Times
from facedesk.core.records.punch import Direction
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

LONGEST_NIGHT: Final = 16 * 3600
"""With no date of its own, an earlier time is on the next day, unless the shift gets longer."""

_NEXT_DAY: Final = re.compile(r" ?\(?\+1 ?(?:d|day)?\)?$")
_LISTED: Final = re.compile(r"(?<=[\dMm])[,;\s]+(?=\d\d?:)")
_DIRECTIONS: Final = {"in": Direction.IN, "out": Direction.OUT}
_BREAKS: Final = {"break_start": Direction.BREAK, "break_end": Direction.IN}


class Shift(NamedTuple):
    """A row's punches in order. The `estimated` times are of a break that had only a length."""

    punches: list[tuple[int, Direction | None]]
    estimated: tuple[int, ...] = ()


def lists_times(cells: Iterable[str]) -> bool:
    return any(CLOCK.match(parts[0]) for parts in map(_LISTED.split, cells) if parts[1:])


def read_shift(cells: Mapping[str, str], times: Times, break_heading: str) -> Shift:
    written = {name: cells[name] for name in TIME_FIELDS if not is_blank(cells.get(name, ""))}
    # Time trackers give a break a row of its own, like any other entry.
    is_break = meanings("direction").get(key(cells.get("direction", ""))) == "break"
    if is_break or all(re.fullmatch(r"0?0:00(:00)?", cell) for cell in written.values()):
        return Shift([])
    punches: list[tuple[int, Direction | None]] = []
    day, guessed = cells.get("date", ""), False
    for name, cell in written.items():
        half = cells.get("out_half" if name == "out" else "half", "") if name in _DIRECTIONS else ""
        own_day = cells.get("out_date") if name == "out" else ""
        cell = f"{_NEXT_DAY.sub('', cell)} {half}".strip()
        time = times.read(cell, own_day or day)
        marked = _NEXT_DAY.search(written[name]) and day == cells.get("date")
        if (marked or (punches and time < punches[-1][0])) and CLOCK.match(cell) and not own_day:
            day = str(datetime.fromtimestamp(time, times.zone).date() + timedelta(1))
            time, guessed = times.read(cell, day), not marked
        if punches and time < punches[-1][0]:
            raise UserError(tr('"{}" is earlier than the time before it.').format(cell))
        punches.append((time, _BREAKS.get(name) or _DIRECTIONS[name.rstrip("234")]))
    _check_length(punches, written, guessed)
    if len(punches) == 2 and punches[0][0] == punches[1][0]:
        # Reports of the first and the last punch show a lone one as both.
        return Shift([(punches[0][0], None)])
    pause = _length(cells.get("break", ""), break_heading)
    if written.keys() != {"in", "out"}:
        return Shift(punches)
    (start, _), (end, _) = punches
    # Whoever checks out at noon and in again has a first in and a last out, but no break.
    tracked = _length(cells.get("tracked", ""), most_hours=25)
    if tracked and (away := end - start - tracked) > 60:
        pause += away
    if not pause:
        return Shift(punches)
    if pause >= end - start:
        raise UserError(tr('The break, "{}", is as long as the shift.').format(cells["break"]))
    leaves = start + (end - start - pause) // 120 * 60
    punches[1:1] = (leaves, Direction.BREAK), (leaves + pause, Direction.IN)
    return Shift(punches, (leaves, leaves + pause))


def read_list(cell: str, day: str, times: Times) -> list[int]:
    """Read a day's punches from one cell, as in "08:00, 12:00, 13:00, 17:00"."""
    found = [times.read(clock, day) for clock in _LISTED.split(cell.strip(" ,;"))]
    if found != sorted(found):
        raise UserError(tr('The times in "{}" are not in order.').format(cell[:80]))
    return found


def _check_length(
    punches: list[tuple[int, Direction | None]], written: Mapping[str, str], guessed: bool
) -> None:
    length = punches[-1][0] - punches[0][0]
    # Some clocks write 00:00 for a punch that is missing.
    midnight = any(re.fullmatch(r"0?0:00(:00)?", cell) for cell in written.values())
    if (guessed and length > LONGEST_NIGHT) or (midnight and length > 12 * 3600):
        message = tr("{} would be a shift of over {} hours. Give AM and PM, or each time's date.")
        raise UserError(message.format(" \u2013 ".join(written.values()), length // 3600))


def _length(cell: str, heading: str = "", most_hours: int = 5) -> int:
    """Return the seconds in "0:30", "0h 30m", "30" or "0.5"."""
    text = cell.lower().replace(",", ".")
    if is_blank(text):
        return 0
    if found := re.fullmatch(r"(\d\d?):(\d\d)(?::(\d\d))?", text):
        return int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3] or 0)
    if found := re.fullmatch(r"(?:(\d\d?(?:\.\d+)?) ?h[a-z]*)? ?(?:(\d{1,3}) ?m[a-z]*)?", text):
        return round(float(found[1] or 0) * 3600) + int(found[2] or 0) * 60
    if re.fullmatch(r"\d{0,3}\.?\d+", text):
        minutes = "min" in heading.lower() or float(text) >= most_hours
        return round(float(text) * (60 if minutes else 3600))
    raise UserError(tr('"{}" is not the length of a break. Write it like 0:30.').format(cell))
