"""Where a model's weights are kept, and how they get there."""

from hashlib import sha256
from pathlib import Path
from typing import Final

from facedesk.core.faces.networks.catalogue import CATALOGUE, Model, WeightsFile, find_network
from facedesk.core.faces.networks.own import is_own
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr
from facedesk.core.system.packages import package_folder
from facedesk.core.system.progress import Progress
from facedesk.resources import RESOURCES

LARGEST_FILE: Final = 1_000_000_000
_MARKER: Final = "changed"
BUNDLED: Final = RESOURCES / "converted"
"""The executable's build puts finished conversions here, and a folder for each model it adds."""


def is_installed(models: Path, name: str) -> bool:
    if name not in CATALOGUE:
        return is_own(models, name)
    model = CATALOGUE[name]
    if model.built_in or (BUNDLED / name).exists():
        return True
    return all(_path(models, model, file).exists() for file in model.files)


def last_change(models: Path) -> int:
    """Return a number that moves when `announce_change` is called, by any process."""
    marker = models / _MARKER
    return marker.stat().st_mtime_ns if marker.exists() else 0


def announce_change(models: Path) -> None:
    """Have every running FaceDesk load its models and calibrations afresh."""
    (models / _MARKER).touch()


def identity(models: Path, network: str) -> str:
    """Return the checksum that a network's weights had when they were added."""
    model, file = find_network(network)
    if model.built_in:
        return file.sha256
    note = _in_use(models, model, file).with_suffix(".sha256")
    return note.read_bytes()[:64].decode("latin-1") if note.exists() else file.sha256


def read_weights(models: Path, network: str) -> bytes:
    model, file = find_network(network)
    path = _in_use(models, model, file)
    if path.exists() and sha256(weights := path.read_bytes()).hexdigest() == identity(
        models, network
    ):
        return weights
    if not is_installed(models, model.name):
        raise UserError(
            tr("{name} is not installed. Run facedesk models add {name}.").format(name=model.name)
        )
    if model.built_in:
        message = tr("The file of the model {} is damaged or missing. Install FaceDesk again.")
    else:
        message = tr("The file of the model {} is damaged or missing. Add the model again.")
    raise UserError(message.format(model.name))


def install(models: Path, model: Model, source: Path | None, progress: Progress) -> None:
    """Put a model's files in place, from the user's file or folder or else from its makers."""
    for file in model.files:
        target = _path(models, model, file)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source is None:
            from facedesk.core.faces.networks.download import download

            download(model, file, target.parent, progress)
        else:
            with whole_file(target) as draft:
                draft.write_bytes(read_source(_choose(source, model, file)))
        with whole_file(target.with_suffix(".sha256")) as draft:
            draft.write_text(sha256(target.read_bytes()).hexdigest())


def read_source(path: Path) -> bytes:
    """Return the bytes of a model's file that the user has named."""
    if not path.is_file():
        raise UserError(
            tr("{} is not a file.").format(path)
            if path.exists()
            else tr("{} does not exist.").format(path)
        )
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(tr("{} is over 1 GB, which is too large for a model.").format(path.name))
    return path.read_bytes()


def _path(models: Path, model: Model, file: WeightsFile) -> Path:
    if not model.built_in:
        return models / model.name / file.name
    package, folder = model.package.split("/")
    return package_folder(package) / folder / file.name


def _in_use(models: Path, model: Model, file: WeightsFile) -> Path:
    """Return the user's own copy of a file or, failing that, the executable's."""
    own = _path(models, model, file)
    return own if own.exists() else _path(BUNDLED, model, file)


def _choose(source: Path, model: Model, file: WeightsFile) -> Path:
    if not source.exists():
        raise UserError(tr("{} does not exist.").format(source))
    if source.is_dir():
        path = source / file.name
        others = list(source.glob(f"*{path.suffix}"))
        path = others[0] if len(others) == len(model.files) == 1 else path
    else:
        path = source if len(model.files) == 1 else source.with_name(file.name)
    if not path.is_file():
        raise UserError(
            tr("{name} needs the file {file}, which is not in {folder}.").format(
                name=model.name, file=file.name, folder=path.parent
            )
        )
    return path
