"""Commands that measure and calibrate."""

from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.core.records.settings import Settings
from facedesk.core.site.settings import load_settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, tr

commands = typer.Typer()

EncoderSet = Annotated[
    str | None,
    typer.Option(metavar="SET", help="Such as edgeface. By default, the site's."),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


@commands.command()
def evaluate(
    context: typer.Context,
    data: Annotated[
        Path, typer.Argument(help="A sub-folder of photos for each person, or the Olivetti .mat.")
    ],
    pairs: Annotated[Path | None, typer.Option(help="The pairs to judge: LFW's pairs.txt.")] = None,
    encoder: EncoderSet = None,
    seed: Seed = 0,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Also save an HTML report.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure accuracy on labelled photos."""
    from facedesk.core.lab.evaluation import evaluate_data
    from facedesk.core.lab.report import save_report, summary

    if output and (output.is_dir() or not output.parent.is_dir()):
        raise UserError(
            tr("The report cannot be saved as {}. Name a file in a folder that exists.").format(
                output
            )
        )
    models, settings = invocation(context).folders.models, _settings(context)
    with progress_bar(tr("Evaluating")) as progress:
        evaluation = evaluate_data(models, settings, data, pairs, encoder, seed, progress, tell)
    emit(context, as_json, evaluation.record(), summary(evaluation))
    if output:
        save_report(evaluation, output)
        tell(tr("Saved {}.").format(output))
    raise typer.Exit(1 if evaluation.unreadable else 0)


@commands.command()
def calibrate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A sub-folder of photos for each person.")],
    encoder: EncoderSet = None,
    seed: Seed = 0,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Only write this file; change nothing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fit an encoder set's calibration to labelled photos, and keep it with the models."""
    from facedesk.core.faces.engine import chosen_encoder
    from facedesk.core.lab.calibrating import fit_to_folder, keep_calibration

    models, settings = invocation(context).folders.models, _settings(context)
    in_use = chosen_encoder(models, settings.encoder)
    name = chosen_encoder(models, encoder or in_use)
    with progress_bar(tr("Calibrating")) as progress:
        fitted = fit_to_folder(models, name, folder, seed, progress, settings.device, tell)
    text = tr("Calibrated {name} on {photos} photos of {people} people.").format(
        name=name, photos=show_number(fitted.photos), people=show_number(fitted.people)
    )
    if output:
        fitted.calibration.save(output)
        text += " " + tr("Saved {}.").format(output)
    else:
        output = keep_calibration(models, name, fitted.calibration)
        use = tr("It is in use.") if name == in_use else tr("To use it: facedesk models use {}")
        undo = tr("To undo this, delete {} and restart FaceDesk.")
        text += f" {use.format(name)}\n{undo.format(output)}"
    record = {
        "encoder": name,
        "people": fitted.people,
        "photos": fitted.photos,
        "file": str(output),
    }
    emit(context, as_json, record, text)


def _settings(context: typer.Context) -> Settings:
    with site(context) as store:
        return load_settings(store)
