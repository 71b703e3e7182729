"""Importing punches and rosters, and taking an import back."""

import gc
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facedesk.cli.console import AsJson, emit, invocation, printable, progress_bar, site, tell
from facedesk.cli.questions import Yes, at_terminal, make_sure
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_moment, tr, trn

if TYPE_CHECKING:
    from facedesk.core.exchange.imports import Preview
    from facedesk.core.exchange.reading.changes import Choices
    from facedesk.core.site.opening import Store

commands = typer.Typer()
punches = typer.Typer(help="Past punches.", no_args_is_help=True)
history = typer.Typer(help="List imports, and undo one.", no_args_is_help=True)
commands.add_typer(punches, name="punches")
commands.add_typer(history, name="imports")

_ROWS_A_WRITE = 5000

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; save nothing.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADING",
        help="Name a column, by heading or number. FIELD= leaves that field unread.",
    ),
]
Dates = Annotated[
    Literal["day-first", "month-first", "year-first"] | None,
    typer.Option(help="How to read 01/02/03."),
]
Encoding = Annotated[str, typer.Option(help="The text's encoding, such as cp1250.")]
Same = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="In this conflict, both are one person.")
]
Different = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="In this conflict, they are two people.")
]


@punches.command("import")
def import_punches(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A clock's log, or a CSV or Excel file.")],
    columns: Columns = None,
    dates: Dates = None,
    encoding: Encoding = "",
    same: Same = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Add past punches from a file. Importing it again changes nothing."""
    chosen = choices(columns, dates, encoding, same, None)
    with site(context) as store:
        import_file(context, store, "punches", file, chosen, dry_run, yes, as_json)


@history.command("list")
def list_imports(context: typer.Context, as_json: AsJson = False) -> None:
    """List the imports, oldest first."""
    from facedesk.core.exchange.import_history import KIND_WORDS, history

    with site(context) as store:
        found = history(store)
    for one in found:
        undone = one.state == "undone"
        record = {"number": one.number, "kind": one.kind, "file": one.file, "rows": one.rows}
        record |= {"time": one.time.isoformat(), "operator": one.author, "undone": undone}
        text = (
            f"{one.number:>3}  {show_moment(one.time.astimezone())}  {tr(KIND_WORDS[one.kind]):<8}"
        )
        text += f" {one.rows:>7}  {one.file}  {tr('Undone') if undone else ''}"
        emit(context, as_json, record, text.rstrip())
    if not found:
        tell(tr("Nothing has been imported yet."))


@history.command()
def undo(
    context: typer.Context,
    number: Annotated[int, typer.Argument(help="As `imports list` shows it.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Take back a whole import. Importing the file again brings it back."""
    from facedesk.core.exchange import import_history

    with site(context) as store:
        undone = import_history.undo(store, number)
    record = {"number": number, "kind": undone.what.kind, "rows": undone.what.rows}
    text = tr("Import {} is undone.").format(number)
    emit(context, as_json, record | {"kept": undone.kept}, "\n".join([text, *undone.kept]))


def choices(
    columns: list[str] | None,
    dates: str | None,
    encoding: str,
    same: list[str] | None,
    different: list[str] | None,
) -> "Choices":
    from facedesk.core.exchange.reading.changes import Choices
    from facedesk.core.exchange.reading.times import DateOrder

    named = {}
    for column in columns or ():
        name, equals, heading = column.partition("=")
        if not equals:
            raise UserError(tr("Write --column as FIELD=HEADING, such as id=EnNo."))
        named[name.strip()] = heading.strip()
    answers = dict.fromkeys(same or (), True) | dict.fromkeys(different or (), False)
    return Choices(named, DateOrder(dates) if dates else None, encoding, answers)


def import_file(
    context: typer.Context,
    store: "Store",
    kind: Literal["roster", "punches"],
    file: Path,
    chosen: "Choices",
    dry_run: bool,
    yes: bool,
    as_json: bool,
    check_out: bool = False,
) -> None:
    from facedesk.core.exchange import imports

    if gc.isenabled():
        # Looking for cycles among a million rows would take as long as reading them.
        gc.disable()
        context.call_on_close(gc.enable)
    preview = _preview(store, kind, file, chosen)
    if len(preview.changes) > _ROWS_A_WRITE:
        context.call_on_close(gc.freeze)
    if not dry_run:
        if count := preview.faces_to_erase:
            question = trn(
                "This deactivates {} person who is enrolled, and erases their face for good.",
                "This deactivates {} people who are enrolled, and erases their faces for good.",
                count,
            )
            try:
                make_sure(yes, question.format(count))
            except UserError as error:
                raise UserError(f"{question.format(count)} {error}") from error
        with progress_bar(tr("Saving")) as progress:
            preview = imports.apply(store, preview, datetime.now(UTC), progress)
        _offer_check_out(store, preview, check_out)
    _report(preview, dry_run, as_json or invocation(context).as_json)


def _offer_check_out(store: "Store", done: "Preview", wanted: bool) -> None:
    """Someone who is deactivated can no longer check out."""
    if not done.leaving:
        return
    from facedesk.core.hours.fixes import close_open_stay, open_stay

    now = datetime.now(UTC)
    for person in (person for person in done.leaving if open_stay(store, person.id, now)):
        tell(tr("{} is still on site.").format(person.name))
        if wanted or (at_terminal() and typer.confirm(tr("Check them out now?"), err=True)):
            close_open_stay(store, person.id, now, tr("Import"))
            tell(tr("{} is checked out.").format(person.name))
        else:
            tell(tr("Add their check-out on the Attendance page. --check-out does it on import."))


def _preview(
    store: "Store", kind: Literal["roster", "punches"], file: Path, chosen: "Choices"
) -> "Preview":
    from facedesk.core.exchange import imports
    from facedesk.core.exchange.reading.columns import UnclearColumns
    from facedesk.core.exchange.reading.tables import UnclearEncoding
    from facedesk.core.exchange.reading.times import UnclearDates

    try:
        with progress_bar(tr("Reading")) as progress:
            return imports.preview(store, kind, file, datetime.now(UTC), chosen, progress)
    except UnclearColumns as error:
        advice = tr("Add --column {}=HEADING.").format(error.field or "FIELD")
        raise UserError(f"{error} {advice}") from error
    except UnclearDates as error:
        advice = tr("Add --dates day-first, --dates month-first or --dates year-first.")
        raise UserError(f"{error} {advice}") from error
    except UnclearEncoding as error:
        advice = tr("Name it with --encoding, such as cp1250, cp1252 or cp1254.")
        raise UserError(f"{error} {advice}") from error


def _report(preview: "Preview", dry_run: bool, as_json: bool) -> None:
    """Print many rows at once: one by one would take longer than the import."""
    from msgspec.json import Encoder

    from facedesk.core.exchange.reading.changes import OUTCOME_WORDS, RowOutcome

    words, row = {key: tr(word) for key, word in OUTCOME_WORDS.items()}, tr("row")
    for start in range(0, len(preview.changes), _ROWS_A_WRITE):
        some = preview.changes[start : start + _ROWS_A_WRITE]
        if as_json:
            sys.stdout.buffer.write(Encoder().encode_lines(some))
        else:
            lines = (
                f"{row} {x.row}  {x.person_id}  {words[x.outcome]}  {x.detail}\n" for x in some
            )
            sys.stdout.write(printable("".join(lines)))
    sys.stdout.flush()
    for note in preview.notes:
        tell(note)
    if any(change.conflict for change in preview.changes):
        if preview.table.kind == "roster":
            tell(tr("Settle each conflict with --same ID or --different ID."))
        else:
            tell(tr("If a conflict's two names are one person, add --same ID."))
    summary = tr("Nothing was saved. It would be: {}.") if dry_run else "{}."
    tell(summary.format(preview.summary))
    if preview.number:
        tell(tr("To take it back: facedesk imports undo {}").format(preview.number))
    if preview.counts[RowOutcome.REFUSED]:
        raise typer.Exit(1)
