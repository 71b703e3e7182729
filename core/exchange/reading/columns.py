"""Finding a file's headings, and deciding which column holds what."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Final

from facedesk.core.exchange.reading.layouts import (
    Kind,
    Layout,
    key,
    layout_with,
    layouts,
    meanings,
    spellings,
    words,
)
from facedesk.core.exchange.reading.tables import TITLE_ROWS, Sheet, clean, clean_code
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

SAMPLE_ROWS: Final = 2000
TIME_FIELDS: Final = (
    *("in", "break_start", "break_end", "out"),
    *("in2", "out2", "in3", "out3", "in4", "out4"),
)
"""The times in a row for a shift, in the order in which they happen."""

_MAY_BE_EMPTY: Final = ("id", "name", "department", "status", "email", "first_day")
"""Exports carry such columns even if nobody filled them in, so the next likeliest is taken."""
_HIDDEN: Final = "••••"


@dataclass(slots=True)
class Table:
    """The rows under the headings, each numbered as a spreadsheet would, and none too short."""

    kind: Kind
    headings: list[str]
    numbers: list[int]
    rows: list[list[str]]
    layout: Layout
    encoding: str
    spilling: set[int]
    """The numbers of the rows that have more cells than there are headings."""
    places: dict[str, int] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    """The columns that the user named, now or for an earlier file."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_shifts(self) -> bool:
        """Is there a row for each shift, rather than for each punch?"""
        return "in" in self.places or "out" in self.places

    @property
    def signature(self) -> str:
        """The same for every file of this layout."""
        return sha256(" ".join([self.kind, *map(key, self.headings)]).encode()).hexdigest()

    def title(self, place: int) -> str:
        return self.headings[place] or str(place + 1)

    def values(self, place: int) -> list[str]:
        """Return the filled cells at the top of a column."""
        return [cell for row in self.rows[:SAMPLE_ROWS] if (cell := clean_code(row[place]))]

    def sample(self, count: int) -> list[list[str]]:
        """Return the first rows to show, without passwords, PINs or badges."""
        secret = set(words("{passwords}, {pin}, {badge}"))
        hidden = {place for place, heading in enumerate(self.headings) if key(heading) in secret}
        hidden |= {self.places.get("pin", -1), self.places.get("badge", -1)}
        hidden -= {self.places.get("id")}
        return [
            [_HIDDEN if row[at] and at in hidden else clean(row[at]) for at in range(len(row))]
            for row in (row[: len(self.headings)] for row in self.rows[:count])
        ]


def find_table(sheets: Sequence[Sheet], kind: Kind, named: Collection[str] = ()) -> Table:
    """Return the table under the row with the most headings that are known, or `named`."""
    starts = [
        (_score(kind, cells, named), -order, -at, sheet)
        for order, sheet in enumerate(sheets)
        for at, cells in enumerate(sheet.top[:TITLE_ROWS])
        if "".join(cells).strip()
    ]
    if not starts:
        raise UserError(tr("It is empty."))
    fitting = [start for start in starts if start[0][0] > 1]
    if fitting and sheets[0].name:
        starts = [start for start in fitting if start[1] == fitting[0][1]]
    (known, _), _, at, sheet = max(starts, key=lambda start: start[:3])
    table = _table(sheet, kind, -at, known)
    for other in dict.fromkeys(start[3].name for start in fitting if start[3].name != sheet.name):
        table.notes.append(
            tr('Sheet "{}" was read, and sheet "{}" was not.').format(sheet.name, other)
        )
    return table


def assign(table: Table, chosen: Mapping[str, str]) -> None:
    """Fill in `places`. `chosen` gives a field's heading or number, or "" to leave it unread."""
    spelled = spellings(table.kind, table.layout)
    if unknown := chosen.keys() - spelled.keys():
        message = tr('There is no field "{}". The fields are: {}.')
        raise UserError(message.format(min(unknown), ", ".join(spelled)))
    places = table.places = {
        n: _named(table, n, heading) for n, heading in chosen.items() if heading
    }
    keys = _numbered(table.headings)
    for name in (name for name in spelled if name not in chosen):
        found = [keys.index(word) for word in spelled[name] if word in keys]
        found = [place for place in found if place not in places.values()]
        if (place := _best(table, name, found)) is not None:
            places[name] = place
            if f"{keys[place]}2" in keys and name not in (*TIME_FIELDS, "half"):
                _check_not_doubled(table, place)
    if table.kind == "punches":
        _find_halves(table, chosen)


def unused(table: Table) -> list[str]:
    places = set(table.places.values())
    return [name for place, name in enumerate(table.headings) if name and place not in places]


def quoted(texts: Collection[str]) -> str:
    return ", ".join(f'"{text[:40]}"' for text in list(texts)[:60])


def _score(kind: Kind, cells: Sequence[str], named: Collection[str]) -> tuple[int, int]:
    """Count the fields that a row names, and then its cells."""
    keys = {key(cell[:100]) for cell in cells} - {""}
    fields = [name for name, known in spellings(kind, Layout()).items() if keys.intersection(known)]
    # "Check in" and "Card" are also what the rows of a file with no headings say.
    dated = any(re.search(r"\d:\d\d|\d\d[-/.]\d\d?[-/.]\d", cell) for cell in cells)
    known = 0 if dated else len(fields) + 2 * len(keys & set(map(key, named)))
    width = sum(bool(cell.strip()) for cell in cells)
    return known if width > 1 else 0, width


