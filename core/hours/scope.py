"""Whose hours a report is about, and on which days each of them is expected at all."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property

from facedesk.core.hours.terms import Terms
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.text import folded
from facedesk.core.site.roles import require
from facedesk.core.store import people
from facedesk.core.store.database import Store
from facedesk.core.store.timeline import first_and_last
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


@dataclass
class Scope:
    """`people` are in order of name. With `departments`, only their days in one of those count."""

    store: Store
    terms: Terms
    people: list[Person]
    now: datetime
    departments: frozenset[str] | None = None

    @classmethod
    def everyone(cls, store: Store, now: datetime) -> "Scope":
        roster = sorted(people.all_people(store), key=lambda p: (folded(p.name), p.id))
        return cls(store, Terms(store), roster, now)

    @classmethod
    def one(cls, store: Store, person_id: str, now: datetime) -> "Scope":
        person = people.get_person(store, person_id)
        return cls(store, Terms(store, person), [person], now)

    @classmethod
    def chosen(
        cls, store: Store, now: datetime, person_id: str | None, department: str | None
    ) -> "Scope":
        """Return those who were asked for, of the departments that the operator may see."""
        require(store, Role.MANAGER, department or None)
        scope = cls.one(store, person_id, now) if person_id else cls.everyone(store, now)
        operator, terms = store.operator, scope.terms
        own = operator.departments if operator and operator.role is Role.MANAGER else ()
        if wanted := frozenset([department] if department else own):
            scope.departments = wanted
            scope.people = [p for p in scope.people if wanted & terms.departments_ever(p)]
        if department and not scope.people and department not in people.departments(store):
            raise UserError(tr('Nobody is in the department "{}".').format(department))
        return scope

    def counts(self, person: Person, day: date) -> bool:
        department = self.terms.as_on(person, day).department
        return self.departments is None or department in self.departments

    @cached_property
    def punched(self) -> Mapping[str, Days]:
        """By UUID, the dates of the first and last punches, each in the time zone of its day."""
        only = self.people[0].uuid if len(self.people) == 1 else None
        return {
            who: Days(*sorted(self.terms.today(datetime.fromtimestamp(t, UTC)) for t in times))
            for who, times in first_and_last(self.store, only).items()
        }

    def employed(self, person: Person, *, loosely: bool = False) -> Days | None:
        """Return the days on which someone's expected hours apply.

        Where no date says when they joined or left, their first and last punches do. Taken
        `loosely`, they joined within the week before or, if they never punch, long ago.
        """
        punched = self.punched.get(person.uuid)
        first = person.first_day or self.terms.first_scheduled(person)
        if first is None and punched:
            first = punched.first - timedelta(6 * loosely)
        first = first or (date.min if loosely else date.max)
        last = person.last_day or date.max
        if not person.active and not person.last_day:
            last = punched.last if punched else date.min
        return Days(first, last) if first <= last else None
