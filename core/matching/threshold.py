"""The score that a match needs."""

import math
from typing import Final

import numpy as np

from facedesk.core.vision.face import Floats

SMALLEST_GALLERY: Final = 100
_SAFETY: Final = 0.2
"""A calibration is itself a sample, so aim at about two thirds of the promised rate."""
_MOST_RAISE: Final = 2.5
_TRUSTED_PAIRS: Final = 30


def threshold(strictness: int, people: int, site_shift: float = 0) -> float:
    """Return the score at which at most 1 stranger in `strictness` matches one of `people`."""
    usual = math.log10(strictness * max(people, SMALLEST_GALLERY)) + _SAFETY
    at_this_site = math.log10(strictness * max(people, 1)) + site_shift
    return min(max(usual, at_this_site), usual + _MOST_RAISE)


def site_shift(pair_scores: Floats) -> float:
    """Return how much higher strangers score here than the calibration expects.

    `pair_scores` are between different enrolled people. A few pairs are believed only in part.
    """
    # One face under two IDs, or twins, say nothing about strangers.
    scores = pair_scores[pair_scores < threshold(1000, SMALLEST_GALLERY) + _MOST_RAISE]
    rank = max(3, len(scores) // 1000)
    if len(scores) < rank:
        return 0
    shift = float(np.partition(scores, -rank)[-rank]) - math.log10(len(scores) / rank)
    return max(shift, 0) * len(scores) / (len(scores) + _TRUSTED_PAIRS)
