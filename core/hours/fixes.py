"""Suggested fixes for stays that are in doubt. Nothing here changes a record until it is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import median_low
from typing import Final

from facedesk.core.hours.corrections import amend, correct, manual_punch
from facedesk.core.hours.reading import live_stays
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.stays import FAULTS, Flag, Stay
from facedesk.core.hours.terms import utc_offset
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.records.punch import Basis, Correction, Direction, Method, Punch, new_punch
from facedesk.core.site.roles import require
from facedesk.core.store import punches
from facedesk.core.store.database import Store
from facedesk.core.system.language import show_time, tr
from facedesk.core.system.progress import Progress, unwatched

_HOUR: Final = 3600


@dataclass(frozen=True, slots=True)
class Fix:
    """`words` say what it does. Each change is the punch to void and the punch to add."""

    words: str
    changes: Sequence[tuple[Punch | None, Punch | None]]


def current_stays(scope: Scope, days: Days) -> list[Stay]:
    """Return one person's stays as the records now stand, even in a closed period."""
    (person,) = scope.people
    months = live_stays(scope, days)
    return [stay for part, found in months for stay in found[person.uuid] if stay.date in part]


def exceptions(
    store: Store,
    days: Days,
    now: datetime,
    person_id: str | None = None,
    department: str | None = None,
    progress: Progress = unwatched,
) -> list[Stay]:
    """Return the stays of these workdays that still need correcting, by person and time."""
    with store.snapshot():
        scope = Scope.chosen(store, now, person_id, department)
        found = [
            stay
            for part, stays in live_stays(scope, days, progress)
            for own in stays.values()
            for stay in own
            if stay.flag in FAULTS and stay.workday in part and scope.counts(stay.person, stay.date)
        ]
    places = {person.uuid: place for place, person in enumerate(scope.people)}
    return sorted(found, key=lambda stay: (places[stay.person.uuid], stay.time))


def suggest(store: Store, stay: Stay, now: datetime) -> list[Fix]:
    """Return the ways to settle a stay, the likeliest first. There are none if it is settled."""
    scope = Scope.one(store, stay.person.id, now)
    others = current_stays(scope, Days(stay.date, stay.date).widened(14))
    current = [x for x in others if (x.began, x.ended) == (stay.began, stay.ended)]
    if not current or current[0].flag not in FAULTS:
        return []
    stay, ends = current[0], {}
    for time, way in ((stay.began, Direction.IN), (stay.ended, Direction.OUT)):
        if time:
            ends[way] = _punch_at(store, stay, time, way)
    if stay.flag in (Flag.UNCERTAIN, Flag.CLOCK_SET_BACK):
        return _about_directions(stay, ends)
    (punch,) = ends.values()
    fixes = [Fix(tr("Void the punch at {}").format(show_time(punch.local)), [(punch, None)])]
    if time := _missing_time(scope, stay, others):
        ((way, _),) = ends.items()
        added = manual_punch(punch.person_id, punches.moment(time), punch.zone, way.opposite, now)
        words = tr("Add a check-out at {}") if stay.began else tr("Add a check-in at {}")
        changes = [(None, added), *_stating({way: punch})]
        fixes.insert(0, Fix(words.format(show_time(added.local)), changes))
    return fixes


def apply(store: Store, fix: Fix, author: str, now: datetime) -> None:
    with store.transaction():
        for voided, added in fix.changes:
            correct(store, voided, added, author, tr("Suggested fix accepted"), now)


def likelier_time(store: Store, new: Punch, old: Punch | None, now: datetime) -> datetime | None:
    """If a correction would put a check-out before its check-in, return what was probably meant.

    That is the same time by a 12-hour clock, as 17:30 for "5:30", or the same time on a night's
    other date.
    """
    time, day = punches.seconds(new.time), new.local.date()
    scope, was = Scope.one(store, new.person_id, now), old and punches.seconds(old.time)
    longest = scope.terms.rules(day, scope.people[0]).longest_shift_hours * _HOUR
    stays = current_stays(scope, Days(day, day).widened(1))
    way = 1 if new.direction and new.direction.leaves else -1
    ends = [(x.began, x.ended) if way == 1 else (x.ended, x.began) for x in stays]
    waiting = [known for known, other in ends if known and other in (None, was)]
    within = any(x.began and x.ended and x.began < time < x.ended != was for x in stays)
    if (within and not old) or any(0 < way * (time - known) <= longest for known in waiting):
        return None
    for hours in (12, 24):
        meant = new.local + way * timedelta(hours=hours)
        spans = [(way * (known - time), way * (meant.timestamp() - known)) for known in waiting]
        if any(wrong >= 0 and 0 < right <= longest for wrong, right in spans):
            return meant
    return None


