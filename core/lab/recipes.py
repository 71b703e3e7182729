"""The two recipes: a head trained on pairs, and an encoder fine-tuned on triplets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facedesk.core.lab.augmentation import EMBEDDING_DROPOUT
from facedesk.core.lab.plan import Plan
from facedesk.core.lab.sampling import Groups, Rows, sample_pairs
from facedesk.core.lab.siamese import Examples, Head, Siamese
from facedesk.core.system.progress import Progress, unwatched

PATIENCE: Final = 5
_PAIRS_PER_EPOCH: Final = 4000
_PAIRS_PER_STEP: Final = 128
_TRIPLETS_PER_STEP: Final = 48
_HEAD_RATE: Final = 0.05
_TAIL_RATE: Final = 0.001
"""As a share of each layer's typical weight, so that one rate suits every network."""


@dataclass(frozen=True, slots=True)
class History:
    """How training went. A `best_epoch` of 0 means that no epoch improved on the start."""

    epochs: int
    best_epoch: int


def fit(
    model: Siamese,
    train: Examples,
    validation: Examples,
    plan: Plan,
    progress: Progress = unwatched,
) -> History:
    """Train `model`, and leave it as it was in the epoch that did best on `validation`."""
    threads = torch.get_num_threads()
    # A head's steps are so small that threads lose time, and very much of it on a busy computer.
    torch.set_num_threads(1 if plan.frozen else threads)
    try:
        return _fit(model, train, validation, plan, progress)
    finally:
        torch.set_num_threads(threads)


def _fit(
    model: Siamese, train: Examples, validation: Examples, plan: Plan, progress: Progress
) -> History:
    recipe = (_HeadRecipe if plan.recipe == "head" else _TripletRecipe)(model, plan, train)
    groups: list[dict[str, Any]] = [
        {"params": [weight], "lr": _TAIL_RATE * float(weight.detach().std())}
        for weight in model.tails.parameters()
        if weight.ndim > 1
    ]
    if model.head is not None:
        groups.append({"params": list(model.head.parameters()), "lr": _HEAD_RATE})
    weights = [weight for group in groups for weight in group["params"]]
    optimiser, validate = torch.optim.Adam(groups, fused=True), recipe.validator(validation)
    least, best_epoch, best = validate(), 0, [weight.detach().clone() for weight in weights]
    for epoch in range(1, plan.epochs + 1):
        for loss in recipe.epoch():
            progress(epoch - 1, plan.epochs)
            optimiser.zero_grad()
            loss.backward(inputs=weights)  # type: ignore[no-untyped-call]
            optimiser.step()
        if (latest := validate()) < least:
            least, best_epoch, best = latest, epoch, [w.detach().clone() for w in weights]
        elif epoch - best_epoch >= PATIENCE:
            break
    for weight, kept in zip(weights, best, strict=True):
        weight.data, weight.grad = kept, None
    return History(epoch, best_epoch)


def draw_pairs(labels: Rows, same: Rows, random: np.random.Generator) -> tuple[Rows, Rows]:
    """Return shuffled pairs and their truths: `same`, and as many new pairs of strangers."""
    same = random.permutation(same)[:_PAIRS_PER_EPOCH]
    different = np.column_stack([same[:, 0], _strangers(labels, same[:, 0], random)])
    order = random.permutation(2 * len(same))
    return np.concatenate([same, different])[order], (order < len(same)).astype(np.intp)


def draw_triplets(labels: Rows, each: int, random: np.random.Generator) -> Rows:
    """Return `each` rows of anchor, positive and random negative for every person, shuffled."""
    groups = Groups.of(labels)
    people = random.permutation(np.arange(len(groups.sizes)).repeat(each))
    sizes = groups.sizes[people]
    first = random.integers(sizes)
    second = (first + random.integers(1, sizes)) % sizes
    anchors, positives = (groups.rows[groups.starts[people] + one] for one in (first, second))
    return np.column_stack([anchors, positives, _strangers(labels, anchors, random)])


