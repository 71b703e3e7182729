"""What the desk records when someone steps up, and the ways in which they can put it right."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.hours.corrections import ANSWERED, DESK, amend
from facedesk.core.hours.pairing import likely_direction, month_of_stays
from facedesk.core.hours.stays import CLOCK_SLACK
from facedesk.core.hours.terms import Terms
from facedesk.core.people.roster import find_person
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Correction, Direction, Method, Punch, new_punch
from facedesk.core.records.settings import Settings
from facedesk.core.records.text import normal_id
from facedesk.core.site.settings import load_settings
from facedesk.core.store import punches
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, show_date, speaking, tr

_FIXED_DIRECTION: Final = {
    "arrival-only": Direction.ARRIVAL,
    "in-only": Direction.IN,
    "out-only": Direction.OUT,
}
_NOTED_EVERY: Final = timedelta(seconds=15)
_FRESH: Final = timedelta(minutes=2)
"""After this long, whoever presses a button is not the person who made the punch."""
_DAY: Final = timedelta(days=1)


class NotRecorded(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(tr("The punch was NOT recorded. {}").format(cause))
        self.cause = cause


class NotValidToday(NotRecorded):
    """Today is before the person's first day, or after their last."""

    def __init__(self, person: Person, cause: str) -> None:
        super().__init__(cause)
        self.person = person


@dataclass(frozen=True, slots=True)
class Greeting:
    """What the card says. With `repeat`, `punch` is an earlier one and nothing new was recorded.

    `worked_today` sums the finished stays of the person's current workday.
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
    """A line of the list beside the camera's picture."""

    person: Person
    punch: Punch


def check_in(store: Store, person_id: str, method: Method, now: datetime) -> Greeting:
    """Commit a punch, unless the person has only just made one. Or raise `NotRecorded`."""
    with _recording(store):
        person = find_person(store, normal_id(person_id))
        if person is None or not person.active:
            raise UserError(tr("This person is not on the roster, or is no longer active."))
        terms = Terms(store, person)
        rules = terms.rules(terms.today(now), person)
        direction = _FIXED_DIRECTION.get(rules.desk_mode)
        earlier = _just_made(store, person.id, rules, now)
        if earlier and (direction is None or earlier.direction in (None, direction)):
            punches.seen_again(store, person.id, now)
            return _greet(store, terms, person, earlier, now, repeat=True)
        basis = Basis.STATED if direction else Basis.INFERRED
        if direction is None and rules.ask_direction != "always":
            direction = _heading(store, terms, person, rules, now)
        if not person.is_valid_on(terms.today(now)):
            _refuse_unless_leaving(store, terms, person, now)
        punch = new_punch(person.id, now, rules.timezone, direction, method, basis)
        return _greet(store, terms, person, _record(store, punch), now)


def still_here(store: Store, person_id: str, now: datetime) -> None:
    """Keep someone who stays in view from making a second punch, even across a restart.

    Call it as often as you like: it writes every few seconds at most.
    """
    seen = punches.last_seen(store, person_id)
    if seen and now - seen[1] >= _NOTED_EVERY:
        terms = Terms(store, person := find_person(store, person_id))
        if now - seen[1] < timedelta(minutes=terms.rules(terms.today(now), person).repeat_minutes):
            with store.transaction():
                punches.seen_again(store, person_id, now)


def reject_match(store: Store, greeting: Greeting, now: datetime) -> None:
    """Void the punch after "That's not me". A repeat made none, so the real person's stays."""
    if not greeting.repeat:
        _amend(store, greeting.punch, None, later("That's not me"), now)


def only_passing(store: Store, greeting: Greeting, now: datetime) -> bool:
    """Take back a check-out or a question, since the person came to the desk for something else.

    Return whether there was one.
    """
    punch = greeting.punch
    guessed = punch.basis is not Basis.STATED and punch.direction is not Direction.IN
    fresh = not greeting.repeat and now - punch.time <= _FRESH
    voids = guessed and fresh and punches.is_standing(store, punch)
    if voids:
        _amend(store, punch, None, later("Only passing"), now)
    return voids


def state_direction(
    store: Store, greeting: Greeting, direction: Direction, now: datetime
) -> Greeting:
    """Record the person's own word for which way they are going. It is a fact from then on.

    After a repeat the person is leaving again so soon, or back, so the earlier punch stays.
    """
    with _recording(store):
        if not greeting.can_change:
            raise UserError(tr("This desk records one direction only."))
        terms, old = Terms(store, greeting.person), greeting.punch
        turned = greeting.direction and greeting.direction.leaves != direction.leaves
        if greeting.repeat and turned:
            time, zone = (
                max(now, old.time + timedelta(seconds=1)),
                load_settings(store, now).timezone,
            )
            punch = _record(store, new_punch(old.person_id, time, zone, direction, old.method))
        else:
            punch = new_punch(old.person_id, old.time, old.zone, direction, old.method)
            punch = punch._replace(clock_set_back=old.clock_set_back)
            _amend(store, old, punch, later("Wrong direction") if turned else ANSWERED, now)
            punches.note_seen(store, punch)
            punches.seen_again(store, punch.person_id, now)
        return _greet(store, terms, greeting.person, punch, now)


