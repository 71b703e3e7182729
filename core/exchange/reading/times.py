"""Dates and times as people write them. Where there are two readings, neither is chosen."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from functools import cache, lru_cache
from itertools import repeat
from math import nan
from operator import add
from typing import Final

from facedesk.core.exchange.reading.tables import clean
from facedesk.core.records.days import YEARS, readings
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

CLOCK: Final = re.compile(
    r"(?:^|(?<=[ T,]))(?P<hour>\d{1,2})[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?)?"
    r" ?(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>1[0-4]|0?\d):?(?P<minutes>\d\d)?)?$",
    re.IGNORECASE,
)
_PLAIN_CLOCK: Final = re.compile(r"([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?")
_NUMBERS: Final = re.compile(r"(?<![\d/.-])(\d\d?)[/. -] ?(\d\d?)[/. -] ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST: Final = re.compile(r"(\d{4})\D{0,2}(\d\d|\d(?=\D))\D{0,2}(\d\d?)\D*")
_EXCEL_DAYS: Final = re.compile(r"\d{5}(?:[.,]\d+)?")
_EXCEL_EPOCH: Final = datetime.combine(date(1899, 12, 30), time())


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


ORDER_WORDS: Final = {
    DateOrder.DAY_FIRST: later("Day first"),
    DateOrder.MONTH_FIRST: later("Month first"),
    DateOrder.YEAR_FIRST: later("Year first"),
}


class UnclearDates(UserError):
    """The file can be read once the user has given its `DateOrder`."""


def date_order(written: Iterable[tuple[int, str]], usual: str = "") -> DateOrder | None:
    """Return the order that a file's own dates prove, given each with its row, or None if moot.

    `usual` is the order that such files always have. It counts unless the dates rule it out.
    """
    examples: dict[str, tuple[int, dict[DateOrder, date]]] = {}
    for row, text in written:
        if (found := _NUMBERS.search(without_clock(text))) and found[0] not in examples:
            examples[found[0]] = row, _readings(found[0])
    possible = set(DateOrder)
    narrowed: dict[DateOrder, tuple[str, int]] = {}
    for text, (row, days) in examples.items():
        if days and not possible & days.keys():
            message = tr('The dates are mixed: "{}" in row {}, but "{}" in row {}.')
            raise UnclearDates(message.format(*narrowed[next(iter(days))], text, row))
        narrowed |= dict.fromkeys(possible - days.keys() if days else (), (text, row))
        possible &= days.keys() or possible
    if usual in possible:
        possible = {DateOrder(usual)}
    readable = [days for _, days in examples.values() if days]
    possible = {one for one in possible if not _yearly([d[one] for d in readable])} or possible
    for text, (row, days) in examples.items():
        if len({days[order] for order in possible if days}) > 1:
            message = tr('The date "{}" in row {} could be {}.')
            meant = " / ".join(sorted({str(days[order]) for order in possible}))
            raise UnclearDates(message.format(text, row, meant))
    return min(possible) if readable and len(possible) == 1 else None


def read_date(text: str, order: DateOrder | None) -> date:
    """Return the date in `text`, whether or not a time follows it."""
    try:
        return _date(without_clock(text), order)
    except (ValueError, OverflowError):
        raise UserError(tr('"{}" is not a date. Write it like 2026-03-02.').format(text)) from None


def read_time(text: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    """Return the moment that `text` names. With no offset of its own, it is local to `zone`."""
    try:
        wall = _read(text, zone, order)
        if wall.year not in YEARS:
            raise ValueError(text)
    except (ValueError, OverflowError):
        message = tr('"{}" is not a date with a time of day. Write it like 2026-03-02 08:58.')
        if re.search(r"\d:\d\d[ apm]*(?:[-\u2013,/ ]|to)+\d\d?:\d\d", text, re.IGNORECASE):
            raise _two_times(text) from None
        raise UserError(message.format(text[:80])) from None
    if wall.tzinfo:
        return wall
    match readings(wall, zone):
        case [only]:
            return only
        case [early, late]:
            message = tr('"{}" occurs twice in {}, as the clocks go back. Write {} or {}.')
            raise UserError(message.format(text, zone, early.isoformat(" "), late.isoformat(" ")))
    message = tr('"{}" does not exist in {}: the clocks go forward past it.')
    raise UserError(message.format(text, zone))


def without_clock(text: str) -> str:
    return text if _NUMBERS.fullmatch(text) else CLOCK.sub("", text).strip(" ,T")


def split(cell: str) -> tuple[str, str]:
    """Cut a cell roughly between its date and its time, cheaply."""
    cut = cell.find(":") - 2
    return (cell[:cut], cell[cut:]) if cut > 5 else ("", cell)


def split_all(cells: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split a column. Most have their first colon at one place throughout, which is quicker."""
    if len(set(map(str.find, cells, repeat(":")))) == 1:
        cut = len(split(cells[0])[0])
        return [cell[:cut] for cell in cells], [cell[cut:] for cell in cells]
    parts = list(map(split, cells))
    return [day for day, _ in parts], [clock for _, clock in parts]


