"""Network cameras."""

import os
import re
from collections.abc import Generator
from time import monotonic
from typing import Final
from urllib.parse import quote

import cv2

from facedesk.core.faces.vision.camera_feed import (
    CameraError,
    CameraStatus,
    Frame,
    opened,
    pictures,
    same_pixels,
)
from facedesk.core.faces.vision.camera_tls import TIMEOUT_SECONDS, decrypted
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

STREAM: Final = re.compile(r"(https?|rtsps?|rtmps?)://\S", re.IGNORECASE)
_OPTIONS: Final = (
    *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_SECONDS * 1000),
    *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_SECONDS * 1000),
    # Each further decoding thread holds back one frame.
    *(cv2.CAP_PROP_N_THREADS, 1),
)


def stream_address(address: str, user: str, password: str) -> str:
    """Return one source for a stream and its login, whatever characters the password holds."""
    if not STREAM.match(address := address.strip()):
        raise UserError(tr("A network camera's address begins with rtsp://, http:// or https://."))
    if not (user or password):
        return address
    scheme, _, rest = address.partition("://")
    place = re.sub(r"^[^/?#]*@", "", rest)
    return f"{scheme}://{quote(user, safe='')}:{quote(password, safe='')}@{place}"


def stream_frames(address: str) -> Generator[Frame]:
    scheme, _, rest = address.partition("://")
    with (
        decrypted(f"{scheme.lower()}://{rest}") as plain,
        opened(os.fsencode(plain), cv2.CAP_FFMPEG, _OPTIONS) as stream,
    ):
        # H.264 and its kin send only what changed, so a still room does repeat exactly. MJPEG
        # sends each picture whole, with the sensor's noise.
        codec = (int(stream.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
        may_repeat = b"JP" not in codec.upper()
        previous, failure = None, CameraError(address, CameraStatus.UNREACHABLE)
        for number, image in enumerate(pictures(stream, failure)):
            repeated = may_repeat and previous is not None and same_pixels(image, previous)
            yield Frame(image, monotonic(), number, repeated)
            previous = image