def _table(sheet: Sheet, kind: Kind, at: int, known: int) -> Table:
    rows, first = sheet.rows(), sheet.top[at]
    headless = sheet.layout or _headless(kind, first)
    if headless or (known < 2 and any(re.search(r"\d:\d\d", cell) for cell in first)):
        layout = headless or Layout()
        # The widest row was found, but the rows above it may be data as well.
        at = next(
            n for n, row in enumerate(sheet.top) if n == at or re.search(r"\d:\d\d", str(row))
        )
        width = max(map(len, sheet.top))
        headings, first, start = [*layout.headings, *[""] * width][:width], [], at
    else:
        layout, start = layout_with(kind, first), at + 1
        headings = [clean(cell) for cell in first if cell.strip() or not layout.ragged]
        if layout.ragged and not _lines_up(headings, rows[start : start + 5]):
            headings = list(map(clean, first))
    numbers = [
        number
        for number, row in enumerate(rows[start:], start + 1)
        if row != first and "".join(row).strip()
    ]
    rows, width, spilling = [rows[number - 1] for number in numbers], len(headings), set()
    for number, row in zip(numbers, rows, strict=True):
        if len(row) != width:
            if "".join(row[width:]).strip():
                spilling.add(number)
            row += [""] * (width - len(row))
    return Table(kind, headings, numbers, rows, layout, sheet.encoding, spilling)


def _lines_up(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    return not any("".join(row[len(headings) :]).strip() for row in rows)


def _headless(kind: Kind, row: Sequence[str]) -> Layout | None:
    for layout in layouts(kind):
        pairs = zip(layout.cells, map(clean, row), strict=False)
        if 0 < len(layout.cells) <= len(row) and all(re.fullmatch(*pair) for pair in pairs):
            return layout
    return None


def _numbered(headings: Sequence[str]) -> list[str]:
    """Return the headings' keys. A second "In" becomes "in2"."""
    keys = list(map(key, headings))
    return [
        f"{one}{keys[: at + 1].count(one)}" if one in keys[:at] else one
        for at, one in enumerate(keys)
    ]


def _named(table: Table, name: str, heading: str) -> int:
    tests: list[Callable[[int, str], bool]] = [
        lambda _, text: text == clean(heading),
        lambda _, text: key(text) == key(heading) != "",
        lambda place, _: str(place + 1) == heading,
    ]
    places = (at for test in tests for at, text in enumerate(table.headings) if test(at, text))
    if (place := next(places, None)) is None:
        message = tr('No column is headed "{}". The headings are: {}.')
        raise UserError(message.format(heading, quoted(list(filter(None, table.headings)))))
    if name != "pin" and key(table.headings[place]) in words("{passwords}"):
        raise UserError(tr('The column "{}" is never read.').format(table.headings[place]))
    return place


def _best(table: Table, name: str, places: Sequence[int]) -> int | None:
    if name == "direction":
        return _direction_column(table, places)
    filled = [place for place in places if name in _MAY_BE_EMPTY and table.values(place)]
    return next(iter([*filled, *places]), None)


def _direction_column(table: Table, places: Sequence[int]) -> int | None:
    """Prefer a column that has both ins and outs. "Type" or "Status" may mean something else."""
    known = meanings("direction") | meanings("state_number")
    ranked: list[tuple[bool, int, int]] = []
    for place in places:
        cells = {key(cell).lstrip("0") or "0" for cell in set(table.values(place))}
        said = set(map(known.get, cells))
        # Numbers with no 0, the plain check-in, are those of clocks, or of fingers and cards.
        both = said >= {"in", "out"} and ("0" in cells or not all(map(str.isdecimal, cells)))
        vague = key(table.headings[place]) in words("{maybe_direction}")
        if said - {None} or not vague:
            ranked.append((both, -len(ranked), place))
    return max(ranked)[2] if ranked else None


def _check_not_doubled(table: Table, place: int) -> None:
    for other, heading in enumerate(table.headings):
        if key(heading) == key(table.headings[place]) and table.values(other) != table.values(
            place
        ):
            table.places = {name: at for name, at in table.places.items() if at != place}
            raise UnclearColumns(tr('Two columns are headed "{}".').format(heading), table)


def _find_halves(table: Table, chosen: Mapping[str, str]) -> None:
    """A column of AM and PM belongs to a time, whatever its heading."""
    places = table.places
    if "half" in chosen:
        return
    headed = places.pop("half", None)
    for place in _halves(table):
        after_out = "out" in places and place > places["out"]
        places.setdefault("out_half" if after_out else "half", place)
    if headed is not None and headed not in places.values():
        places["half"] = headed


def _halves(table: Table) -> Iterator[int]:
    for place, heading in enumerate(table.headings):
        if place not in table.places.values() and key(heading) not in words("{shifts}"):
            said = {key(row[place]) for row in table.rows[:SAMPLE_ROWS]} - {""}
            if said and said <= {"am", "pm"}:
                yield place


class UnclearColumns(UserError):
    """The file can be read once the user has said which column holds what."""

    def __init__(self, message: str, table: Table, field: str = "") -> None:
        super().__init__(message)
        self.table, self.field = table, field