def today(store: Store, now: datetime, limit: int = 50) -> list[RecentPunch]:
    """Return today's latest punches, newest first."""
    zone = ZoneInfo(load_settings(store, now).timezone)
    latest = punches.latest_punches(store, *Days.around(now, zone).bounds(zone), limit)
    return [RecentPunch(who, x) for x in latest if (who := find_person(store, x.person_id))]


@contextmanager
def _recording(store: Store) -> Iterator[None]:
    try:
        with store.transaction():
            yield
    except NotRecorded:
        raise
    except UserError as error:
        raise NotRecorded(str(error)) from error


def _refuse_unless_leaving(store: Store, terms: Terms, person: Person, now: datetime) -> None:
    """Someone whose last day was a night shift must still be able to check out of it."""
    day: date = terms.today(now)
    stays = month_of_stays(store, terms, [person], Days(day, day), now)[person.uuid]
    longest = terms.rules(day, person).longest_shift_hours * 3600
    for stay in stays[-1:]:
        on_site = stay.flag and not stay.ended and now.timestamp() - stay.time <= longest
        on_break = stay.ended and now.timestamp() - stay.ended < 2 * 3600
        if (on_site or on_break) and person.is_valid_on(stay.workday):
            return
    with speaking(person.language):
        if person.first_day and day < person.first_day:
            words, limit = tr("Your first day is {}. Please ask at the desk."), person.first_day
        else:
            words, limit = (
                tr("Your last day was {}. Please ask at the desk."),
                person.last_day or day,
            )
        raise NotValidToday(person, words.format(show_date(limit)))


def _amend(store: Store, old: Punch, new: Punch | None, reason: str, now: datetime) -> None:
    amend(store, Correction(old.person_id, old, new, DESK, reason, now))


def _record(store: Store, punch: Punch) -> Punch:
    punch = punch._replace(clock_set_back=_clock_went_back(store, punch.person_id, punch.time))
    punches.add_punches(store, [punch])
    punches.note_seen(store, punch)
    return punch


def _clock_went_back(store: Store, person_id: str, now: datetime) -> bool:
    """Only this desk's own punches count, so that another desk's wrong clock flags nothing."""
    ahead = now + CLOCK_SLACK
    seen = punches.last_seen(store, person_id)
    # A day's limit, so that a clock that once ran years ahead does not flag every punch till then.
    return bool(seen and seen[0].time > ahead) or punches.desk_was_ahead(store, ahead, ahead + _DAY)


def _just_made(store: Store, person_id: str, rules: Settings, now: datetime) -> Punch | None:
    latest = next(punches.punches_before(store, person_id, now + CLOCK_SLACK), None)
    seen = punches.last_seen(store, person_id)
    if seen and seen[0].clock_set_back:
        latest = seen[0]
    if latest is None:
        return None
    since = now - (seen[1] if seen and seen[0] == latest else latest.time)
    # A punch from before the clock went back only seems recent.
    stale = not latest.clock_set_back and _clock_went_back(store, person_id, now)
    recent = -CLOCK_SLACK <= since < timedelta(minutes=rules.repeat_minutes)
    return latest if recent and not stale else None


def _heading(
    store: Store, terms: Terms, person: Person, rules: Settings, now: datetime
) -> Direction | None:
    seen = punches.last_seen(store, person.id)
    if seen and now < seen[0].time <= now + timedelta(hours=rules.longest_shift_hours):
        return None  # The clock went back past their last punch.
    return likely_direction(store, terms, person, now)


def _greet(
    store: Store, terms: Terms, person: Person, punch: Punch, now: datetime, repeat: bool = False
) -> Greeting:
    day, time = terms.today(now), punches.seconds(punch.time)
    found = month_of_stays(store, terms, [person], Days(day, day), now)[person.uuid]
    stays = [stay for stay in found if stay.time <= time]
    workday = [stay for stay in stays if stay.workday == stays[-1].workday]
    worked = sum(stay.ended - stay.began for stay in workday if stay.began and stay.ended)
    direction = punch.direction
    if direction is None and punch.method is Method.IMPORT:
        direction = Direction.OUT if stays and stays[-1].ended else Direction.IN
    can_change = terms.rules(day, person).desk_mode == "in-out"
    return Greeting(person, punch, direction, repeat, timedelta(seconds=worked), can_change)
