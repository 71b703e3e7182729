"""Reading and changing settings and dated rules."""

from typing import TYPE_CHECKING

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site

if TYPE_CHECKING:
    from facedesk.core.records.settings import Settings

commands = typer.Typer()
config = typer.Typer(help="Read and change the site's settings.", no_args_is_help=True)
commands.add_typer(config, name="config")


@config.command("list")
def list_settings(context: typer.Context, as_json: AsJson = False) -> None:
    """Print every setting."""
    from facedesk.core.records.settings import TYPES
    from facedesk.core.site.settings import load_settings

    with site(context) as store:
        settings = load_settings(store)
    for key in TYPES:
        _show_setting(context, as_json, settings, key, f"{key} = ")


@config.command("get")
def get_setting(context: typer.Context, key: str, as_json: AsJson = False) -> None:
    """Print one setting."""
    from facedesk.core.records.settings import check_name
    from facedesk.core.site.settings import load_settings

    check_name(key)
    with site(context) as store:
        _show_setting(context, as_json, load_settings(store), key)


@config.command("set", context_settings={"ignore_unknown_options": True})
def set_setting(context: typer.Context, key: str, value: str, as_json: AsJson = False) -> None:
    """Change one setting. An open window follows at once."""
    from facedesk.core.site.settings import change_settings

    with site(context) as store:
        if key == "encoder":
            from facedesk.core.lab.encoders import use_encoder

            with progress_bar("Encoding the gallery") as progress:
                use_encoder(store, invocation(context).folders.models, value, progress)
        _show_setting(context, as_json, change_settings(store, **{key: value}), key, f"{key} = ")


def _show_setting(
    context: typer.Context, as_json: bool, settings: "Settings", key: str, label: str = ""
) -> None:
    from facedesk.core.site.settings import shown

    value = getattr(settings, key)
    record = {"key": key, "value": shown(key, value) if isinstance(value, str) else value}
    emit(context, as_json, record, label + shown(key, value))
