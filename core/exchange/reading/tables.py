"""CSV and Excel files, as people save them, to rows of text under known headings."""

import csv
import io
import locale
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Final
from zipfile import BadZipFile, ZipFile, is_zipfile

from facedesk.core.records.text import folded, tidy
from facedesk.core.system.errors import UserError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

LARGEST_FILE: Final = 64 * 2**20
LARGEST_UNPACKED: Final = 256 * 2**20
MOST_CELLS: Final = 10_000_000
TITLE_ROWS: Final = 50

_WORKBOOKS: Final = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ESCAPED_FORMULA: Final = re.compile(r"'(?=[=+\-@])")
_INVISIBLE: Final = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))

Cells = Iterable[tuple[int, Sequence[str]]]


@dataclass(frozen=True, slots=True)
class Layout:
    """The columns that a kind of file may have, each with its spellings, the likeliest first.

    A heading row is one that has a column from each group in `needed`.
    """

    spellings: Mapping[str, str]
    needed: Sequence[Sequence[str]]

    def match(self, headings: Sequence[str]) -> dict[str, int] | None:
        keys = [_key(heading) for heading in headings]
        places: dict[str, int] = {}
        for name, spellings in self.spellings.items():
            free = (key for key in map(_key, spellings.split(",")) if key in keys)
            key = next((key for key in free if keys.index(key) not in places.values()), None)
            if key:
                places[name] = keys.index(key)
        if not all(places.keys() & group for group in self.needed):
            return None
        for place in places.values():
            if keys.count(keys[place]) > 1:
                raise UserError(f'Two columns are headed "{headings[place]}". Remove one.')
        return places


@dataclass(frozen=True, slots=True)
class Row:
    """`number` counts as a spreadsheet does. `spills` means more cells than there are headings."""

    number: int
    cells: Mapping[str, str]
    spills: bool = False


@dataclass(slots=True)
class Table:
    rows: list[Row]
    notes: list[str] = field(default_factory=list)


def read_table(path: Path, layout: Layout) -> Table:
    """Return the rows under the headings, without title rows, blank rows and repeated headings."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"It is larger than {LARGEST_FILE >> 20} MB. Split it.")
        table = (_workbook if path.suffix.lower() in _WORKBOOKS else _text)(path, layout)
        if table is None:
            wanted = " and ".join(f'"{group[0]}"' for group in layout.needed)
            raise UserError(f"It has no row with the headings {wanted}.")
    except OSError as error:
        raise UserError(f"{path.name} cannot be read. {error.strerror or error}.") from error
    except UserError as error:
        raise UserError(f"{path.name} cannot be imported. {error}") from error
    return table


def _text(path: Path, layout: Layout) -> Table | None:
    from charset_normalizer import from_bytes

    # Among every encoding, a few names are too little to go on. Excel uses the PC's own.
    likely = ["utf_8", "utf_16", locale.getencoding(), "cp1252"]
    readable = from_bytes(path.read_bytes(), cp_isolation=likely, threshold=10)
    decoded = min(readable, key=lambda match: not match.encoding.startswith("utf"), default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise UserError('It holds bytes that are not text. Save it as "CSV UTF-8" or as XLSX.')
    for delimiter in ",;\t|":
        if table := _under_headings(_records(text, delimiter), layout):
            if not decoded.encoding.startswith("utf") and not text.isascii():
                table.notes.append(
                    f"The file was read as {decoded.encoding}. If any name looks wrong, save it "
                    'as "CSV UTF-8" and import it again.'
                )
            return table
    return None


def _records(text: str, delimiter: str) -> Cells:
    # A stray quote swallows the rows after it, up to and including this last one.
    lines = io.StringIO(f"{text}\n\0", newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                break
            number += 1
            yield number, cells
    except csv.Error:
        pass
    raise UserError(f"Row {number + 1} opens a quotation mark that is never closed.")


def _workbook(path: Path, layout: Layout) -> Table | None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if is_zipfile(path):
            with ZipFile(path) as packed:
                if sum(part.file_size for part in packed.infolist()) > LARGEST_UNPACKED:
                    raise UserError(f"It unpacks to over {LARGEST_UNPACKED >> 20} MB. Split it.")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            tables = {
                sheet.name: _under_headings(_sheet(book, sheet.name, path), layout)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, BadZipFile) as error:
        raise UserError(f"It is damaged, locked or not a workbook ({error}).") from error
    fitting = [(name, table) for name, table in tables.items() if table]
    if not fitting:
        return None
    (name, table), *others = fitting
    table.notes += (f'Sheet "{name}" was read, and sheet "{other}" was not.' for other, _ in others)
    return table


def _sheet(book: "CalamineWorkbook", name: str, path: Path) -> Cells:
    from python_calamine import CellError

    merges_known = path.suffix.lower() != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges_known)
    if sheet.total_height * sheet.total_width > MOST_CELLS:
        raise UserError(f'Sheet "{sheet.name}" spans over {MOST_CELLS:,} cells. Split it.')
    rows: list[list[object]] = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # A department or a date merged down several rows is stored only in the first.
    for (top, place), (bottom, _) in sheet.merged_cell_ranges if merges_known else ():
        for row in rows[top + 1 : bottom + 1]:
            row[place : place + 1] = rows[top][place : place + 1]
    # A time at midnight comes back as a bare date, which only its neighbours can tell from one.
    timed = {place for row in rows for place, cell in enumerate(row) if isinstance(cell, datetime)}
    for number, row in enumerate(rows, 1):
        yield number, [_written(cell, place in timed) for place, cell in enumerate(row)]


def _written(cell: object, timed: bool) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, datetime):
        # Excel counts in fractions of a day, so 09:00:00 may come back as 08:59:59.999.
        return (cell + timedelta(milliseconds=5)).isoformat(" ", "seconds")
    if isinstance(cell, date) and timed:
        return f"{cell} {time()}"
    return f"{cell:G}" if isinstance(cell, float) and abs(cell) >= 1e15 else str(cell)


def _under_headings(records: Cells, layout: Layout) -> Table | None:
    records = iter(records)
    for _, headings in islice(records, TITLE_ROWS):
        if places := layout.match(headings):
            unused = [
                f'"{tidy(heading)}"'
                for place, heading in enumerate(headings)
                if heading.strip() and place not in places.values()
            ]
            notes = [f"Columns not used: {', '.join(unused)}."] if unused else []
            return Table(list(_rows(records, headings, places)), notes)
    return None


def _rows(records: Cells, headings: Sequence[str], places: Mapping[str, int]) -> Iterator[Row]:
    for number, cells in records:
        if cells != headings and "".join(cells).strip():
            known = {
                name: _clean(cells[at]) if at < len(cells) else "" for name, at in places.items()
            }
            yield Row(number, known, spills=bool("".join(cells[len(headings) :]).strip()))


def _clean(cell: str) -> str:
    cell = tidy(cell if cell.isascii() and cell.isprintable() else cell.translate(_INVISIBLE))
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]  # How some programs keep Excel from dropping an ID's zeros.
    return cell[1:] if _ESCAPED_FORMULA.match(cell) else cell


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", folded(heading.replace("#", "no")))
