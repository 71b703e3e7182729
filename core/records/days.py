"""Ranges of local dates, and local times that daylight saving makes doubtful."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Final

from facedesk.core.system.errors import UserError

YEARS: Final = range(1970, 2200)


@dataclass(frozen=True, slots=True)
class Days:
    """The dates from `first` to `last`, both included."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise UserError(f"The range ends ({self.last}) before it begins ({self.first}).")

    @classmethod
    def around(cls, now: datetime, zone: tzinfo) -> "Days":
        """Return the one local date on which `now` falls."""
        day = now.astimezone(zone).date()
        return cls(day, day)

    @classmethod
    def week_of(cls, day: date) -> "Days":
        monday = day - timedelta(day.weekday())
        return cls(monday, monday + timedelta(6))

    @classmethod
    def month_of(cls, day: date) -> "Days":
        return cls(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __iter__(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1))

    def __str__(self) -> str:
        return f"{self.first}" if self.first == self.last else f"{self.first} to {self.last}"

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


def readings(wall: datetime, zone: tzinfo) -> list[datetime]:
    """Return the moments at which a zone's clocks show `wall`: one as a rule, or none, or two."""
    early, late = wall.replace(tzinfo=zone, fold=0), wall.replace(tzinfo=zone, fold=1)
    if early.utcoffset() == late.utcoffset():
        return [early]
    return [early, late] if early.timestamp() < late.timestamp() else []
