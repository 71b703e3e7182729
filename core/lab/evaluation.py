"""Measuring the desk's own detector, encoder and scoring on labelled faces."""

import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.engine import chosen_encoder, load_calibrated
from facedesk.core.faces.matching.calibration import SCORES, Calibration, own_calibration
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.matching.threshold import threshold
from facedesk.core.faces.networks.runtime import Notify, Runtime
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Floats
from facedesk.core.lab.datasets import read_dataset
from facedesk.core.lab.embedding import Embedder
from facedesk.core.lab.encoders import usable_encoders
from facedesk.core.lab.metrics import Metrics, Roc, Scorer, measure, pair_accuracy, score_pairs
from facedesk.core.lab.open_set import OpenSet, open_set
from facedesk.core.lab.pairs import Pairs, read_pairs
from facedesk.core.lab.sampling import Rows, require_enough
from facedesk.core.lab.stages import stages
from facedesk.core.records.settings import Settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

log = logging.getLogger(__name__)

_BLOCK: Final = 64
_TEMPLATES_AT_ONCE: Final = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Evaluation:
    """Figures alone: it holds no face and no template."""

    name: str
    encoder: str
    calibration: Calibration
    own_calibration: bool
    """It was fitted by the user, on people who may be among those measured."""
    seed: int
    people: int
    photos: int
    strictness: int
    threshold: float
    metrics: Metrics
    open_set: list[OpenSet]
    problems: tuple[str, ...] = ()
    """A line for each photo that gave no face."""
    unreadable: int = 0

    def score_shares(self) -> tuple[Floats, Floats]:
        """Return the shares of same pairs, and of different pairs, between the `SCORES`."""
        same, different = (
            np.histogram(self.calibration.score(pairs), SCORES)[0] / len(pairs)
            for pairs in (self.metrics.same, self.metrics.different)
        )
        return same, different

    def record(self) -> dict[str, object]:
        metrics = self.metrics
        return {
            "data": self.name,
            "encoder": self.encoder,
            "seed": self.seed,
            "people": self.people,
            "photos": self.photos,
            "photos_without_face": len(self.problems),
            "same_pairs": len(metrics.same),
            "different_pairs": len(metrics.different),
            "auc": metrics.roc.auc,
            "eer": metrics.roc.eer,
            "pair_accuracy": metrics.pair_accuracy,
            "true_accepts": {
                f"{rate:.5f}".rstrip("0"): v for rate, v in metrics.true_accepts.items()
            },
            "one_shot": metrics.one_shot,
            "open_set": [asdict(line) for line in self.open_set],
            "roc": metrics.outline(),
        }


def evaluate_data(
    models: Path,
    settings: Settings,
    data: Path,
    pairs_file: Path | None = None,
    encoder: str | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
    notify: Notify = log.warning,
) -> Evaluation:
    """Evaluate the site's encoder set, or the one named, on a folder or the Olivetti file."""
    dataset = read_dataset(data)
    if pairs := pairs_file and read_pairs(pairs_file, dataset):
        dataset = pairs.dataset
        for note in pairs.notes:
            notify(note)
    people = np.array(dataset.people)
    require_enough(people)
    name = chosen_encoder(models, encoder or settings.encoder)
    if name not in (ready := usable_encoders(models)):
        raise UserError(
            tr("{name} is not installed and calibrated. Choose from: {ready}.").format(
                name=name, ready=", ".join(ready)
            )
        )
    runtime = Runtime(models, settings.device, notify)
    networks, calibration = load_calibrated(runtime, name)
    embedder = Embedder(models, Detector(runtime, settings.detector), networks)
    encoding, judging = stages(progress, 9, 1)
    found = embedder.embed(dataset, encoding)
    for problem in found.problems:
        notify(problem)
    templates = np.full((len(people), calibration.width), np.nan, np.float32)
    good = np.zeros(len(people), np.bool_)
    for start in range(0, len(found.people), _TEMPLATES_AT_ONCE):
        part = slice(start, start + _TEMPLATES_AT_ONCE)
        templates[found.positions[part]] = calibration.templates(found.embeddings[part])
    good[found.positions] = found.good
    metrics = measure(template_scorer(templates[found.positions]), found.people, seed)
    count = len(np.unique(people))
    return Evaluation(
        *(dataset.name, name, calibration, own_calibration(models, name).exists(), seed),
        *(
            count,
            len(people),
            settings.strictness,
            threshold(settings.strictness, count, least=calibration.least_gallery),
        ),
        _on_listed_pairs(metrics, templates, pairs) if pairs else metrics,
        open_set(calibration, templates, people, good, seed, judging),
        found.problems,
        found.unreadable,
    )


def template_scorer(templates: Floats) -> Scorer:
    """Score by likeness. The desk's score rises with it, but is cut off at both ends."""

    def score(left: Rows, right: Rows) -> NDArray[np.float32]:
        blocks = (slice(start, start + _BLOCK) for start in range(0, len(left), _BLOCK))
        squares = (likeness(templates[left[block]], templates[right[block]]) for block in blocks)
        return np.concatenate([square.diagonal() for square in squares])

    return score


def _on_listed_pairs(metrics: Metrics, templates: Floats, pairs: Pairs) -> Metrics:
    """No listed pair is dropped: one with no face in a photo is refused."""
    scores = score_pairs(template_scorer(templates), pairs.rows)
    same, different = scores[pairs.same], scores[~pairs.same]
    accuracy = float(pair_accuracy(scores, pairs.same, pairs.folds).mean())
    roc = Roc.of(same, different)
    return replace(metrics, same=same, different=different, roc=roc, pair_accuracy=accuracy)
