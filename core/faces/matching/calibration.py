"""What is known of how one encoder set spreads faces out. All of it is aggregate statistics."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Final, Self

import numpy as np
from numpy.typing import ArrayLike

from facedesk.core.faces.matching.templates import make_templates, pool
from facedesk.core.faces.matching.threshold import LEAST_GALLERY
from facedesk.core.faces.vision.face import Floats
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr
from facedesk.resources import RESOURCES

REACH: Final = 0.03
"""The squared distance within which other faces count as near; faces vary by 1 in all."""
_CROWD_CREDIT: Final = 0.56
_SAME_NETWORK: Final = 0.98
_NEAR_THRESHOLD: Final = 5.5
HIGHEST_SCORE: Final = 12
SCORES: Final = np.linspace(0, HIGHEST_SCORE, 25)


@dataclass(frozen=True, eq=False)
class Cohort:
    """Other people's faces, as a mixture of Gaussians with no single person in it.

    Each Gaussian is widened by `REACH`, which turns the mean of exp(-distance² / REACH) over all
    its faces into a closed form.
    """

    centres: Floats
    whiteners: Floats
    log_weights: Floats

    def credit(self, points: Floats) -> Floats:
        """Return more for a face with few others near it. Crowded faces resemble everyone."""
        offsets = (points - self.centres[:, None]) @ self.whiteners
        nearness = self.log_weights[:, None] - (offsets**2).sum(2)
        credits: Floats = -_CROWD_CREDIT * REACH * np.logaddexp.reduce(nearness)
        return credits


@dataclass(frozen=True, eq=False)
class Calibration:
    fingerprint: Floats
    """The networks' embeddings of a drawn face, end to end."""
    mean: Floats
    projection: Floats
    levels: Floats
    """The likeness that has each of `SCORES`: 0, 0.5, 1 and so on."""
    cohort: Cohort | None = None
    """With none, faces are compared by cosine."""
    least_gallery: int = LEAST_GALLERY
    """Thresholds assume at least this many enrolled people."""

    @property
    def width(self) -> int:
        """How many numbers a template has."""
        return int(self.projection.shape[1]) + 1

    @cached_property
    def digest(self) -> str:
        """Templates can be compared only if they were made under the same digest."""
        centres = self.cohort.centres if self.cohort else self.mean
        return sha256(self.projection.tobytes() + centres.tobytes()).hexdigest()[:8]

    def templates(self, embeddings: Floats) -> Floats:
        """Return a template for each row of embeddings, which lie end to end in it."""
        points = (embeddings - self.mean) @ self.projection
        if self.cohort:
            return make_templates(points, self.cohort.credit(points))
        return make_templates(points / np.linalg.norm(points, axis=1, keepdims=True))

    def handicapped(self, template: Floats, points: float) -> Floats:
        """Return the template so changed that it scores `points` less, near the threshold."""
        low, high = np.interp((_NEAR_THRESHOLD, _NEAR_THRESHOLD + points), SCORES, self.levels)
        return np.append(template[:-1], template[-1] - (high - low)).astype(np.float32)

    def pool(self, templates: Floats, starts: ArrayLike = (0,)) -> Floats:
        """Return one template for each person, given the row at which each one's shots start."""
        return pool(templates, np.asarray(starts, np.intp), cosine=self.cohort is None)

    def score(self, likeness: Floats) -> Floats:
        """A score of s means that 1 pair of strangers in 10 to the power s is this alike."""
        # fmax turns a likeness that is not a number into the lowest.
        return np.interp(np.fmax(likeness, -9), self.levels, SCORES).astype(np.float32)

    def fits(self, fingerprint: Sequence[Floats]) -> bool:
        """Was this made for networks that compute what these do?"""
        ends = np.cumsum([len(part) for part in fingerprint])
        return ends[-1] == len(self.fingerprint) and all(
            seen @ known >= _SAME_NETWORK * np.linalg.norm(seen) * np.linalg.norm(known) > 0
            for seen, known in zip(fingerprint, np.split(self.fingerprint, ends[:-1]), strict=True)
        )

    def save(self, path: Path) -> None:
        arrays = asdict(self)
        if cohort := arrays.pop("cohort"):
            arrays |= cohort | {"whiteners": cohort["whiteners"].astype(np.float16)}
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = {name: stored[name].astype(np.float32) for name in stored}
            parts = [arrays.pop(part.name) for part in fields(Cohort) if part.name in arrays]
            least = int(arrays.pop("least_gallery", LEAST_GALLERY))
            return cls(cohort=Cohort(*parts) if parts else None, least_gallery=least, **arrays)
        except Exception as error:
            raise UserError(
                tr("The calibration {} is damaged. Make it again.").format(path)
            ) from error


def own_calibration(models: Path, encoder: str) -> Path:
    """Return where a calibration made by the user is kept. It wins over one that is shipped."""
    return models / "calibrations" / f"{encoder}.npz"


def find_calibration(models: Path, encoder: str) -> Calibration | None:
    places = (own_calibration(models, encoder), own_calibration(RESOURCES, encoder))
    return next((Calibration.load(path) for path in places if path.exists()), None)


def calibrated_encoders(models: Path) -> list[str]:
    return sorted({p.stem for home in (RESOURCES, models) for p in home.glob("calibrations/*.npz")})
