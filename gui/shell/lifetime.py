"""The window from launch to exit: what starts in which order, and how all of it is stopped."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import TracebackType
from typing import Final, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from facedesk.core.health.upkeep import daily_upkeep
from facedesk.core.people.operators import all_operators
from facedesk.core.people.roster import count_people
from facedesk.core.records.operator import Operator, Role
from facedesk.core.site.desks import has_hub
from facedesk.core.site.settings import is_set_up
from facedesk.core.system.errors import UserError, describe
from facedesk.core.system.folders import Folders
from facedesk.core.system.logs import logging_to
from facedesk.gui.pages.backups.recovery import open_or_recover
from facedesk.gui.services.context import Context
from facedesk.gui.services.garbage import collecting_on_this_thread
from facedesk.gui.services.translation import qt_translated
from facedesk.gui.shell.instance import Instance
from facedesk.gui.shell.upgrading import upgrade_shown
from facedesk.gui.shell.window import Window
from facedesk.gui.widgets.theme import apply_font, apply_theme

log = logging.getLogger(__name__)

_FIRST_UPKEEP_MS: Final = 5000
_UPKEEP_EVERY_MS: Final = 3_600_000


class Opening(NamedTuple):
    """How the window opens: as a kiosk or not, and with whom still signed in."""

    kiosk: bool
    operator: Operator | None = None


def run_desk(
    application: QApplication,
    folders: Folders,
    camera: str | None,
    kiosk: bool,
    play_demo: Callable[[Context], None],
) -> int:
    # The window says when it has closed. Qt's own request to quit would outlive the event loop.
    application.setQuitOnLastWindowClosed(False)
    with ExitStack() as stack:
        instance = Instance(folders.data)
        if not instance.claim():
            return 0
        stack.callback(instance.release)
        stack.enter_context(logging_to(folders.data))
        stack.enter_context(collecting_on_this_thread())
        with upgrade_shown() as progress:
            store = open_or_recover(folders, progress, kiosk=kiosk)
        if store is None:
            return 2
        stack.enter_context(store)
        stack.enter_context(ending_on_signals())
        opening: Opening | None = Opening(kiosk)
        while opening:
            context = Context(folders, store)
            opening = _run_window(application, context, instance, camera, play_demo, opening)
    return 0


def _run_window(
    application: QApplication,
    context: Context,
    instance: Instance,
    camera: str | None,
    play_demo: Callable[[Context], None],
    opening: Opening,
) -> Opening | None:
    """Show the window until it closes. If a new language closed it, return how to reopen."""
    language = context.settings.language

    def follow_language() -> None:
        if context.settings.language != language:
            QApplication.exit()

    with ExitStack() as stack:
        stack.callback(context.deleteLater)
        stack.enter_context(qt_translated())
        apply_font()
        window = Window(context, camera)
        # Only now: under a style sheet, each widget is restyled whenever it gets a new parent.
        apply_theme(context.settings.theme)
        stack.callback(window.deleteLater)
        stack.callback(context.close)
        stack.callback(window.stop)
        stack.enter_context(_faults_shown_in(window))

        instance.knocked.connect(window.come_forward)
        window.demo_requested.connect(partial(play_demo, context))
        window.closed.connect(QApplication.exit)
        context.changed.connect(follow_language)
        if opening.kiosk:
            window.enter_kiosk()
        else:
            window.open()
        if opening.operator and not opening.kiosk:
            context.operator = opening.operator
            window.go("settings" if opening.operator.role is Role.ADMIN else "check-in")
            window.lock.open()
        QTimer.singleShot(0, window, partial(_begin, window, camera))
        application.exec()
        if context.settings.language == language:
            return None
        return Opening(window.kiosk, context.operator)


def _begin(window: Window, camera: str | None) -> None:
    context = window.context
    if not (is_set_up(context.store) or count_people(context.store) or window.lock.has_pin):
        from facedesk.gui.shell.setup import run_setup

        language = context.settings.language
        run_setup(window, context, camera)
        context.refresh()
        if context.settings.language != language:
            return
        is_new = not (count_people(context.store) or has_hub(context.store))
        if is_new and not (window.kiosk or context.settings.office):
            # Whoever has just chosen the admin PIN need not type it again.
            context.operator = next(iter(all_operators(context.store)), None)
            window.go("enroll")
    window.start()
    upkeep = QTimer(window, interval=_FIRST_UPKEEP_MS)
    upkeep.timeout.connect(lambda: upkeep.setInterval(_UPKEEP_EVERY_MS))
    upkeep.timeout.connect(partial(_keep_up, window))
    upkeep.start()


def _keep_up(window: Window) -> None:
    def done(notices: list[str]) -> None:
        for notice in notices:
            window.add_notice(notice)

    now = window.context.now()
    window.context.jobs.run(
        lambda store, progress: daily_upkeep(store, now),
        done,
        failed=lambda error: window.add_notice(describe(error), "bad"),
        replaces="upkeep",
        as_desk=True,
    )


@contextmanager
def _faults_shown_in(window: Window) -> Iterator[None]:
    # A notice rather than a dialog: a timer may raise the same fault many times a second.
    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not isinstance(error, UserError):
            log.error("Unhandled in the window", exc_info=error)
        window.add_notice(describe(error), "bad")

    usual, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = usual


@contextmanager
def ending_on_signals() -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM)
    usual = [signal.signal(number, lambda *_: QApplication.exit()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, usual, strict=True):
            signal.signal(number, handler)
