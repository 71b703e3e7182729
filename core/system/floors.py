"""The oldest systems that FaceDesk's libraries run on. A test holds uv.lock to them."""

import ctypes
import platform
import sys
from contextlib import suppress
from typing import Final

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

GLIBC: Final = (2, 34)
MACOS: Final = (15, 0)
WINDOWS: Final = (10, 0, 17763)
"""Version 1809."""
CUDA: Final = 13


def check_system() -> str:
    """Describe this system, or raise `UserError` to say what it lacks."""
    if sys.platform == "win32":
        name, version, floor = "Windows", platform.version(), _text(WINDOWS)
    elif sys.platform == "darwin":
        name, version, floor = "macOS", platform.mac_ver()[0], _text(MACOS)
    else:
        name, version, floor = "glibc", platform.libc_ver()[1], _text(GLIBC)
    if numbers(version) < numbers(floor):
        message = tr("FaceDesk needs {name} {floor} or later. This computer has {version}.")
        raise UserError(message.format(name=name, floor=floor, version=version or "-"))
    # OpenCV does not load at all without Media Foundation.
    if sys.platform == "win32" and not _library("mfplat.dll"):
        raise UserError(
            tr(
                "This edition of Windows lacks Media Foundation. Add the Media Feature Pack "
                "under Settings > Optional features, and restart."
            )
        )
    return f"{name} {version}. {_old_driver()}".strip()


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdecimal())


def _text(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _old_driver() -> str:
    """With a driver that is too old, torch sees no graphics card and says nothing of why."""
    version = ctypes.c_int()
    if driver := _library("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"):
        driver.cuDriverGetVersion(ctypes.byref(version))
    if 0 < (cuda := version.value // 1000) < CUDA:
        return tr("NVIDIA's driver is for CUDA {}. Update it to one for {}.").format(cuda, CUDA)
    return ""


def _library(name: str) -> ctypes.CDLL | None:
    with suppress(OSError):
        return ctypes.CDLL(name)
    return None
