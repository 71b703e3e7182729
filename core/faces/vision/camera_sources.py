"""Webcams, streams, video files and folders of frames, each opened as the same kind of feed."""

import os
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

import cv2

from facedesk.core.faces.vision.camera_devices import find_camera
from facedesk.core.faces.vision.camera_feed import (
    CameraError,
    CameraStatus,
    Feed,
    Frame,
    opened,
    pictures,
)
from facedesk.core.faces.vision.camera_rotation import rotated
from facedesk.core.faces.vision.camera_streams import STREAM, stream_frames
from facedesk.core.faces.vision.camera_webcams import open_first_webcam, open_webcam
from facedesk.core.faces.vision.images import (
    MOST_MEGAPIXELS,
    UnreadablePhoto,
    find_photos,
    read_photo,
)
from facedesk.core.system.language import tr

FOLDER_RATE: Final = 15
"""Frames a second, for a folder of frames."""
VIDEO_SUFFIXES: Final = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".wmv", ".flv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".ogv", ".3gp"),
)

# FFmpeg would also play a text file, as a list of other files and addresses to open.
_VIDEO: Final = re.compile(
    rb"\0...(ftyp(?!hei|hev|m[is]f1|avif)|moov|wide|free|skip)|....mdat"  # MP4, QuickTime
    rb"|\x1a\x45\xdf\xa3|RIFF....AVI |GIF8[79]a|FLV\x01|OggS\0|\x30\x26\xb2\x75"
    rb"|\0\0\0?\x01|(....)?G[\0-\x01\x40-\x41].{186}(....)?G",  # MPEG, raw and transport streams
    re.DOTALL,
)


def is_stream(source: str) -> bool:
    return bool(STREAM.match(source)) and not _is_on_disk(source)


def is_webcam(source: str) -> bool:
    return not _is_on_disk(source) and not is_stream(source)


def open_feed(source: str) -> Feed:
    """Open a file or folder if there is one of this name, else a stream, else a webcam."""
    if _is_on_disk(source):
        # FFmpeg takes what comes before a colon for a protocol, unless the path is absolute.
        path = Path(source).absolute()
        return Feed(str(path), False, _recording(path))
    if is_stream(source):
        return Feed(source, True, stream_frames(source))
    if not source:
        return open_first_webcam()
    if camera := find_camera(source):
        return open_webcam(camera)
    cause = tr("There is no such file, folder or camera.")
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
    with opened(os.fsencode(path), cv2.CAP_FFMPEG) as video:
        pixels = video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if pixels > MOST_MEGAPIXELS * 10**6:
            raise failure
        rate = video.get(cv2.CAP_PROP_FPS)
        step = 1 / (rate if 1 <= rate <= 240 else FOLDER_RATE)
        time = -step
        for number, image in enumerate(pictures(video, failure)):
            # Raw streams carry no times, and joined recordings start theirs again.
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time = stamp if stamp > time else time + step
            yield Frame(image, time, number)
