"""Webcams by name. Their numbers change with every replug, so none is ever remembered."""

import os
import sys
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Final
from zlib import crc32

import cv2

BACKEND: Final = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(
    sys.platform, cv2.CAP_V4L2
)
_LINUX_PORTS = Path("/dev/v4l/by-path")


@dataclass(frozen=True, slots=True)
class Camera:
    """`name` is what to show and to remember. `index` holds only until the next replug."""

    name: str
    index: int
    aliases: tuple[str, ...]


def list_cameras() -> list[Camera]:
    """List the webcams without turning any on. Two of one make are told apart by their socket."""
    from cv2_enumerate_cameras import enumerate_cameras

    devices = sorted(enumerate_cameras(BACKEND), key=lambda device: device.index)
    makes = Counter(device.name for device in devices)
    cameras = []
    for device in devices:
        make, path = device.name or "Camera", device.path or str(device.index)
        exact = f"{make} #{crc32(_socket(path).encode()) % 10_000:04}"
        name = exact if makes[device.name] > 1 else make
        cameras.append(Camera(name, device.index, (make, exact, path, str(device.index))))
    return cameras


def find_camera(source: str) -> Camera | None:
    """Find a webcam by name, device path or number."""
    wanted = {source.casefold(), os.path.realpath(source).casefold()}
    for camera in list_cameras():
        if any(alias.casefold() in wanted for alias in camera.aliases):
            return camera
    return None


def ask_permission() -> None:
    """Have macOS ask the user for the camera, if it has not yet. Call from the main thread."""
    if sys.platform == "darwin":
        system = import_module("AVFoundation")
        system.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
            system.AVMediaTypeVideo, lambda granted: None
        )


def _socket(path: str) -> str:
    # Windows and macOS give paths that last. Linux numbers its devices as they appear.
    ports = sorted(port.name for port in _LINUX_PORTS.glob("*") if port.resolve() == Path(path))
    return ports[0] if ports else path
