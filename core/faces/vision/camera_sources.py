"""Webcams, streams, video files and folders of frames, each opened as the same kind of feed."""

import os
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Final
from urllib.parse import quote

import cv2
import numpy as np

from facedesk.core.faces.vision.camera_devices import BACKEND, Camera, find_camera
from facedesk.core.faces.vision.camera_rotation import rotated
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import (
    MOST_MEGAPIXELS,
    UnreadablePhoto,
    find_photos,
    read_photo,
)
from facedesk.core.system.addresses import camera_label
from facedesk.core.system.errors import UserError

FOLDER_RATE: Final = 15
"""Frames a second, for a folder of frames."""
STREAM_TIMEOUT_MS: Final = 8000
VIDEO_SUFFIXES: Final = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".wmv", ".flv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".ogv", ".3gp"),
)

_STREAM: Final = re.compile(r"(https?|rtsps?|rtmps?)://\S", re.IGNORECASE)
# FFmpeg would also play a text file, as a list of other files and addresses to open.
_VIDEO: Final = re.compile(
    rb"\0...(ftyp(?!hei|hev|m[is]f1|avif)|moov|wide|free|skip)|....mdat"  # MP4, QuickTime
    rb"|\x1a\x45\xdf\xa3|RIFF....AVI |GIF8[79]a|FLV\x01|OggS\0|\x30\x26\xb2\x75"
    rb"|\0\0\0?\x01|(....)?G[\0-\x01\x40-\x41].{186}(....)?G",  # MPEG, raw and transport streams
    re.DOTALL,
)

# Without this, one stream that is slow to open holds up every other.
os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "1")
# FFmpeg's own messages can quote a stream's address, password and all.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A picture, its time in seconds, and its place in the feed, counted from 0."""

    image: Image
    time: float
    number: int
    repeated: bool = False
    """A live camera sent the same pixels again. That shows a still room, never a live person."""


class CameraStatus(StrEnum):
    """Frames arrive only while the status is `LIVE`."""

    OPENING = "opening"
    LIVE = "live"
    MISSING = "missing"
    BUSY = "busy"
    UNREACHABLE = "unreachable"
    UNREADABLE = "unreadable"
    DARK = "dark"
    FROZEN = "frozen"
    LOST = "lost"

    @property
    def text(self) -> str:
        return _STATUS_TEXT[self]


_STATUS_TEXT: Final = {
    CameraStatus.OPENING: "Starting the camera…",
    CameraStatus.LIVE: "The camera is working.",
    CameraStatus.MISSING: "No camera found. Plug it in, or choose another in Settings.",
    CameraStatus.BUSY: "The camera will not start. Close other programs that use it, and check "
    "that FaceDesk is allowed to use it.",
    CameraStatus.UNREACHABLE: "The network camera does not answer. Check its address and password.",
    CameraStatus.UNREADABLE: "There is no video or photo here that FaceDesk can play.",
    CameraStatus.DARK: "The picture is black. Uncover the camera, or turn on a light.",
    CameraStatus.FROZEN: "The picture has frozen. Reconnecting…",
    CameraStatus.LOST: "The camera has stopped. Reconnecting…",
}


class CameraError(UserError):
    """A source gives no pictures."""

    def __init__(self, source: str, status: CameraStatus, cause: str = "") -> None:
        super().__init__(f"{camera_label(source) or 'Camera'}: {cause or status.text}")
        self.status = status


@dataclass(frozen=True, slots=True)
class Feed:
    """`source` finds this same feed again. `frames` gives at least one, or raises `CameraError`."""

    source: str
    live: bool
    frames: Generator[Frame]


def stream_address(address: str, user: str, password: str) -> str:
    """Return one source for a stream and its login, whatever characters the password holds."""
    if not _STREAM.match(address := address.strip()):
        raise UserError("A network camera's address begins with rtsp://, http:// or https://.")
    if not (user or password):
        return address
    scheme, _, rest = address.partition("://")
    place = re.sub(r"^[^/?#]*@", "", rest)
    return f"{scheme}://{quote(user, safe='')}:{quote(password, safe='')}@{place}"


def is_stream(source: str) -> bool:
    return bool(_STREAM.match(source)) and not _is_on_disk(source)


