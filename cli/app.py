"""The command line's root: global options, the list of commands, and exit statuses."""

import sys
from collections.abc import Sequence
from glob import glob
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli import (
    attendance,
    backups,
    config,
    desks,
    faces,
    importing,
    lab,
    maintenance,
    models,
    operators,
    pay_calendar,
    people,
    pictures,
    train,
)
from facedesk.cli.console import AsJson, Invocation, Screen, invocation, tell
from facedesk.core.system.errors import UserError
from facedesk.core.system.folders import Folders
from facedesk.core.system.logs import logging_to

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    faces,
    pictures,
    people,
    desks,
    importing,
    attendance,
    pay_calendar,
    config,
    models,
    lab,
    train,
    backups,
    maintenance,
    operators,
):
    app.add_typer(module.commands)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Option(envvar="FACEDESK_DATA", help="The site's data folder.")
    ] = None,
    models: Annotated[
        Path | None, typer.Option(envvar="FACEDESK_MODELS", help="The folder of models.")
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(help="A camera's name, a video file, a stream URL or a folder of frames."),
    ] = None,
    kiosk: Annotated[bool, typer.Option("--kiosk", help="Open full screen, locked.")] = False,
    as_json: AsJson = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Offline face check-in for a front desk. With no command, open the window."""
    options = invocation(context)
    options.folders, options.as_json = Folders.choose(data, models), as_json
    if version:
        from importlib import metadata

        print(metadata.version("facedesk"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        raise typer.Exit(options.screen.open_window(options.folders, camera, kiosk))
    if context.invoked_subcommand != "demo":
        context.with_resource(logging_to(options.folders.data))


@app.command()
def demo(
    context: typer.Context,
    screenshot: Annotated[Path | None, typer.Option(help="Save a picture of the window.")] = None,
) -> None:
    """Tell the whole story on sample faces, in a throw-away folder."""
    options = invocation(context)
    raise typer.Exit(options.screen.play_demo(options.folders.models, screenshot))


def expand_wildcards(arguments: Sequence[str]) -> list[str]:
    """Do for `*.jpg` what Windows' shells leave undone.

    typer's own expansion would also rewrite the `%`, `$`, `~` and `[` in names and passwords.
    """
    expanded = []
    for argument in arguments:
        is_pattern = "*" in argument or "?" in argument
        found = glob(argument.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        expanded += sorted(found) or [argument]
    return expanded


def run(arguments: Sequence[str], screen: Screen) -> int:
    """Return 0 when done, 1 for no match or refused inputs, and 2 if the command could not run."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # Left alone, Windows writes to a pipe in a code page that lacks most names.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if sys.platform == "win32":
        arguments = expand_wildcards(arguments)
    try:
        try:
            app(list(arguments), prog_name="facedesk", obj=Invocation(screen, Folders.choose()))
        except ImportError:
            from facedesk.core.system.floors import check_system

            # On a system that is too old, the first sign is a library that does not load.
            check_system()
            raise
    except SystemExit as end:
        return int(end.code or 0)
    except (UserError, OSError) as error:
        tell(f"facedesk: {error}")
        return 2
    return 0
