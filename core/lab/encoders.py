"""Adding a model, putting it to use, and going back."""

import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Final

import numpy as np

from facedesk.core.faces.engine import Engine, chosen_encoder, load_calibrated
from facedesk.core.faces.matching.calibration import calibrated_encoders, own_calibration
from facedesk.core.faces.matching.encoder import framed, load_encoder
from facedesk.core.faces.matching.fitting import require_people
from facedesk.core.faces.networks import weights
from facedesk.core.faces.networks.arcface import choose_feed
from facedesk.core.faces.networks.catalogue import CATALOGUE, Model, find_model
from facedesk.core.faces.networks.own import (
    OwnEncoder,
    base_of,
    check_name,
    delete_own,
    is_own,
    save_own,
)
from facedesk.core.faces.networks.runtime import Runtime
from facedesk.core.faces.recogniser import encode_gallery
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.faces.vision.main_face import find_main_face
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import scratch_folder
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

_PREVIOUS: Final = "previous encoder"
_SAMPLES_EACH: Final = 3


def add_model(
    store: Store,
    models: Path,
    name: str,
    source: Path | None,
    progress: Progress = unwatched,
    calibrate_on: Path | None = None,
) -> bool:
    """Add a model from a file or folder, or from its makers, and return whether it is in use.

    A name that is not in the catalogue names an ArcFace-style ONNX file. The model is tried and
    calibrated, and the gallery is re-encoded, in a folder of its own first: if that fails or is
    cancelled, everything is as it was.
    """
    model = find_model(name) if source is None else CATALOGUE.get(name)
    encoder = encoder_with(name)
    if model and (weights.BUNDLED / name).exists() and not (source or calibrate_on):
        # The executable carries it, so there is nothing to fetch.
        if model.role == "encoder":
            use_encoder(store, models, _setting_for(models, encoder), progress)
        return True
    _check_request(name, model, calibrate_on)
    models.mkdir(parents=True, exist_ok=True)
    with scratch_folder(models, ".adding-") as staging:
        if model:
            weights.install(staging, model, source, progress)
            _try(staging, model)
        elif source:
            _install_onnx(models, staging, name, source)
        if calibrate_on:
            from facedesk.core.lab.calibrating import fit_to_folder

            device = load_settings(store).device
            fitted = fit_to_folder(staging, encoder, calibrate_on, progress=progress, device=device)
            fitted.calibration.save(own_calibration(staging, encoder))
        elif own_calibration(models, encoder).exists():
            own_calibration(staging, encoder).parent.mkdir()
            shutil.copy(own_calibration(models, encoder), own_calibration(staging, encoder))
        calibrated = encoder in calibrated_encoders(staging)
        if calibrated:
            _encode(store, staging, encoder, progress)
        before = chosen_encoder(models, load_settings(store).encoder)
        _move_in(staging, models)
    if calibrated:
        _switch(store, models, _setting_for(models, encoder), before)
    weights.announce_change(models)
    return calibrated or bool(model and model.role == "liveness")


def encoder_with(name: str) -> str:
    """Return the encoder set in which a model serves. FaceNet gains from the built-in one."""
    joins = CATALOGUE[name].joins if name in CATALOGUE else ""
    return f"{joins}+{name}" if joins else name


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
        raise UserError(
            tr("{name} is not ready for use. Choose from: {choices}.").format(
                name=name, choices=", ".join(choices)
            )
        )
    _encode(store, models, chosen_encoder(models, name), progress)
    _switch(store, models, name, chosen_encoder(models, load_settings(store).encoder))


def previous_encoder(store: Store, models: Path) -> str | None:
    """Return the encoder set that `go_back` would return to, if there is one."""
    previous = store.desk_fact(_PREVIOUS)
    in_use = chosen_encoder(models, load_settings(store).encoder)
    return previous if previous != in_use and previous in usable_encoders(models) else None


