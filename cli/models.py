"""Commands that list, add and choose models."""

from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar
from facedesk.core.store.database import open_store

commands = typer.Typer()
models = typer.Typer(help="List, add and choose models.")
commands.add_typer(models, name="models")


@models.command("list")
def list_models(context: typer.Context, as_json: AsJson = False) -> None:
    """List the models, and which of them are installed."""
    from facedesk.core.networks.catalogue import CATALOGUE
    from facedesk.core.networks.weights import is_installed

    for model in CATALOGUE.values():
        installed = is_installed(invocation(context).folders.models, model.name)
        keys = ("name", "title", "role", "built_in", "recommended", "terms")
        record = {key: getattr(model, key) for key in keys} | {"installed": installed}
        state = "installed" if installed else "recommended" if model.recommended else "optional"
        state = "built in" if model.built_in else state
        emit(context, as_json, record, f"{model.name:18}{state:13}{model.title}")


@models.command()
def add(
    context: typer.Context,
    name: str,
    source: Annotated[
        Path | None, typer.Option("--from", help="Its file or folder, instead of a download.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a model. One that is calibrated is put to use at once."""
    from facedesk.core.models import add_model

    folders = invocation(context).folders
    with open_store(folders.data) as store, progress_bar(f"Adding {name}") as progress:
        in_use = add_model(store, folders.models, name, source, progress)
    text = f"{name} is in use." if in_use else f"{name} is added, but is not in use."
    emit(context, as_json, {"name": name, "installed": True, "in_use": in_use}, text)


@models.command()
def use(context: typer.Context, encoder: str, as_json: AsJson = False) -> None:
    """Switch to an encoder set, such as resnet29, or to auto. The gallery is re-encoded."""
    from facedesk.core.models import use_encoder

    folders = invocation(context).folders
    with open_store(folders.data) as store, progress_bar("Re-encoding") as progress:
        use_encoder(store, folders.models, encoder, progress)
    emit(context, as_json, {"encoder": encoder}, f"The encoder is now {encoder}.")
