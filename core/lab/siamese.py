"""The model that both recipes train: shared tails, and a way to score two faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from facedesk.core.faces.matching.calibration import Calibration
from facedesk.core.lab.metrics import Scorer, Scores
from facedesk.core.lab.sampling import Mask, Rows

_AT_ONCE: Final = 256
_FIRST_WEIGHT: Final = -10.0
_FIRST_BIAS: Final = 8.0


@dataclass(frozen=True, slots=True, eq=False)
class Examples:
    """What the frozen trunks made of some photos. It is held in memory and never saved.

    Each network has a tensor of rows x views x activations, where a view is the face or its mirror
    image. Augmented copies of all the photos, if any, follow the photos themselves.
    """

    activations: list[Tensor]
    labels: Rows

    @classmethod
    def of(cls, activations: Sequence[Tensor], people: ArrayLike) -> Self:
        return cls(list(activations), np.unique(people, return_inverse=True)[1])

    @property
    def versions(self) -> int:
        return len(self.activations[0]) // len(self.labels)

    def only(self, rows: Mask, copies: Sequence[Tensor] = ()) -> Self:
        """Return some of the photos, followed by the activations of their augmented `copies`."""
        chosen = [tensor[torch.tensor(rows)] for tensor in self.activations]
        if copies:
            chosen = [torch.cat(both) for both in zip(chosen, copies, strict=True)]
        return self.of(chosen, self.labels[rows])


class Head(nn.Module):
    """One sigmoid unit on |a - b|. It starts as the plain sum of the differences."""

    def __init__(self, points: Tensor) -> None:
        super().__init__()
        # In units of a typical pair, one learning rate suits every width of embedding.
        # Apple's GPUs have no pdist.
        self.typical = float(torch.pdist(points[:_AT_ONCE].cpu(), p=1).mean())
        self.weight = nn.Parameter(torch.full_like(points[0], _FIRST_WEIGHT))
        self.bias = nn.Parameter(torch.full_like(points[0, 0], _FIRST_BIAS))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """Return the logit."""
        return (first - second).abs() @ self.weight / self.typical + self.bias


class Siamese(nn.Module):
    """Works in the space of `calibration` if there is one, so it starts where the desk stands."""

    mean: Tensor
    projection: Tensor | None

    def __init__(self, tails: Sequence[nn.Module], calibration: Calibration | None) -> None:
        super().__init__()
        self.tails = nn.ModuleList(tails or [nn.Identity()])
        self.head: Head | None = None
        self.register_buffer("mean", torch.tensor(calibration.mean if calibration else 0.0))
        self.register_buffer(
            "projection", torch.tensor(calibration.projection) if calibration else None
        )
        # Batch statistics stay as they are: a few people would skew them.
        self.eval()

    def embed(self, examples: Examples, rows: Rows) -> Tensor:
        parts = []
        for tail, activations in zip(self.tails, examples.activations, strict=True):
            views = activations[rows].to(self.mean.device)
            parts.append(tail(views.flatten(0, 1)).unflatten(0, views.shape[:2]).mean(1))
        return torch.cat(parts, 1)

    def place(self, embeddings: Tensor) -> Tensor:
        if self.projection is None:
            return embeddings
        return (embeddings - self.mean) @ self.projection

    def points(self, examples: Examples, rows: Rows) -> Tensor:
        """Place each of `rows`, running the tails once for a row that comes several times."""
        distinct, places = np.unique(rows, return_inverse=True)
        return self.place(self.embed(examples, distinct))[places.reshape(rows.shape)]

    @torch.no_grad()
    def embed_all(self, examples: Examples) -> Tensor:
        rows = np.arange(len(examples.labels))
        batches = np.array_split(rows, len(rows) // _AT_ONCE + 1)
        return torch.cat([self.embed(examples, batch) for batch in batches])

    def score(self, first: Tensor, second: Tensor) -> Tensor:
        """Return the head's logit or, with no head, minus the squared distance."""
        scores: Tensor = (
            -(first - second).square().sum(-1) if self.head is None else self.head(first, second)
        )
        return scores

    def scorer(self, examples: Examples) -> Scorer:
        points = self.place(self.embed_all(examples))

        @torch.no_grad()
        def score(left: Rows, right: Rows) -> Scores:
            return self.score(points[left], points[right]).cpu().numpy()

        return score
