"""Templates, and how alike two of them are.

Likeness is minus the squared distance between two faces, plus any credit to each for how far it
lies from the crowd of other faces. Between points of unit length, that is twice their cosine
less 2. A template is a point followed by one number that holds all that depends on it alone, so
likeness to a whole gallery is one matrix product.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.vision.face import Floats

_CHARGED_SCATTER: Final = 0.14
"""A face's mean likeness to several shots is its likeness to their centre, less their scatter.
Charging only this much of it leaves strangers scoring as they do against one shot, and costs
nobody a match for having enrolled varied shots."""
_MOST_SCATTER: Final = 0.3
"""Beyond this, the shots are hardly of one person."""
_STRETCH: Final = 0.7
"""How far a mean of unit points is drawn back out to unit length. All the way would let
look-alikes score higher against several shots than against one."""


def make_templates(points: Floats, credits: Floats | float = 0) -> Floats:
    return np.column_stack([points, credits - (points**2).sum(1)]).astype(np.float32)


def likeness(rows: Floats, columns: Floats) -> Floats:
    """Return the likeness of each template in `rows` to each in `columns`."""
    probes = 2 * columns
    probes[:, -1] = 1
    return rows @ probes.T + columns[:, -1]


def pool(templates: Floats, begins: NDArray[np.intp], cosine: bool) -> Floats:
    """Return one template for each run of rows, where `begins` says at which rows runs begin."""
    counts = np.diff(begins, append=len(templates)).astype(np.float32)
    pooled = np.add.reduceat(templates, begins) / counts[:, None]
    if cosine:
        pooled[:, :-1] /= np.linalg.norm(pooled[:, :-1], axis=1, keepdims=True) ** _STRETCH
        return pooled.astype(np.float32, copy=False)
    lengths = np.einsum("ij,ij->i", templates[:, :-1], templates[:, :-1])
    scatter = np.add.reduceat(lengths, begins) / counts - (pooled[:, :-1] ** 2).sum(1)
    charged = _CHARGED_SCATTER * (counts - 1) / counts
    pooled[:, -1] += np.maximum(np.minimum(scatter, _MOST_SCATTER) - charged, 0)
    return pooled.astype(np.float32, copy=False)
