"""Ranges of local dates, and local times that daylight saving makes doubtful."""

from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Final

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_date, tr

YEARS: Final = range(1970, 2200)
WEEKDAYS: Final = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@dataclass(frozen=True, slots=True)
class Days:
    """The dates from `first` to `last`, both included."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.last < self.first:
            message = tr("The range ends ({}) before it begins ({}).")
            raise UserError(message.format(self.last, self.first))

    @classmethod
    def around(cls, now: datetime, zone: tzinfo) -> "Days":
        """Return the one local date on which `now` falls."""
        day = now.astimezone(zone).date()
        return cls(day, day)

    @classmethod
    def week_of(cls, day: date, start: str = "mon") -> "Days":
        first = day - timedelta((day.weekday() - WEEKDAYS.index(start)) % 7)
        return cls(first, first + timedelta(6))

    @classmethod
    def month_of(cls, day: date) -> "Days":
        return cls(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __iter__(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1))

    def __str__(self) -> str:
        return f"{self.first}" if self.first == self.last else f"{self.first} to {self.last}"

    @property
    def shown(self) -> str:
        """The range for people to read."""
        first, last = show_date(self.first), show_date(self.last)
        return first if first == last else tr("{} to {}").format(first, last)

    def check_years(self) -> None:
        if self.first.year not in YEARS or self.last.year not in YEARS:
            raise UserError(tr("Give dates from {} to {}.").format(YEARS[0], YEARS[-1]))

    def overlap(self, other: "Days") -> "Days | None":
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Days(first, last) if first <= last else None

    def months(self) -> Iterator["Days"]:
        """Yield each whole month that the range touches."""
        month = Days.month_of(self.first)
        while month.first <= self.last:
            yield month
            month = Days.month_of(month.last + timedelta(1))

    def widened(self, days: int) -> "Days":
        """Add days at both ends, within the years that a punch can have."""
        low, high = date(YEARS.start, 1, 1), date(YEARS.stop, 1, 1)
        first, last = (min(max(day, low), high) for day in (self.first, self.last))
        return Days(first - timedelta(days), last + timedelta(days))

    def bounds(self, zone: tzinfo) -> tuple[datetime, datetime]:
        """Return the midnight that begins the range and the one that ends it, in UTC."""
        start, end = (
            datetime.combine(day, time(), zone) for day in (self.first, self.last + timedelta(1))
        )
        return start.astimezone(UTC), end.astimezone(UTC)


def read_date(text: str) -> date:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d").replace(tzinfo=UTC).date()
    raise UserError(tr('"{}" is not a date. Write it like 2026-03-31.').format(text))


def readings(wall: datetime, zone: tzinfo) -> list[datetime]:
    """Return the moments at which a zone's clocks show `wall`: one as a rule, or none, or two."""
    early, late = wall.replace(tzinfo=zone, fold=0), wall.replace(tzinfo=zone, fold=1)
    if early.utcoffset() == late.utcoffset():
        return [early]
    return [early, late] if early.timestamp() < late.timestamp() else []
