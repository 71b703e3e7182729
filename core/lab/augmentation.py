"""Other pictures that might have been taken of the same face."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.shot import Shot

COPIES: Final = 2
EMBEDDING_DROPOUT: Final = 0.1
_MOST_NOISE: Final = 8
_MOST_BRIGHTNESS: Final = 30
_MOST_STRETCH: Final = 0.06
_MOST_SHIFT: Final = 0.03


def augmented_copies(shots: Sequence[Shot], seed: int) -> list[Shot]:
    """Return a changed copy of every shot in turn, `COPIES` times over."""
    random = np.random.default_rng(seed)
    return [_augmented(shot, random) for _ in range(COPIES) for shot in shots]


def _augmented(shot: Shot, random: np.random.Generator) -> Shot:
    """Add noise, an offset in brightness and a small affine change that framing will not undo."""
    image, box = shot.image, shot.face.box
    turn = np.eye(2) + random.uniform(-_MOST_STRETCH, _MOST_STRETCH, (2, 2))
    shift = box.centre - turn @ box.centre + random.uniform(-1, 1, 2) * _MOST_SHIFT * box.width
    moved = cv2.warpAffine(
        image, np.column_stack([turn, shift]), image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
    noise = random.normal(0, random.uniform(0, _MOST_NOISE), (*image.shape[:2], 1))
    pixels = moved + noise + random.uniform(-_MOST_BRIGHTNESS, _MOST_BRIGHTNESS)
    png = cv2.imencode(".png", pixels.clip(0, 255).astype(np.uint8))[1]
    return replace(shot, jpeg=png.tobytes())