def semi_hard(distances: Tensor, labels: Rows, triplets: Rows) -> Rows:
    """Choose the nearest stranger who lies beyond the positive, or failing that the farthest."""
    negatives = []
    for batch in np.array_split(triplets, len(triplets) // 1000 + 1):
        anchors, positives, _ = batch.T
        rows, strangers = distances[anchors].numpy(), labels[anchors, None] != labels
        beyond = strangers & (rows > distances[anchors, positives].numpy()[:, None])
        nearest, farthest = np.where(beyond, rows, np.inf), np.where(strangers, rows, -1)
        negatives.append(np.where(beyond.any(1), nearest.argmin(1), farthest.argmax(1)))
    return np.column_stack([triplets[:, :2], np.concatenate(negatives)])


def _strangers(labels: Rows, rows: Rows, random: np.random.Generator) -> Rows:
    others = rows.copy()
    while (clash := labels[others] == labels[rows]).any():
        others[clash] = random.integers(len(labels), size=clash.sum())
    return others


class _Recipe:
    def __init__(self, model: Siamese, plan: Plan, train: Examples) -> None:
        self._model, self._plan, self._train = model, plan, train
        self._random = np.random.default_rng(plan.seed)

    def _points(self, rows: Rows) -> Tensor:
        """Place a random version of each photo, with some of its embedding dropped."""
        versions = self._random.integers(self._train.versions, size=rows.shape)
        points = self._model.points(self._train, rows + versions * len(self._train.labels))
        if not self._plan.augment:
            return points
        kept = self._random.random(points.shape, np.float32) >= EMBEDDING_DROPOUT
        return points * torch.tensor(kept, device=points.device) / (1 - EMBEDDING_DROPOUT)

    def _all_points(self, examples: Examples) -> Tensor:
        return self._model.place(self._model.embed_all(examples))


class _HeadRecipe(_Recipe):
    def __init__(self, model: Siamese, plan: Plan, train: Examples) -> None:
        super().__init__(model, plan, train)
        self._same = sample_pairs(train.labels, plan.seed)[0]
        model.head = Head(self._all_points(train))

    def epoch(self) -> Iterator[Tensor]:
        pairs, truths = draw_pairs(self._train.labels, self._same, self._random)
        for start in range(0, len(pairs), _PAIRS_PER_STEP):
            batch = slice(start, start + _PAIRS_PER_STEP)
            yield self._loss(self._points(pairs[batch]), truths[batch])

    def validator(self, examples: Examples) -> Callable[[], float]:
        same = sample_pairs(examples.labels, self._plan.seed)[0]
        pairs, truths = draw_pairs(examples.labels, same.repeat(4, axis=0), self._random)
        return torch.no_grad()(lambda: float(self._loss(self._all_points(examples)[pairs], truths)))

    def _loss(self, pairs: Tensor, truths: Rows) -> Tensor:
        logits = self._model.score(pairs[:, 0], pairs[:, 1])
        return functional.binary_cross_entropy_with_logits(logits, torch.tensor(truths).to(logits))


class _TripletRecipe(_Recipe):
    def epoch(self) -> Iterator[Tensor]:
        labels = self._train.labels
        triplets = draw_triplets(labels, self._plan.triplets, self._random)
        if self._plan.mining == "semi-hard":
            triplets = semi_hard(self._distances(self._train), labels, triplets)
        for batch in np.array_split(triplets, len(triplets) // _TRIPLETS_PER_STEP + 1):
            points = self._points(batch)
            near, far = (-self._model.score(points[:, 0], points[:, other]) for other in (1, 2))
            # In units of the batch's own spread, nothing is won by making all distances larger.
            spread = points.flatten(0, 1).var(0).sum().clamp(1e-12)
            yield ((near - far) / spread + self._plan.margin).relu().mean()

    def validator(self, examples: Examples) -> Callable[[], float]:
        """The loss of every same pair against the stranger who is nearest to its anchor."""
        same = torch.tensor(examples.labels[:, None] == examples.labels)

        def loss() -> float:
            distances = self._distances(examples)
            nearest = distances.masked_fill(same, torch.inf).amin(1, keepdim=True)
            losses = (distances - nearest + self._plan.margin).relu()
            return float(losses[same.clone().fill_diagonal_(False)].mean())

        return loss

    def _distances(self, examples: Examples) -> Tensor:
        points = self._all_points(examples).cpu()
        return torch.cdist(points, points).square() / points.var(0).sum().clamp(1e-12)
