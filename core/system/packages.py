"""Files that other packages carry for FaceDesk."""

from importlib.util import find_spec
from pathlib import Path

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


def package_folder(name: str) -> Path:
    """Return a package's folder without importing it, which may be slow or impossible."""
    spec = find_spec(name)
    if spec is None or not spec.submodule_search_locations:
        raise UserError(tr("The {} package is missing. Install FaceDesk again.").format(name))
    return Path(next(iter(spec.submodule_search_locations)))
