"""The two recipes beside FaceDesk's default, on the same splits of the Olivetti faces.

It downloads VGG16 (553 MB), unless it is given a models folder that has it.
"""

import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np
from material import DATA, EDGEFACE, facedesk, scratch

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.calibration import Calibration
from facedesk.core.faces.matching.encoder import BUILT_IN, RECOMMENDED
from facedesk.core.faces.networks.weights import is_installed
from facedesk.core.faces.vision.face import Box
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.lab.augmentation import COPIES, augmented_copies
from facedesk.core.lab.backbone import Backbone
from facedesk.core.lab.datasets import Dataset, read_dataset
from facedesk.core.lab.embedding import Embedder
from facedesk.core.lab.evaluation import template_scorer
from facedesk.core.lab.metrics import Scorer, measure
from facedesk.core.lab.plan import Plan, Split
from facedesk.core.lab.recipes import fit
from facedesk.core.lab.siamese import Examples, Siamese
from facedesk.core.lab.three_negatives import three_negatives
from facedesk.core.lab.trainer import shots_of
from facedesk.core.records.settings import Settings

SEEDS = (0, 1, 2)
Method = Callable[[Split, int], tuple[Scorer, float | None]]
"""From a split and its seed to a scorer of the test people, and the seconds spent training."""


def published(models: Path, olivetti: Dataset) -> Iterator[tuple[str, Method]]:
    backbone = Backbone(models, "vgg16", last_block=True)
    trunk = Examples.of(backbone.activations([_whole(s) for s in olivetti.photos]), olivetti.people)
    frozen = _frozen(trunk, backbone)
    yield "VGG16, plain distance", _method(frozen, [], None, None)
    yield "**A as published:** VGG16, head", _method(frozen, [], None, Plan("head"))
    plan = Plan("triplet", mining="random", triplets=5, epochs=10)
    yield "**B as published:** VGG16, 5 random triplets", _method(trunk, backbone.tails, None, plan)


def facedesks(models: Path, olivetti: Dataset, encoder: str) -> Iterator[tuple[str, Method]]:
    engine = Engine(models, Settings(device="cpu", encoder=encoder))
    calibration, people = engine.calibration, olivetti.people
    found = Embedder(models, engine.detector, engine.encoder).embed(olivetti)
    templates = calibration.templates(found.embeddings)
    name = "FaceDesk's default" if encoder == RECOMMENDED else "Built-in encoder alone"
    yield f"**{name}**", lambda split, seed: (template_scorer(templates[split.test]), None)

    shots = shots_of(engine.detector, olivetti.photos)
    backbone = Backbone(models, encoder, last_block=True)
    trunk = Examples.of(backbone.activations(shots), people)
    yield "with A: head", _method(_frozen(trunk, backbone), [], calibration, Plan("head"))
    yield "with B: semi-hard triplets", _method(trunk, backbone.tails, calibration, Plan("triplet"))
    if encoder == BUILT_IN:
        plan = Plan("triplet", mining="random")
        yield "with B: random triplets", _method(trunk, backbone.tails, calibration, plan)
        backbone = Backbone(models, encoder, last_block=False)
        trunk = Examples.of(backbone.activations(shots), people)
        copies = backbone.activations(augmented_copies(shots, 0))
        plan = Plan("head", augment=True, unfreeze=True)
        method = _method(trunk, backbone.tails, calibration, plan, copies)
        yield "with A: head, augmented, last layer unfrozen", method


def _whole(shot: Shot) -> Shot:
    """The original stretched the 64x64 crop to 224x224. This box is framed to just that."""
    middle, half = len(shot.image) / 2, 32 / 1.34
    box = Box(middle - half, middle - half, middle + half, middle + half)
    return replace(shot, face=replace(shot.face, box=box))


def _frozen(trunk: Examples, backbone: Backbone) -> Examples:
    return replace(trunk, activations=[Siamese(backbone.tails, None).embed_all(trunk)[:, None]])


def _method(
    examples: Examples, tails: list, calibration: Calibration | None, plan: Plan | None, copies=()
) -> Method:
    def method(split: Split, seed: int) -> tuple[Scorer, float | None]:
        model, seconds = Siamese(deepcopy(tails), calibration), None
        if plan:
            train = examples.only(split.train, [c[np.tile(split.train, COPIES)] for c in copies])
            began = perf_counter()
            fit(model, train, examples.only(split.validation), replace(plan, seed=seed))
            seconds = perf_counter() - began
        return model.scorer(examples.only(split.test)), seconds

    return method


def split_of(people: np.ndarray, seed: int) -> Split:
    """The test people come from 21 to 40, as the crops' framing was chosen on the others."""
    random = np.random.default_rng(seed)
    test = np.isin(people, [f"s{number}" for number in random.permutation(range(21, 41))[:10]])
    validation = np.isin(people, random.permutation(np.unique(people[~test]))[:7])
    return Split(train=~test & ~validation, validation=validation, test=test)


def row(name: str, method: Method, people: np.ndarray) -> str:
    figures, times = [], []
    for seed in SEEDS:
        split = split_of(people, seed)
        score, seconds = method(split, seed)
        metrics = measure(score, people[split.test], seed)
        rule = three_negatives(score, people[split.test], seed)
        shares = [metrics.one_shot[5], metrics.one_shot[20], metrics.roc.eer]
        figures.append([*shares, rule.true_claims, rule.false_claims])
        times.append(seconds)
    cells = [f"{share:.2%}" for share in np.mean(figures, axis=0)[:3]]
    cells.append("{:.1%} / {:.1%}".format(*np.mean(figures, axis=0)[3:]))
    cells.append("none" if times[0] is None else f"{np.mean(times):.1f} s")
    return f"| {name} | {' | '.join(cells)} |"


def main(models: Path | None) -> None:
    olivetti = read_dataset(DATA / "olivettifaces.mat")
    with scratch() as work:
        data, models = work / "data", models or work / "models"
        for name, *source in (["edgeface", "--from", EDGEFACE], ["vgg16"]):
            if not is_installed(models, name):
                facedesk(data, models, "models", "add", name, *source)
        print("| Method | 5-way | 20-way | EER | Three negatives: true / false claims | Training |")
        print("|---|---|---|---|---|---|")
        for methods in (
            published(models, olivetti),
            facedesks(models, olivetti, RECOMMENDED),
            facedesks(models, olivetti, BUILT_IN),
        ):
            for name, method in methods:
                print(row(name, method, np.array(olivetti.people)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
