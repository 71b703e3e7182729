"""Opening the window. Importing this loads no Qt, so that a missing library can be explained."""

from typing import TYPE_CHECKING

from facedesk.core.system.folders import Folders
from facedesk.gui.services.display import start_qt

if TYPE_CHECKING:
    from facedesk.gui.services.context import Context


def open_window(folders: Folders, camera: str | None, kiosk: bool) -> int:
    """Show the window until it is closed, and return the exit status."""
    application = start_qt()
    from facedesk.gui.shell.lifetime import run_desk

    return run_desk(application, folders, camera, kiosk, _play_demo)


def _play_demo(context: "Context") -> None:
    from facedesk.gui.demo.player import play_story

    play_story(context.folders.models, lambda moment, story: None, 3, context.settings.theme)
