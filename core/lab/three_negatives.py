"""A published rule for accepting a claim, kept to show how many strangers it lets through."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from facedesk.core.lab.metrics import Scorer, score_pairs
from facedesk.core.lab.sampling import one_shot_trials

NEGATIVES: Final = 3


@dataclass(frozen=True, slots=True)
class Accepted:
    """The shares of true claims and of strangers' false ones that pass."""

    true_claims: float
    false_claims: float


def three_negatives(score: Scorer, people: ArrayLike, seed: int = 0) -> Accepted:
    """A claim passes if the face is nearer to that person's photo than to three other people's."""
    probes, candidates = one_shot_trials(people, seed)
    # The true claim, a false one, and then the negatives.
    candidates = candidates[:, : 2 + NEGATIVES]
    pairs = np.column_stack([probes.repeat(candidates.shape[1]), candidates.ravel()])
    scores = score_pairs(score, pairs).reshape(candidates.shape)
    passed = scores[:, :2] > scores[:, 2:].max(1, keepdims=True)
    return Accepted(*passed.mean(0).tolist())
