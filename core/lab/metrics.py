"""How well scores tell people apart. A higher score always means more alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from facedesk.core.lab.sampling import Rows, one_shot_trials, sample_pairs

FALSE_ACCEPT_RATES: Final = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)
FOLDS: Final = 10
_PAIRS_AT_ONCE: Final = 20_000
_OUTLINE_POINTS: Final = 50

Scores = NDArray[np.floating]
Scorer = Callable[[Rows, Rows], Scores]
"""Scores the photo in each row of `left` against the one in the same place of `right`."""


@dataclass(frozen=True, slots=True, eq=False)
class Roc:
    """The shares of pairs accepted as the threshold falls, from none to all."""

    false_accepts: Scores
    true_accepts: Scores

    @classmethod
    def of(cls, same: Scores, different: Scores) -> Self:
        # The curve can turn only at a same pair's score: just above it, and on it.
        steps = np.unique(same)
        curve = []
        for scores in (np.sort(different), np.sort(same)):
            below = np.column_stack(
                [scores.searchsorted(steps), scores.searchsorted(steps, "right")]
            )
            curve.append(np.concatenate([[0], 1 - below.ravel()[::-1] / len(scores), [1]]))
        return cls(*curve)

    @property
    def auc(self) -> float:
        """The chance that a same pair outscores a different pair. A tie counts as half."""
        return float(np.trapezoid(self.true_accepts, self.false_accepts))

    @property
    def eer(self) -> float:
        """The rate at which false accepts and false rejects are equal."""
        return float(np.interp(1, self.false_accepts + self.true_accepts, self.false_accepts))

    def true_accepts_at(self, false_accepts: float) -> float:
        """Return the most that a threshold accepts while its false accepts stay within a rate."""
        return float(self.true_accepts[self.false_accepts <= false_accepts + 1e-12][-1])


@dataclass(frozen=True, slots=True, eq=False)
class Metrics:
    same: Scores
    different: Scores
    roc: Roc
    one_shot: dict[int, float]
    pair_accuracy: float

    @property
    def true_accepts(self) -> dict[float, float]:
        """At each of `FALSE_ACCEPT_RATES` that there are different pairs enough to measure."""
        rates = [rate for rate in FALSE_ACCEPT_RATES if rate * len(self.different) >= 1]
        return {rate: self.roc.true_accepts_at(rate) for rate in rates}

    def outline(self) -> list[tuple[float, float]]:
        """Return the ROC as (false accepts, true accepts), evenly spaced on a logarithmic scale."""
        rates = np.geomspace(1 / len(self.different), 1, _OUTLINE_POINTS).tolist()
        return [(rate, self.roc.true_accepts_at(rate)) for rate in rates]


def measure(score: Scorer, people: ArrayLike, seed: int = 0) -> Metrics:
    """`people` names the person in each row. The pairs and trials depend on it and `seed` alone."""
    same, different = (score_pairs(score, pairs) for pairs in sample_pairs(people, seed))
    random = np.random.default_rng(seed)
    each = min(len(same), len(different))
    balanced = np.concatenate([random.permutation(scores)[:each] for scores in (same, different)])
    place = np.arange(2 * each)
    accuracy = pair_accuracy(balanced, place < each, place % each % FOLDS).mean()
    curve = one_shot(score, people, seed)
    return Metrics(same, different, Roc.of(same, different), curve, float(accuracy))


def score_pairs(score: Scorer, pairs: Rows) -> Scores:
    """Score each row of two photos, a batch at a time. A score that is not a number is lowest."""
    batches = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    scores = np.concatenate([score(batch[:, 0], batch[:, 1]) for batch in batches])
    return np.where(np.isnan(scores), -np.inf, scores)


def one_shot(score: Scorer, people: ArrayLike, seed: int = 0) -> dict[int, float]:
    """Return, for each N, how often the one same pair of N scores highest. A tie is a miss."""
    probes, candidates = one_shot_trials(people, seed)
    pairs = np.column_stack([probes.repeat(candidates.shape[1]), candidates.ravel()])
    scores = score_pairs(score, pairs).reshape(candidates.shape)
    won = scores[:, :1] > np.maximum.accumulate(scores[:, 1:], axis=1)
    return dict(enumerate(won.mean(0).tolist(), start=2))


def pair_accuracy(scores: Scores, same: NDArray[np.bool_], folds: Rows) -> Scores:
    """Return each fold's share of pairs judged right, at the other folds' best threshold."""
    shares = []
    for fold in np.unique(folds):
        held_out = folds == fold
        threshold = _best_threshold(scores[~held_out], same[~held_out])
        shares.append(((scores[held_out] > threshold) == same[held_out]).mean())
    return np.array(shares)


def _best_threshold(scores: Scores, same: NDArray[np.bool_]) -> float:
    steps, step = np.unique(scores, return_inverse=True)
    gained_by_refusing = np.bincount(step, np.where(same, -1, 1)).cumsum()
    last_refused = int(gained_by_refusing.argmax())
    return float(steps[last_refused : last_refused + 2].astype(np.float64).mean())
