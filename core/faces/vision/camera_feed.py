"""What every kind of camera gives: frames, or a reason why there are none."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from time import monotonic, sleep
from typing import Final, cast

import cv2
import numpy as np

from facedesk.core.faces.vision.face import Image
from facedesk.core.system.addresses import camera_label
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

_BLACK: Final = 12

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A picture, its time in seconds, and its place in the feed, counted from 0."""

    image: Image
    time: float
    number: int
    repeated: bool = False
    """A live camera sent the same pixels again. That shows a still room, never a live person."""


@dataclass(frozen=True, slots=True)
class Feed:
    """`source` finds this same feed again. `frames` gives at least one, or raises `CameraError`."""

    source: str
    live: bool
    frames: Generator[Frame]


class CameraStatus(StrEnum):
    """Frames arrive only while the status is `LIVE`."""

    OPENING = "opening"
    LIVE = "live"
    MISSING = "missing"
    BUSY = "busy"
    UNREACHABLE = "unreachable"
    UNTRUSTED = "untrusted"
    UNREADABLE = "unreadable"
    DARK = "dark"
    FROZEN = "frozen"
    LOST = "lost"

    @property
    def text(self) -> str:
        return tr(_STATUS_TEXT[self])


_STATUS_TEXT: Final = {
    CameraStatus.OPENING: later("Starting the camera…"),
    CameraStatus.LIVE: later("The camera is working."),
    CameraStatus.MISSING: later("No camera found. Plug it in, or choose another in Settings."),
    CameraStatus.BUSY: later(
        "The camera will not start. Close other programs that use it, and check "
        "that FaceDesk is allowed to use it."
    ),
    CameraStatus.UNREACHABLE: later(
        "The network camera does not answer. Check its address and password."
    ),
    CameraStatus.UNTRUSTED: later(
        "The network camera's certificate is not trusted. An admin can check it in Settings."
    ),
    CameraStatus.UNREADABLE: later("There is no video or photo here that FaceDesk can play."),
    CameraStatus.DARK: later("The picture is black. Uncover the camera, or turn on a light."),
    CameraStatus.FROZEN: later("The picture has frozen. Reconnecting…"),
    CameraStatus.LOST: later("The camera has stopped. Reconnecting…"),
}


class CameraError(UserError):
    """A source gives no pictures."""

    def __init__(self, source: str, status: CameraStatus, cause: str = "") -> None:
        super().__init__(f"{camera_label(source) or tr('Camera')}: {cause or status.text}")
        self.status = status


@contextmanager
def opened(
    target: bytes | int, backend: int, options: Sequence[int] = ()
) -> Iterator[cv2.VideoCapture]:
    capture = cv2.VideoCapture(target, backend, options)  # type: ignore[arg-type]
    try:
        yield capture
    finally:
        capture.release()


def pictures(
    capture: cv2.VideoCapture, failure: CameraError, patience: float = 0
) -> Iterator[Image]:
    """Read until reads have failed for `patience` seconds. Raise `failure` if none succeeded."""
    given, failing_since = False, None
    while True:
        if (image := _read(capture)) is not None:
            given, failing_since = True, None
            yield image
            continue
        failing_since = failing_since or monotonic()
        if monotonic() - failing_since >= patience or not capture.isOpened():
            if given:
                return
            raise failure
        sleep(0.02)


def is_black(image: Image) -> bool:
    return bool(image[::8, ::8].max() < _BLACK)


def same_pixels(image: Image, previous: Image) -> bool:
    # A few rows nearly always settle it.
    return np.array_equal(image[::32], previous[::32]) and np.array_equal(image, previous)


def _read(capture: cv2.VideoCapture) -> Image | None:
    try:
        read, image = capture.read()
    except cv2.error:  # One garbled JPEG from a webcam.
        return None
    # A raw or a depth sensor gives something other than three bytes for each pixel.
    usable = read and image.shape[2:] == (3,) and image.dtype == np.uint8
    return cast(Image, image) if usable else None
