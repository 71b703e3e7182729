"""The check-in desk as a state machine with no window: faces and presses in, punches and cards out.

A card that names someone appears only once their punch is on disk.
"""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Final

from facedesk.core.checkin import recording, results, visitors
from facedesk.core.checkin.desk_state import DeskState, Form, Host, Screen
from facedesk.core.checkin.recording import Greeting
from facedesk.core.checkin.refused_pictures import count_refused_picture
from facedesk.core.checkin.results import Result
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.pipeline import Scene
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.people.pins import check_badge, check_pin
from facedesk.core.people.rate_limit import WrongPin
from facedesk.core.people.roster import find_person, find_typed, has_automatic_digits
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Method
from facedesk.core.records.text import normal_id
from facedesk.core.records.visitor import Visitor
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_PRESENCE_NOTED_SECONDS: Final = 10
_LOOKING_DOWN_SECONDS: Final = 2
"""Someone whose face was seen this recently is taken to be standing there still."""
_QUESTION_SECONDS: Final = 4
"""How long a question outlasts the face it was put to, so that the next person cannot answer it."""
_REFUSALS: Final = (Outcome.UNKNOWN, Outcome.SPOOF, Outcome.UNCONFIRMED)


class Desk(DeskState):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._passed: tuple[str, ...] = ()
        """The look-alikes whose score reached the threshold, for the face now at the keypad."""
        self._rejected: set[str] = set()
        self._full_id: dict[str, str] = {}
        """The automatic ID whose digits were typed last."""
        self._refusal: Result | None = None
        self._seen = self._noted = self._button_pressed = float("-inf")

    @property
    def claimed(self) -> str | None:
        """At a site that asks for the ID first, the one person to compare faces with."""
        asked = self._wants_id and self.screen is Screen.PIN
        typed = normal_id(self.form.person_id)
        return self._full_id.get(typed, typed) if asked else None

    def hint(self, scene: Scene) -> str:
        if self._shows_card_without_face or not self._is_watching:
            return ""
        if self._wants_id and not self.claimed:
            return tr("Enter your ID first") if scene.subject else ""
        hint = scene.hint if scene.faces else Hint.NO_FACE
        return tr(hint.text) if hint else ""

    def see(self, scene: Scene) -> None:
        if not (scene.subject or scene.verdict) or scene.decision:
            self._face_is_answered = self._face_is_answered and self._shows_card_without_face
        if scene.decision:
            self._act_on(scene.decision)
        if scene.present and scene.subject:
            self._note_presence(scene.present)
        elif scene.subject and scene.verdict and scene.verdict.outcome in _REFUSALS:
            self._refuse(scene.verdict, is_news=scene.decision is not None)

    def close_form(self) -> None:
        if self.screen is Screen.VISITOR:
            self._button_pressed = self._host.seconds()
        self._passed = ()
        self._rejected.clear()
        super().close_form()

    def ask_id(self, note: str = "", problem: str = "") -> None:
        if self.result is self._refusal:
            self.dismiss()
        self._open(Form(Screen.ID, note, problem))

    def enter(self, text: str) -> None:
        """Take what was typed on the keypad: an ID, and then a PIN."""
        person_id, passed = self.form.person_id, self._passed

        def work(store: Store, now: datetime) -> Greeting:
            person = check_pin(store, person_id, text, now)
            method = Method.FACE_AND_PIN if person.id in passed else Method.PIN
            return recording.check_in(store, person.id, method, now)

        def complete(person: Person | None) -> None:
            self._full_id = {normal_id(text): person.id} if person else {}
            self._host.show()

        if self.screen is Screen.PIN:
            self._write(work, self._greet_typist, lambda error: self.ask_id(problem=str(error)))
        else:
            note = tr("Or just look at the camera.") if self._wants_id else ""
            self._open(Form(Screen.PIN, note, person_id=text))
            if self._wants_id and has_automatic_digits(text):
                self._host.write(lambda store: find_typed(store, text), complete, _pass)

    def scan(self, code: str, typed: str, otherwise: Callable[[], object] | None = None) -> None:
        """Take a badge, whatever is on screen. If it is nobody's, `otherwise` replaces the card."""

        def work(store: Store, now: datetime) -> Greeting | None:
            try:
                person = check_badge(store, code, now, typed)
            except WrongPin:
                if takes_id and find_person(store, typed):
                    return None
                raise
            return recording.check_in(store, person.id, Method.BADGE, now)

        def done(greeting: Greeting | None) -> None:
            if greeting is None:
                # A barcode of the ID, or a very quick typist.
                self.ask_id()
                self.enter(typed)
            elif self.screen is Screen.ID:
                self._greet_typist(greeting)
            else:
                self._present_without_face(self._card(greeting))

        def wrong(error: UserError) -> None:
            if otherwise:
                otherwise()
            else:
                self._present_without_face(results.refused_badge(str(error)))

        takes_id = not otherwise and self.screen in (Screen.LOBBY, Screen.ID)
        self._write(work, done, wrong)

    def ask_visitor(self) -> None:
        self._open(Form(Screen.VISITOR))
        self.only_passing()

    def only_passing(self) -> None:
        """Whoever is in view came for a button, so their face must not have checked them out."""
        greeting, self._by_face = self._by_face, None
        self._button_pressed = self._host.seconds()
        self.dismiss()
        if greeting and self._button_pressed - self._seen < _LOOKING_DOWN_SECONDS:
            self._take_back(greeting, None)

    def sign_visitor(self, name: str, host: str, arriving: bool) -> None:
        sign = visitors.sign_in if arriving else visitors.sign_out_by_name

        def done(visitor: Visitor) -> None:
            zone = self._zone
            card = results.signed_in(visitor, zone) if arriving else results.signed_out(visitor)
            self._present_without_face(card)
            self.close_form()

        self._write(
            lambda store, now: sign(store, name, host, now),
            done,
            lambda error: self._open(Form(Screen.VISITOR, problem=str(error))),
            refusals=UserError,
        )

    @property
    def _wants_id(self) -> bool:
        return self._host.settings.recognition == "id-then-face"

    @property
    def _is_watching(self) -> bool:
        return self.screen is Screen.LOBBY or self.claimed is not None

    def _act_on(self, verdict: Verdict) -> None:
        person_id, self._by_face = verdict.person, None
        self._passed = verdict.passed if verdict.outcome is Outcome.AMBIGUOUS else ()
        if verdict.outcome is Outcome.SPOOF:
            self._host.write(partial(count_refused_picture, now=self._host.now()), _pass, _pass)
        elif verdict.outcome is Outcome.AMBIGUOUS:
            if self.screen is Screen.LOBBY and not self._face_is_answered:
                self.dismiss()
                self.ask_id(tr("To be sure that it is you, we need your ID and PIN."))
        elif not person_id or person_id in self._rejected or self.screen is Screen.VISITOR:
            return
        elif not self._wants_id:
            self._check_in(person_id, Method.FACE, self._greet_face)
        elif person_id == self.claimed:
            self._check_in(person_id, Method.ID_AND_FACE, self._greet_typist)

    def _refuse(self, verdict: Verdict, is_news: bool) -> None:
        """The card stays for as long as the face does."""
        if self._face_is_answered or not self._is_watching:
            return
        if self.result is None or is_news:
            self._refusal = results.refused_face(verdict, self._offer_pin, is_news)
            self._present(self._refusal)
        elif self.result is self._refusal:
            self._keep_result(self.result.seconds)

    def _offer_pin(self) -> None:
        if self.screen is Screen.LOBBY:
            self.ask_id()

    def _note_presence(self, person_id: str) -> None:
        self._seen = seconds = self._host.seconds()
        asked = self._by_face and self._by_face.person.id == person_id
        if asked and self.result and self.result.answers:
            self._keep_result(_QUESTION_SECONDS)
        if seconds - self._noted >= _PRESENCE_NOTED_SECONDS:
            self._noted, now = seconds, self._host.now()
            # A fault here has no one to tell; the next punch reports it.
            self._host.write(
                lambda store: recording.still_here(store, person_id, now), _pass, _pass
            )

    def _check_in(self, person_id: str, method: Method, done: Callable[[Greeting], None]) -> None:
        self._write(lambda store, now: recording.check_in(store, person_id, method, now), done)

    def _greet_face(self, greeting: Greeting) -> None:
        just_pressed = self._host.seconds() - self._button_pressed <= _LOOKING_DOWN_SECONDS
        if just_pressed or self.screen is Screen.VISITOR:
            self._take_back(greeting, self._card(greeting))
            return
        self._by_face = greeting
        self._present(self._card(greeting))
        if greeting.asks:
            self._keep_result(_QUESTION_SECONDS)

    def _take_back(self, greeting: Greeting, card_if_kept: Result | None) -> None:
        self._write(
            lambda store, now: recording.only_passing(store, greeting, now),
            lambda void: self._present(results.not_checked_out(greeting) if void else card_if_kept),
        )

    def _greet_typist(self, greeting: Greeting) -> None:
        self._present_without_face(self._card(greeting))
        self.close_form()

    def _card(self, greeting: Greeting) -> Result:
        if greeting.punch.clock_set_back:
            self._host.tell_admin(tr("This computer's clock has gone back. Please check it."))
        state, reject = partial(self._state, greeting), partial(self._reject, greeting)
        return results.greeting(greeting, self._zone, state, reject)

    def _state(self, greeting: Greeting, direction: Direction) -> None:
        self._write(
            lambda store, now: recording.state_direction(store, greeting, direction, now),
            lambda stated: self._present_without_face(self._card(stated)),
        )

    def _reject(self, greeting: Greeting) -> None:
        def done(_: None) -> None:
            self._present(results.taken_back())
            self.ask_id()

        # Looking down at the keypad and up again must not bring the wrong name back.
        self._rejected.add(greeting.person.id)
        self._by_face = None
        self._write(lambda store, now: recording.reject_match(store, greeting, now), done)


def _pass(_: object) -> None:
    pass
