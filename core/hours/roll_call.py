"""Who is on site, who came today, and who has not come lately."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.hours.reading import live_lines
from facedesk.core.hours.report import Report
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.stays import FAULTS, Flag, Stay
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.desks import Desk, list_desks
from facedesk.core.store.database import Store
from facedesk.core.store.visitors import visitors_on_site
from facedesk.core.system.language import tr

_OVERSTAY: Final = timedelta(hours=8)
"""How long past the longest shift someone who never checked out stays on the roll call."""


@dataclass(frozen=True, slots=True)
class RollCall:
    """Everyone on site at `time`, which is local. `doubtful` may or may not have left."""

    organisation: str
    time: datetime
    people: Sequence[Stay]
    visitors: Sequence[Visitor]
    doubtful: Sequence[Stay]
    doors: Sequence[Desk] = ()
    """The site's other desks. Whoever used one since it was last heard is not accounted for."""

    @property
    def doors_heard(self) -> list[str]:
        words = tr("{door} was last heard: {time}")
        return [
            words.format(door=it.door, time=it.shown_heard(self.time.tzinfo)) for it in self.doors
        ]


def overview(store: Store, now: datetime) -> tuple[Report, RollCall]:
    """Return today's report, and who is on site, last night's arrivals included.

    Any operator may see these. The roll call always has everyone, for it is needed in a fire.
    """
    with store.snapshot():
        scope = Scope.everyone(store, now)
        today = scope.terms.today(now)
        settings = scope.terms.rules(today)
        found = dict(live_lines(scope, Days(today, today))).get(Days(today, today), {})
        visitors = visitors_on_site(store, now)
        doors = [desk for desk in list_desks(store) if not (desk.is_this_one or desk.removed)]
        limits = (scope.terms.rules(today, person).longest_shift_hours for person in scope.people)
        longest = max(limits, default=settings.longest_shift_hours)
        since = now - timedelta(hours=longest) - _OVERSTAY
        zone = ZoneInfo(settings.timezone)
        earlier: dict[str, list[Stay]] = {}
        if (first := since.astimezone(zone).date()) < today - timedelta(1):
            for _, stays in live_lines(scope, Days(first, today - timedelta(2))):
                earlier |= {who: own for who, own in stays.items() if own}
    here, doubtful, lines = [], [], []
    for person in scope.people:
        own = found.get(person.uuid, [])
        lines += [line for line in own if line.date == today]
        begun = [x for x in (*earlier.get(person.uuid, ()), *own) if x.time > 0]
        begun = [x for x in begun if x.time <= now.timestamp() or x.flag is Flag.ON_SITE]
        for stay in begun[-1:]:
            if stay.flag in FAULTS:
                unsure = stay.flag in (Flag.NO_CHECK_OUT, Flag.UNCERTAIN)
                if unsure and (stay.ended or stay.time) > since.timestamp():
                    doubtful.append(stay)
            # Nobody checks out of an arrival-only desk, so there the day's arrivals are listed.
            elif not stay.ended and (stay.flag or stay.date == today):
                here.append(stay)
    if (operator := store.operator) and operator.role is Role.MANAGER:
        lines = [line for line in lines if operator.may(Role.MANAGER, line.person.department)]
    roll = RollCall(settings.organisation, now.astimezone(zone), here, visitors, doubtful, doors)
    return Report(Days(today, today), lines, settings.organisation, settings.timezone), roll


def not_seen_lately(
    store: Store, now: datetime, days: int, department: str | None = None
) -> list[tuple[Person, date | None]]:
    """Return those who may come but have not for `days`, each with the date when they last did."""
    scope = Scope.chosen(store, now, None, department)
    today = scope.terms.today(now)
    found = [
        (person, seen.last if (seen := scope.punched.get(person.uuid)) else None)
        for person in scope.people
        if person.active and person.is_valid_on(today) and scope.counts(person, today)
    ]
    lapsed = [(person, last) for person, last in found if not last or (today - last).days >= days]
    return sorted(lapsed, key=lambda pair: pair[1] or date.min, reverse=True)
