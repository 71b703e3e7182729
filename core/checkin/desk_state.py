"""The desk's form and card, how long each stays, and how a failed write is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import partial
from typing import Any, Final, Protocol
from zoneinfo import ZoneInfo

from facedesk.core.checkin import results
from facedesk.core.checkin.recording import Greeting, NotValidToday
from facedesk.core.checkin.results import Result
from facedesk.core.people.rate_limit import WrongPin
from facedesk.core.records.settings import Settings
from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError, describe

ABANDONED_SECONDS: Final = 30


class Screen(Enum):
    LOBBY = auto()
    ID = auto()
    PIN = auto()
    VISITOR = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Form:
    """A new one means that the fields start empty, except after a visitor's `problem`."""

    screen: Screen = Screen.LOBBY
    note: str = ""
    problem: str = ""
    person_id: str = ""
    """The ID that was typed before the PIN. Nobody need have it."""


class Host(Protocol):
    """What the desk needs of the program around it. All of it happens on one thread."""

    @property
    def settings(self) -> Settings: ...

    def now(self) -> datetime: ...

    def seconds(self) -> float:
        """Return the time on a clock that is never set."""

    def write(
        self,
        work: Callable[[Store], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        """Run `work` after all earlier writes, and then call `done` or `failed`."""

    def show(self) -> None:
        """The form or the card has changed."""

    def tell_admin(self, text: str) -> None: ...


class DeskState:
    """The base of `Desk`. A card goes after its seconds, and a form when it is left alone."""

    def __init__(self, host: Host) -> None:
        self.form = Form()
        self.result: Result | None = None
        self._host = host
        self._form_ends = self._result_ends = 0.0
        self._by_face: Greeting | None = None
        """The punch that the face in view made by itself, until the person says anything."""
        self._card_without_face: Result | None = None
        self._face_is_answered = False
        """Whoever is in view got in without their face, so that it is refused is no news."""

    @property
    def screen(self) -> Screen:
        return self.form.screen

    def tick(self) -> None:
        """Call this a few times a second."""
        seconds = self._host.seconds()
        if self.result and seconds >= self._result_ends:
            self.dismiss()
        if self.screen is not Screen.LOBBY and seconds >= self._form_ends:
            self.close_form()

    def note_touch(self) -> None:
        self._form_ends = self._host.seconds() + ABANDONED_SECONDS

    def close_form(self) -> None:
        self._open(Form())

    def dismiss(self) -> None:
        self._present(None)

    @property
    def _zone(self) -> ZoneInfo:
        return ZoneInfo(self._host.settings.timezone)

    @property
    def _shows_card_without_face(self) -> bool:
        return self.result is not None and self.result is self._card_without_face

    def _open(self, form: Form) -> None:
        self.form = form
        self.note_touch()
        self._host.show()

    def _present(self, result: Result | None) -> None:
        self.result = result
        self._keep_result(result.seconds if result else 0)
        self._host.show()

    def _keep_result(self, seconds: float) -> None:
        self._result_ends = self._host.seconds() + seconds

    def _present_without_face(self, result: Result) -> None:
        self._card_without_face, self._face_is_answered, self._by_face = result, True, None
        self._present(result)

    def _write(
        self,
        work: Callable[[Store, datetime], Any],
        done: Callable[[Any], object],
        refused: Callable[[UserError], object] | None = None,
        refusals: type[UserError] = WrongPin,
    ) -> None:
        """Write with the time of this moment. What is not a refusal gets the red card."""

        def failed(error: Exception) -> None:
            if refused and isinstance(error, refusals) and not isinstance(error, StorageError):
                refused(error)
                return
            if isinstance(error, NotValidToday):
                self._present_without_face(results.not_valid_today(error))
            else:
                self._host.tell_admin(describe(error))
                retry = partial(self._write, work, done, refused, refusals)
                self._present_without_face(results.not_recorded(error, retry))
            if self.screen is Screen.PIN:
                self.close_form()

        now = self._host.now()
        self._host.write(lambda store: work(store, now), done, failed)
