"""Reporting stays, and timesheets for payroll."""

import atexit
import codecs
import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO, TypeVar, cast

import typer

from facedesk.cli.console import AsJson, emit, invocation, site, tell
from facedesk.cli.dates import First, Last
from facedesk.core.exchange.export_formats import AnyFormat, Format, PayFormat, suffix
from facedesk.core.records.days import Days
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.hours.report import Report
    from facedesk.core.hours.timesheet import Timesheet
    from facedesk.core.site.opening import Store

commands = typer.Typer()

_Kind = TypeVar("_Kind", Format, PayFormat)
_FORMAT = typer.Option("--format", case_sensitive=False, help="By default, the file's extension.")
Output = Annotated[Path | None, typer.Option("--output", "-o", help="A file to write.")]
Who = Annotated[str | None, typer.Option(help="Only the person with this ID.")]
Department = Annotated[str | None, typer.Option(help="Only this department.")]


@commands.command()
def report(
    context: typer.Context,
    first: First,
    last: Last,
    kind: Annotated[Format | None, _FORMAT] = None,
    output: Output = None,
    person: Who = None,
    department: Department = None,
    as_json: AsJson = False,
) -> None:
    """Print or export the stays that begin in a range of dates, before any pay rule."""
    days, as_json = Days(first, last), as_json or invocation(context).as_json
    kind = _chosen(Format, kind, output, as_json)
    with _in_bulk(), site(context, existing=True) as store:
        from facedesk.core.exchange.writing.formats import record
        from facedesk.core.exchange.writing.printouts import remark
        from facedesk.core.hours import reading
        from facedesk.core.hours.report import decimal_hours, hours_and_minutes

        found = reading.report(
            store, days, datetime.now(UTC), person_id=person, department=department
        )
        _export(context, store, found, kind, output)
        for line in found.lines if as_json or not kind else ():
            text = ""
            if not as_json:
                start, end = (f"{time:%H:%M}" if time else "" for time in (line.start, line.end))
                if line.end and (later := (line.end.date() - line.date).days):
                    end += f" +{later}"
                hours = f"{decimal_hours(line.paid):5.2f} {hours_and_minutes(line.paid):>5}"
                who = f"{line.person.id:<8} {line.person.name:<24}"
                text = f"{who} {line.date}  {start:<5}  {end:<8} {hours}  {remark(line)}".rstrip()
            emit(context, as_json, record(line), text)
        _sum_up(store, found, found.paid, kind, output)


@commands.command()
def timesheet(
    context: typer.Context,
    first: First,
    last: Last,
    kind: Annotated[PayFormat | None, _FORMAT] = None,
    output: Output = None,
    person: Who = None,
    department: Department = None,
    as_json: AsJson = False,
) -> None:
    """Print or export each person's hours by kind, under the pay rules. A PDF holds time cards."""
    days, as_json = Days(first, last), as_json or invocation(context).as_json
    kind = _chosen(PayFormat, kind, output, as_json)
    with _in_bulk(), site(context, existing=True) as store:
        from facedesk.core.exchange.writing.payroll import HEADINGS, figures_of, record
        from facedesk.core.hours.timesheet import timesheet as add_up

        sheet = add_up(store, days, datetime.now(UTC), person_id=person, department=department)
        _export(context, store, sheet, kind, output)
        if not (as_json or kind):
            titles = map(tr, (*HEADINGS[4:], "Adjustment"))
            print(_columns(tr("ID"), tr("Name"), titles))
        for row in sheet.rows if as_json or not kind else ():
            figures = (*figures_of(row, (), ()), row.adjusted.paid / 3600)
            cells = (f"{x:.2f}" if isinstance(x, float) else str(x) for x in figures)
            emit(context, as_json, record(row), _columns(row.person.id, row.person.name, cells))
        _sum_up(store, sheet, sheet.payable.paid, kind, output)


@contextmanager
def _in_bulk() -> Iterator[None]:
    """Python's collector would go through the many small values again and again, for nothing."""
    was_on = gc.isenabled()
    gc.disable()
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _chosen(
    kinds: type[_Kind], kind: _Kind | None, output: Path | None, as_json: bool
) -> _Kind | None:
    if output and not kind:
        kind = next((kind for kind in kinds if suffix(kind) == output.suffix.lower()), None)
        if kind is None:
            message = tr("End {} with .csv, .xlsx or .pdf, or give --format.")
            raise UserError(message.format(output.name))
    if kind and as_json and not output:
        raise UserError(tr("With both --format and --json, give -o FILE as well."))
    return kind


def _export(
    context: typer.Context,
    store: "Store",
    hours: "Report | Timesheet",
    kind: AnyFormat | None,
    output: Path | None,
) -> None:
    from facedesk.core.exchange import exports

    if kind and output:
        exports.export_file(store, hours, kind, output, invocation(context).screen.write_pdf)
    elif kind:
        # Past the text layer, which on Windows would double the ends of the lines.
        exports.export_text(
            store, hours, kind, cast(TextIO, codecs.getwriter("utf-8")(sys.stdout.buffer))
        )


def _sum_up(
    store: "Store",
    hours: "Report | Timesheet",
    paid: int,
    kind: AnyFormat | None,
    file: Path | None,
) -> None:
    from facedesk.core.exchange.exports import warnings
    from facedesk.core.hours.report import decimal_hours, hours_and_minutes

    words = (
        tr("{} to {}: {:.2f} hours ({}), written to {}")
        if file
        else tr("{} to {}: {:.2f} hours ({})")
    )
    days = hours.days
    tell(words.format(days.first, days.last, decimal_hours(paid), hours_and_minutes(paid), file))
    for warning in warnings(store, hours, kind):
        tell(warning)


def _columns(person_id: str, name: str, cells: Iterable[str]) -> str:
    return f"{person_id:<8} {name:<24}{''.join(f' {cell:>11}' for cell in cells)}"
