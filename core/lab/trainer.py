"""One plan carried out in torch: encode once, train, and hand over what was learned."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np
import torch
from torch import Tensor

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.calibration import find_calibration
from facedesk.core.faces.matching.encoder import load_encoder
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Floats
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.lab.augmentation import augmented_copies
from facedesk.core.lab.backbone import Backbone
from facedesk.core.lab.datasets import Dataset, Photo
from facedesk.core.lab.embedding import Embedder, locate
from facedesk.core.lab.metrics import Scorer
from facedesk.core.lab.plan import Plan, Split
from facedesk.core.lab.recipes import History, fit
from facedesk.core.lab.sampling import Mask
from facedesk.core.lab.siamese import Examples, Siamese
from facedesk.core.lab.stages import stages
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched


class Trainer:
    """`plan.encoder` must be set. Every photo given to `learn` must have a face in it."""

    def __init__(self, engine: Engine, plan: Plan) -> None:
        self._engine, self.plan, self._models = engine, plan, engine.runtime.models
        self.calibration = find_calibration(self._models, plan.encoder)
        self._backbone = None if plan.frozen else self._load_backbone()
        tails = self._backbone.tails if self._backbone else []
        self._model = Siamese(tails, self.calibration).to(engine.device)

    def learn(self, dataset: Dataset, split: Split, progress: Progress) -> tuple[History, float]:
        """Return how training went, and the seconds that it took once the photos were encoded."""
        plan = self.plan
        encoding, copying, training = stages(progress, 3, 3 * plan.augment, 4)
        try:
            self._examples = Examples.of(self._encode(dataset, encoding), dataset.people)
            copies: Sequence[Tensor] = ()
            if plan.augment:
                copies = self._encode_copies(dataset, split.train, copying)
            train = self._examples.only(split.train, copies)
            began = perf_counter()
            history = fit(self._model, train, self._examples.only(split.validation), plan, training)
        except torch.OutOfMemoryError as error:
            raise UserError(tr("The graphics card ran out of memory. Use --device cpu.")) from error
        return history, perf_counter() - began

    def scorer(self, rows: Mask) -> Scorer:
        return self._model.scorer(self._examples.only(rows))

    def embeddings(self) -> Floats:
        return self._model.embed_all(self._examples).cpu().numpy()

    def head_weights(self) -> Floats | None:
        head = self._model.head
        return None if head is None else head.weight.detach().cpu().numpy()

    def changed_networks(self, progress: Progress) -> dict[str, bytes]:
        return self._backbone.converted(progress) if self._backbone else {}

    def two_image_model(self) -> bytes:
        return (self._backbone or self._load_backbone()).two_image_model(self._model)

    def _load_backbone(self) -> Backbone:
        plan = self.plan
        return Backbone(self._models, plan.encoder, plan.recipe == "triplet", self._engine.device)

    def _encode(self, dataset: Dataset, progress: Progress) -> list[Tensor]:
        engine, name = self._engine, self.plan.encoder
        if self._backbone:
            finding, running = stages(progress, 1, 4)
            shots = shots_of(engine.detector, dataset.photos, finding)
            return self._backbone.activations(shots, running)
        encoder = engine.encoder if name == engine.model else load_encoder(engine.runtime, name)
        found = Embedder(self._models, engine.detector, encoder).embed(dataset, progress)
        if found.problems:
            raise UserError(tr("A photo changed during training. {}").format(found.problems[0]))
        return [torch.tensor(found.embeddings)[:, None]]

    def _encode_copies(self, dataset: Dataset, rows: Mask, progress: Progress) -> list[Tensor]:
        finding, encoding = stages(progress, 1, 4)
        photos = [dataset.photos[row] for row in np.flatnonzero(rows).tolist()]
        copies = augmented_copies(shots_of(self._engine.detector, photos, finding), self.plan.seed)
        return self._encode(replace(dataset, people=[""] * len(copies), photos=copies), encoding)


def shots_of(
    detector: Detector, photos: Sequence[Photo], progress: Progress = unwatched
) -> list[Shot]:
    shots: list[Shot] = []
    for photo in photos:
        progress(len(shots), len(photos))
        image, face = locate(detector, photo)
        shots.append(replace(photo, face=face) if isinstance(photo, Shot) else Shot.of(image, face))
    return shots
