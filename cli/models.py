"""Commands that list, add and choose models."""

from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site
from facedesk.cli.questions import Yes, make_sure
from facedesk.core.system.language import tr

commands = typer.Typer()
models = typer.Typer(help="List, add and choose models.")
commands.add_typer(models, name="models")


@models.command("list")
def list_models(context: typer.Context, as_json: AsJson = False) -> None:
    """List the models, and which of them are installed."""
    from facedesk.core.faces.networks.catalogue import CATALOGUE
    from facedesk.core.faces.networks.own import find_own, own_names
    from facedesk.core.faces.networks.weights import is_installed

    folder = invocation(context).folders.models
    for model in CATALOGUE.values():
        installed = is_installed(folder, model.name)
        keys = ("name", "title", "role", "built_in", "recommended", "terms")
        record = {key: getattr(model, key) for key in keys} | {"installed": installed}
        state = tr("recommended") if model.recommended else tr("optional")
        state = tr("installed") if installed else state
        state = tr("built in") if model.built_in else state
        emit(context, as_json, record, f"{model.name:18}{state:13}{tr(model.title)}")
    for name in own_names(folder):
        title, state = find_own(folder, name).title, tr("installed")
        record = {"name": name, "title": title, "role": "encoder", "built_in": False}
        record |= {"recommended": False, "terms": "", "installed": True}
        emit(context, as_json, record, f"{name:17} {state:13}{title}")


@models.command()
def add(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(help="A listed model, or your own name for an ArcFace-style ONNX file.")
    ],
    source: Annotated[
        Path | None, typer.Option("--from", help="Its file or folder, instead of a download.")
    ] = None,
    calibrate: Annotated[
        Path | None, typer.Option(help="Calibrate an encoder on this folder of people's photos.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a model. One that is calibrated is put to use at once."""
    from facedesk.core.lab.encoders import add_model

    folders = invocation(context).folders
    with site(context) as store, progress_bar(tr("Adding {}").format(name)) as progress:
        in_use = add_model(store, folders.models, name, source, progress, calibrate)
    text = (
        tr("{} is in use.").format(name)
        if in_use
        else tr("{} is added, but is not in use.").format(name)
    )
    if not in_use and name != "vgg16":
        text += " " + tr("To use it, add it with --calibrate FOLDER.")
    emit(context, as_json, {"name": name, "installed": True, "in_use": in_use}, text)


@models.command()
def use(context: typer.Context, encoder: str, as_json: AsJson = False) -> None:
    """Switch to an encoder set, such as resnet29, or to auto. The gallery is re-encoded."""
    from facedesk.core.lab.encoders import use_encoder

    folders = invocation(context).folders
    with site(context) as store, progress_bar(tr("Re-encoding")) as progress:
        use_encoder(store, folders.models, encoder, progress)
    emit(context, as_json, {"encoder": encoder}, tr("The encoder is now {}.").format(encoder))


@models.command()
def back(context: typer.Context, as_json: AsJson = False) -> None:
    """Go back to the encoder that was in use before the last change."""
    from facedesk.core.lab.encoders import go_back

    folders = invocation(context).folders
    with site(context) as store, progress_bar(tr("Re-encoding")) as progress:
        encoder = go_back(store, folders.models, progress)
    emit(context, as_json, {"encoder": encoder}, tr("The encoder is {} again.").format(encoder))


@models.command()
def remove(context: typer.Context, name: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete an encoder that was trained here or added from an ONNX file."""
    from facedesk.core.lab.encoders import remove_encoder

    folders = invocation(context).folders
    make_sure(yes, tr("The encoder {} and its calibration will be deleted.").format(name))
    with site(context) as store:
        remove_encoder(store, folders.models, name)
    emit(context, as_json, {"name": name, "installed": False}, tr("{} is deleted.").format(name))
