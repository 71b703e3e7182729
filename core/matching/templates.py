"""Templates, and how alike two of them are.

Likeness is minus the squared distance between two faces, plus a credit to each for how far it
lies from the crowd of other faces. A template is a point followed by one number that holds all
that depends on it alone, so likeness to a whole gallery is one matrix product.
"""

from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from facedesk.core.vision.face import Floats

_SCATTER_CREDIT: Final = 0.45
"""Averaging removes noise, which brings strangers nearer too. Giving back this share of the
scatter leaves strangers scoring as they do against one shot, however many there are."""
_MOST_SCATTER: Final = 0.4


def make_templates(points: Floats, credits: Floats) -> Floats:
    return np.column_stack([points, credits - (points**2).sum(1)]).astype(np.float32)


def likeness(rows: Floats, columns: Floats) -> Floats:
    """Return the likeness of each template in `rows` to each in `columns`."""
    probes = 2 * columns
    probes[:, -1] = 1
    return rows @ probes.T + columns[:, -1]


def pool(templates: Floats, starts: ArrayLike = (0,)) -> Floats:
    """Return one template for each run of rows, where `starts` says at which rows runs begin."""
    begins = np.asarray(starts, np.intp)
    counts = np.diff(begins, append=len(templates)).astype(np.float32)
    pooled = np.add.reduceat(templates, begins) / counts[:, None]
    lengths = np.einsum("ij,ij->i", templates[:, :-1], templates[:, :-1])
    scatter = np.add.reduceat(lengths, begins) / counts - (pooled[:, :-1] ** 2).sum(1)
    pooled[:, -1] += _SCATTER_CREDIT * np.minimum(scatter, _MOST_SCATTER)
    return pooled.astype(np.float32, copy=False)
