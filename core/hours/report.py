"""A report: a line for each stay and each absence, before any pay rule."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Final

from facedesk.core.hours.stays import FAULTS, Flag, Stay
from facedesk.core.hours.terms import Duty
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.text import names_fit, normal_id

_DAY: Final = 86_400


@dataclass(frozen=True, slots=True)
class Total:
    """`days` counts the dates with a stay, and `to_check` the stays that need correcting."""

    person: Person
    days: int
    paid: int
    late: int
    absent: int
    to_check: int


@dataclass(frozen=True)
class Report:
    """Lines are grouped by person, in order of name, and then by time."""

    days: Days
    lines: Sequence[Stay]
    organisation: str = ""
    timezone: str = "UTC"

    @cached_property
    def totals(self) -> list[Total]:
        return [_total(lines) for lines in self.by_person()]

    @property
    def paid(self) -> int:
        return sum(total.paid for total in self.totals)

    @property
    def to_check(self) -> int:
        return sum(total.to_check for total in self.totals)

    def by_person(self) -> Iterator[list[Stay]]:
        return (list(lines) for _, lines in groupby(self.lines, lambda line: line.person.id))

    def matching(self, text: str) -> "Report":
        ids = fitting_ids(text, [total.person for total in self.totals])
        if len(ids) == len(self.totals):
            return self
        return replace(self, lines=[line for line in self.lines if line.person.id in ids])

    def exceptions_first(self) -> list[Stay]:
        rank: dict[Flag | None, int] = {flag: place for place, flag in enumerate(Flag)}
        rank[None] = rank[Flag.BREAK_ESTIMATED] = rank[Flag.ON_SITE]
        return sorted(self.lines, key=lambda line: rank[line.flag])

    def arrivals_by_hour(self) -> Counter[int]:
        return Counter(start.hour for line in self.lines if (start := line.start))


def fitting_ids(text: str, people: Sequence[Person]) -> set[str]:
    """Return the ID that `text` is, or else the IDs of those whose names contain it."""
    exact = {person.id for person in people if person.id == normal_id(text)}
    return exact or {person.id for person in people if names_fit(text, person.name)}


def judge(stays: list[Stay], due: Iterable[tuple[Duty, int]], now: int) -> list[date]:
    """Mark the `stays` that began late, and return the dates of the duties that none touches.

    Each duty comes with its grace, in seconds.
    """
    absent = {}
    times = [stay.time for stay in stays]
    for (day, start, end), grace in due:
        for place in range(bisect_left(times, start - _DAY), bisect_left(times, end + _DAY)):
            stay = stays[place]
            # A stay that lacks one end is taken to be as long as the duty.
            began = stay.began or times[place] - (end - start)
            if began < end and (stay.ended or began + end - start) > start:
                if stay.began and began - start > grace:
                    flag = stay.flag if stay.flag in FAULTS else Flag.LATE
                    stays[place] = stay._replace(flag=flag, late=began - start)
                break
        else:
            if now - start > grace:
                absent[day] = True
    return list(absent)


def decimal_hours(seconds: int) -> float:
    return seconds / 3600


def hours_and_minutes(seconds: int) -> str:
    """Return "12:40", to the nearest minute."""
    hours, minutes = divmod((abs(seconds) + 30) // 60, 60)
    return f"{'-' * (seconds < 0)}{hours}:{minutes:02}"


def _total(lines: Sequence[Stay]) -> Total:
    flags = [line.flag for line in lines if line.flag]
    return Total(
        lines[-1].person,
        days=len({line.date for line in lines if line.began or line.ended}),
        paid=sum([line.paid for line in lines]),
        late=len([line for line in lines if line.late]),
        absent=flags.count(Flag.ABSENT),
        to_check=len([flag for flag in flags if flag in FAULTS]),
    )
