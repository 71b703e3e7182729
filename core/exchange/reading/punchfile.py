"""A file's rows as punches, person by person."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, tzinfo
from functools import cache
from operator import itemgetter
from typing import Final

from facedesk.core.exchange.reading.changes import Change, Choices, RowOutcome, refusal, spilling
from facedesk.core.exchange.reading.columns import TIME_FIELDS, Table
from facedesk.core.exchange.reading.holding import Found, Refused
from facedesk.core.exchange.reading.identity import WHO, whose
from facedesk.core.exchange.reading.shifts import lists_times, read_list, read_shift
from facedesk.core.exchange.reading.states import read_states
from facedesk.core.exchange.reading.tables import clean, clean_code
from facedesk.core.exchange.reading.times import (
    ORDER_WORDS,
    DateOrder,
    Times,
    date_order,
    read_date,
    split,
    written_time,
)
from facedesk.core.people.directory import Directory
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress

_ROWS_A_STEP: Final = 5000


@dataclass(slots=True)
class PunchFile:
    """`found` and `refused` are by staff ID. `changes` reports the rows that gave no punch."""

    found: defaultdict[str, list[Found]] = field(default_factory=lambda: defaultdict(list))
    refused: defaultdict[str, list[Refused]] = field(default_factory=lambda: defaultdict(list))
    changes: list[Change] = field(default_factory=list)
    several_a_row: bool = False


def read_punches(
    table: Table, roster: Directory, zone: tzinfo, choices: Choices, progress: Progress
) -> PunchFile:
    """Raise `UnclearDates` if the order of day and month is neither chosen nor proved."""
    places, read = table.places, PunchFile()
    order = choices.dates or date_order(_dates(table), table.layout.dates)
    in_utc = any("utc" in table.headings[places[n]].lower() for n in ("time", "in") if n in places)
    times = Times(UTC if in_utc else zone, order)
    table.notes.append(tr("Times without an offset were read in {}.").format(times.zone))
    if order:
        table.notes.append(tr("Order of dates: {}.").format(tr(ORDER_WORDS[order])))
    who: list[str] = [name for name in WHO if name in places]
    naming = itemgetter(*(places[name] for name in (*who, who[0])))

    @cache
    def person(cells: Sequence[str]) -> str | UserError:
        named = dict(zip(who, map(clean, cells), strict=False))
        try:
            same = choices.same.get(clean_code(cells[0]))
            return whose(named, roster, table.layout, same).id
        except UserError as error:
            return error.with_traceback(None)

    def refuse(number: int, row: list[str], error: UserError) -> None:
        owner = person(naming(row))
        known = isinstance(owner, str)
        read.changes.append(refusal(number, str(owner) if known else _label(row, table), error))
        for person_id in [str(owner)] if known else _might_be(row, table, roster):
            read.refused[person_id].append(Refused(number, _date_of(row, table, order)))

    shifts = table.has_shifts
    listed = places.keys() >= {"date", "time"} and lists_times(table.values(places["time"]))
    read.several_a_row = shifts or listed
    stated = "direction" in places and not read.several_a_row
    states = read_states(table, times) if stated else None
    state, found, spills, placed = places.get("direction", 0), read.found, table.spilling, 0
    for number, row in _watched(table, progress):
        owner = person(naming(row))
        try:
            if spills and number in spills:
                raise spilling()
            if shifts:
                cells = {name: clean(row[at]) for name, at in places.items()}
                punches, has_break = read_shift(cells, times, table.title(places.get("break", 0)))
                if not punches:
                    no_times = tr("The row has no time worked.")
                    read.changes.append(
                        Change(number, _label(row, table), RowOutcome.UNCHANGED, no_times)
                    )
                    continue
            if not isinstance(owner, str):
                refuse(number, row, owner)
            elif shifts:
                found[owner] += [(time, number, direction) for time, direction in punches]
                placed += has_break
            elif listed:
                found[owner] += [
                    (at, number, None) for at in read_list(*written_time(row, places), times)
                ]
            elif states is None or row[state] in states:
                time = times.read(*written_time(row, places))
                found[owner].append((time, number, states[row[state]] if states else None))
            else:
                message = tr('The direction must be in, out, break or blank, not "{}".')
                raise UserError(message.format(clean(row[state])[:40]))
        except UserError as error:
            refuse(number, row, error)
    if placed:
        note = tr("Breaks with a length but no time are placed in the middle of their shift: {}.")
        table.notes.append(note.format(placed))
    return read


def _watched(table: Table, progress: Progress) -> Iterator[tuple[int, list[str]]]:
    for start in range(0, len(table.rows), _ROWS_A_STEP):
        progress(start, len(table.rows))
        step = slice(start, start + _ROWS_A_STEP)
        yield from zip(table.numbers[step], table.rows[step], strict=True)


def _dates(table: Table) -> list[tuple[int, str]]:
    """Return each distinct date as written, with the first row that has it."""
    dates: dict[str, int] = {}
    for name in table.places.keys() & {"date", "out_date", "time", *TIME_FIELDS}:
        cells = map(itemgetter(table.places[name]), reversed(table.rows))
        least = 0 if name.endswith("date") else len("09.10.11")
        days = [split(cell)[0] or (cell if len(cell) > least else "") for cell in cells]
        dates |= zip(days, reversed(table.numbers), strict=True)
    return sorted((number, clean(text)) for text, number in dates.items())


def _label(row: list[str], table: Table) -> str:
    cells = (clean_code(row[table.places[name]]) for name in WHO if name in table.places)
    return next(filter(None, cells), "")


def _might_be(row: list[str], table: Table, roster: Directory) -> set[str]:
    """Return the IDs of those whom a row that names nobody for certain may still be about."""
    cells = [clean_code(row[table.places[name]]) for name in WHO if name in table.places]
    people = [one for cell in cells for one in (*roster.all_called(cell), roster.with_id(cell))]
    people.append(roster.with_other_zeros(cells[0]))
    return {person.id for person in people if person}


def _date_of(row: list[str], table: Table, order: DateOrder | None) -> date | None:
    for name in (name for name in ("date", "time", *TIME_FIELDS) if name in table.places):
        cell = clean(row[table.places[name]])
        for text in (cell, split(cell)[0], cell.partition(" ")[0]):
            with suppress(UserError):
                return read_date(text, order)
    return None
