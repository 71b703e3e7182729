"""Timesheets and the roll call, from what the store holds."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.hours.report import Line, Timesheet, duties, lines_of
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.hours.stays import Flag, Rules, Shift, in_order, pair_punches, starts_afresh
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Punch
from facedesk.core.records.text import folded, normal_id
from facedesk.core.site.settings import load_settings
from facedesk.core.store import people, punches
from facedesk.core.store.database import Store
from facedesk.core.store.visitors import visitors_on_site
from facedesk.core.system.errors import UserError
from facedesk.core.system.progress import Progress, unwatched

_DAWN: Final = datetime.fromtimestamp(0, UTC)
_OVERSTAY: Final = timedelta(hours=8)
"""How long past the longest shift someone who never checked out stays on the roll call."""


def timesheet(
    store: Store,
    days: Days,
    now: datetime,
    *,
    person_id: str | None = None,
    department: str | None = None,
    progress: Progress = unwatched,
) -> Timesheet:
    """Return the shifts and absences of `days`. A day's lines are the same in any range."""
    settings = load_settings(store)
    rules, zone = Rules.of(settings), ZoneInfo(settings.timezone)
    # A punch from another zone, or hours that cross midnight, reach into the days around.
    start, end = days.widened(2).bounds(zone)
    lines: list[Line] = []
    with store.snapshot():
        chosen = _chosen(store, person_id, department)
        only = person_id and normal_id(person_id)
        shifts = shifts_between(store, start, end, rules, now, only, progress)
        for person in chosen:
            own = shifts.get(person.id, ())
            judged = _judged_days(store, person, days.widened(1), now)
            due = duties(person.expected, judged, zone) if person.expected and judged else ()
            lines += (x for x in lines_of(person, own, due, rules.grace, now) if x.date in days)
    return Timesheet(days, lines, settings.organisation, settings.timezone)


def shifts_between(
    store: Store,
    start: datetime,
    end: datetime,
    rules: Rules,
    now: datetime,
    person_id: str | None = None,
    progress: Progress = unwatched,
) -> dict[str, list[Shift]]:
    """Return the shifts that begin from `start` up to `end`, as the whole record pairs them."""
    by_person: defaultdict[str, list[Punch]] = defaultdict(list)
    for punch in punches.punches_between(store, start, end, person_id):
        by_person[punch.person_id].append(punch)
    shifts: dict[str, list[Shift]] = {}
    for who, within in by_person.items():
        progress(len(shifts), len(by_person))
        within = in_order(within)
        earlier, later = within[-1], within[0]
        for punch in punches.punches_before(store, who, start):
            if starts_afresh(punch, later, rules):
                break
            within.append(later := punch)
        for punch in punches.punches_from(store, who, end):
            within.append(punch)
            if starts_afresh(earlier, punch, rules):
                break
            earlier = punch
        paired = pair_punches(within, rules, now)
        shifts[who] = [shift for shift in paired if start <= shift.first.time < end]
    return shifts


def overview(store: Store, now: datetime) -> tuple[Timesheet, RollCall]:
    """Return today's timesheet, and who is on site, last night's arrivals included."""
    settings = load_settings(store)
    zone, longest = ZoneInfo(settings.timezone), Rules.of(settings).longest
    today = Days.around(now, zone)
    since = now - longest - _OVERSTAY
    recent = timesheet(store, Days(since.astimezone(zone).date(), today.last), now)
    here, doubtful = [], []
    for lines in recent.by_person():
        begun = [
            (line, line.shift) for line in lines if line.shift and line.shift.first.time <= now
        ]
        for line, shift in begun[-1:]:
            if shift.flag is Flag.NO_CHECK_OUT:
                if shift.first.time > since:
                    doubtful.append(line)
            # Nobody checks out of an arrival-only desk, so there the day's arrivals are listed.
            elif shift.flag is Flag.ON_SITE or (shift.end is None and line.date in today):
                here.append(line)
    visitors = visitors_on_site(store, now)
    roll = RollCall(settings.organisation, now.astimezone(zone), here, visitors, doubtful)
    return replace(recent, days=today, lines=[x for x in recent.lines if x.date in today]), roll


def _chosen(store: Store, person_id: str | None, department: str | None) -> list[Person]:
    if department and department not in people.departments(store):
        raise UserError(f'Nobody is in the department "{department}".')
    found = [people.get_person(store, person_id)] if person_id else people.all_people(store)
    wanted = (person for person in found if department in (None, person.department))
    return sorted(wanted, key=lambda person: (folded(person.name), person.id))


def _judged_days(store: Store, person: Person, days: Days, now: datetime) -> Days | None:
    """Return those of `days` on which a person can be late or absent.

    Nobody is absent before they joined, nor after they left. Where no date says when that was,
    their first and last punches do.
    """
    if person.expected is None:
        return None
    first = next(punches.punches_from(store, person.id, _DAWN), None)
    joined = person.expected.since or (first.local.date() if first else date.max)
    left = now.date() + timedelta(1)
    if not person.active:
        last = next(punches.punches_before(store, person.id, now), None)
        left = last.local.date() if last else date.min
    joined, left = max(joined, days.first), min(left, days.last)
    return Days(joined, left) if joined <= left else None
