"""Plays the demo's story in a real window, on a site that is thrown away afterwards."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Final

from PySide6.QtCore import QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

from facedesk.core.site.keys import forget_face_key
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.folders import Folders
from facedesk.core.system.language import tr
from facedesk.gui.demo.camera import SampleCamera
from facedesk.gui.demo.story import Moment, Story
from facedesk.gui.services.context import Context
from facedesk.gui.services.garbage import collecting_on_this_thread
from facedesk.gui.shell.lifetime import ending_on_signals
from facedesk.gui.shell.window import Window
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.layout import boxed, row
from facedesk.gui.widgets.text import Pill
from facedesk.gui.widgets.theme import apply_theme

_PATIENCE_SECONDS: Final = 60

Witness = Callable[[Moment, Story], object]


def play_story(models: Path, witness: Witness, seconds: float, theme: str = "system") -> None:
    """Rest for `seconds` at each moment, and then show it to `witness`."""
    with ExitStack() as stack:
        stack.enter_context(collecting_on_this_thread())
        data = Path(stack.enter_context(TemporaryDirectory(prefix="facedesk-demo-"))) / "data"
        store = stack.enter_context(open_store(data))
        stack.callback(forget_face_key, store)
        settings = change_settings(
            store, organisation="Harbour Studio", liveness=False, sound=seconds > 1, theme=theme
        )
        apply_theme(settings.theme)
        context, camera = Context(Folders(data, models), store), SampleCamera()
        window = Window(context, "Sample photos", camera.open)
        for ending in (context.deleteLater, window.deleteLater, context.close, window.stop):
            stack.callback(ending)
        stack.enter_context(ending_on_signals())
        _Player(window, camera, witness, seconds).play()


def save_picture(window: Window, path: Path) -> None:
    """Save the window in the format that the file's name asks for, or else as PNG."""
    kind = "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG"
    with whole_file(path) as draft:
        if not window.grab().save(str(draft), kind):
            raise UserError(tr("{} could not be written.").format(path))


class _Player(QObject):
    def __init__(
        self, window: Window, camera: SampleCamera, witness: Witness, seconds: float
    ) -> None:
        super().__init__(window)
        self._window, self._witness, self._seconds = window, witness, seconds
        self._set_clock(8, 30)
        self._story = Story(window, camera, self._set_clock)
        self._steps = self._story.steps()
        self._step: Moment | Callable[[], object] = lambda: window.recognition.state.device
        self._since = monotonic()
        self._loop = QEventLoop(self)
        self._error: Exception | None = None
        warning = Pill(tr("Demo on still photos: liveness is mostly off"), "warn")
        self._caption = Banner("", "accent", warning)
        bar = boxed(row(self._caption))
        bar.setObjectName("narrator")
        bar.setContentsMargins(16, 16, 16, 0)
        window.body.insertWidget(0, bar)
        self._caption.say(tr("Getting ready. The very first start takes longer."))

    def play(self) -> None:
        window = self._window
        window.setWindowTitle(tr("FaceDesk demo"))
        window.closed.connect(self._loop.quit)
        window.show()
        window.start()
        timer = QTimer(self, interval=20)
        timer.timeout.connect(self._advance)
        timer.start()
        self._loop.exec()
        timer.stop()
        if self._error:
            raise self._error

    def _advance(self) -> None:
        try:
            if self._is_done():
                self._step, self._since = next(self._steps), monotonic()
                if isinstance(self._step, Moment):
                    self._caption.say(self._step.caption)
        except Exception as error:
            self._error = None if isinstance(error, StopIteration) else error
            self._step, self._since = lambda: False, monotonic()
            if dialog := QApplication.activeModalWidget():
                dialog.close()
            self._loop.quit()

    def _is_done(self) -> bool:
        waited, state = monotonic() - self._since, self._window.recognition.state
        if isinstance(self._step, Moment):
            if waited >= self._seconds:
                self._witness(self._step, self._story)
            return waited >= self._seconds
        if self._step():
            return True
        if state.problem:
            raise UserError(state.problem)
        if state.device and waited > _PATIENCE_SECONDS:
            raise UserError(tr("The demo was interrupted. Start it again, and just watch."))
        return False

    def _set_clock(self, hour: int, minute: int) -> None:
        context = self._window.context
        time = datetime.now(context.zone).replace(hour=hour, minute=minute, second=0)
        context.now = lambda: time.astimezone(UTC)
