"""Commands that train a model, and run one that was saved."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.cli.lab import EncoderSet, Seed
from facedesk.core.records.settings import Device
from facedesk.core.system.language import show_number, tr

if TYPE_CHECKING:
    from facedesk.core.lab.training import Result

commands = typer.Typer()


@commands.command()
def train(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Argument(help="A folder of people or the Olivetti .mat. By default, the gallery."),
    ] = None,
    recipe: Annotated[
        Literal["head", "triplet"], typer.Option(help="A head on pairs, or triplet fine-tuning.")
    ] = "head",
    encoder: EncoderSet = None,
    augment: Annotated[
        bool, typer.Option("--augment", help="Add noise, light, small warps and dropout.")
    ] = False,
    unfreeze: Annotated[
        bool, typer.Option("--unfreeze", help="With a head, train the last layer too.")
    ] = False,
    mining: Annotated[
        Literal["semi-hard", "random"], typer.Option(help="How a triplet's negative is chosen.")
    ] = "semi-hard",
    margin: Annotated[float, typer.Option(min=0, max=4, help="Of the triplet loss.")] = 0.8,
    triplets: Annotated[int, typer.Option(min=1, max=200, help="A person, each epoch.")] = 20,
    epochs: Annotated[int, typer.Option(min=1, max=1000, help="At most.")] = 30,
    held_out: Annotated[
        int | None, typer.Option(help="People kept for the test. By default, a quarter.")
    ] = None,
    seed: Seed = 0,
    device: Annotated[Device | None, typer.Option(help="By default, the site's.")] = None,
    adopt: Annotated[bool, typer.Option(help="Use the model if it is better.")] = True,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Save a two-image model, as ONNX.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train on labelled faces. The result is used only if it does better on other people."""
    from facedesk.core.lab import training
    from facedesk.core.lab.plan import Plan

    plan = Plan(
        recipe, encoder or "", augment, unfreeze, mining, margin, triplets, epochs, held_out, seed
    )
    folders = invocation(context).folders
    with site(context) as store, progress_bar(tr("Training")) as progress:
        result = training.train(
            store,
            folders.models,
            data,
            plan,
            progress,
            tell,
            may_adopt=adopt,
            output=output,
            device=device,
        )
    record = asdict(result)
    record["contest"] = record.pop("comparison")
    emit(context, as_json, record, _summary(result))
    if output:
        tell(tr("Saved {}.").format(output))
    if result.adopted:
        tell(tr("To undo this, run facedesk models back."))
    raise typer.Exit(1 if result.unreadable else 0)


@commands.command()
def pair(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(help="A file that train --output saved.")],
    first: Path,
    second: Path,
    as_json: AsJson = False,
) -> None:
    """Run a saved two-image model on two photos."""
    from facedesk.core.lab.two_images import judge_pair

    what, value = judge_pair(invocation(context).folders.models, model, first, second)
    emit(context, as_json, {what: value}, f"{what}: {value:.3f}")


def _summary(result: "Result") -> str:
    from facedesk.core.lab.report import percent

    plan, people = result.plan, result.people
    lines = [
        tr(
            "Trained {encoder} ({recipe}) on {train} people in {seconds} s. Epoch "
            "{best_epoch} of {epochs} did best on {validation} others."
        ).format(
            encoder=plan.encoder,
            recipe=plan.recipe,
            train=people["train"],
            seconds=show_number(result.seconds, 1),
            best_epoch=result.best_epoch,
            epochs=result.epochs,
            validation=people["validation"],
        ),
        "",
        tr("{} held-out people").format(people["test"]).ljust(22)
        + f"{'EER':>8}{'5-way':>8}{'20-way':>8}",
    ]
    for label, figures in ((tr("Current"), result.current), (tr("Trained"), result.trained)):
        shares = (figures.eer, figures.one_shot[5], figures.one_shot[20])
        lines.append(label.ljust(22) + "".join(percent(share).rjust(8) for share in shares))
    return "\n".join([*lines, "", result.message])
