"""The score that a match needs."""

import math
from typing import Final

import numpy as np

from facedesk.core.faces.vision.face import Floats

LEAST_GALLERY: Final = 100
_SAFETY: Final = 0.1
"""A calibration is itself a sample, so aim at four fifths of the promised rate."""
_LAXEST: Final = 500
"""One room makes low scores common: to keep 1 in 100 there, it takes aiming at this."""
_SMALLEST_SITE: Final = 12
"""A handful of people tell the site's shift only roughly, so they count as this many."""
MOST_RAISE: Final = 2.5
_NEIGHBOURS: Final = 4
_ONE_FACE: Final = 7.5
"""Scores from here up come from twins or from one face under two IDs, not from the site."""


def threshold(
    strictness: int, people: int, site_shift: float = 0, least: int = LEAST_GALLERY
) -> float:
    """Return the score at which at most 1 stranger in `strictness` matches one of `people`.

    A gallery counts as at least `least` people, which allows for a site whose people look alike.
    """
    strictness = max(strictness, _LAXEST)
    usual = math.log10(strictness * max(people, least))
    # A shift well below 1 is mostly chance, so it counts only in part.
    believed = site_shift * min(max(site_shift, 0), 1)
    at_this_site = math.log10(strictness * max(people, _SMALLEST_SITE)) + believed
    return min(max(usual, at_this_site), usual + MOST_RAISE) + _SAFETY


def site_shift(scores: Floats) -> float:
    """Return by how much a face's best scores against other enrolled people exceed the expected.

    One camera in one light makes everyone look alike, and some faces more than others.
    """
    strangers = np.sort(scores[scores < _ONE_FACE])
    if not len(strangers):
        return 0
    # Strangers' scores are exponential by construction, so these are the means of each rank.
    expected = np.cumsum(1 / np.arange(len(strangers), 0, -1)) / math.log(10)
    return float((strangers - expected)[-_NEIGHBOURS:].mean())
