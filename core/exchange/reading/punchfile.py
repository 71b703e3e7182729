"""A file's rows as punches, person by person."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, tzinfo
from functools import cache
from itertools import chain
from math import nan
from operator import itemgetter
from typing import Final

from facedesk.core.exchange.reading.changes import Change, Choices, RowOutcome, refusal, spilling
from facedesk.core.exchange.reading.columns import TIME_FIELDS, Table
from facedesk.core.exchange.reading.holding import Found, Refused
from facedesk.core.exchange.reading.identity import WHO, whose
from facedesk.core.exchange.reading.shifts import Shift, lists_times, read_list, read_shift
from facedesk.core.exchange.reading.states import read_states
from facedesk.core.exchange.reading.tables import clean, clean_code
from facedesk.core.exchange.reading.times import (
    ORDER_WORDS,
    DateOrder,
    Times,
    date_order,
    read_date,
    split,
    split_all,
    written_time,
)
from facedesk.core.people.directory import Directory
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress

_ROWS_A_STEP: Final = 50_000


class PunchFile:
    """`changes` reports the rows that gave no punch. The rest is by staff ID."""

    def __init__(self, table: Table, roster: Directory, zone: tzinfo, choices: Choices) -> None:
        """Raise `UnclearDates` if the order of day and month is neither chosen nor proved."""
        self.found: defaultdict[str, list[Found]] = defaultdict(list)
        self.estimated: defaultdict[str, set[int]] = defaultdict(set)
        self.refused: defaultdict[str, list[Refused]] = defaultdict(list)
        self.changes: list[Change] = []
        self._table, self._roster, self._same = table, roster, choices.same
        places = table.places
        order = choices.dates or date_order(_dates(table), table.layout.dates)
        headings = (table.headings[places[name]] for name in ("time", "in") if name in places)
        self._times = Times(UTC if "utc" in " ".join(headings).lower() else zone, order)
        table.notes.append(tr("Times without an offset were read in {}.").format(self._times.zone))
        if order:
            table.notes.append(tr("Order of dates: {}.").format(tr(ORDER_WORDS[order])))
        listed = places.keys() >= {"date", "time"} and lists_times(table.values(places["time"]))
        self.several_a_row = table.has_shifts or listed
        self._state = None if self.several_a_row else places.get("direction")
        self._states = {} if self._state is None else read_states(table, self._times)

    def read(self, progress: Progress) -> None:
        table, found, state, states = self._table, self.found, self._state, self._states
        # With one place, itemgetter would return a cell rather than a tuple.
        who = [table.places[name] for name in WHO if name in table.places] * 2
        owners = map(cache(self._owner), map(itemgetter(*who), table.rows))
        plain = not (self.several_a_row or table.spilling or "half" in table.places)
        times = chain.from_iterable(_plain_times(table, self._times if plain else None, progress))
        for number, row, owner, time in zip(table.numbers, table.rows, owners, times, strict=True):
            said = "" if state is None else row[state]
            # Nearly every row is this simple, and is worth the short cut.
            if isinstance(time, int) and isinstance(owner, str) and (said in states or not said):
                found[owner].append((time, number, states.get(said)))
            else:
                self._read_closely(number, row, owner)
        if breaks := sum(map(len, self.estimated.values())) // 2:
            note = tr("Breaks with a length but no time are placed mid-shift: {}.")
            table.notes.append(note.format(breaks))

    def _owner(self, cells: Sequence[str]) -> str | UserError:
        names = (name for name in WHO if name in self._table.places)
        named: dict[str, str] = dict(zip(names, map(clean, cells), strict=False))
        try:
            same = self._same.get(clean_code(cells[0]))
            return whose(named, self._roster, self._table.layout, same).id
        except UserError as error:
            return error.with_traceback(None)

    def _read_closely(self, number: int, row: list[str], owner: str | UserError) -> None:
        label = owner if isinstance(owner, str) else _label(row, self._table)
        try:
            if number in self._table.spilling:
                raise spilling()
            punches, estimated = self._punches(row)
        except UserError as error:
            problem = error if isinstance(owner, str) else owner
        else:
            if not punches:
                nothing = tr("The row has no time worked.")
                self.changes.append(Change(number, label, RowOutcome.UNCHANGED, nothing))
                return
            if isinstance(owner, str):
                self.found[owner] += [(time, number, direction) for time, direction in punches]
                self.estimated[owner].update(estimated)
                return
            problem = owner
        self.changes.append(refusal(number, label, problem))
        for one in [owner] if isinstance(owner, str) else _might_be(row, self._table, self._roster):
            self.refused[one].append(Refused(number, _date_of(row, self._table, self._times.order)))

    def _punches(self, row: list[str]) -> Shift:
        table, places = self._table, self._table.places
        if table.has_shifts:
            cells = {name: clean(row[at]) for name, at in places.items()}
            return read_shift(cells, self._times, table.title(places.get("break", 0)))
        if self.several_a_row:
            return Shift([(at, None) for at in read_list(*written_time(row, places), self._times)])
        state = "" if self._state is None else row[self._state]
        if state and state not in self._states:
            message = tr('The direction must be in, out, break or blank, not "{}".')
            raise UserError(message.format(clean(state)[:40]))
        return Shift([(self._times.read(*written_time(row, places)), self._states.get(state))])


def _plain_times(table: Table, times: Times | None, progress: Progress) -> Iterator[list[float]]:
    """Yield the rows' times some at a time, with NaN for each that has to be read on its own."""
    places = table.places
    for start in range(0, len(table.rows), _ROWS_A_STEP):
        progress(start, len(table.rows))
        rows = table.rows[start : start + _ROWS_A_STEP]
        if times and "time" in places:
            cells = list(map(itemgetter(places["time"]), rows))
            days = (
                list(map(itemgetter(places["date"]), rows))
                if "date" in places
                else [""] * len(rows)
            )
            yield times.read_plain(cells, days)
        else:
            yield [nan] * len(rows)


def _dates(table: Table) -> list[tuple[int, str]]:
    """Return each distinct date as written, with the first row that has it."""
    dates: dict[str, int] = {}
    for name in table.places.keys() & {"date", "out_date", "time", *TIME_FIELDS}:
        cells = list(map(itemgetter(table.places[name]), reversed(table.rows)))
        days = split_all(cells)[0]
        if not all(days):
            least = 0 if name.endswith("date") else len("09.10.11")
            days = [
                day or cell * (len(cell) > least) for day, cell in zip(days, cells, strict=True)
            ]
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
