"""Reading and changing settings and dated rules."""

from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site
from facedesk.cli.dates import day_option
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.records.settings import Settings
    from facedesk.core.site.opening import Store

commands = typer.Typer()
config = typer.Typer(help="Read and change the site's settings.", no_args_is_help=True)
commands.add_typer(config, name="config")

Department = Annotated[str, typer.Option(help="A department with rules of its own.")]
On = Annotated[date | None, day_option("--on", "The rules of this date, instead of today's.")]


@config.command("list")
def list_settings(
    context: typer.Context, day: On = None, department: Department = "", as_json: AsJson = False
) -> None:
    """Print every setting."""
    from facedesk.core.records.settings import TYPES

    with site(context) as store:
        settings = _settings(store, day, department)
    for key in TYPES:
        _show(context, as_json, settings, key, f"{key} = ")


@config.command("get")
def get_setting(
    context: typer.Context,
    key: str,
    day: On = None,
    department: Department = "",
    as_json: AsJson = False,
) -> None:
    """Print one setting."""
    from facedesk.core.records.settings import check_name

    check_name(key)
    with site(context) as store:
        _show(context, as_json, _settings(store, day, department), key)


@config.command("set", context_settings={"ignore_unknown_options": True})
def set_setting(
    context: typer.Context,
    key: str,
    value: str,
    since: Annotated[
        date | None, day_option("--from", "The first day of a rule. By default, today.")
    ] = None,
    department: Department = "",
    as_json: AsJson = False,
) -> None:
    """Change one setting. An open window follows at once, and earlier days stay as they were."""
    from facedesk.core.site.settings import change_settings

    with site(context) as store:
        if key == "encoder" and not (since or department):
            from facedesk.core.lab.encoders import use_encoder

            with progress_bar(tr("Encoding the gallery")) as progress:
                use_encoder(store, invocation(context).folders.models, value, progress)
        settings = change_settings(store, None, since, department, **{key: value})
        _show(context, as_json, settings, key, f"{key} = ")


def _settings(store: "Store", day: date | None, department: str) -> "Settings":
    from facedesk.core.site.settings import Rulebook

    rulebook = Rulebook(store)
    return rulebook.on(day or rulebook.today(datetime.now(UTC)), department)


def _show(
    context: typer.Context, as_json: bool, settings: "Settings", key: str, label: str = ""
) -> None:
    from facedesk.core.site.settings import shown

    value = getattr(settings, key)
    record = {"key": key, "value": shown(key, value) if isinstance(value, str) else value}
    emit(context, as_json, record, label + shown(key, value))
