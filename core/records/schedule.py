"""The hours at which a person is expected, and how they are written."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Final

from facedesk.core.system.errors import UserError

_DAYS: Final = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CLOCK: Final = r"(\d{1,2})(?:[:.](\d\d))? ?([ap]m)?"
_WRITTEN: Final = re.compile(rf"([a-z, -]+?) ?{_CLOCK}-{_CLOCK}(?: from (\d{{4}}-\d\d-\d\d))?")


@dataclass(frozen=True, slots=True)
class Expected:
    """Weekly hours. Monday is day 0, and an end before the start falls on the next day.

    `str()` gives the text that `parse` reads, such as "Mon-Fri 09:00-17:00 from 2026-03-02".
    """

    days: frozenset[int]
    start: time
    end: time
    since: date | None = None

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str) -> "Expected | None":
        """Return None for blank text; raise `UserError` for text that is not weekly hours."""
        plain = re.sub(r" ?(?:[-\u2013\u2014]|\bto\b) ?", "-", " ".join(text.lower().split()))
        if not plain:
            return None
        try:
            return _parse(plain)
        except ValueError:
            raise UserError(
                f'The expected hours "{text}" are unclear. Write them like Mon-Fri 09:00-17:00.'
            ) from None

    def __str__(self) -> str:
        days = sorted(self.days)
        names = [_DAYS[day][:3] for day in days]
        unbroken = len(days) > 2 and days[-1] - days[0] == len(days) - 1
        written = f"{names[0]}-{names[-1]}" if unbroken else ",".join(names)
        since = f" from {self.since}" if self.since else ""
        return f"{written} {self.start:%H:%M}-{self.end:%H:%M}{since}"

    def on(self, day: date, zone: tzinfo) -> tuple[datetime, datetime] | None:
        """Return when the hours that begin on `day` start and end, in UTC."""
        if day.weekday() not in self.days or (self.since and day < self.since):
            return None
        last = day + timedelta(days=self.end <= self.start)
        return (
            datetime.combine(day, self.start, zone).astimezone(UTC),
            datetime.combine(last, self.end, zone).astimezone(UTC),
        )


def _parse(text: str) -> Expected:
    found = _WRITTEN.fullmatch(text)
    if found is None:
        raise ValueError(text)
    days: set[int] = set()
    for run in found[1].replace(",", " ").split():
        first, last = (_day(name) for name in (run.split("-") if "-" in run else (run, run)))
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    start, end = _clock(*found.group(2, 3, 4)), _clock(*found.group(5, 6, 7))
    # "9-5" and "9:00-5:00" mean an office day to their writer, but read as twenty hours.
    half_day_clock = (
        time() < end < start and start.hour < 12 and not (found[7] or found[5][0] == "0")
    )
    if not days or half_day_clock:
        raise ValueError(text)
    return Expected(frozenset(days), start, end, date.fromisoformat(found[8]) if found[8] else None)


def _day(name: str) -> int:
    (day,) = (number for number, full in enumerate(_DAYS) if full.lower().startswith(name))
    return day


def _clock(hours: str, minutes: str | None, half: str | None) -> time:
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
    return time(0 if hour == 24 else hour, int(minutes or 0))