def written_time(row: Sequence[str], places: Mapping[str, int]) -> tuple[str, str]:
    """Return a row's time, with its AM or PM, and its date if that has a column of its own."""
    day = row[places["date"]] if "date" in places else ""
    cell = row[places["time"]] if "time" in places else day
    return f"{cell} {row[places['half']]}" if "half" in places else cell, day


class Times:
    """Reads a file's times as Unix seconds, each distinct date and time of day only once."""

    def __init__(self, zone: tzinfo, order: DateOrder | None) -> None:
        self.zone, self.order = zone, order
        self._midnight, self._since_midnight = cache(self._start_of), cache(_time_of_day)

    def read(self, cell: str, day: str = "") -> int:
        """`day` is the date's own cell, if it has one."""
        own_day, of_day = split(cell)
        start, clock = self._midnight(own_day or day), self._since_midnight(of_day)
        if start is not None and clock is not None:
            midnight, offset, steady = start
            seconds, own_offset = clock
            if steady and own_offset in (None, offset):
                return midnight + seconds
        cell, day = clean(cell), clean(day)
        if found := CLOCK.match(cell):
            # On its own, "22:00-06:00" is a night. Only the hour that occurs twice needs an offset.
            if _may_be_span(found) and not (start and not start[2] and int(found["hour"]) < 3):
                raise _two_times(cell)
            cell = f"{without_clock(day)} {cell}".strip()
        return int(read_time(cell, self.zone, self.order).timestamp())

    def read_plain(self, cells: Sequence[str], days: Sequence[str]) -> list[float]:
        """Read a whole column at once. A time that needs a closer look comes back as NaN."""
        own_days, clocks = split_all(cells)
        if not all(own_days):
            own_days = [own or day for own, day in zip(own_days, days, strict=True)]
        starts = {day: self._midnight(day) for day in set(own_days)}
        midnights = {day: at[0] if at and at[2] else nan for day, at in starts.items()}
        times = {clock: self._since_midnight(clock) for clock in set(clocks)}
        seconds = {clock: at[0] if at and at[1] is None else nan for clock, at in times.items()}
        return list(
            map(add, map(midnights.__getitem__, own_days), map(seconds.__getitem__, clocks))
        )

    def _start_of(self, text: str) -> tuple[int, int, bool] | None:
        """Return a date's midnight and offset, and whether the clocks stay as they are all day."""
        with suppress(UserError):
            day = read_date(clean(text), self.order)
            if day.year in YEARS:
                first, last = (datetime.combine(day, at, self.zone) for at in (time.min, time.max))
                offset = first.utcoffset() or timedelta()
                steady = offset == last.utcoffset() == last.replace(fold=1).utcoffset()
                return int(first.timestamp()), int(offset.total_seconds()), steady
        return None


