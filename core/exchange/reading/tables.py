"""CSV and Excel files, as people save them, to rows of text."""

import csv
import io
import json
import locale
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from encodings import search_function
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Final

from facedesk.core.exchange.reading.layouts import Kind, Layout, layouts
from facedesk.core.exchange.reading.workbooks import read_workbook
from facedesk.core.records.text import tidy
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

LARGEST_FILE: Final = 64 * 2**20
TITLE_ROWS: Final = 50
ENCODINGS: Final = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": later("Western European"),
    "cp1250": later("Central European"),
    "cp1254": later("Turkish"),
    "cp1257": later("Baltic"),
    "cp1251": later("Cyrillic"),
    "cp1253": later("Greek"),
    "cp1255": later("Hebrew"),
    "cp1256": later("Arabic"),
    "cp1258": later("Vietnamese"),
    "cp874": later("Thai"),
    "gb18030": later("Simplified Chinese"),
    "cp950": later("Traditional Chinese"),
    "cp932": later("Japanese"),
    "cp949": later("Korean"),
    "mac-roman": "Macintosh",
    "cp850": "MS-DOS",
    "utf-16-le": "Unicode (UTF-16)",
}
"""Those that the window offers. The command line takes any that Python knows."""

_WORKBOOK_SIGNS: Final = (b"PK", b"\xd0\xcf")
_KEPT_AS_TEXT: Final = re.compile(r"'(?=[=+\-@\d])")
_INVISIBLE: Final = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))


@dataclass(frozen=True, slots=True)
class Sheet:
    """One way to see rows in a file: a workbook's sheet, or text split at one separator."""

    top: Sequence[list[str]]
    """Enough rows to find the headings."""
    rows: Callable[[], list[list[str]]]
    name: str = ""
    encoding: str = ""
    layout: Layout | None = None
    """Set if a layout's own pattern found the rows."""


def read_sheets(path: Path, kind: Kind, encoding: str = "") -> list[Sheet]:
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(tr("It is larger than {} MB. Split it.").format(LARGEST_FILE >> 20))
    data = path.read_bytes()
    if data.startswith(_WORKBOOK_SIGNS):
        return [_whole(rows, name=name) for name, rows in read_workbook(path).items()]
    text, encoding = _decode(data, encoding)
    for layout in layouts(kind):
        if layout.line and re.search(layout.line, text[:2000]):
            return [_whole(list(_found(layout.line, text)), "", encoding, layout)]
    if re.match(r'\s*\[?\s*\{\s*"', text):
        return [_whole(_objects(text), encoding=encoding)]
    tops = {mark: list(islice(_reader(text[:100_000], mark), 2 * TITLE_ROWS)) for mark in ",;\t|"}
    return [Sheet(top, partial(_records, text, mark), "", encoding) for mark, top in tops.items()]


def clean(cell: str) -> str:
    """Return a cell without what spreadsheets and web pages leave in and around it."""
    cell = tidy(cell if cell.isascii() and cell.isprintable() else cell.translate(_INVISIBLE))
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]  # How some programs keep Excel from dropping an ID's zeros.
    return cell[1:] if _KEPT_AS_TEXT.match(cell) else cell


def clean_code(cell: str) -> str:
    """Clean an ID or a number, which may have been marked as text or given a decimal point."""
    return re.sub(r"^'|^(\d+)\.0$", r"\1", clean(cell))


def _whole(
    rows: list[list[str]], name: str = "", encoding: str = "", layout: Layout | None = None
) -> Sheet:
    return Sheet(rows[: 2 * TITLE_ROWS], lambda: rows, name, encoding, layout)


def _decode(data: bytes, encoding: str) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Among every code page, a few names are too little to go on. Excel uses the PC's own.
    own = locale.getencoding()
    legacy = "cp1252" if re.search("utf|ascii|ansi_x|65001", own.lower()) else own
    if encoding and not search_function(encoding.lower()):
        raise UserError(tr('"{}" is not an encoding.').format(encoding))
    allowed = [encoding] if encoding else ["utf_8", "utf_16", legacy]
    readable = from_bytes(data, cp_isolation=allowed, threshold=10, preemptive_behaviour=False)
    decoded = min(readable, key=lambda match: not match.encoding.startswith("utf"), default=None)
    if decoded is None or "\0" in str(decoded)[:20]:
        raise UnclearEncoding(
            tr('It holds bytes that are not text in {}. Save it as "CSV UTF-8" or as XLSX.').format(
                encoding or f"UTF-8, {legacy}"
            )
        )
    # Fixed-width exports fill their names up with NULs.
    return str(decoded).replace("\0", ""), decoded.encoding


class UnclearEncoding(UserError):
    """The file may be readable once the user has named its encoding."""


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _records(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        # A stray quote swallows the rows after it, up to and including this last one.
        rows += _reader(f"{text}\n\0", separator)
        if rows.pop() == ["\0"]:
            return rows
    except csv.Error:
        pass
    raise UserError(tr("Row {} opens a quotation mark that is never closed.").format(len(rows) + 1))


def _found(pattern: str, text: str) -> Iterator[list[str]]:
    """A line that the pattern misses becomes a row of one cell, to be refused and reported."""
    rows = re.compile(pattern)
    for line in text.splitlines():
        yield from map(list, rows.findall(line) or [[line.strip("[], ")]])


def _objects(text: str) -> list[list[str]]:
    """Return a JSON array of objects, or one object to a line, as a table."""
    try:
        lines = ",".join(filter(str.strip, text.splitlines()))
        objects = json.loads(text if text.lstrip().startswith("[") else f"[{lines}]")
        names = list(dict.fromkeys(name for one in objects for name in one.keys() if name))  # noqa: SIM118
    except (ValueError, AttributeError, RecursionError) as error:
        raise UserError(tr("It is not a list of JSON objects ({}).").format(error)) from error
    if len(names) * len(objects) > len(text):
        raise UserError(tr("Its JSON objects do not have the same keys."))
    cells = ([one.get(name) for name in names] for one in objects)
    return [names, *(["" if cell is None else str(cell) for cell in row] for row in cells)]
