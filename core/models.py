"""Adding a model, and putting it to use."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from facedesk.core.engine import Engine, load_calibrated
from facedesk.core.errors import UserError
from facedesk.core.matching.calibration import calibrated_encoders, find_calibration
from facedesk.core.matching.encoder import BUILT_IN, RECOMMENDED, load_encoder
from facedesk.core.networks import weights
from facedesk.core.networks.catalogue import Model, find_model
from facedesk.core.networks.runtime import Runtime
from facedesk.core.progress import Progress, unwatched
from facedesk.core.recognition import encode_gallery
from facedesk.core.store.database import Store
from facedesk.core.store.settings import change_settings, load_settings


def add_model(
    store: Store, models: Path, name: str, source: Path | None, progress: Progress = unwatched
) -> bool:
    """Add a model from a file or folder, or from its makers, and return whether it is in use.

    It is tried, and the gallery is re-encoded, in a folder of its own first: if that fails or is
    cancelled, everything is as it was.
    """
    model = find_model(name)
    if model.built_in:
        raise UserError(f"{name} is built in, so there is nothing to add.")
    fused = f"{BUILT_IN}+{name}"
    calibration = find_calibration(models, fused) if model.role == "encoder" else None
    models.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=models, prefix=".adding-") as folder:
        trial = Path(folder)
        weights.install(trial, model, source, progress)
        if (models / "calibrations").exists():
            shutil.copytree(models / "calibrations", trial / "calibrations")
        _try(trial, model, fused if calibration else None)
        if calibration:
            settings = replace(load_settings(store), encoder=fused)
            encode_gallery(store, Engine(trial, settings), progress)
        for path in sorted(
            path for path in trial.glob("*/*") if path.parent.name != "calibrations"
        ):
            target = models / path.relative_to(trial)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
    if calibration:
        change_settings(store, encoder="auto" if fused == RECOMMENDED else fused)
    weights.announce_change(models)
    return calibration is not None or model.role == "liveness"


def usable_encoders(models: Path) -> list[str]:
    """Return the encoder sets that are both installed and calibrated."""
    return [
        name
        for name in calibrated_encoders(models)
        if all(weights.is_installed(models, part) for part in name.split("+"))
    ]


def use_encoder(store: Store, models: Path, name: str, progress: Progress = unwatched) -> None:
    """Switch the site to an encoder set, or to "auto", once the whole gallery is re-encoded."""
    if name not in (choices := ["auto", *usable_encoders(models)]):
        raise UserError(f"{name} is not ready for use. Choose from: {', '.join(choices)}.")
    encode_gallery(store, Engine(models, replace(load_settings(store), encoder=name)), progress)
    change_settings(store, encoder=name)


def _try(models: Path, model: Model, calibrated_as: str | None) -> None:
    runtime = Runtime(models, "cpu")
    if calibrated_as:
        load_calibrated(runtime, calibrated_as)
    elif model.role == "encoder":
        load_encoder(runtime, model.name)
    else:
        for file in model.files:
            runtime.network(file.network)