def is_webcam(source: str) -> bool:
    return not _is_on_disk(source) and not is_stream(source)


def open_feed(source: str) -> Feed:
    """Open a file or folder if there is one of this name, else a stream, else a webcam."""
    if _is_on_disk(source):
        # FFmpeg takes what comes before a colon for a protocol, unless the path is absolute.
        path = Path(source).absolute()
        return Feed(str(path), False, _recording(path))
    if is_stream(source):
        return Feed(source, True, _stream(source))
    if camera := find_camera(source):
        return Feed(camera.name, True, _webcam(camera))
    cause = "There is no such file, folder or camera." if source else ""
    raise CameraError(source, CameraStatus.MISSING, cause)


def read_recording(source: str | Path, rotation: int = 0) -> Iterator[Frame]:
    """Yield every frame, as fast as it is asked for, timed by the recording's own clock."""
    frames = open_feed(str(source)).frames
    return (replace(frame, image=rotated(frame.image, rotation)) for frame in frames)


def _is_on_disk(source: str) -> bool:
    # Unlike Path's, these answer for an empty or overlong name too.
    return os.path.isfile(source) or os.path.isdir(source)  # noqa: PTH112, PTH113


def _recording(path: Path) -> Generator[Frame]:
    try:
        if path.is_dir():
            yield from _photos(path, find_photos(path))
            return
        with path.open("rb") as file:
            is_video = _VIDEO.match(file.read(256))
    except OSError as error:
        raise CameraError(str(path), CameraStatus.UNREADABLE, f"{error.strerror}.") from None
    yield from _video(path) if is_video else _photos(path, [path])


def _photos(source: Path, paths: Sequence[Path]) -> Generator[Frame]:
    played = False
    for number, path in enumerate(paths):
        try:
            image = read_photo(path)
        except UnreadablePhoto:
            continue
        played = True
        yield Frame(image, number / FOLDER_RATE, number)
    if not played:
        raise CameraError(str(source), CameraStatus.UNREADABLE)


def _video(path: Path) -> Generator[Frame]:
    failure = CameraError(str(path), CameraStatus.UNREADABLE)
    with _opened(os.fsencode(path), cv2.CAP_FFMPEG) as video:
        pixels = video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if pixels > MOST_MEGAPIXELS * 10**6:
            raise failure
        rate = video.get(cv2.CAP_PROP_FPS)
        step = 1 / (rate if 1 <= rate <= 240 else FOLDER_RATE)
        time = -step
        for number, image in _pictures(video, failure):
            # Raw streams carry no times, and joined recordings start theirs again.
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time = stamp if stamp > time else time + step
            yield Frame(image, time, number)


def _stream(address: str) -> Generator[Frame]:
    scheme, _, rest = address.partition("://")
    options = (
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, STREAM_TIMEOUT_MS),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, STREAM_TIMEOUT_MS),
        # Each further decoding thread holds back one frame.
        *(cv2.CAP_PROP_N_THREADS, 1),
    )
    with _opened(os.fsencode(f"{scheme.lower()}://{rest}"), cv2.CAP_FFMPEG, options) as stream:
        for number, image in _pictures(stream, CameraError(address, CameraStatus.UNREACHABLE)):
            yield Frame(image, monotonic(), number)


def _webcam(camera: Camera) -> Generator[Frame]:
    with _opened(camera.index, BACKEND) as webcam:
        if sys.platform == "linux":
            # Uncompressed 720p fits through USB 2 only 10 times a second.
            webcam.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        webcam.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
        webcam.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
        webcam.set(cv2.CAP_PROP_FPS, 30)
        for number, image in _pictures(webcam, CameraError(camera.name, CameraStatus.BUSY)):
            yield Frame(image, monotonic(), number)


@contextmanager
def _opened(
    target: bytes | int, backend: int, options: Sequence[int] = ()
) -> Iterator[cv2.VideoCapture]:
    capture = cv2.VideoCapture(target, backend, options)  # type: ignore[arg-type]
    try:
        yield capture
    finally:
        capture.release()


def _pictures(capture: cv2.VideoCapture, failure: CameraError) -> Iterator[tuple[int, Image]]:
    for number in count():
        read, image = capture.read()
        if not read:
            if number == 0:
                raise failure
            return
        yield number, np.asarray(image, np.uint8)
