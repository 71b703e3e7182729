"""Importing punches and rosters."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, progress_bar, site, tell
from facedesk.core.exchange import imports
from facedesk.core.exchange.reading.changes import Outcome
from facedesk.core.exchange.reading.times import DateOrder, UnclearDates
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import UserError

commands = typer.Typer()
punches = typer.Typer(help="Past punches.", no_args_is_help=True)
commands.add_typer(punches, name="punches")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; save nothing.")]


@punches.command("import")
def import_punches(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV or Excel: id, time and perhaps direction.")],
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2026.")] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Add past punches from a file. Importing it again changes nothing."""
    with site(context) as store:
        try:
            with progress_bar("Reading") as progress:
                preview = imports.preview_punches(store, file, datetime.now(UTC), dates, progress)
        except UnclearDates as error:
            raise UserError(f"{error} Add --dates day-first or --dates month-first.") from error
        _apply(context, store, preview, dry_run, as_json)


def import_roster(context: typer.Context, file: Path, dry_run: bool, as_json: bool) -> None:
    """The body of `people import`."""
    with site(context) as store:
        _apply(context, store, imports.preview_roster(store, file), dry_run, as_json)


def _apply(
    context: typer.Context, store: Store, preview: imports.Preview, dry_run: bool, as_json: bool
) -> None:
    if not dry_run:
        with progress_bar("Saving") as progress:
            preview = imports.apply(store, preview, datetime.now(UTC), progress)
    for change in preview.changes:
        facts = {"row": change.row, "id": change.person_id, "outcome": change.outcome}
        text = f"row {change.row}  {change.person_id}  {change.outcome}  {change.detail}"
        emit(context, as_json, facts | {"detail": change.detail}, text)
    for note in preview.notes:
        tell(note)
    tell(f"{'Nothing was saved. It would be: ' if dry_run else ''}{preview.summary}.")
    if preview.counts[Outcome.REFUSED]:
        raise typer.Exit(1)
