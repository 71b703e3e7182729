"""What every command shares: its folders, its output and its progress bar."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Protocol

import typer

from facedesk.core.system.folders import Folders
from facedesk.core.system.language import tr
from facedesk.core.system.pages import Document
from facedesk.core.system.progress import Progress, unwatched

if TYPE_CHECKING:
    from facedesk.core.site.opening import Store

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


class Screen(Protocol):
    """The few things that need Qt. The entry point supplies them."""

    def open_window(self, folders: Folders, camera: str | None, kiosk: bool) -> int: ...

    def check_display(self) -> str: ...

    def play_demo(self, models: Path, screenshot: Path | None) -> int: ...

    def write_pdf(self, document: Document, path: Path) -> None: ...


@dataclass(slots=True)
class Invocation:
    """The options given before the command."""

    screen: Screen
    folders: Folders
    as_json: bool = False


def invocation(context: typer.Context) -> Invocation:
    found: Invocation = context.obj
    return found


def emit(context: typer.Context, as_json: bool, record: Mapping[str, object], text: str) -> None:
    """Print one result at once. `--json` counts before the command as well as after it."""
    wanted = as_json or invocation(context).as_json
    print(json.dumps(record) if wanted else printable(text), flush=True)


def tell(message: str) -> None:
    """Print a notice or an error, apart from the results."""
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    # A name or a file name must not be able to steer the terminal.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a progress that draws on stderr from its first step on, if that is a terminal."""
    with ExitStack() as stack:

        @cache
        def draw() -> Progress:
            from rich import console, progress

            stderr = console.Console(stderr=True)
            bar = progress.Progress(
                console=stderr, transient=True, redirect_stdout=sys.stdout.isatty()
            )
            task = stack.enter_context(bar).add_task(label)
            return lambda done, total: bar.update(task, completed=done, total=total)

        yield (lambda done, total: draw()(done, total)) if sys.stderr.isatty() else unwatched


def site(context: typer.Context, *, existing: bool = False) -> "Store":
    """Open the site, with a progress bar if it has to be upgraded first.

    A command whose empty result would mislead asks for an `existing` one, rather than a new one,
    and is told of any records that it has lost.
    """
    from facedesk.core.site.losses import describe_loss
    from facedesk.core.site.opening import check_site, follow_language, open_store
    from facedesk.core.site.settings import load_settings

    if existing:
        check_site(invocation(context).folders.data)
    with progress_bar(tr("Upgrading the data")) as progress:
        store = open_store(invocation(context).folders.data, progress)
    # JSON is for programs, so its sentences stay the same whatever the site speaks.
    if not (invocation(context).as_json or context.params.get("as_json")):
        follow_language(load_settings(store))
    if existing and (loss := describe_loss(store)):
        tell(loss)
    return store