def _time_of_day(text: str) -> tuple[int, int | None] | None:
    """Return the seconds since midnight, and the offset from UTC if there is one."""
    if plain := _PLAIN_CLOCK.fullmatch(text):
        return int(plain[1]) * 3600 + int(plain[2]) * 60 + int(plain[3] or 0), None
    with suppress(ValueError):
        if (found := CLOCK.match(clean(text))) and not _may_be_span(found):
            clock = _clock(found)
            offset = clock.utcoffset()
            seconds = clock.hour * 3600 + clock.minute * 60 + clock.second
            return seconds, None if offset is None else int(offset.total_seconds())
    return None


def _read(text: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    if _EXCEL_DAYS.fullmatch(text) and not text.isdigit():
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{10}(?:\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    found = CLOCK.search(text)
    if found is None:
        if "T" not in text:
            raise ValueError(text)
        return datetime.fromisoformat(text)
    day = text[: found.start()]
    wall = datetime.combine(_date(day.strip(" ,T"), order), _clock(found))
    # "06:00-14:00" is a span of hours, unless it can only be meant as an offset from UTC.
    if _may_be_span(found) and not day.endswith("T"):
        local = {wall.replace(tzinfo=zone, fold=fold).utcoffset() for fold in (0, 1)}
        if wall.utcoffset() not in local:
            raise ValueError(text)
    return wall


def _may_be_span(found: re.Match[str]) -> bool:
    if found["sign"] != "-" or found["utc"]:
        return False
    like_a_time = not found["second"] and re.search(r"\S-\d\d?(:\d\d)?$", found[0])
    return bool(like_a_time) or int(found["hours"]) > 11


def _two_times(text: str) -> UserError:
    message = tr('"{}" holds two times. Give each a column or a row of its own.')
    return UserError(message.format(text[:80]))


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    # Reports write "06:00+1" for the next day.
    if found["hours"] == "1" and not (found["utc"] or found["minutes"]):
        raise ValueError(found[0])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(found[0])
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    zone = timezone(-offset if found["sign"] == "-" else offset)
    own_zone = zone if found["utc"] or found["sign"] else None
    return time(hour, int(found["minute"]), int(found["second"] or 0), tzinfo=own_zone)


def _readings(text: str) -> dict[DateOrder, date]:
    days = {}
    for order in DateOrder:
        with suppress(ValueError):
            days[order] = _date(text, order)
    return days


def _yearly(days: list[date]) -> bool:
    """No clock's log holds one day from each of several years, so that reading is the wrong one."""
    years = {day.year for day in days}
    return len(years) > 1 and len({(day.month, day.day) for day in days}) == 1


@lru_cache(maxsize=4096)
def _date(text: str, order: DateOrder | None) -> date:
    if ":" in text:
        raise ValueError(text)
    if _EXCEL_DAYS.fullmatch(text):
        return _EXCEL_EPOCH.date() + timedelta(int(float(text.replace(",", "."))))
    if found := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, found.groups()))
    if found := _NUMBERS.search(text):
        first, second, third = map(int, found.groups())
        year, month, day = {
            DateOrder.YEAR_FIRST: (first, second, third),
            DateOrder.MONTH_FIRST: (third, first, second),
        }.get(order or DateOrder.DAY_FIRST, (third, second, first))
        if order is DateOrder.YEAR_FIRST and len(found[1]) + len(found[3]) != 4:
            raise ValueError(text)
        return date(year + (2000 if year < 70 else 1900 if year < 100 else 0), month, day)
    from dateutil.parser import parse

    # dateutil fills in whatever is missing, which shows up as two answers from two defaults.
    defaults = (_EXCEL_EPOCH.replace(2000, 1, 1), _EXCEL_EPOCH.replace(2004, 3, 3))
    (named,) = {parse(text, default=default, ignoretz=True) for default in defaults}
    return date(named.year, named.month, named.day)
