"""Commands that measure, calibrate and train."""

from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, tell

commands = typer.Typer()


@commands.command()
def calibrate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A sub-folder of photos for each person.")],
    output: Annotated[Path, typer.Option("-o", "--output")],
    encoder: str = "resnet29",
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Fit an encoder set's calibration to labelled photos."""
    from facedesk.core.lab.datasets import read_dataset
    from facedesk.core.lab.embedding import Embedder
    from facedesk.core.matching.encoder import load_encoder
    from facedesk.core.matching.fitting import fit_calibration
    from facedesk.core.networks.runtime import Runtime
    from facedesk.core.vision.detection import Detector

    models = invocation(context).folders.models
    runtime = Runtime(models, "auto", tell)
    embedder = Embedder(models, Detector(runtime), load_encoder(runtime, encoder))
    with progress_bar("Encoding") as progress:
        found = embedder.embed(read_dataset(folder), progress)
    found = found[found.good]
    fingerprint = load_encoder(runtime, encoder, exact=True).fingerprint()
    fit_calibration(found.embeddings, found.people, fingerprint, seed).save(output)
    emit(context, as_json, {"photos": len(found.people)}, f"Saved {output}.")
