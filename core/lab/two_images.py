"""Running a saved two-image model, which needs neither torch nor the models it was made from."""

from pathlib import Path

import numpy as np

from facedesk.core.faces.matching.encoder import framed
from facedesk.core.faces.networks.runtime import Runtime, onnx_session
from facedesk.core.faces.networks.weights import read_source
from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.lab.embedding import locate
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


def judge_pair(models: Path, saved: Path, first: Path, second: Path) -> tuple[str, float]:
    """Return "probability" or "distance", whichever the model gives, and its value."""
    onnx, detector = read_source(saved), Detector(Runtime(models, "cpu"))
    faces = [locate(detector, photo) for photo in (first, second)]
    try:
        session = onnx_session(onnx)
        crops = {
            entry.name: np.array([framed(FRAMINGS[entry.name.split(":")[0]], *f) for f in faces])
            for entry in session.get_inputs()
        }
        return session.get_outputs()[0].name, session.run(None, crops)[0].item()
    except Exception as error:
        raise UserError(
            tr("{} is not a model that facedesk train --output saved.").format(saved)
        ) from error
