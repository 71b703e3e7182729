"""The capture loop: only the newest frame, never a stale one, and reconnection by itself."""

import atexit
import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from threading import Event, Thread, current_thread
from time import monotonic
from typing import Final

from facedesk.core.faces.vision.camera_devices import Camera, ask_permission, list_cameras
from facedesk.core.faces.vision.camera_feed import (
    CameraError,
    CameraStatus,
    Feed,
    Frame,
    is_black,
    same_pixels,
)
from facedesk.core.faces.vision.camera_rotation import rotated
from facedesk.core.faces.vision.camera_sources import (
    FOLDER_RATE,
    VIDEO_SUFFIXES,
    is_webcam,
    open_feed,
    read_recording,
)
from facedesk.core.system.addresses import camera_label

__all__ = [
    "VIDEO_SUFFIXES",
    "Camera",
    "CameraStatus",
    "Capture",
    "Frame",
    "Patience",
    "camera_label",
    "list_cameras",
    "read_recording",
]

_log = logging.getLogger(__name__)

_MOST_STUCK_READERS: Final = 3
_LONGEST_PAUSE: Final = 1.0
_STOP_SECONDS: Final = 0.3
_EXIT_SECONDS: Final = 10


@dataclass(frozen=True, slots=True)
class Patience:
    """How many seconds the watchdog waits."""

    first_frame: float = 30
    """For a source to open, before a second attempt is made beside the first."""
    stale: float = 1.5
    """For a good frame, before saying what is wrong."""
    reopen: float = 5
    """For the picture to change, before opening the source again."""
    retry: float = 1
    """Between attempts."""


class Capture:
    """Plays one source until stopped. A recording plays at its own speed, over and over.

    Both callbacks come from one background thread, and never after `stop` has returned. A slow
    `on_frame` misses frames rather than falling behind. Frame times are `time.monotonic()`.
    """

    def __init__(
        self,
        source: str,
        on_frame: Callable[[Frame], object],
        on_status: Callable[[CameraStatus], object],
        patience: Patience | None = None,
        connect: Callable[[str], Feed] = open_feed,
        rotation: int = 0,
    ) -> None:
        self._source = source
        self._rotation = rotation
        self._on_frame = on_frame
        self._on_status = on_status
        self._patience = patience or Patience()
        self._connect = connect
        self._status: CameraStatus | None = None
        self._newest: Frame | None = None
        self._numbers = count()
        self._readers: list[_Reader] = []
        self._news = Event()
        self._stopped = Event()
        self._watchdog = Thread(target=self._run, name="camera watchdog", daemon=True)

    @property
    def status(self) -> CameraStatus:
        return self._status or CameraStatus.OPENING

    @property
    def source(self) -> str:
        """Once "the first camera" has given a picture, this is its name."""
        return self._source

    def start(self) -> None:
        """Return at once; the source is opened in the background. Call from the main thread."""
        if is_webcam(self._source):
            ask_permission()
        self._watchdog.start()

    def stop(self) -> None:
        """End for good. A driver that hangs is left to release the camera when it wakes."""
        self._stopped.set()
        self._news.set()
        if self._watchdog.is_alive() and self._watchdog is not current_thread():
            self._watchdog.join()
        _join(self._readers, _STOP_SECONDS)
        self._newest = None

    def newest(self) -> Frame | None:
        """Return the current frame, or None when there is none that can be trusted."""
        frame = self._newest
        return frame if frame and monotonic() - frame.time < self._patience.stale else None

    def _run(self) -> None:
        self._report(CameraStatus.OPENING)
        try:
            while not self._stopped.is_set():
                if reader := self._slow_to_open() or self._new_reader():
                    self._watch(reader)
                    # One that is still opening may only be slow, so it is left to try.
                    if reader.opened:
                        reader.dismissed.set()
                if not self._slow_to_open():
                    self._stopped.wait(self._patience.retry)
        finally:
            for reader in self._readers:
                reader.dismissed.set()

    def _new_reader(self) -> "_Reader | None":
        self._readers = [reader for reader in self._readers if reader.is_alive()]
        if len(self._readers) >= _MOST_STUCK_READERS:
            return None
        reader = _Reader(self._source, self._connect, self._news)
        reader.start()
        self._readers.append(reader)
        return reader

    def _slow_to_open(self) -> "_Reader | None":
        """Return an attempt that has opened its source and is not yet done with."""
        hopeful = (r for r in self._readers if not (r.dismissed.is_set() or r.failure))
        return next((reader for reader in hopeful if reader.opened), None)

    def _settle_on(self, chosen: "_Reader") -> None:
        # "The first camera" must not become another one when it is unplugged.
        self._source = chosen.source
        for reader in self._readers:
            if reader is not chosen:
                reader.dismissed.set()

    def _watch(self, reader: "_Reader") -> None:
        """Pass on the reader's frames until it fails or seems to have."""
        patience, began, shown = self._patience, monotonic(), None
        while True:
            self._news.wait(patience.stale / 4)
            self._news.clear()
            if self._stopped.is_set():
                return
            now, latest, changed = monotonic(), reader.latest, reader.changed
            if reader.failure:
                self._report(reader.failure)
                return
            if latest and latest is not shown and now - latest.time < patience.stale:
                if shown is None:
                    self._settle_on(reader)
                shown = latest
                image = rotated(latest.image, self._rotation)
                self._newest = replace(latest, image=image, number=next(self._numbers))
                self._report(CameraStatus.LIVE)
                self._tell(self._on_frame, self._newest)
            elif changed is None:
                if self._slow_to_open() not in (None, reader):
                    return
                if now - began > patience.first_frame:
                    self._report(CameraStatus.LOST)
                    return
            elif now - (shown.time if shown else reader.opened) > patience.stale:
                silent = now - reader.heard > patience.stale
                self._report(CameraStatus.LOST if silent else reader.flaw or CameraStatus.LOST)
                if now - changed > patience.reopen:
                    return

    def _report(self, status: CameraStatus) -> None:
        if status is self._status:
            return
        self._status = status
        if status is not CameraStatus.LIVE:
            self._newest = None
        _log.info("Camera %r is %s", camera_label(self._source), status)
        self._tell(self._on_status, status)

    def _tell(self, listener: Callable[..., object], news: Frame | CameraStatus) -> None:
        try:
            listener(news)
        except Exception:
            _log.exception("A listener to the camera failed")


