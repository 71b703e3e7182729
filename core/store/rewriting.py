"""Getting rid of the bytes of deleted rows.

secure_delete overwrites a deleted row, but not the stale copies that SQLite left behind whenever it
moved that row between pages. Only writing the pages anew does.
"""

import time
from contextlib import suppress
from typing import Final

from facedesk.core.store.database import DATABASE_NAME, LOCK_POLL_SECONDS, Store
from facedesk.core.store.failures import StorageError, explained
from facedesk.core.store.schema import Table, tables, without_triggers
from facedesk.core.system.language import tr

REWRITTEN_WHOLE = 30_000_000
"""Bytes. Punches would wait too long while a larger database was rewritten at once."""
READER_WAIT = 5.0
"""Seconds for which a reader may keep the old bytes in the log before the sweep gives up."""

_ONLY_NUMBERS: Final = ("punches", "changes", "clocks", "closed_hours")
"""Large tables that hold nothing but random IDs, times and figures."""
_PAUSE: Final = 5 * LOCK_POLL_SECONDS


def rewrite(store: Store) -> None:
    """Leave no trace of deleted names and faces in a database or its log."""
    with explained(store.path):
        if store.path.name == DATABASE_NAME and store.path.stat().st_size > REWRITTEN_WHOLE:
            _rewrite_by_table(store)
        else:
            store.db.vacuum()
    _restart_log(store)


def _rewrite_by_table(store: Store) -> None:
    # Emptying `shots` must not take the templates with it.
    store.db.execute("PRAGMA foreign_keys = OFF")
    try:
        for table in tables(store):
            if table.name not in _ONLY_NUMBERS:
                _rewrite_table(store, table)
                time.sleep(_PAUSE)
    finally:
        store.db.execute("PRAGMA foreign_keys = ON")


def _rewrite_table(store: Store, table: Table) -> None:
    name, columns = table.name, ", ".join(table.columns)
    if not store.value("SELECT wr FROM pragma_table_list(?)", name):
        columns = f"rowid, {columns}"
    with store.transaction(), without_triggers(store, name):
        store.db.executescript(f"""
            CREATE TEMP TABLE spare AS SELECT {columns} FROM {name};
            DELETE FROM {name};
            INSERT INTO {name} ({columns}) SELECT * FROM spare;
            DROP TABLE spare""")


def _restart_log(store: Store) -> None:
    """The first write after a full checkpoint starts the log again, with a new header."""
    old, deadline = _log_header(store), time.monotonic() + READER_WAIT
    while old and _log_header(store) == old:
        if time.monotonic() > deadline:
            raise StorageError(tr("Another program is reading the database."))
        store.checkpoint()
        with store.transaction():
            store.db.execute(f"PRAGMA user_version = {store.format}")
        if _log_header(store) == old:
            time.sleep(10 * _PAUSE)
    # Whoever restarted the log cuts it short as they commit.
    with store.transaction():
        pass


def _log_header(store: Store) -> bytes:
    with suppress(FileNotFoundError), store.log.open("rb") as log:
        return log.read(32)
    return b""
