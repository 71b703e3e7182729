"""The networks in use: from pixels to faces, templates and liveness."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Final

import numpy as np

from facedesk.core.faces.matching.calibration import Calibration, find_calibration
from facedesk.core.faces.matching.encoder import (
    BUILT_IN,
    RECOMMENDED,
    WITH_FACENET,
    Encoder,
    load_encoder,
)
from facedesk.core.faces.matching.verdict import Outcome
from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.faces.networks.runtime import Notify, Runtime
from facedesk.core.faces.networks.weights import is_installed
from facedesk.core.faces.vision.covering import covering
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Face, Floats, Image
from facedesk.core.faces.vision.main_face import MainFace, find_main_face
from facedesk.core.faces.vision.quality import Hint, measure
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.faces.vision.texture import PassiveCheck
from facedesk.core.records.settings import Settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

log = logging.getLogger(__name__)

_HANDICAPS: Final[dict[Hint | None, float]] = {Hint.LOWER_MASK: 1.5, Hint.RAISE_HAT: 0.5}
"""A shot in a mask or a hat resembles strangers who wear one, so it scores this much less."""


class ShotRefused(UserError):
    """A picture has no face that is good enough."""

    def __init__(self, hint: Hint) -> None:
        super().__init__(hint.cause)
        self.hint = hint
        self.outcome = Outcome.NO_FACE if hint is Hint.NO_FACE else Outcome.POOR_QUALITY


class Engine:
    """An encoder that is missing, damaged or not calibrated gives way to the built-in one."""

    def __init__(self, models: Path, settings: Settings, notify: Notify = log.warning) -> None:
        self._notify = notify
        self.runtime = Runtime(models, settings.device, notify)
        self.detector = Detector(self.runtime, settings.detector)
        wanted = chosen_encoder(models, settings.encoder)
        try:
            self.encoder, self.calibration = load_calibrated(self.runtime, wanted)
        except UserError as error:
            if wanted == BUILT_IN:
                raise
            notify(tr("{} Until then, the built-in encoder is in use.").format(error))
            self.encoder, self.calibration = load_calibrated(self.runtime, BUILT_IN)

    @property
    def device(self) -> str:
        return self.runtime.device

    @property
    def model(self) -> str:
        return self.encoder.name

    @property
    def template_kind(self) -> str:
        """What stored templates are filed under. Two kinds are never compared."""
        return f"{self.model}:{self.calibration.digest}"

    @property
    def advice(self) -> str | None:
        """What staff should know while a recommended model is missing."""
        models = self.runtime.models
        if all(is_installed(models, name) for name, m in CATALOGUE.items() if m.recommended):
            return None
        if self.model == BUILT_IN:
            return tr(
                "The built-in model misses many people. Add the recommended models in Settings."
            )
        return tr("For the best results, add the recommended models in Settings.")

    def examine(self, image: Image) -> MainFace:
        """Return a photo's main face, or raise `ShotRefused`."""
        return examine(self.detector, image)

    def template(self, image: Image, face: Face) -> Floats:
        embedding = np.concatenate(self.encoder.embed(image, face))
        template: Floats = self.calibration.templates(embedding[None])[0]
        return template

    def templates(self, shots: Sequence[Shot]) -> Floats:
        """Return the templates under which these shots are enrolled."""
        return np.stack([self._enrolled(shot.image, shot.face) for shot in shots])

    def _enrolled(self, image: Image, face: Face) -> Floats:
        handicap = _HANDICAPS.get(covering(image, face), 0)
        return self.calibration.handicapped(self.template(image, face), handicap)

    def liveness(self, image: Image, face: Face) -> float | None:
        """Return how live a face looks, from 0 to 1, or None if there is no way to tell."""
        try:
            return self.passive_check(image, face) if self.passive_check else None
        except Exception as error:
            self._lose_passive_check(error)
            return None

    @cached_property
    def passive_check(self) -> PassiveCheck | None:
        """Loaded when first needed, because photos are judged without it."""
        try:
            if is_installed(self.runtime.models, "minifasnet"):
                return PassiveCheck(self.runtime)
        except Exception as error:
            self._lose_passive_check(error)
        return None

    def _lose_passive_check(self, error: Exception) -> None:
        log.info("The passive liveness check failed", exc_info=error)
        self.passive_check = None
        self._notify(
            tr(
                "The photo-attack check (minifasnet) failed, so people are asked to turn "
                "their head. Add the model again."
            )
        )


def chosen_encoder(models: Path, setting: str) -> str:
    """Return the encoder set that a value of the `encoder` setting stands for."""
    if setting != "auto":
        return setting
    for encoder in (RECOMMENDED, WITH_FACENET):
        if all(is_installed(models, name) for name in encoder.split("+")):
            return encoder
    return BUILT_IN


def examine(detector: Detector, image: Image) -> MainFace:
    main = find_main_face(detector, image)
    if main is None:
        raise ShotRefused(Hint.NO_FACE)
    if hint := measure(main.image, main.face).hint:
        raise ShotRefused(hint)
    return main


def load_calibrated(runtime: Runtime, name: str) -> tuple[Encoder, Calibration]:
    """Load an encoder set only if it computes what its calibration was made for."""
    calibration = find_calibration(runtime.models, name)
    if calibration is None:
        raise UserError(
            tr("The encoder {} has no calibration. Run facedesk calibrate.").format(name)
        )
    # 8-bit arithmetic goes wrong on some processors, and then the exact network serves.
    for exact in (False, True):
        encoder = load_encoder(runtime, name, exact)
        if calibration.fits(encoder.fingerprint()):
            return encoder, calibration
    raise UserError(
        tr("The weights of {} are not those it was calibrated for. Add it again.").format(name)
    )
