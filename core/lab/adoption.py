"""Putting a trained model to use: all of it, or none."""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from facedesk.core.matching.calibration import Calibration, own_calibration
from facedesk.core.matching.encoder import load_encoder
from facedesk.core.models import discard_encoder, use_encoder
from facedesk.core.networks.own import OwnEncoder, save_own
from facedesk.core.networks.runtime import Runtime
from facedesk.core.progress import Progress, unwatched
from facedesk.core.store.database import Store
from facedesk.core.store.settings import load_settings


def adopt(
    store: Store,
    models: Path,
    base: str,
    networks: Mapping[str, bytes],
    calibration: Calibration,
    progress: Progress = unwatched,
) -> str:
    """Keep and use a model made from `base`, of which `networks` are the ONNX files that changed.

    Its name, which is returned, follows from its contents. Templates are filed under that name, so
    they never meet another model's.
    """
    checksum = sha256(calibration.projection.tobytes() + calibration.levels.tobytes())
    for onnx in networks.values():
        checksum.update(onnx)
    name = f"trained-{checksum.hexdigest()[:8]}"
    try:
        save_own(models, OwnEncoder(name, base), networks)
        if networks:
            fingerprint = load_encoder(Runtime(models, "cpu"), name, exact=True).fingerprint()
            calibration = replace(calibration, fingerprint=np.concatenate(fingerprint))
        calibration.save(own_calibration(models, name))
        use_encoder(store, models, name, progress)
    finally:
        if load_settings(store).encoder != name:
            discard_encoder(models, name)
    return name
