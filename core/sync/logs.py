"""Reading the desks' logs from the hub, and adding to this desk's."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from msgspec.msgpack import encode

from facedesk.core.store import desks, log
from facedesk.core.store.database import Store
from facedesk.core.store.desks import Position
from facedesk.core.store.log import Row
from facedesk.core.store.schema import Table
from facedesk.core.sync.applying import Inbox
from facedesk.core.sync.entries import SUBJECTS, Entry, Sealer, subject
from facedesk.core.sync.hub import Hub, View
from facedesk.core.system.progress import Progress

_MOST_CHANGES: Final = 5000
_MOST_BYTES: Final = 4 << 20


class LogReplaced(Exception):
    """A log is not the one that this desk was reading: the hub was emptied or put back."""


class LogDamaged(Exception):
    """An entry at the hub is missing, or is not as its desk sealed it."""


class Holdings:
    """The rows that the hub has, as 8-byte hashes, for the tables in which this desk has any."""

    def __init__(self, store: Store, tables: Iterable[Table]) -> None:
        self.tables = [table for table in tables if not log.is_unused(store, table)]
        self._hashes = {table.name: array("q") for table in self.tables}

    def add(self, table: Table, rows: list[Row]) -> None:
        if table.name in self._hashes:
            self._hashes[table.name].extend(hash(encode(row)) for row in rows)

    def test_for(self, table: Table) -> Callable[[Row], bool]:
        hashes = array("q", sorted(self._hashes[table.name]))

        def is_known(row: Row) -> bool:
            place = bisect_left(hashes, wanted := hash(encode(row)))
            return place < len(hashes) and hashes[place] == wanted

        return is_known


class Logs:
    """`sent` and `received` count rows, leaving out those that the desk had already."""

    def __init__(self, store: Store, hub: Hub, sealer: Sealer, progress: Progress) -> None:
        self._store, self._hub, self._sealer, self._progress = store, hub, sealer, progress
        self._tables = sealer.tables
        self.sent = self.received = 0

    def read(
        self, view: View, positions: dict[str, Position], held: Holdings | None = None
    ) -> None:
        """Take in all that follows `positions`, and move them on."""
        if positions.keys() - view.desks.keys():
            raise LogReplaced
        ahead = {desk: found.head for desk, found in view.desks.items()}
        total = sum(head.number - positions.get(d, Position()).number for d, head in ahead.items())
        inbox, done, is_damaged = Inbox(self._store, self._tables), 0, False
        try:
            for desk, head in ahead.items():
                position = positions.get(desk, Position())
                if head != position and head.number <= position.number:
                    raise LogReplaced
                for entry in self._hub.entries(desk, position.number, head.number):
                    opened = self._sealer.rows(entry)
                    is_damaged |= not opened or entry.number != position.number + 1
                    if entry.previous != position.mark and not is_damaged:
                        raise LogReplaced
                    position = entry.position
                    if opened:
                        # After damage no position is kept, so that it is met again until mended.
                        inbox.add(*opened, {} if is_damaged else {desk: position})
                        if held:
                            held.add(*opened)
                    self._progress(done := done + 1, total)
                is_damaged |= position != head
                positions[desk] = position
            inbox.commit()
        finally:
            self.received += inbox.changed
        if is_damaged:
            raise LogDamaged

    def send_changes(self, position: Position) -> Position:
        store = self._store
        while (changes := log.changed_rows(store, _MOST_CHANGES))[0]:
            last, found = changes
            batches = [
                (table, sorted(rows, key=lambda row: subject(table, row) or ""))
                for table, rows in ((self._tables[name], rows) for name, rows in found.items())
            ]
            position = self._append(position, batches)
            with store.transaction():
                desks.put_position(store, store.desk_id, position)
                log.drop_changes(store, last)
                for table, rows in batches:
                    self._note_removals(table, rows)
        return position

    def send_missing(self, position: Position, held: Holdings) -> None:
        """Send every row of which the hub has no copy just like this desk's."""
        store, done = self._store, 0
        total = sum(log.count_rows(store, table) for table in held.tables)

        def missing(table: Table) -> Iterator[Row]:
            nonlocal done
            is_known = held.test_for(table)
            for row in log.all_rows(store, table, SUBJECTS.get(table.name)):
                if (done := done + 1) % 1000 == 0:
                    self._progress(min(done, total), total)
                if not is_known(row):
                    yield row

        with store.snapshot():
            position = self._append(position, ((table, missing(table)) for table in held.tables))
        with store.transaction():
            desks.put_position(store, store.desk_id, position)

    def _append(
        self, position: Position, batches: Iterable[tuple[Table, Iterable[Row]]]
    ) -> Position:
        waiting: list[Entry] = []
        size = 0
        for entry, count in self._sealer.entries(self._store.desk_id, position, batches):
            if size > _MOST_BYTES:
                self._hub.append(waiting)
                waiting, size = [], 0
            waiting.append(entry)
            size += len(entry.sealed)
            self.sent += count
        if waiting:
            self._hub.append(waiting)
        return waiting[-1].position if waiting else position

    def _note_removals(self, table: Table, rows: list[Row]) -> None:
        if table.name == "erasures" and rows:
            desks.note_leftovers(self._store, self._tables, everywhere=True)
        elif table.sharing == "fields" and any(row.values is None for row in rows):
            desks.note_leftovers(self._store, [table.name], everywhere=True)
