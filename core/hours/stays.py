"""A stay on site, and what can be wrong with one."""

from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Final, NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from facedesk.core.records.person import Person

_Date: TypeAlias = date

CLOCK_SLACK: Final = timedelta(minutes=1)
"""A time server may nudge the clock back by this much without its counting as set back."""


class Flag(StrEnum):
    """What a line of a report has to say, the most pressing first."""

    NO_CHECK_OUT = "no_check_out"
    NO_CHECK_IN = "no_check_in"
    CLOCK_SET_BACK = "clock_set_back"
    UNCERTAIN = "uncertain"
    ABSENT = "absent"
    LATE = "late"
    ON_SITE = "on_site"
    BREAK_ESTIMATED = "break_estimated"


FAULTS: Final = frozenset(
    {Flag.NO_CHECK_OUT, Flag.NO_CHECK_IN, Flag.CLOCK_SET_BACK, Flag.UNCERTAIN}
)
"""The flags that call for a correction."""


class Stay(NamedTuple):
    """It belongs to the local `date` of its first punch, and is paid with its `workday`.

    `began` and `ended` are Unix seconds, and either may be missing. With neither, it stands for an
    absence. `paid` and `late` are in seconds. `person` has the department of that date.
    """

    person: Person
    date: _Date
    workday: _Date
    began: int | None
    ended: int | None
    zone: str
    paid: int = 0
    flag: Flag | None = None
    late: int = 0

    @property
    def time(self) -> int:
        """The time of its first punch."""
        return self.began or self.ended or 0

    @property
    def start(self) -> datetime | None:
        """The time on the wall. Never subtract these: that ignores daylight saving."""
        return datetime.fromtimestamp(self.began, ZoneInfo(self.zone)) if self.began else None

    @property
    def end(self) -> datetime | None:
        return datetime.fromtimestamp(self.ended, ZoneInfo(self.zone)) if self.ended else None

    @property
    def worked(self) -> timedelta:
        return timedelta(seconds=self.paid)

    @property
    def minutes_late(self) -> int:
        return self.late // 60
