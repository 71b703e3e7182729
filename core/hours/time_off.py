"""Public holidays and leave. Neither is an absence."""

from datetime import UTC, date, datetime
from typing import Final

from facedesk.core.hours.frozen import Closed
from facedesk.core.hours.periods import require_whole_site
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.terms import Terms
from facedesk.core.hours.workdays import scheduled_seconds
from facedesk.core.records.days import YEARS, Days
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.store import terms as stored
from facedesk.core.store.database import Store
from facedesk.core.store.people import get_person
from facedesk.core.store.terms import Leave, holidays
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import language, later, show_date, tr

__all__ = ["KINDS", "Leave", "add_leave", "holidays", "leave_in", "remove_leave", "set_holiday"]

KINDS: Final = {
    "vacation": later("Vacation"),
    "sick": later("Sick"),
    "personal": later("Personal"),
    "unpaid": later("Unpaid"),
}
"""The kinds of leave that are offered. Any other word will do as well."""
_LONGEST_LEAVE: Final = 731


def kind_shown(kind: str) -> str:
    return tr(KINDS[kind]) if kind in KINDS else kind


def set_holiday(store: Store, day: date, name: str | None) -> None:
    """Add or rename a holiday or, with no name, remove it."""
    require_whole_site(store)
    Days(day, day).check_years()
    with store.transaction():
        if Closed(store).period_of(day):
            message = tr("{} is in a closed pay period. Reopen that first.")
            raise UserError(message.format(show_date(day)))
        if name is not None:
            stored.put_holiday(store, day, check_text(name, later("Name")))
        elif day in holidays(store):
            stored.delete_holiday(store, day)
        else:
            raise UserError(tr("{} is not a holiday.").format(show_date(day)))
        audit.record(
            store, "holiday_removed" if name is None else "holiday_set", None, {"day": day}
        )


def public_holidays(place: str, year: int) -> dict[date, str]:
    """Return a year's public holidays in a country or a region of one, such as "US" or "DE-BY"."""
    from holidays import country_holidays

    country, _, region = place.strip().upper().replace("_", "-").partition("-")
    try:
        found = country_holidays(country, region or None, year, language=language())
    except NotImplementedError:
        message = tr('"{}" is not a known country or region. Write it like US or DE-BY.')
        raise UserError(message.format(place)) from None
    if year not in YEARS or not found:
        raise UserError(tr("No holidays are known for {} in {}.").format(place, year))
    return dict(sorted(found.items()))


def add_holidays(store: Store, wanted: dict[date, str]) -> dict[date, str]:
    """Add all that are not in a closed period, and return those."""
    require_whole_site(store)
    with store.transaction():
        closed, known = Closed(store), holidays(store)
        added = {day: name for day, name in wanted.items() if not closed.period_of(day)}
        for day, name in added.items():
            if day not in known:
                set_holiday(store, day, name)
    return added


def add_leave(
    store: Store, person_id: str, days: Days, kind: str, hours: float | None = None
) -> list[Leave]:
    """Give `hours` of leave, or by default the expected hours, on each working day of `days`.

    If none of them is a working day, `hours` are given on every one. Leave of the same kind is
    replaced, and leave of other kinds counts towards the day.
    """
    days.check_years()
    kind = check_text(kind, later("Kind"), 40).lower()
    if hours is not None and not 0 < hours <= 24:
        raise UserError(tr("Give more than 0 and at most 24 hours for each day."))
    if (days.last - days.first).days >= _LONGEST_LEAVE:
        raise UserError(tr("Add at most two years of leave at a time."))
    with store.transaction():
        person = _managed(store, person_id)
        terms = Terms(store, person)
        due = {d: scheduled_seconds(terms, person, d) for d in days if d not in terms.holidays}
        working = [day for day, length in due.items() if length]
        if hours is None and not working:
            message = tr("{} has no expected hours on those days. Give the hours for each day.")
            raise UserError(message.format(person.name))
        others = [x for x in stored.leave_of(store, days) if x.person == person.uuid]
        added = []
        for day in working or days:
            taken = sum(x.seconds for x in others if x.day == day and x.kind != kind)
            length = round(hours * 3600) if hours else due[day] - taken
            if length <= 0 or (taken and taken + length > (due.get(day) or 86_400)):
                message = tr("{} already has other leave on {}. Remove that first.")
                raise UserError(message.format(person.name, show_date(day)))
            added.append(Leave(person.uuid, day, kind, length))
            stored.put_leave(store, added[-1])
        audit.record(store, "leave_added", person.id, {"first": days.first, "last": days.last})
    return added


def remove_leave(store: Store, person_id: str, days: Days, kind: str | None = None) -> list[Leave]:
    with store.transaction():
        person = _managed(store, person_id)
        own = (x for x in stored.leave_of(store, days) if x.person == person.uuid)
        found = [leave for leave in own if kind is None or leave.kind == kind.lower()]
        if not found:
            raise UserError(tr("{} has no such leave on those days.").format(person.name))
        for leave in found:
            stored.delete_leave(store, leave)
        audit.record(store, "leave_removed", person.id, {"first": days.first, "last": days.last})
    return found


def leave_in(store: Store, days: Days, department: str | None = None) -> list[tuple[Person, Leave]]:
    scope = Scope.chosen(store, datetime.now(UTC), None, department)
    people = {person.uuid: person for person in scope.people}
    found = [(people[x.person], x) for x in stored.leave_of(store, days) if x.person in people]
    return [(person, leave) for person, leave in found if scope.counts(person, leave.day)]


def _managed(store: Store, person_id: str) -> Person:
    person = get_person(store, person_id)
    require(store, Role.MANAGER, person.department)
    return person
