"""Reading webcams, and finding the one that is meant among a laptop's raw and infrared devices."""

import sys
from collections.abc import Generator
from contextlib import ExitStack, closing
from time import monotonic
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.camera_devices import BACKEND, Camera, list_cameras
from facedesk.core.faces.vision.camera_feed import (
    CameraError,
    CameraStatus,
    Feed,
    Frame,
    is_black,
    opened,
    pictures,
)
from facedesk.core.faces.vision.face import Image

WARM_UP_SECONDS: Final = 4.0
"""How long a webcam may give failed reads or, when it is being chosen, no colour."""
_MOST_WARM_UPS: Final = 4
"""Some laptops list dozens of raw devices, which share this many warm-ups."""
_LEAST_COLOUR: Final = 1.0

_being_tried: Final[set[Camera]] = set()
"""A driver may hang while it is tried. The next search passes over that device."""


def open_webcam(camera: Camera) -> Feed:
    return Feed(camera.name, True, _frames(camera, WARM_UP_SECONDS))


def open_first_webcam() -> Feed:
    """Open the first webcam that gives a colour picture or, failing that, a grey one."""
    cameras = list_cameras()
    if not cameras:
        raise CameraError("", CameraStatus.MISSING)
    if len(cameras) == 1:
        return open_webcam(cameras[0])
    seconds = WARM_UP_SECONDS * min(1, _MOST_WARM_UPS / len(cameras))
    grey, dark = [], False
    for camera in cameras:
        if camera in _being_tried:
            continue
        with ExitStack() as unwanted:
            _being_tried.add(camera)
            frames = unwanted.enter_context(closing(_frames(camera, seconds)))
            try:
                image = _best_picture(frames, seconds)
            except CameraError:
                continue
            finally:
                _being_tried.discard(camera)
            if is_black(image):
                dark = True
            elif _has_colour(image):
                unwanted.pop_all()
                return Feed(camera.name, True, frames)
            else:
                grey.append(camera)
    # In an unlit room only the infrared camera sees anything, and it must not be kept all day.
    if grey and not dark:
        return open_webcam(grey[0])
    raise CameraError("", CameraStatus.DARK if dark else CameraStatus.BUSY)


def _best_picture(frames: Generator[Frame], seconds: float) -> Image:
    """Return the first picture in colour. When the time is up, a grey one beats a black one."""
    first = next(frames)
    best = first.image
    for frame in frames:
        if not is_black(frame.image):
            best = frame.image
            if _has_colour(best):
                break
        if frame.time - first.time > seconds:
            break
    return best


def _has_colour(image: Image) -> bool:
    """A tint that is the same everywhere is no colour: some infrared drivers add one."""
    sample = image[::8, ::8].astype(np.int16)
    return bool(np.diff(sample).std(axis=(0, 1)).max() > _LEAST_COLOUR)


def _frames(camera: Camera, warm_up: float) -> Generator[Frame]:
    with opened(camera.index, BACKEND) as webcam:
        if sys.platform == "linux":
            # Uncompressed 720p fits through USB 2 only 10 times a second.
            webcam.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        webcam.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
        webcam.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
        webcam.set(cv2.CAP_PROP_FPS, 30)
        failure = CameraError(camera.name, CameraStatus.BUSY)
        for number, image in enumerate(pictures(webcam, failure, warm_up)):
            yield Frame(image, monotonic(), number)
