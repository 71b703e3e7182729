"""What the desk records when someone steps up, and the two ways to take it back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.hours.corrections import correct
from facedesk.core.hours.reading import shifts_between
from facedesk.core.hours.stays import CLOCK_SLACK, Flag, Rules, Shift
from facedesk.core.people.roster import find_person
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Direction, Method, Punch, new_punch
from facedesk.core.records.settings import Settings
from facedesk.core.records.text import normal_id
from facedesk.core.site.settings import load_settings
from facedesk.core.store import punches
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError

_FIXED_DIRECTION: Final = {
    "arrival-only": Direction.ARRIVAL,
    "in-only": Direction.IN,
    "out-only": Direction.OUT,
}
_NOTED_EVERY: Final = timedelta(seconds=15)
_DAY: Final = timedelta(days=1)


class NotRecorded(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The punch was NOT recorded. {cause}")
        self.cause = cause


class NotValidToday(NotRecorded):
    """Today is before the person's first day, or after their last."""

    def __init__(self, person: Person, cause: str) -> None:
        super().__init__(cause)
        self.person = person


@dataclass(frozen=True, slots=True)
class Greeting:
    """What the card says. With `repeat`, `punch` is an earlier one and nothing new was recorded.

    `worked_today` sums the finished shifts that began on the date of the person's current one.
    """

    person: Person
    punch: Punch
    direction: Direction | None
    repeat: bool
    worked_today: timedelta
    can_change: bool = True

    @property
    def asks(self) -> bool:
        """Must the person be asked? Their punch is on record without a direction meanwhile."""
        return self.direction is None


@dataclass(frozen=True, slots=True)
class RecentPunch:
    """A line of the list beside the feed."""

    person: Person
    punch: Punch


def check_in(store: Store, person_id: str, method: Method, now: datetime) -> Greeting:
    """Commit a punch, unless this visit already has one. Or raise `NotRecorded`."""
    with _recording(store):
        person = find_person(store, normal_id(person_id))
        if person is None or not person.active:
            raise UserError("This person is not on the roster, or is no longer active.")
        settings = load_settings(store)
        if earlier := _same_visit(store, person.id, Rules.of(settings), now):
            punches.seen_again(store, person.id, now)
            return _greet(store, person, earlier, settings, now, repeat=True)
        direction = _FIXED_DIRECTION.get(settings.desk_mode) or _heading(
            store, person.id, Rules.of(settings), now
        )
        basis = Basis.STATED if settings.desk_mode in _FIXED_DIRECTION else Basis.INFERRED
        punch = new_punch(person.id, now, settings.timezone, direction, method, basis)
        return _greet(store, person, _record(store, punch), settings, now)


def still_here(store: Store, person_id: str, now: datetime) -> None:
    """Keep a visit going while the person stays in view, even across a restart.

    Call it as often as you like: it writes every few seconds at most.
    """
    visit = punches.last_seen(store, person_id)
    if visit and _NOTED_EVERY <= now - visit[1] < Rules.of(load_settings(store)).repeat:
        with store.transaction():
            punches.seen_again(store, person_id, now)


def reject_match(store: Store, greeting: Greeting, now: datetime) -> None:
    """Void the punch after "That's not me". A repeat made none, so the real person's stays."""
    if not greeting.repeat:
        correct(store, greeting.punch, None, "Desk", "That's not me", now)


def only_passing(store: Store, greeting: Greeting, now: datetime) -> bool:
    """Take back a check-out or a question, since the person came to the desk for something else.

    Return whether there was one.
    """
    punch = greeting.punch
    guessed = punch.basis is not Basis.STATED and punch.direction is not Direction.IN
    voids = guessed and not greeting.repeat and punches.is_standing(store, punch)
    if voids:
        correct(store, punch, None, "Desk", "Only passing", now)
    return voids


