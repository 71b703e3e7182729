"""Training from start to end: choose people, train, measure, and adopt only what is better."""

import logging
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from facedesk.core.faces.engine import Engine, chosen_encoder
from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.faces.networks.own import base_of, is_own
from facedesk.core.faces.networks.runtime import Notify
from facedesk.core.faces.networks.weights import is_installed
from facedesk.core.lab.adoption import Decision, TrainingData, consider
from facedesk.core.lab.comparison import FALSE_ACCEPTS, Comparison
from facedesk.core.lab.datasets import Dataset, read_dataset, site_dataset
from facedesk.core.lab.embedding import Embedded, Embedder
from facedesk.core.lab.evaluation import template_scorer
from facedesk.core.lab.metrics import Scorer, measure
from facedesk.core.lab.plan import (
    MOST_PHOTOS,
    Plan,
    has_second_photo,
    split_people,
    trainable,
)
from facedesk.core.lab.report import percent
from facedesk.core.lab.stages import stages
from facedesk.core.lab.three_negatives import three_negatives
from facedesk.core.records.settings import Device
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Figures:
    """One model's accuracy on the held-out people."""

    auc: float
    eer: float
    pair_accuracy: float
    one_shot: dict[int, float]
    three_negatives: dict[str, float]

    @classmethod
    def of(cls, score: Scorer, found: Embedded, seed: int) -> "Figures":
        metrics = measure(score, found.people, seed)
        rule = asdict(three_negatives(score, found.people, seed))
        return cls(metrics.roc.auc, metrics.roc.eer, metrics.pair_accuracy, metrics.one_shot, rule)


@dataclass(frozen=True, slots=True)
class Result:
    """`encoder` is the one in use afterwards. `comparison` is None if the desk could not run it."""

    adopted: bool
    message: str
    encoder: str
    plan: Plan
    people: dict[str, int]
    epochs: int
    best_epoch: int
    seconds: float
    current: Figures
    trained: Figures
    comparison: Comparison | None
    unreadable: int
    """How many files were passed over because they could not be read."""


def train(
    store: Store,
    models: Path,
    data: Path | None,
    plan: Plan,
    progress: Progress = unwatched,
    notify: Notify = log.warning,
    *,
    may_adopt: bool = True,
    output: Path | None = None,
    device: Device | None = None,
) -> Result:
    """Train on a folder, the Olivetti file or, with no `data`, the site's own gallery.

    `output` gets the trained model as one ONNX file that takes two faces.
    """
    if find_spec("torch") is None:
        raise UserError(
            tr("This edition cannot train. FaceDesk's GPU edition and its Python package can.")
        )
    whole = read_dataset(data) if data else site_dataset(store, MOST_PHOTOS, plan.seed)
    dataset = trainable(whole, plan.seed)
    split_people(dataset.people, plan)
    settings = load_settings(store)
    engine = Engine(models, replace(settings, device=device or settings.device), notify)
    plan = replace(
        plan, encoder=base_of(models, chosen_encoder(models, plan.encoder or engine.model))
    )
    _check(models, plan, output)

    from facedesk.core.lab.trainer import Trainer

    trainer = Trainer(engine, plan)
    finding, learning, adopting = stages(progress, 3, 10, 3)
    found = Embedder(models, engine.detector, engine.encoder).embed(dataset, finding)
    for problem in found.problems:
        notify(problem)
    found = found[has_second_photo(found.people)]
    split = split_people(found.people, plan)
    photos = [dataset.photos[position] for position in found.positions]
    dataset = Dataset(dataset.name, found.people.tolist(), photos, dataset.private)
    history, seconds = trainer.learn(dataset, split, learning)

    test = found[split.test]
    scorers = (
        template_scorer(engine.calibration.templates(test.embeddings)),
        trainer.scorer(split.test),
    )
    before, after = (Figures.of(score, test, plan.seed) for score in scorers)
    if output:
        with whole_file(output) as draft:
            draft.write_bytes(trainer.two_image_model())
    refusal = _reason_to_refuse(history.best_epoch, data, may_adopt)
    decision = consider(
        store, TrainingData(engine, dataset, found, split), trainer, refusal, adopting
    )
    return Result(
        adopted=not decision.objection,
        message=_message(decision),
        encoder=decision.encoder,
        plan=plan,
        people={part: len(set(found.people[rows])) for part, rows in asdict(split).items()},
        epochs=history.epochs,
        best_epoch=history.best_epoch,
        seconds=seconds,
        current=before,
        trained=after,
        comparison=decision.comparison,
        unreadable=found.unreadable,
    )


def _has_onnx(models: Path, encoder: str) -> bool:
    return any(is_own(models, part) for part in encoder.split("+"))


def _check(models: Path, plan: Plan, output: Path | None) -> None:
    if not plan.margin > 0:
        raise UserError(tr("The margin must be more than 0."))
    parts = plan.encoder.split("+")
    encoders = [name for name, model in CATALOGUE.items() if model.framing]
    for part in parts:
        if not (part in encoders or is_own(models, part)) or parts.count(part) > 1:
            raise UserError(
                tr("{encoder} is no encoder set. Choose from: {encoders}.").format(
                    encoder=plan.encoder, encoders=", ".join(encoders)
                )
            )
        if not is_installed(models, part):
            raise UserError(
                tr("{part} is not installed. Run facedesk models add {part}.").format(part=part)
            )
    if _has_onnx(models, plan.encoder) and (output or not plan.frozen):
        raise UserError(
            tr(
                "{} came as an ONNX file, so its layers cannot be trained or saved again. "
                "Train a head on it, without --unfreeze or --output."
            ).format(plan.encoder)
        )
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise UserError(
            tr("The model cannot be saved as {}. Name a file in a folder that exists.").format(
                output
            )
        )


def _reason_to_refuse(best_epoch: int, data: Path | None, may_adopt: bool) -> str | None:
    if best_epoch == 0:
        return tr("training did not help")
    if data and data.is_file():
        return tr("these crops are not like a camera's pictures")
    return None if may_adopt else tr("this was a trial")


def _message(decision: Decision) -> str:
    outcome = tr("It is now in use, as {}.").format(decision.encoder)
    if decision.objection:
        outcome = tr("Nothing was changed: {}.").format(decision.objection)
    if (comparison := decision.comparison) is None:
        return outcome
    return tr(
        "On {people} people whom it never saw, the trained model recognised {accepted} "
        "of pairs of photos and the current one {current}, with {false_accepts} of "
        "strangers' pairs passing. {outcome}"
    ).format(
        people=comparison.people,
        accepted=percent(comparison.trained.accepted),
        current=percent(comparison.current.accepted),
        false_accepts=format(FALSE_ACCEPTS, ".0%"),
        outcome=outcome,
    )