class _Reader(Thread):
    """One attempt at a source. It is a thread of its own because any call to a driver may hang."""

    def __init__(self, source: str, connect: Callable[[str], Feed], news: Event) -> None:
        super().__init__(name="camera reader", daemon=True)
        self.source = source
        self.dismissed = Event()
        self.latest: Frame | None = None
        self.flaw: CameraStatus | None = None
        self.failure: CameraStatus | None = None
        self.opened = self.heard = 0.0
        self.changed: float | None = None
        self._connect = connect
        self._news = news

    def run(self) -> None:
        try:
            while not self.dismissed.is_set():
                feed = self._connect(self.source)
                self.source = feed.source
                with closing(feed.frames):
                    (self._follow if feed.live else self._play)(feed)
                if feed.live:
                    break
            self.failure = CameraStatus.LOST
        except CameraError as error:
            self.failure = error.status
        except Exception as error:
            # The error's own text could quote a stream's password.
            _log.error("The camera's driver raised %s", type(error).__name__)
            self.failure = CameraStatus.LOST
        self._news.set()

    def _follow(self, feed: Feed) -> None:
        previous = None
        for frame in feed.frames:
            if self.dismissed.is_set():
                return
            # Some drivers repeat the last frame after an unplug; a real sensor never does.
            # So a first frame, which may be left over from before, proves nothing either.
            fresh = previous is not None and not same_pixels(frame.image, previous)
            self._take(frame, fresh or frame.repeated)
            previous = frame.image

    def _play(self, feed: Feed) -> None:
        due, previous = monotonic(), None
        for frame in feed.frames:
            pause = 1 / FOLDER_RATE if previous is None else frame.time - previous
            due = max(due + min(pause, _LONGEST_PAUSE), monotonic())
            if self.dismissed.wait(due - monotonic()):
                return
            self._take(frame, fresh=True)
            previous = frame.time

    def _take(self, frame: Frame, fresh: bool) -> None:
        now = self.heard = monotonic()
        self.opened = self.opened or now
        if fresh or self.changed is None:
            self.changed = now
        if is_black(frame.image):
            self.flaw = CameraStatus.DARK
        elif not fresh:
            self.flaw = CameraStatus.FROZEN
        else:
            self.latest, self.flaw = replace(frame, time=now), None
            self._news.set()


@atexit.register
def _let_readers_end() -> None:
    # A thread that comes back from OpenCV while Python is shutting down aborts the process.
    readers = [thread for thread in threading.enumerate() if isinstance(thread, _Reader)]
    _join((reader for reader in readers if reader.dismissed.is_set()), _EXIT_SECONDS)


def _join(readers: Iterable[_Reader], seconds: float) -> None:
    deadline = monotonic() + seconds
    for reader in readers:
        reader.join(max(0, deadline - monotonic()))
