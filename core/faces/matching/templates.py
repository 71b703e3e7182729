"""Templates, and how alike two of them are.

Likeness is minus the squared distance between two faces, plus a credit to each for how far it
lies from the crowd of other faces. A template is a point followed by one number that holds all
that depends on it alone, so likeness to a whole gallery is one matrix product.
"""

from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from facedesk.core.faces.vision.face import Floats

_CHARGED_SCATTER: Final = 0.14
"""A face's mean likeness to several shots is its likeness to their centre, less their scatter.
Charging only this much of it leaves strangers scoring as they do against one shot, and costs
nobody a match for having enrolled varied shots."""
_MOST_SCATTER: Final = 0.3
"""Beyond this, the shots are hardly of one person."""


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
    charged = _CHARGED_SCATTER * (counts - 1) / counts
    pooled[:, -1] += np.maximum(np.minimum(scatter, _MOST_SCATTER) - charged, 0)
    return pooled.astype(np.float32, copy=False)
