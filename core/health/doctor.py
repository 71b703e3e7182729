"""Every check that `facedesk doctor` makes."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.encoder import encoder_title
from facedesk.core.faces.vision.camera_devices import list_cameras
from facedesk.core.health.checks import Finding, examine, examine_site
from facedesk.core.records.settings import Settings
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import load_settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.floors import check_system
from facedesk.core.system.folders import Folders


def examine_all(folders: Folders, check_display: Callable[[], str]) -> Iterator[Finding]:
    """Yield each finding as it is made. Having no camera or no display is not a fault."""
    yield from examine_site(folders.data)
    yield examine("system", check_system)
    yield examine("models", lambda: _models(folders))
    yield examine("cameras", _cameras)
    yield examine("display", check_display)


def _models(folders: Folders) -> str:
    settings = Settings()
    with suppress(UserError), open_store(folders.data) as store:
        settings = load_settings(store)
    troubles: list[str] = []
    engine = Engine(folders.models, settings, troubles.append)
    liveness = "minifasnet" if engine.passive_check else "a head turn"
    if troubles:
        raise UserError(" ".join(troubles))
    encoder = encoder_title(engine.model)
    found = f"{settings.detector} and {encoder} on {engine.device}; liveness by {liveness}."
    return f"{found} {engine.advice or ''}".strip()


def _cameras() -> str:
    return ", ".join(camera.name for camera in list_cameras()) or "none found"
