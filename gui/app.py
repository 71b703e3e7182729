"""Opening the window. Importing this loads no Qt, so that a missing library can be explained."""

from facedesk.core.system.folders import Folders
from facedesk.gui.services.display import start_qt


def open_window(folders: Folders, camera: str | None, kiosk: bool) -> int:
    """Show the window until it is closed, and return the exit status."""
    application = start_qt()
    from facedesk.gui.shell.lifetime import run_desk

    return run_desk(application, folders, camera, kiosk)
