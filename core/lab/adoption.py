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
from facedesk.core.lab.comparison import Contender, Contest, hold_contest, recalibrated, weighted
from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.embedding import Embedded, Embedder
from facedesk.core.lab.encoders import discard_encoder, use_encoder
from facedesk.core.lab.plan import Plan, Split
from facedesk.core.lab.stages import stages
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store
from facedesk.core.system.progress import Progress, unwatched


class Trained(Protocol):
    """What training hands over. `calibration` is that of the encoder set it began as."""

    plan: Plan
    calibration: Calibration | None

    def embeddings(self) -> Floats: ...

    def head_weights(self) -> Floats | None: ...

    def changed_networks(self, progress: Progress) -> dict[str, bytes]: ...


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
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
    contest: Contest | None = None


def consider(
    store: Store, trial: Trial, trained: Trained, veto: str | None, progress: Progress = unwatched
) -> Decision:
    """Adopt a model that wins on the held-out people, unless there is a `veto`."""
    engine, base, models = trial.engine, trained.plan.encoder, trial.engine.runtime.models
    if (start := trained.calibration) is None:
        return Decision(engine.model, f"{base} has no calibration, so the desk cannot run it")
    judging, converting, running, judging_again, encoding = stages(progress, 1, 4, 2, 1, 2)
    calibration, contest = _judge(trial, trained, start, trained.embeddings(), judging)
    if objection := contest.objection or veto:
        return Decision(engine.model, objection, contest)
    networks = trained.changed_networks(converting)
    with on_probation(store, models, base, networks) as name:
        if networks:
            # The desk runs 8-bit conversions, so it is those that have to win.
            embedder = Embedder(models, engine.detector, load_encoder(engine.runtime, name))
            found = embedder.embed(replace(trial.dataset, private=True), running)
            calibration, contest = _judge(trial, trained, start, found.embeddings, judging_again)
            if contest.objection:
                return Decision(engine.model, contest.objection, contest)
        adopt(store, engine, name, calibration, encoding)
    return Decision(name, None, contest)


@contextmanager
def on_probation(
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
    trial: Trial, trained: Trained, calibration: Calibration, embeddings: Floats, progress: Progress
) -> tuple[Calibration, Contest]:
    """Calibrate, and meet the current encoder on the test people.

    Two groups of people were not trained on. Each is small, so the stricter sets the levels.
    """
    split, current = trial.split, Contender(trial.engine.calibration, trial.found)
    found = replace(trial.found, embeddings=embeddings)
    if (weights := trained.head_weights()) is not None:
        calibration = weighted(calibration, weights, embeddings[split.train])
    levels = [
        recalibrated(Contender(calibration, found[rows]), current.on(rows)).levels
        for rows in (split.validation, split.test)
    ]
    calibration = replace(calibration, levels=np.max(levels, axis=0))
    test = Contender(calibration, found[split.test])
    return calibration, hold_contest(test, current.on(split.test), trained.plan.seed, progress)
