"""What the desk shows: a form, a card and a hint. `Desk` decides how they change."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any, Final, Protocol
from zoneinfo import ZoneInfo

from facedesk.core.checkin.results import Result
from facedesk.core.records.settings import Settings
from facedesk.core.store.database import Store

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
    """A card goes after its seconds, and a form when it has been left alone."""

    def __init__(self, host: Host) -> None:
        self.form = Form()
        self.result: Result | None = None
        self._host = host
        self._form_ends = self._result_ends = 0.0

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
