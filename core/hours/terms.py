"""What held for a person on a day: their department, its rules, and their expected hours."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.records.settings import Settings
from facedesk.core.site.settings import Rulebook
from facedesk.core.store import terms as stored
from facedesk.core.store.database import Store


class Duty(NamedTuple):
    """One stretch of expected hours, in Unix seconds, and the local date that it belongs to."""

    date: date
    start: int
    end: int


class Terms:
    """Read once, and then answers from memory. Given `only`, it knows no other person."""

    def __init__(self, store: Store, only: Person | None = None) -> None:
        self.rulebook = Rulebook(store)
        self.holidays = stored.holidays(store)
        self._schedules = stored.schedules(store, only.uuid if only else None)
        self._moves = stored.past_departments(store, only.uuid if only else None)
        self._changes = sorted({rule.since for rule in self.rulebook.rules})
        self._with_rules = {rule.department for rule in self.rulebook.rules}
        self._settings: dict[tuple[int, str], Settings] = {}
        self._daily: dict[object, list[Settings]] = {}
        self._duties: dict[object, list[Duty]] = {}

    def today(self, now: datetime) -> date:
        return self.rulebook.today(now)

    def has_moved(self, person: Person) -> bool:
        return person.uuid in self._moves

    def departments_ever(self, person: Person) -> set[str]:
        return {person.department, *(name for _, name in self._moves.get(person.uuid, ()))}

    def as_on(self, person: Person, day: date) -> Person:
        """Return the person in the department that they were in on `day`."""
        for until, department in self._moves.get(person.uuid, ()):
            if day < until:
                return replace(person, department=department)
        return person

    def rules(self, day: date, person: Person | None = None) -> Settings:
        department = self.as_on(person, day).department if person else ""
        key = (bisect_right(self._changes, day), department * (department in self._with_rules))
        if key not in self._settings:
            self._settings[key] = self.rulebook.on(day, department)
        return self._settings[key]

    def daily_rules(self, person: Person, days: Days) -> Sequence[Settings]:
        """Return the rules of each day. People with the same rules get the very same list."""
        department = person.department * (person.department in self._with_rules)
        key = (days, department, *self._moves.get(person.uuid, ()))
        if key not in self._daily:
            self._daily[key] = [self.rules(day, person) for day in days]
        return self._daily[key]

    def duties(self, person: Person, days: Days) -> Sequence[Duty]:
        """Return the expected hours of `days`. People with the same get the very same list."""
        history = self._schedules.get(person.uuid, [])
        key = (days, *history)
        if key not in self._duties:
            self._duties[key] = [duty for day in days for duty in self._due(history, day)]
        return self._duties[key]

    def first_scheduled(self, person: Person) -> date | None:
        """Return the day on which their first expected hours began, if any date says so."""
        since, text = self._schedules.get(person.uuid, [(date.min, "")])[0]
        hours = Expected.parse(text)
        return (hours and hours.since) or (since if since > date.min else None)

    def _due(self, history: Sequence[tuple[date, str]], day: date) -> list[Duty]:
        text = next((text for since, text in reversed(history) if since <= day), "")
        hours = Expected.parse(text)
        if hours is None:
            return []
        zone = self.rules(day).timezone
        return [Duty(day, *(moment_of(day, m, zone) for m in span)) for span in hours.on(day)]


@lru_cache(maxsize=16384)
def moment_of(day: date, minutes: int, zone: str) -> int:
    """Return the Unix time at which the wall clock is so many minutes past a day's midnight."""
    wall = datetime.combine(day, time(), ZoneInfo(zone)) + timedelta(minutes=minutes)
    return int(wall.timestamp())


def utc_offset(unix_seconds: int, zone: str) -> int:
    return _offset(unix_seconds // 900, zone)


@lru_cache(maxsize=65536)
def _offset(quarter_hour: int, zone: str) -> int:
    offset = datetime.fromtimestamp(quarter_hour * 900, ZoneInfo(zone)).utcoffset()
    return int(offset.total_seconds()) if offset else 0
