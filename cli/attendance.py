"""Importing punches and rosters, and reporting shifts."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.core.exchange import exports, imports
from facedesk.core.exchange.exports import Format
from facedesk.core.exchange.reading.changes import Outcome
from facedesk.core.exchange.reading.times import DateOrder, UnclearDates
from facedesk.core.exchange.writing.formats import record
from facedesk.core.exchange.writing.printouts import remark
from facedesk.core.hours.reading import timesheet
from facedesk.core.hours.report import Line, decimal_hours, hours_and_minutes
from facedesk.core.records.days import Days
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


@commands.command()
def report(
    context: typer.Context,
    first: Annotated[
        datetime, typer.Option("--from", formats=["%Y-%m-%d"], help="The first date.")
    ],
    last: Annotated[datetime, typer.Option("--to", formats=["%Y-%m-%d"], help="The last date.")],
    kind: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="By default, the file's extension."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file to write.")] = None,
    person: Annotated[str | None, typer.Option(help="Only the person with this ID.")] = None,
    department: Annotated[str | None, typer.Option(help="Only this department.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print or export the shifts that begin in a range of dates."""
    options, days = invocation(context), Days(first.date(), last.date())
    as_json = as_json or options.as_json
    if output and not kind:
        kind = next((kind for kind in Format if kind.suffix == output.suffix.lower()), None)
        if kind is None:
            raise UserError(f"End {output.name} with .csv, .xlsx or .pdf, or give --format.")
    if kind and as_json and not output:
        raise UserError("With both --format and --json, give -o FILE as well.")
    with site(context) as store:
        sheet = timesheet(store, days, datetime.now(UTC), person_id=person, department=department)
        if kind and output:
            exports.export_file(store, sheet, kind, output, options.screen.write_pdf)
        elif kind:
            sys.stdout.buffer.write(exports.export_text(store, sheet, kind).encode())
        if as_json or not kind:
            for line in sheet.lines:
                emit(context, as_json, record(line), "" if as_json else _described(line))
        hours = f"{decimal_hours(sheet.worked):.2f} hours ({hours_and_minutes(sheet.worked)})"
        tell(f"{days}: {hours}" + (f", written to {output}" if output else ""))
        for warning in exports.warnings(store, sheet, kind):
            tell(warning)


def _described(line: Line) -> str:
    start, end = line.clock_times
    hours = f"{decimal_hours(line.worked):5.2f} {hours_and_minutes(line.worked):>5}"
    who = f"{line.person.id:<8} {line.person.name:<24}"
    return f"{who} {line.date}  {start:<5}  {end:<8} {hours}  {remark(line)}".rstrip()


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
