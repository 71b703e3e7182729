"""Dates and times as people write them. Where there are two readings, neither is chosen."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from functools import lru_cache
from typing import Final

from facedesk.core.records.days import YEARS, readings
from facedesk.core.system.errors import UserError

CLOCK: Final = re.compile(
    r"(?:^|(?<=[ T,]))(?P<hour>\d{1,2})[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)?"
    r" ?(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>1[0-4]|0?\d):?(?P<minutes>\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_LAST: Final = re.compile(r"(?<![\d/.-])(\d\d?)[/. -] ?(\d\d?)[/. -] ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST: Final = re.compile(r"(\d{4})\D{0,2}(\d\d|\d(?=\D))\D{0,2}(\d\d?)\D*")
_EXCEL_DAYS: Final = re.compile(r"\d{5}(?:[.,]\d+)?")
_EXCEL_EPOCH: Final = datetime.combine(date(1899, 12, 30), time())


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class UnclearDates(UserError):
    """The file can be read once the user has given its `DateOrder`."""


def date_order(written: Iterable[tuple[int, str]]) -> DateOrder | None:
    """Return the order that a file's own dates prove, given each with its row, or None if moot."""
    proofs: dict[DateOrder, str] = {}
    doubt = ""
    for row, text in written:
        if found := _YEAR_LAST.search(CLOCK.sub("", text)):
            first, second, where = int(found[1]), int(found[2]), f'"{found[0]}" in row {row}'
            if second <= 12 < first <= 31:
                proofs.setdefault(DateOrder.DAY_FIRST, where)
            elif first <= 12 < second <= 31:
                proofs.setdefault(DateOrder.MONTH_FIRST, where)
            elif first != second and max(first, second) <= 12:
                doubt = doubt or where
    if len(proofs) > 1:
        mixed = " and ".join(f"{where} is {order}" for order, where in proofs.items())
        raise UnclearDates(f"The dates are mixed: {mixed}.")
    if doubt and not proofs:
        raise UnclearDates(f"The date {doubt} could be day-first or month-first.")
    return next(iter(proofs), None)


def read_time(text: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    """Return the moment that `text` names. With no offset of its own, it is local to `zone`."""
    try:
        wall = _read(text, order)
        if wall.year not in YEARS:
            raise ValueError(text)
    except (ValueError, OverflowError):
        raise UserError(
            f'"{text}" is not a date with a time of day. Write it like 2026-03-02 08:58.'
        ) from None
    if wall.tzinfo:
        return wall
    match readings(wall, zone):
        case [only]:
            return only
        case [early, late]:
            raise UserError(
                f'"{text}" is ambiguous: it occurs twice in {zone}, as the clocks go back. '
                f"Write {early.isoformat(' ')} or {late.isoformat(' ')}."
            )
    raise UserError(f'"{text}" does not exist in {zone}: the clocks go forward past it.')


def date_part(text: str) -> str:
    """Return a date without the midnight that spreadsheets put after it."""
    return re.sub(r"[ T](?:0?0:00(?::00)?|12:00(?::00)? AM)$", "", text)


def _read(text: str, order: DateOrder | None) -> datetime:
    if _EXCEL_DAYS.fullmatch(text) and not text.isdigit():
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if len(text) == 10 and text.isdigit():
        return datetime.fromtimestamp(int(text), UTC)
    clock = CLOCK.search(text)
    if clock is None:
        if "T" not in text:
            raise ValueError(text)
        return datetime.fromisoformat(text)
    day = _date(text[: clock.start()].strip(" ,T"), order)
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    zone = timezone(-offset if clock["sign"] == "-" else offset)
    of_day = time(hour, int(clock["minute"]), int(clock["second"] or 0))
    return datetime.combine(day, of_day, zone if clock["utc"] or clock["sign"] else None)


@lru_cache(maxsize=4096)
def _date(text: str, order: DateOrder | None) -> date:
    from dateutil.parser import parse

    if _EXCEL_DAYS.fullmatch(text):
        return _EXCEL_EPOCH.date() + timedelta(int(text))
    if found := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, found.groups()))
    if found := _YEAR_LAST.search(text):
        first, second, year = map(int, found.groups())
        month, day = (first, second) if order is DateOrder.MONTH_FIRST else (second, first)
        return date(year + 2000 * (year < 100), month, day)
    # dateutil fills in whatever is missing, which shows up as two answers from two defaults.
    defaults = (_EXCEL_EPOCH.replace(2000, 1, 1), _EXCEL_EPOCH.replace(2004, 3, 3))
    (named,) = {parse(text, default=default, ignoretz=True) for default in defaults}
    return date(named.year, named.month, named.day)
