"""The list of erasures, and deleting whatever it rules out."""

from collections.abc import Iterable
from typing import Final, Literal, NamedTuple, TypeAlias

from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.store.schema import tables, unlogged
from facedesk.core.store.visitors import forget_host
from facedesk.core.system.language import tr

Scope: TypeAlias = Literal["face", "person"]

GENERATION: Final = "(SELECT count(*) FROM erasures WHERE person = ?1 AND scope = 'face')"
"""SQL for the generation of new face data, for the person whose UUID is the first parameter."""

_ERASED: Final = "(SELECT person FROM erasures WHERE scope = 'person')"
_OUTDATED: Final = """person IN (SELECT person FROM erasures) AND generation <
    (SELECT count(*) FROM erasures WHERE person = {0}.person AND scope = 'face')"""
_READER_WAIT_MS: Final = 5000


class Erasure(NamedTuple):
    receipt: str
    time: str
    scope: Scope
    reason: str
    person: str


def erasures_in(store: Store) -> list[Erasure]:
    return [Erasure(*row) for row in store.db.execute("SELECT * FROM erasures ORDER BY rowid")]


def add_erasures(store: Store, erasures: Iterable[Erasure]) -> None:
    store.db.conn.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?, ?, ?, ?)", erasures)


def enforce_erasures(store: Store) -> None:
    """Delete all that the erasures rule out. Call it whenever rows have come from elsewhere."""
    with unlogged(store):
        for (person_id,) in store.db.execute(f"SELECT id FROM people WHERE uuid IN {_ERASED}"):
            forget_host(store, person_id)
        for table in tables(store):
            if "person" in table.columns and table.name not in ("erasures", "audit"):
                store.db.execute(f"DELETE FROM {table.name} WHERE person IN {_ERASED}")
            if "generation" in table.columns and table.name != "consents":
                store.db.execute(f"DELETE FROM {table.name} WHERE {_OUTDATED.format(table.name)}")
        store.db.executescript(f"""
            DELETE FROM people WHERE uuid IN {_ERASED};
            DELETE FROM expiry_notices WHERE person NOT IN (SELECT person FROM shots);
            UPDATE audit SET person_id = NULL, detail = NULL, salt = NULL
            WHERE person IN {_ERASED} AND salt IS NOT NULL;
            UPDATE consents SET (ended, ended_by) = (
                SELECT time, reason FROM erasures WHERE person = consents.person AND scope = 'face'
                ORDER BY time DESC, rowid DESC LIMIT 1)
            WHERE ended IS NULL AND {_OUTDATED.format("consents")}""")


def unswept(store: Store) -> set[str]:
    """Return the receipts of the erasures whose bytes may still be in this desk's files."""
    return {receipt for (receipt,) in store.db.execute("SELECT receipt FROM unswept")}


def rewrite(store: Store, receipts: set[str]) -> None:
    """Write the file again without its free pages, and count these erasures as swept."""
    # secure_delete misses the stale copies of rows that SQLite leaves when it rebalances pages.
    store.db.vacuum()
    with Store(store.path) as own:
        # Punches wait while a checkpoint waits for a reader, so it must not wait long.
        own.db.execute(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
        if own.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StorageError(tr("Another program is reading the database."))
    with store.transaction():
        store.db.conn.executemany("DELETE FROM unswept WHERE receipt = ?", zip(receipts))
