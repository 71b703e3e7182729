"""A frame shrunk to a thumbnail, and how two such thumbnails differ once exposure is set aside."""

import math
from functools import reduce
from typing import Final, TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.vision.face import Floats, Image

Glimpse: TypeAlias = NDArray[np.uint8]
"""A colour thumbnail on a logarithmic scale, on which one level is 1% more light."""
Mask: TypeAlias = NDArray[np.bool_]

SIDE: Final = 120
"""A glimpse's shorter side, in pixels."""
_LOGARITHM: Final = np.rint(100 * np.log1p(np.arange(256) / 24)).astype(np.uint8)
_NO_CHANGE: Final = 128
_BURNT_OUT: Final = 234
_NOISE: Final = 4
_SHADOW: Final = 22
_BLOCK: Final = 10
_PATTERNED: Final = 1.2**2
_SAME_PATTERN: Final = 0.75
_FEWEST_BLOCKS: Final = 12


def take_glimpse(image: Image) -> Glimpse:
    scale = SIDE / min(image.shape[:2])
    height, width = (min(round(length * scale), 3 * SIDE) for length in image.shape[:2])
    # Two steps cost the same for any frame, where averaging every pixel would not.
    small = cv2.pyrDown(cv2.resize(image, (2 * width, 2 * height)))
    return cast(Glimpse, cv2.LUT(cv2.GaussianBlur(small, (3, 3), 0.6), _LOGARITHM))


class Change:
    """What is different `now`. Exposure and white balance are judged by the `background` alone."""

    def __init__(self, before: Glimpse, now: Glimpse, background: Mask) -> None:
        self.difference = cast(Glimpse, cv2.addWeighted(now, 1, before, -1, _NO_CHANGE))
        burnt_out = cv2.min(before, now)[..., 1] > _BURNT_OUT
        sample = self.difference[::3, ::3][(background & ~burnt_out)[::3, ::3]]
        exposure = np.array([*map(_commonest, sample.T), 0])
        amount = _strongest(cv2.absdiff(self.difference, exposure))
        slope, slope_before = _slope(self.difference), _slope(before)
        # A shadow changes the light smoothly, and a tremor of the camera changes only old edges.
        smooth = (slope < _NOISE + slope_before // 2) & (amount < _SHADOW)
        self.unchanged: Mask = smooth | burnt_out
        self.new_edge: Mask = (slope > slope_before) & (_slope(now) > slope // 2)

    def share_unchanged(self, among: Mask) -> float:
        return int(np.count_nonzero(self.unchanged & among)) / max(int(np.count_nonzero(among)), 1)


def pattern_kept(before: Glimpse, now: Glimpse, background: Mask) -> float | None:
    """Return the share of patterned patches that are as before, or None if nearly all is plain."""
    old, new = _detail(before), _detail(now)
    old_power, new_power, shared = (_blocks(each) for each in (old * old, new * new, old * new))
    patterned = (old_power > _PATTERNED) & (_blocks(background.astype(np.float32)) > 0.7)
    if patterned.sum() < _FEWEST_BLOCKS:
        return None
    return float((shared > _SAME_PATTERN * np.sqrt(old_power * new_power))[patterned].mean())


def aligned(before: Glimpse, now: Glimpse, background: Mask) -> tuple[Glimpse, float]:
    """Slide `before` to where it best fits `now`. Return it, and how many pixels it was slid."""
    shift, _ = cv2.phaseCorrelate(_detail(before), _detail(now) * background)
    slide = np.column_stack([np.eye(2), shift])
    moved = cv2.warpAffine(before, slide, before.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return cast(Glimpse, moved), math.hypot(*shift)


def _slope(glimpse: Glimpse) -> NDArray[np.uint8]:
    """How much the levels vary around each pixel."""
    return _strongest(cv2.morphologyEx(glimpse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))


def _commonest(levels: NDArray[np.uint8]) -> float:
    """Unlike the median, this holds when passers-by fill most of the background."""
    counts = np.bincount(levels, minlength=256)[1:-1]
    return float(np.convolve(counts, np.bartlett(15), "same").argmax() + 1)


def _strongest(colours: cv2.typing.MatLike) -> NDArray[np.uint8]:
    return cast(NDArray[np.uint8], reduce(cv2.max, cv2.split(colours)))


def _detail(glimpse: Glimpse) -> Floats:
    green = glimpse[..., 1].astype(np.float32)
    return cast(Floats, green - cv2.blur(green, (7, 7)))


def _blocks(values: Floats) -> Floats:
    middle = _BLOCK // 2
    return cast(Floats, cv2.blur(values, (_BLOCK, _BLOCK))[middle::_BLOCK, middle::_BLOCK])
