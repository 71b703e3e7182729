"""From a file to a table whose columns are settled, or to a question for the user."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from facedesk.core.exchange.reading.changes import Choices
from facedesk.core.exchange.reading.columns import (
    Table,
    UnclearColumns,
    assign,
    find_table,
    quoted,
    unused,
)
from facedesk.core.exchange.reading.identity import WHO, check_encoding, may_lack_ids, settle_who
from facedesk.core.exchange.reading.layouts import Kind, field_called
from facedesk.core.exchange.reading.tables import UnclearEncoding, read_sheets
from facedesk.core.exchange.reading.times import CLOCK, split, without_clock
from facedesk.core.people.directory import Directory
from facedesk.core.system.language import tr


def open_table(
    path: Path,
    kind: Kind,
    choices: Choices,
    remembered: Callable[[str], Mapping[str, str]],
    roster: Directory,
) -> Table:
    """`remembered` gives the columns that were last chosen for a table of this signature."""
    sheets = read_sheets(path, kind, choices.encoding)
    table = find_table(sheets, kind, choices.columns.values())
    earlier = remembered(table.signature)
    # A column that is given a new field no longer holds the one that it was remembered for.
    kept = {
        name: at for name, at in earlier.items() if not at or at not in choices.columns.values()
    }
    table.chosen = kept | {field_called(kind, name): at for name, at in choices.columns.items()}
    assign(table, table.chosen)
    settle_who(table, table.chosen, roster)
    if missing := next(_missing(table), None):
        message = tr('It has no column for "{field}". The headings found are: {headings}.')
        headings = quoted([table.title(place) for place in range(len(table.headings))])
        raise UnclearColumns(message.format(field=missing, headings=headings), table, missing)
    if not choices.encoding:
        _check_encoding(table)
    table.notes += _notes(table, bool(kept))
    return table


def _missing(table: Table) -> Iterator[str]:
    places = table.places
    if table.kind == "roster":
        if not ("id" in places or may_lack_ids(table)):
            yield "id"
        if not places.keys() & {"name", "first", "last"}:
            yield "name"
        return
    if not places.keys() & WHO:
        yield "id"
    # Beside "Start" and "End", a time with no date is a length. One with a date is a punch.
    dated = "time" in places and any(split(cell)[0] for cell in table.values(places["time"]))
    if dated or ("time" in places and not {"in", "out"} <= places.keys()):
        for name in places.keys() - {*WHO, "date", "time", "half", "direction"}:
            del places[name]
    if not table.has_shifts and "time" not in places:
        dates = table.values(places["date"]) if "date" in places else []
        if "date" not in places or (dates and not any(map(_has_time, dates))):
            yield "time"
    elif "date" not in places:
        times = table.values(next(places[name] for name in ("in", "out", "time") if name in places))
        if times and all(map(CLOCK.match, times)):
            yield "date"


def _has_time(cell: str) -> bool:
    return without_clock(cell) != cell or cell.replace(".", "", 1).isdecimal()


def _check_encoding(table: Table) -> None:
    try:
        check_encoding(table)
    except UnclearEncoding:
        if table.kind == "roster" or "id" not in table.places:
            raise
        # The IDs say who is meant. Garbled names could only contradict them.
        table.places = {name: at for name, at in table.places.items() if name not in WHO[1:]}


def _notes(table: Table, remembered: bool) -> Iterator[str]:
    if table.layout.name:
        yield tr("Read as a file from {}.").format(table.layout.name)
    if table.kind == "roster" and "id" not in table.places:
        yield tr("The file has no IDs, so new people get automatic ones.")
    if remembered:
        yield tr("The columns were chosen as for the last file with these headings.")
    if left := unused(table):
        yield tr("Columns not used: {}.").format(quoted(left))
    if not table.encoding.startswith(("utf", "ascii")) and table.encoding:
        note = tr("The file was read as {}. If a name looks wrong, choose another encoding.")
        yield note.format(table.encoding)