def open_stay(store: Store, person_id: str, now: datetime) -> Stay | None:
    """Return the stay that the person is in the middle of."""
    scope = Scope.one(store, person_id, now)
    today = scope.terms.today(now)
    stays = current_stays(scope, Days(today - timedelta(3), today))
    return next((stay for stay in stays if stay.flag is Flag.ON_SITE), None)


def close_open_stay(store: Store, person_id: str, now: datetime, author: str = "") -> bool:
    """Check out someone who is being deactivated while on site. Return whether they were."""
    require(store, Role.RECEPTION)
    with store.transaction():
        if stay := open_stay(store, person_id, now):
            time = max(now, punches.moment(stay.time + 1))
            added = new_punch(stay.person.id, time, stay.zone, Direction.OUT, Method.MANUAL)
            start = _punch_at(store, stay, stay.time, Direction.IN)
            author = store.operator.name if store.operator else author
            for old, new in [*_stating({Direction.IN: start}), (None, added)]:
                amend(store, Correction(stay.person.id, old, new, author, tr("Deactivated"), now))
    return stay is not None


def _punch_at(store: Store, stay: Stay, time: int, way: Direction) -> Punch:
    moment = datetime.fromtimestamp(time, UTC)
    found = punches.punches_between(store, moment, moment + timedelta(seconds=1), stay.person.id)
    return max(found, key=lambda punch: punch.direction is way)


def _stating(ends: dict[Direction, Punch]) -> list[tuple[Punch | None, Punch | None]]:
    """Return the changes that make these directions facts."""
    return [
        (old, new_punch(old.person_id, old.time, old.zone, way, old.method))
        for way, old in ends.items()
        if old.basis is not Basis.STATED or old.clock_set_back
    ]


def _about_directions(stay: Stay, ends: dict[Direction, Punch]) -> list[Fix]:
    times = [show_time(punch.local) for punch in ends.values()]
    reversed_ends = {way.opposite: punch for way, punch in ends.items()}
    if len(ends) == 2:
        confirm, reverse = tr("Confirm work from {} to {}"), tr("Away from {} to {}")
    else:
        confirm, reverse = tr("Arrived at {}"), tr("Left at {}")
        confirm, reverse = (confirm, reverse) if stay.began else (reverse, confirm)
    fixes = [Fix(confirm.format(*times), _stating(ends))]
    if all(punch.basis is not Basis.STATED for punch in ends.values()):
        # A stay that is paid although in doubt is from format 1, and probably the wrong way round.
        looks_wrong = stay.paid and stay.flag is Flag.UNCERTAIN
        fixes.insert(0 if looks_wrong else 1, Fix(reverse.format(*times), _stating(reversed_ends)))
    return fixes


def _missing_time(scope: Scope, stay: Stay, others: Sequence[Stay]) -> int | None:
    """Return the other end of a stay by the person's like stays, or else by their schedule."""
    way, known = (1 if stay.began else -1), stay.time

    def apart(time: int) -> int:
        """From the known punch's time of day to that of `time`, within 12 hours either way."""
        shift = utc_offset(time, stay.zone) - utc_offset(known, stay.zone)
        return (time + shift - known + 12 * _HOUR) % (24 * _HOUR) - 12 * _HOUR

    whole = [(x.began, x.ended)[::way] for x in others if x.paid and x.began and x.ended]
    alike = [known + apart(a) + b - a for a, b in whole if abs(apart(a)) <= 1.5 * _HOUR]
    duties = scope.terms.duties(scope.people[0], Days(stay.date, stay.date).widened(1))
    due = [b for a, b in (duty[1:][::way] for duty in duties) if abs(a - known) <= 2 * _HOUR]
    times = [time for x in others for time in (x.began, x.ended) if time]
    room = min([way * (time - known) for time in times if way * (time - known) > 0], default=None)
    for candidates in (alike, due):
        fitting = [t for t in candidates if 0 < way * (t - known) < (room or 72 * _HOUR)]
        if fitting and (time := median_low(fitting) // 60 * 60) <= scope.now.timestamp():
            return time
    return None
