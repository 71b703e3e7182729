"""Putting a trained model to use, if it has earned that: all of it, or none."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex
from typing import Protocol

import numpy as np

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.calibration import Calibration, own_calibration
from facedesk.core.faces.matching.encoder import TRAINED, load_encoder
from facedesk.core.faces.networks.own import OwnEncoder, save_own
from facedesk.core.faces.vision.face import Floats
from facedesk.core.lab.comparison import Comparison, EncodedPhotos, compare, recalibrated, weighted
from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.embedding import Embedded, Embedder
from facedesk.core.lab.encoders import discard_encoder, use_encoder
from facedesk.core.lab.plan import Plan, Split
from facedesk.core.lab.stages import stages
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched


class Trained(Protocol):
    """What training hands over. `calibration` is that of the encoder set it began as."""

    plan: Plan
    calibration: Calibration | None

    def embeddings(self) -> Floats: ...

    def head_weights(self) -> Floats | None: ...

    def changed_networks(self, progress: Progress) -> dict[str, bytes]: ...


@dataclass(frozen=True, slots=True, eq=False)
class TrainingData:
    """The photos of a training run, and what the desk's `engine` has `found` in each."""

    engine: Engine
    dataset: Dataset
    found: Embedded
    split: Split


@dataclass(frozen=True, slots=True)
class Decision:
    """`encoder` is the one in use afterwards. With no `objection`, that is the trained one."""

    encoder: str
    objection: str | None
    comparison: Comparison | None = None


def consider(
    store: Store,
    data: TrainingData,
    trained: Trained,
    refusal: str | None,
    progress: Progress = unwatched,
) -> Decision:
    """Adopt a model that wins on the held-out people, unless there is a `refusal`."""
    engine, base, models = data.engine, trained.plan.encoder, data.engine.runtime.models
    if (start := trained.calibration) is None:
        return Decision(
            engine.model, tr("{} has no calibration, so the desk cannot run it").format(base)
        )
    judging, converting, running, judging_again, encoding = stages(progress, 1, 4, 2, 1, 2)
    calibration, comparison = _judge(data, trained, start, trained.embeddings(), judging)
    if objection := comparison.objection or refusal:
        return Decision(engine.model, objection, comparison)
    networks = trained.changed_networks(converting)
    with provisional_encoder(store, models, base, networks) as name:
        if networks:
            # The desk runs 8-bit conversions, so it is those that have to win.
            embedder = Embedder(models, engine.detector, load_encoder(engine.runtime, name))
            found = embedder.embed(replace(data.dataset, private=True), running)
            calibration, comparison = _judge(data, trained, start, found.embeddings, judging_again)
            if comparison.objection:
                return Decision(engine.model, comparison.objection, comparison)
        adopt(store, engine, name, calibration, encoding)
    return Decision(name, None, comparison)


@contextmanager
def provisional_encoder(
    store: Store, models: Path, base: str, networks: Mapping[str, bytes]
) -> Iterator[str]:
    """Yield a new name for `base` with `networks` changed. It is kept only if it is put to use.

    Templates are filed under that name, so they never meet another model's.
    """
    name = TRAINED + token_hex(4)
    try:
        save_own(models, OwnEncoder(name, base), networks)
        yield name
    finally:
        if load_settings(store).encoder != name:
            discard_encoder(models, name)


def adopt(
    store: Store,
    engine: Engine,
    name: str,
    calibration: Calibration,
    progress: Progress = unwatched,
) -> None:
    fingerprint = np.concatenate(load_encoder(engine.runtime, name, exact=True).fingerprint())
    models = engine.runtime.models
    replace(calibration, fingerprint=fingerprint).save(own_calibration(models, name))
    use_encoder(store, models, name, progress)


def _judge(
    data: TrainingData,
    trained: Trained,
    calibration: Calibration,
    embeddings: Floats,
    progress: Progress,
) -> tuple[Calibration, Comparison]:
    """Calibrate, and meet the current encoder on the test people.

    Two groups of people were not trained on. Each is small, so the stricter sets the levels.
    """
    split, current = data.split, EncodedPhotos(data.engine.calibration, data.found)
    found = replace(data.found, embeddings=embeddings)
    if (weights := trained.head_weights()) is not None:
        calibration = weighted(calibration, weights, embeddings[split.train])
    levels = [
        recalibrated(EncodedPhotos(calibration, found[rows]), current.on(rows)).levels
        for rows in (split.validation, split.test)
    ]
    calibration = replace(calibration, levels=np.max(levels, axis=0))
    test = EncodedPhotos(calibration, found[split.test])
    return calibration, compare(test, current.on(split.test), trained.plan.seed, progress)
