"""Reporting shifts."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, site, tell
from facedesk.core.exchange import exports
from facedesk.core.exchange.exports import Format
from facedesk.core.exchange.writing.formats import record
from facedesk.core.exchange.writing.printouts import remark
from facedesk.core.hours.reading import timesheet
from facedesk.core.hours.report import Line, decimal_hours, hours_and_minutes
from facedesk.core.records.days import Days
from facedesk.core.system.errors import UserError

commands = typer.Typer()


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
