"""Starting Qt, or saying in one line why it cannot start. Importing this loads no Qt."""

import ctypes
import logging
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Final

from facedesk.core.system.errors import UserError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

log = logging.getLogger(__name__)

DEBIAN_PACKAGES: Final = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)

NO_DISPLAY: Final = (
    "There is no display to open the window on. Start FaceDesk from a desktop, "
    "or see `facedesk --help` for what works without one."
)


def start_qt(*, needs_display: bool = True) -> "QApplication":
    """Return the application, starting it if need be."""
    _load_qt()
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    if isinstance(running := QApplication.instance(), QApplication):
        return running

    def leave_if_fatal(kind: QtMsgType, place: object, message: str) -> None:
        # Qt aborts when this returns, so an exception would not get out.
        if kind == QtMsgType.QtFatalMsg:
            why = (os.environ.get("DISPLAY") and _x11_problem()) or NO_DISPLAY
            print(f"facedesk: {why}", file=sys.stderr, flush=True)
            os._exit(2)

    arguments = ["facedesk"]
    if not needs_display and sys.platform == "linux":
        # With no compositor to find, Wayland's library prints a complaint of its own.
        usual = "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
        arguments += ["-platform", f"{os.environ.get('QT_QPA_PLATFORM') or usual};offscreen"]
    qInstallMessageHandler(leave_if_fatal)
    application = QApplication(arguments)
    qInstallMessageHandler(lambda kind, place, message: log.info("Qt: %s", message))
    application.setApplicationName("FaceDesk")
    application.setDesktopFileName("facedesk")
    return application


def check_display() -> str:
    """Describe Qt and the display without starting either, or raise `UserError`."""
    _load_qt()
    from PySide6.QtCore import qVersion

    if sys.platform != "linux":
        return f"Qt {qVersion()}"
    if problem := _x11_problem():
        raise UserError(problem)
    display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
    return f"Qt {qVersion()}; " + (f"display {display}" if display else "no display")


def _load_qt() -> None:
    if sys.platform == "win32":
        # Loaded after Qt, it would get Qt's older C++ runtime and fail.
        import_module("onnxruntime")
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise UserError(_advice(error)) from None


def _x11_problem() -> str | None:
    # Qt's own message blames libxcb-cursor0, whichever library is missing.
    from PySide6.QtCore import QLibraryInfo

    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        return _advice(error)
    return None


def _advice(error: Exception) -> str:
    if named := re.search(r"(lib[\w.+-]+\.so[.\d]*): ", str(error)):
        return (
            f"The system library {named[1]} is missing or damaged. "
            f"On Debian or Ubuntu, run: sudo apt install {DEBIAN_PACKAGES}"
        )
    return f"Qt cannot be loaded ({error}). Install FaceDesk again."
