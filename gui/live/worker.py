"""The one thread that owns the networks."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event
from time import monotonic
from typing import Any, Final, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, Signal

from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.site.opening import open_store
from facedesk.core.system.errors import Cancelled, UserError, describe
from facedesk.core.system.folders import Folders

log = logging.getLogger(__name__)

Look: TypeAlias = Callable[[Pipeline, Frame], Scene]
Result = TypeVar("Result")

_REFRESH_SECONDS: Final = 0.5
_LONGEST_RETRY_SECONDS: Final = 30


@dataclass(frozen=True, slots=True)
class State:
    """Ready once it has a `device`. Until then, `problem` says why not, or it is still loading."""

    device: str = ""
    model: str = ""
    advice: str = ""
    problem: str = ""
    percent: int | None = None


@dataclass(frozen=True, slots=True)
class _Request:
    work: Callable[[Pipeline], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]


class PipelineThread(QThread):
    """Looks at the newest frame, and does what is asked of it in between.

    After an exception it reports the problem, waits a little and loads everything afresh.
    """

    saw = Signal(Scene)
    changed = Signal()
    noticed = Signal(str)
    _answered = Signal(object)

    def __init__(self, folders: Folders, parent: QObject) -> None:
        super().__init__(parent)
        self.state = State()
        self._folders = folders
        self._look: Look | None = None
        self._frames: deque[Frame] = deque(maxlen=1)
        self._requests: deque[_Request] = deque()
        self._wake = Event()
        self._stopping = self._stale = False
        self._retry_seconds = 1
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def offer(self, frame: Frame) -> None:
        if self._look and self.state.device:
            self._frames.append(frame)
            self._wake.set()

    def look_with(self, look: Look | None) -> None:
        """Forget whoever was in view, and from now on call `look` on this thread for each frame."""
        self._frames.clear()
        self._stale, self._look = True, look
        # Whoever comes back from Settings may just have mended what stopped this thread.
        self._wake.set()

    def ask(
        self,
        work: Callable[[Pipeline], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], object],
    ) -> None:
        """Run `work` on this thread; then `done` or `failed` is called on the GUI thread."""
        self._requests.append(_Request(work, done, failed))
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self.wait()

    def run(self) -> None:
        while not self._stopping:
            try:
                with open_store(self._folders.data) as store:
                    models = self._folders.models
                    self._serve(
                        Pipeline(Recogniser(store, models, self.noticed.emit, self._progress))
                    )
            except Cancelled:
                return
            except Exception as error:
                self._recover(error)

    def _serve(self, pipeline: Pipeline) -> None:
        while not self._stopping:
            pipeline.recogniser.refresh()
            engine = pipeline.recogniser.engine
            # Loaded now, so that the first person of the day does not wait for it.
            _ = pipeline.recogniser.settings.liveness and engine.passive_check
            self._report(State(engine.device, engine.model, engine.advice or ""))
            while self._requests:
                self._answer(self._requests.popleft(), pipeline)
            self._look_at_newest(pipeline)
            self._wake.wait(_REFRESH_SECONDS)
            self._wake.clear()

    def _look_at_newest(self, pipeline: Pipeline) -> None:
        try:
            frame = self._frames.pop()
        except IndexError:
            return
        if self._stale:
            self._stale = False
            pipeline.reset()
        # A request may have taken so long that whoever this frame shows has left.
        if (look := self._look) and monotonic() - frame.time < 1:
            self.saw.emit(look(pipeline, frame))
            self._retry_seconds = 1

    def _answer(self, request: _Request, pipeline: Pipeline) -> None:
        try:
            self._answered.emit(partial(request.done, request.work(pipeline)))
        except Exception as error:
            self._answered.emit(partial(request.failed, error))
            if not isinstance(error, UserError):
                raise

    def _recover(self, error: Exception) -> None:
        log.error("Recognition stopped: %s", error, exc_info=not isinstance(error, UserError))
        self._report(State(problem=describe(error)))
        self._wake.clear()
        while self._requests:
            self._answered.emit(partial(self._requests.popleft().failed, error))
        if not self._stopping:
            self._wake.wait(self._retry_seconds)
        self._retry_seconds = min(2 * self._retry_seconds, _LONGEST_RETRY_SECONDS)

    def _progress(self, done: int, total: int) -> None:
        if self._stopping:
            raise Cancelled
        self._report(State(percent=100 * done // max(total, 1)))

    def _report(self, state: State) -> None:
        if state != self.state:
            if state.device:
                log.info("Recognition is ready: %s on %s", state.model, state.device)
            self.state = state
            self.changed.emit()

    def _deliver(self, answer: Callable[[], object]) -> None:
        if not self._stopping:
            answer()
