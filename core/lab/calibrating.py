"""Calibrating an encoder set on a folder of labelled photos."""

import logging
from dataclasses import dataclass
from pathlib import Path

from facedesk.core.faces.matching.calibration import Calibration, own_calibration
from facedesk.core.faces.matching.encoder import load_encoder
from facedesk.core.faces.matching.fitting import fit_calibration, require_people
from facedesk.core.faces.networks.catalogue import ANY_ONNX, CATALOGUE
from facedesk.core.faces.networks.own import base_of
from facedesk.core.faces.networks.runtime import Notify, Runtime
from facedesk.core.faces.networks.weights import announce_change
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.lab.datasets import read_dataset
from facedesk.core.lab.embedding import Embedder
from facedesk.core.system.progress import Progress, unwatched

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Fitted:
    """`people` and `photos` count what was good enough to use."""

    calibration: Calibration
    people: int
    photos: int


def fit_to_folder(
    models: Path,
    encoder: str,
    folder: Path,
    seed: int = 0,
    progress: Progress = unwatched,
    device: str = "auto",
    notify: Notify = log.warning,
) -> Fitted:
    """Fit a calibration to the photos that the desk would accept. Nothing is put to use."""
    dataset = read_dataset(folder)
    require_people(dataset.people)
    runtime = Runtime(models, device, notify)
    embedder = Embedder(models, Detector(runtime), load_encoder(runtime, encoder))
    found = embedder.embed(dataset, progress)
    for problem in found.problems:
        notify(problem)
    found = found[found.good]
    fingerprint = load_encoder(runtime, encoder, exact=True).fingerprint()
    # A set is scored as its first network is.
    model = CATALOGUE.get(base_of(models, encoder).partition("+")[0], ANY_ONNX)
    calibration = fit_calibration(found.embeddings, found.people, fingerprint, model, seed)
    return Fitted(calibration, len(set(found.people)), len(found.people))


def keep_calibration(models: Path, encoder: str, calibration: Calibration) -> Path:
    """Make this the encoder set's calibration, in every running FaceDesk too."""
    path = own_calibration(models, encoder)
    calibration.save(path)
    announce_change(models)
    return path