def go_back(store: Store, models: Path, progress: Progress = unwatched) -> str:
    """Undo the last change of encoder, and return the one that is now in use."""
    previous = previous_encoder(store, models)
    if previous is None:
        raise UserError(tr("There is no earlier encoder to go back to."))
    _encode(store, models, previous, progress)
    change_settings(store, encoder=_setting_for(models, previous))
    return previous


def remove_encoder(store: Store, models: Path, name: str) -> None:
    """Delete an encoder that was trained here or added from an ONNX file."""
    if not is_own(models, name):
        raise UserError(
            tr("{} is not an encoder that was trained here or added from ONNX.").format(name)
        )
    in_use = load_settings(store).encoder
    if name == in_use or name in base_of(models, in_use).split("+"):
        raise UserError(tr("{} is in use. Switch to another encoder first.").format(name))
    discard_encoder(models, name)
    weights.announce_change(models)


def discard_encoder(models: Path, name: str) -> None:
    delete_own(models, name)
    own_calibration(models, name).unlink(missing_ok=True)


def _setting_for(models: Path, encoder: str) -> str:
    """Prefer "auto", so that the site takes up a better model once there is one."""
    return "auto" if encoder == chosen_encoder(models, "auto") else encoder


def _check_request(name: str, model: Model | None, calibrate_on: Path | None) -> None:
    """Refuse what can be refused before a long download."""
    if model is None:
        check_name(name)
    elif model.built_in:
        raise UserError(tr("{} is built in, so there is nothing to add.").format(name))
    elif calibrate_on and model.role != "encoder":
        raise UserError(
            tr("{} is not an encoder for the desk, so it takes no calibration.").format(name)
        )
    elif find_spec("torch") is None:
        raise UserError(
            tr(
                "This edition cannot add {}. FaceDesk's GPU edition and its Python package can."
            ).format(name)
        )
    if calibrate_on:
        from facedesk.core.lab.datasets import read_dataset

        require_people(read_dataset(calibrate_on).people)


def _install_onnx(models: Path, staging: Path, name: str, source: Path) -> None:
    if source.suffix.lower() != ".onnx":
        raise UserError(
            tr(
                "There is no model named {name}, and {file} is not an .onnx file. The "
                "known models are: {catalogue}."
            ).format(name=name, file=source.name, catalogue=", ".join(CATALOGUE))
        )
    onnx, detector = weights.read_source(source), Detector(Runtime(models, "cpu"))
    photos = [photo for person in SAMPLE_PEOPLE for photo in sample_photos(person)[:_SAMPLES_EACH]]
    found = (find_main_face(detector, read_photo(photo)) for photo in photos)
    crops = np.array([framed(FRAMINGS["arcface"], main.image, main.face) for main in found if main])
    feed = choose_feed(onnx, crops.reshape(-1, _SAMPLES_EACH, *crops.shape[1:]))
    save_own(staging, OwnEncoder(name, feed=feed), {name: onnx})


def _try(models: Path, model: Model) -> None:
    runtime = Runtime(models, "cpu")
    if model.role == "encoder":
        load_encoder(runtime, model.name)
    elif model.role == "lab":
        from facedesk.core.faces.networks.definitions import build

        build(model.name, weights.read_weights(models, model.name))
    else:
        for file in model.files:
            runtime.network(file.network)


def _encode(store: Store, models: Path, encoder: str, progress: Progress) -> None:
    engine = Engine(models, replace(load_settings(store), encoder=encoder), lambda notice: None)
    if engine.model != encoder:
        # The engine has fallen back, which suits a desk but not a switch. This says why.
        load_calibrated(engine.runtime, encoder)
    encode_gallery(store, engine, progress)


def _move_in(staging: Path, models: Path) -> None:
    for path in sorted(staging.rglob("*")):
        if path.is_file():
            target = models / path.relative_to(staging)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


def _switch(store: Store, models: Path, setting: str, before: str) -> None:
    with store.transaction():
        if chosen_encoder(models, setting) != before:
            store.set_desk_fact(_PREVIOUS, before)
        change_settings(store, encoder=setting)
