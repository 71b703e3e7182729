"""A workbook's visible sheets, as rows of text."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Final
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, tr

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

LARGEST_UNPACKED: Final = 256 * 2**20
MOST_CELLS: Final = 10_000_000
_MOST_EMPTY_CELLS: Final = 1_000_000
"""How far a sheet may reach beyond twenty times the cells that it fills."""
_FILLED_CELL: Final = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""", re.IGNORECASE
)
_ODS_PART: Final = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([\s/>][^<>]*)")
_REPEATED: Final = re.compile(rb"""-repeated=["'](\d{1,12})""")


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    merges_known = path.suffix.lower() != ".ods"
    try:
        if is_zipfile(path):
            _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            load = partial(book.get_sheet_by_name, load_merged_cells=merges_known)
            return {
                sheet.name: list(_rows(load(sheet.name), merges_known))
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, BadZipFile, ZlibError, NotImplementedError) as error:
        raise UserError(
            tr("It is damaged, locked or not a workbook ({}).").format(error)
        ) from error


def _check_size(path: Path) -> None:
    with ZipFile(path) as packed:
        if sum(part.file_size for part in packed.infolist()) > LARGEST_UNPACKED:
            raise UserError(
                tr("It unpacks to over {} MB. Split it.").format(LARGEST_UNPACKED >> 20)
            )
        for name in packed.namelist():
            with packed.open(name) as part:
                (_check_repeats if name == "content.xml" else _check_reach)(part)


def _check_reach(sheet: IO[bytes]) -> None:
    """The reader makes room for every cell up to the farthest, so look before it does."""
    width = height = filled = 0
    for text in _blocks(sheet):
        if cells := _FILLED_CELL.findall(text):
            letters, numbers = zip(*cells, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(numbers)))
            filled += len(cells)
    _check_area(height, width, filled)


def _check_repeats(content: IO[bytes]) -> None:
    """An ODS file places a cell by how often the empty rows and cells before it repeat."""
    row = column = width = height = filled = 0
    for text in _blocks(content):
        for part, attributes in _ODS_PART.findall(text):
            times = int(found[1]) if (found := _REPEATED.search(attributes)) else 1
            if part == b"-cell":
                column += times
                if b"value-type" in attributes:
                    width, height, filled = max(width, column), max(height, row), filled + 1
            else:
                row, column = row + times if part else 0, 0
    _check_area(height, width, filled)


def _blocks(part: IO[bytes]) -> Iterator[bytes]:
    """Yield XML in pieces that end with a whole tag."""
    rest = b""
    while block := part.read(2**20):
        text, end, rest = (rest[-1000:] + block).rpartition(b">")
        yield text + end


def _check_area(height: int, width: int, filled: int = MOST_CELLS) -> None:
    if height * width > min(MOST_CELLS, 20 * filled + _MOST_EMPTY_CELLS):
        message = tr(
            "A sheet spans too many cells: {rows} rows by {columns} columns. "
            "Delete any stray cell far from the table, or split it."
        )
        raise UserError(message.format(rows=show_number(height), columns=show_number(width)))


def _column_number(letters: bytes) -> int:
    return sum(26**place * (code - 64) for place, code in enumerate(letters.upper()[::-1]))


def _rows(sheet: "CalamineSheet", merges_known: bool) -> Iterator[list[str]]:
    from python_calamine import CellError

    _check_area(sheet.total_height + 1, sheet.total_width + 1)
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
    for row in rows:
        yield [_written(cell, place in timed) for place, cell in enumerate(row)]


def _written(cell: object, timed: bool) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, datetime):
        # Excel counts in fractions of a day, so 09:00:00 may come back as 08:59:59.999.
        return (cell + timedelta(milliseconds=5)).isoformat(" ", "seconds")
    if isinstance(cell, date) and timed:
        return f"{cell} {time()}"
    return f"{cell:G}" if isinstance(cell, float) and abs(cell) >= 1e15 else str(cell)
