"""Every check that `facedesk doctor` makes."""

from collections.abc import Callable, Iterator

from facedesk.core.folders import Folders
from facedesk.core.store.health import Finding, examine, examine_site
from facedesk.core.vision.camera_devices import list_cameras


def examine_all(folders: Folders, check_display: Callable[[], str]) -> Iterator[Finding]:
    """Yield each finding as it is made. Having no camera or no display is not a fault."""
    yield from examine_site(folders.data)
    yield examine("models", lambda: _models(folders))
    yield examine("cameras", _cameras)
    yield examine("display", check_display)


def _models(folders: Folders) -> str:
    return ""


def _cameras() -> str:
    return ", ".join(camera.name for camera in list_cameras()) or "none found"
