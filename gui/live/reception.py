"""From a face, a PIN or a badge to a committed punch, and only then to the card."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from time import monotonic
from typing import Final

from PySide6.QtCore import QObject, Signal

from facedesk.core.checkin.recording import (
    Greeting,
    NotRecorded,
    check_in,
    reject_match,
    state_direction,
    still_here,
)
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.people.pins import check_badge, check_pin
from facedesk.core.people.rate_limit import WrongPin
from facedesk.core.people.roster import find_person
from facedesk.core.records.punch import Direction, Method
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.gui.live.card import Result
from facedesk.gui.live.stage import Stage
from facedesk.gui.services import sound
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import describe

_PRESENCE_SECONDS: Final = 10


class Reception(QObject):
    """Every write is a job, so that a busy database never holds up the picture."""

    settled = Signal()
    """Whoever was typing has had their answer."""
    noticed = Signal(str)
    """Something that the admin should know."""
    wrong_pin = Signal(str)
    disowned = Signal(str)
    """Whoever is at the desk says that they are not the person with this ID."""
    pin_needed = Signal(str)
    """Open the keypad, at the PIN if this carries an ID."""

    def __init__(self, context: Context, stage: Stage, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._stage = context, stage
        self._noted = 0.0
        self._card_without_face: Result | None = None

    @property
    def greeting_without_face(self) -> bool:
        """Someone has just used a PIN, a badge or the visitors' form; their face is no news."""
        card = self._stage.card.result
        return card is not None and card is self._card_without_face

    def by_face(self, person_id: str, method: Method) -> None:
        self._record(lambda store, now: check_in(store, person_id, method, now))

    def by_pin(self, person_id: str, pin: str, look_alikes: tuple[str, ...]) -> None:
        def work(store: Store, now: datetime) -> Greeting:
            person = check_pin(store, person_id, pin, now)
            method = Method.FACE_AND_PIN if person.id in look_alikes else Method.PIN
            return check_in(store, person.id, method, now)

        self._record(work, typed=True, wrong=lambda error: self.wrong_pin.emit(str(error)))

    def by_badge(self, code: str) -> None:
        def work(store: Store, now: datetime) -> Greeting:
            return check_in(store, check_badge(store, code, now).id, Method.BADGE, now)

        def wrong(error: WrongPin) -> None:
            # A barcode of the ID, or a very quick typist.
            if find_person(self._context.store, code):
                self.pin_needed.emit(code)
            else:
                self.settled.emit()
                self._refuse("identification-card", tr("Badge not accepted"), str(error))

        self._record(work, typed=True, wrong=wrong)

    def still_here(self, person_id: str) -> None:
        if monotonic() - self._noted > _PRESENCE_SECONDS:
            self._noted, now = monotonic(), self._context.now()
            # A fault here has no one to tell; the next punch reports it.
            self._context.jobs.run(
                lambda store, progress: still_here(store, person_id, now), failed=lambda error: None
            )

    def refuse(self, verdict: Verdict) -> None:
        if verdict.outcome is Outcome.UNKNOWN:
            advice = tr("Use your PIN or badge, or sign in as a visitor.")
            self._refuse("question", tr("Not recognised"), advice)
        else:
            advice = tr("Step away and try again, or use your PIN or badge.")
            self._refuse("eye-slash", tr("Could not confirm it's you"), advice)

    def greet_visitor(self, visitor: Visitor, arriving: bool) -> None:
        if arriving:
            status = tr("Signed in at {}").format(self._clock(visitor.arrived))
            detail = tr("Here to see {}").format(visitor.host)
            result = Result("good", "sign-in", status, visitor.name, detail, chime="in")
        else:
            status, detail = tr("Signed out"), tr("Thank you for visiting")
            result = Result("accent", "sign-out", status, visitor.name, detail, chime="out")
        self._card_without_face = result
        self._show(result)
        self.settled.emit()

    def not_recorded(self, error: Exception, retry: Callable[[], object] | None = None) -> None:
        self.noticed.emit(describe(error))
        self._card_without_face = Result(
            "bad",
            "warning-octagon",
            tr("Please tell the front desk"),
            tr("NOT recorded"),
            error.cause if isinstance(error, NotRecorded) else describe(error),
            ((tr("Try again"), retry),) if retry else (),
            "refused",
            seconds=20,
        )
        self._show(self._card_without_face)

    def _record(
        self,
        work: Callable[[Store, datetime], Greeting],
        typed: bool = False,
        wrong: Callable[[WrongPin], object] | None = None,
    ) -> None:
        def done(greeting: Greeting) -> None:
            self._greet(greeting)
            if typed:
                self._card_without_face = self._stage.card.result
                self.settled.emit()

        def failed(error: Exception) -> None:
            if wrong and isinstance(error, WrongPin):
                wrong(error)
                return
            self.not_recorded(error, partial(self._record, work, typed, wrong))
            if typed:
                self.settled.emit()

        now = self._context.now()
        self._context.jobs.run(lambda store, progress: work(store, now), done, failed=failed)

    def _greet(self, greeting: Greeting) -> None:
        if greeting.punch.clock_set_back:
            self.noticed.emit(tr("This computer's clock has gone back. Please check it."))
        leaving = greeting.direction is Direction.OUT
        if greeting.repeat:
            status = tr("Already out at {}") if leaving else tr("Already in at {}")
        else:
            status = tr("Checked out at {}") if leaving else tr("Checked in at {}")
        detail = tr("Goodbye") if leaving else tr("Welcome")
        if minutes := round(greeting.worked_today.total_seconds() / 60):
            detail += tr(" · {} h {:02} min today").format(*divmod(minutes, 60))
        offers = [(tr("That's not me"), partial(self._disown, greeting))]
        if greeting.can_change:
            offers.append((tr("Wrong direction"), partial(self._turn_round, greeting)))
        self._show(
            Result(
                "accent" if leaving else "good",
                "sign-out" if leaving else "sign-in",
                status.format(self._clock(greeting.punch.time)),
                greeting.person.name,
                detail,
                tuple(offers),
                None if greeting.repeat else "out" if leaving else "in",
            )
        )

    def _turn_round(self, greeting: Greeting) -> None:
        turned = (greeting.direction or Direction.OUT).opposite
        self._record(lambda store, now: state_direction(store, greeting, turned, now), typed=True)

    def _disown(self, greeting: Greeting) -> None:
        def done(_: None) -> None:
            advice = tr("Please use your ID and PIN.")
            status, headline = tr("Sorry about that"), tr("Taken back")
            self._show(Result("warn", "arrow-counter-clockwise", status, headline, advice))
            self.pin_needed.emit("")

        self.disowned.emit(greeting.person.id)
        now = self._context.now()
        self._context.jobs.run(
            lambda store, progress: reject_match(store, greeting, now),
            done,
            failed=lambda error: self.not_recorded(error, partial(self._disown, greeting)),
        )

    def _refuse(self, icon: str, headline: str, advice: str) -> None:
        status = tr("Not checked in")
        self._show(Result("warn", icon, status, headline, advice, chime="refused", seconds=4))

    def _show(self, result: Result) -> None:
        self._stage.present(result)
        if result.chime and self._context.settings.sound:
            sound.play(result.chime)

    def _clock(self, time: datetime) -> str:
        return f"{time.astimezone(self._context.zone):%H:%M}"