def state_direction(
    store: Store, greeting: Greeting, direction: Direction, now: datetime
) -> Greeting:
    """Record the opposite direction after "Wrong direction".

    After a repeat the person is leaving again so soon, or back, so the earlier punch stays.
    """
    with _recording(store):
        if not greeting.can_change:
            raise UserError("This desk records one direction only.")
        settings, old = load_settings(store), greeting.punch
        time = max(now, old.time + timedelta(seconds=1)) if greeting.repeat else old.time
        punch = new_punch(old.person_id, time, settings.timezone, direction, old.method)
        if greeting.repeat:
            punch = _record(store, punch)
        else:
            punch = punch._replace(clock_set_back=old.clock_set_back)
            correct(store, old, punch, "Desk", "Wrong direction", now)
            punches.note_seen(store, punch)
        return _greet(store, greeting.person, punch, settings, now)


def today(store: Store, now: datetime, limit: int = 50) -> list[RecentPunch]:
    """Return today's latest punches, newest first. Only an imported one can lack a direction."""
    zone = ZoneInfo(load_settings(store).timezone)
    latest = punches.latest_punches(store, *Days.around(now, zone).bounds(zone), limit)
    return [
        RecentPunch(who, punch) for punch in latest if (who := find_person(store, punch.person_id))
    ]


@contextmanager
def _recording(store: Store) -> Iterator[None]:
    try:
        with store.transaction():
            yield
    except UserError as error:
        raise NotRecorded(str(error)) from error


def _record(store: Store, punch: Punch) -> Punch:
    punch = punch._replace(clock_set_back=_clock_went_back(store, punch.person_id, punch.time))
    punches.add_punches(store, [punch])
    punches.note_seen(store, punch)
    return punch


def _clock_went_back(store: Store, person_id: str, now: datetime) -> bool:
    ahead = now + CLOCK_SLACK
    visit = punches.last_seen(store, person_id)
    # A day's limit, so that a clock that once ran years ahead does not flag every punch till then.
    return bool(visit and visit[0].time > ahead) or punches.desk_was_ahead(
        store, ahead, ahead + _DAY
    )


def _same_visit(store: Store, person_id: str, rules: Rules, now: datetime) -> Punch | None:
    latest = next(punches.punches_before(store, person_id, now + CLOCK_SLACK), None)
    visit = punches.last_seen(store, person_id)
    if visit and visit[0].clock_set_back:
        latest = visit[0]
    if latest is None:
        return None
    seen = visit[1] if visit and visit[0] == latest else latest.time
    # A punch from before the clock went back only seems recent.
    stale = not latest.clock_set_back and _clock_went_back(store, person_id, now)
    return latest if -CLOCK_SLACK <= now - seen < rules.repeat and not stale else None


def _heading(store: Store, person_id: str, rules: Rules, now: datetime) -> Direction:
    visit = punches.last_seen(store, person_id)
    if visit and visit[0].direction and now < visit[0].time <= now + rules.longest:
        return visit[0].direction.opposite  # The clock went back past their last punch.
    shifts = _recent_shifts(store, person_id, rules, now)
    return Direction.OUT if shifts and shifts[-1].flag is Flag.ON_SITE else Direction.IN


def _recent_shifts(store: Store, person_id: str, rules: Rules, now: datetime) -> list[Shift]:
    start, end = now - _DAY - rules.longest, now + CLOCK_SLACK
    return shifts_between(store, start, end, rules, now, person_id).get(person_id, [])


def _greet(
    store: Store,
    person: Person,
    punch: Punch,
    settings: Settings,
    now: datetime,
    repeat: bool = False,
) -> Greeting:
    shifts = _recent_shifts(store, person.id, Rules.of(settings), now)
    worked = sum((shift.worked for shift in shifts if shift.date == shifts[-1].date), timedelta())
    direction = punch.direction or (Direction.OUT if shifts and shifts[-1].end else Direction.IN)
    return Greeting(person, punch, direction, repeat, worked, settings.desk_mode == "in-out")
