"""What the desk's card says. Someone on the roster is spoken to in their own language."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Final, Literal, TypeAlias
from zoneinfo import ZoneInfo

from facedesk.core.checkin.recording import Greeting, NotRecorded, NotValidToday
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.records.punch import Direction
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.system.errors import describe
from facedesk.core.system.language import language, later, show_time, speaking, tr

Act: TypeAlias = Callable[[], object]

_ANSWERS: Final = (
    (later("Arriving"), Direction.IN, "sign-in"),
    (later("Break"), Direction.BREAK, "coffee"),
    (later("Leaving"), Direction.OUT, "sign-out"),
)


@dataclass(frozen=True, slots=True)
class Offer:
    text: str
    act: Act
    icon: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    """A card. `answers` are the large buttons of a question, and `offers` the small ones."""

    tone: Literal["accent", "good", "warn", "bad"]
    icon: str
    status: str
    headline: str
    detail: str = ""
    offers: tuple[Offer, ...] = ()
    answers: tuple[Offer, ...] = ()
    chime: Literal["in", "out", "refused"] | None = None
    seconds: float = 6
    language: str = field(default_factory=language)


def greeting(
    greeted: Greeting, zone: ZoneInfo, state: Callable[[Direction], object], not_me: Act
) -> Result:
    """Say what was recorded, or ask which way the person is going."""
    with speaking(greeted.person.language):
        name, direction = greeted.person.name, greeted.direction
        time, offers = _clock(greeted.punch.time, zone), (Offer(tr("That's not me"), not_me),)
        if direction is None:
            answers = tuple(Offer(tr(t), partial(state, way), icon) for t, way, icon in _ANSWERS)
            status = tr("Seen at {}. Which is it?").format(time)
            return Result("accent", "question", status, name, "", offers, answers, seconds=15)
        status, detail = _status(direction, greeted.repeat)
        if minutes := round(greeted.worked_today.total_seconds() / 60):
            worked = tr("{} h {:02} min today").format(*divmod(minutes, 60))
            detail = f"{detail} · {worked}"
        wrong = Offer(tr("Wrong direction"), partial(state, direction.opposite))
        return Result(
            "accent" if direction.leaves else "good",
            next((icon for _, way, icon in _ANSWERS if way is direction), "sign-in"),
            status.format(time),
            name,
            detail,
            (*offers, wrong) if greeted.can_change else offers,
            chime=None if greeted.repeat else "out" if direction.leaves else "in",
        )


def refused_face(verdict: Verdict, use_pin: Act, is_news: bool) -> Result:
    if verdict.outcome is Outcome.UNKNOWN:
        icon, headline = "question", tr("Not recognised")
        advice = tr("Use your PIN or badge, or sign in as a visitor.")
    else:
        icon, headline = "eye-slash", tr("Could not confirm it's you")
        remedy = tr("Step away and try again, or use your PIN or badge.")
        advice = f"{verdict.reason} {remedy}"
    offers = (Offer(tr("Use my PIN"), use_pin),)
    chime: Literal["refused"] | None = "refused" if is_news else None
    status = tr("Not checked in")
    return Result("warn", icon, status, headline, advice, offers, chime=chime, seconds=3)


def refused_badge(reason: str) -> Result:
    status, headline = tr("Not checked in"), tr("Badge not accepted")
    return Result("warn", "identification-card", status, headline, reason, chime="refused")


def not_valid_today(error: NotValidToday) -> Result:
    with speaking(error.person.language):
        status, name = tr("Not checked in"), error.person.name
        return Result("warn", "calendar-x", status, name, error.cause, chime="refused", seconds=10)


def public_words(error: Exception) -> str:
    """Describe an error for a screen that anyone can read, which must name no way past a lock."""
    if isinstance(error, KeyUnavailable):
        return tr("PINs cannot be checked.")
    return error.cause if isinstance(error, NotRecorded) else describe(error)


def not_recorded(error: Exception, retry: Act) -> Result:
    return Result(
        "bad",
        "warning-octagon",
        tr("Please tell the front desk"),
        tr("NOT recorded"),
        public_words(error),
        (Offer(tr("Try again"), retry),),
        chime="refused",
        seconds=20,
    )


def taken_back() -> Result:
    status, advice = tr("Sorry about that"), tr("Please use your ID and PIN.")
    return Result("warn", "arrow-counter-clockwise", status, tr("Taken back"), advice)


def not_checked_out(greeted: Greeting) -> Result:
    with speaking(greeted.person.language):
        status, advice = tr("Not checked out"), tr("If you are leaving, step away and come back.")
        return Result("accent", "arrow-counter-clockwise", status, greeted.person.name, advice)


def signed_in(visitor: Visitor, zone: ZoneInfo) -> Result:
    status = tr("Signed in at {}").format(_clock(visitor.arrived, zone))
    detail = tr("Here to see {}").format(visitor.host)
    return Result("good", "sign-in", status, visitor.name, detail, chime="in")


def signed_out(visitor: Visitor) -> Result:
    status, detail = tr("Signed out"), tr("Thank you for visiting")
    return Result("accent", "sign-out", status, visitor.name, detail, chime="out")


def _status(direction: Direction, repeat: bool) -> tuple[str, str]:
    if direction is Direction.BREAK:
        return tr("On a break since {}"), tr("See you soon")
    if direction.leaves:
        return tr("Already out at {}") if repeat else tr("Checked out at {}"), tr("Goodbye")
    return tr("Already in at {}") if repeat else tr("Checked in at {}"), tr("Welcome")


def _clock(time: datetime, zone: ZoneInfo) -> str:
    return show_time(time.astimezone(zone))
