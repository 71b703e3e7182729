"""Taking in other desks' rows, and putting right what follows from them."""

import time
from collections.abc import Iterable
from typing import Final

from facedesk.core.people.merging import enforce_merges_and_undos
from facedesk.core.store import arrivals, desks, imports, log
from facedesk.core.store.database import LOCK_POLL_SECONDS, Store
from facedesk.core.store.desks import Position
from facedesk.core.store.log import Row
from facedesk.core.store.schema import Table, unlogged

_BATCH_ROWS: Final = {"set": 1000, "fields": 200}
"""As many as take a few hundredths of a second, for which a punch may have to wait."""
_BATCH_ROWS_WHEN_JOINING: Final = {"set": 100_000, "fields": 2000}


class Inbox:
    """Gathers rows, and commits them in small batches together with how far each log was read."""

    def __init__(self, store: Store, tables: dict[str, Table]) -> None:
        self._store, self._tables = store, tables
        self._rows: dict[str, list[Row]] = {}
        self._positions: dict[str, Position] = {}
        self._fullness = 0.0
        self._limits = _BATCH_ROWS_WHEN_JOINING if store.db.conn.in_transaction else _BATCH_ROWS
        self.changed = 0

    def add(self, table: Table, rows: Iterable[Row], reached: dict[str, Position]) -> None:
        for row in rows:
            if self._fullness >= 1:
                self.commit(more_to_come=True)
            self._rows.setdefault(table.name, []).append(row)
            self._fullness += 1 / self._limits[table.sharing]
        self._positions |= reached

    def commit(self, *, more_to_come: bool = False) -> None:
        if not (self._rows or self._positions):
            return
        store = self._store
        with store.transaction():
            with unlogged(store):
                changed = {
                    name: log.merge_rows(store, table, self._rows[name])
                    for name, table in self._tables.items()
                    if name in self._rows
                }
            if any(changed.values()):
                self._follow_up({name: self._rows[name] for name in changed if changed[name]})
            for desk, position in self._positions.items():
                desks.put_position(store, desk, position)
        self.changed += sum(changed.values())
        self._rows, self._positions, self._fullness = {}, {}, 0.0
        if more_to_come:
            time.sleep(3 * LOCK_POLL_SECONDS)

    def _follow_up(self, rows: dict[str, list[Row]]) -> None:
        store = self._store
        people = {name: _people_in(self._tables[name], some) for name, some in rows.items()}
        if (
            rows.keys() <= {"punches", "confirmations"}
            and arrivals.are_on_roster(store, people.get("punches", ()))
            and not imports.withdrawn(store)
        ):
            return
        arrivals.note_new_faces(store, people.get("shots", ()))
        was_erased = arrivals.sweep_again(store, people)
        if was_erased or "erasures" in rows:
            desks.note_leftovers(store, self._tables, everywhere=was_erased)
        enforce_merges_and_undos(store)
        arrivals.settle_ids(store)
        if "people" in people:
            arrivals.refresh_people(store, people["people"])


def _people_in(table: Table, rows: list[Row]) -> set[str]:
    column = "uuid" if table.name == "people" else "person"
    if column not in table.columns or table.name == "erasures":
        return set()
    place = table.columns.index(column)
    present = rows if table.sharing == "set" else [row.values for row in rows if row.values]
    return {values[place] for values in present if values[place]}
