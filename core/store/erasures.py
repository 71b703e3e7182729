"""The list of erasures, and deleting whatever it rules out."""

from collections.abc import Collection, Iterable
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from facedesk.core.store import names
from facedesk.core.store.database import Store
from facedesk.core.store.schema import tables, unlogged

Scope: TypeAlias = Literal["face", "person"]

GENERATION: Final = "(SELECT count(*) FROM erasures WHERE person = ?1 AND scope = 'face')"
"""SQL for the generation of new face data, for the person whose UUID is the first parameter."""

_ERASED: Final = "(SELECT person FROM erasures WHERE scope = 'person')"
_OUTDATED: Final = """person IN (SELECT person FROM erasures) AND generation <
    (SELECT count(*) FROM erasures WHERE person = {0}.person AND scope = 'face')"""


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


def repeat_erasures(store: Store, listed: Iterable[Erasure]) -> int:
    """Apply to a database the erasures that it does not list yet. Return how many found someone."""
    seen = {erasure.receipt for erasure in erasures_in(store)}
    unseen = [erasure for erasure in dict.fromkeys(listed) if erasure.receipt not in seen]
    if not unseen:
        return 0
    found = sum(bool(store.value("SELECT 1 FROM people WHERE uuid = ?", e.person)) for e in unseen)
    with store.transaction():
        add_erasures(store, unseen)
        enforce_erasures(store)
    return found


def enforce_erasures(store: Store) -> None:
    """Delete all that the erasures rule out. Call it whenever rows have come from elsewhere."""
    with store.transaction():
        sql = f"SELECT uuid, id, name FROM people WHERE uuid IN {_ERASED}"
        for uuid, person_id, name in store.db.execute(sql).fetchall():
            names.forget(store, uuid, person_id, [name])
        with unlogged(store):
            _delete_erased(store)


def cleared_entries(store: Store) -> set[tuple[str, int]]:
    return set(store.db.execute("SELECT desk, number FROM cleared_entries"))


def people_in(store: Store) -> set[str]:
    """Return the UUIDs of those on the roster, and of those who were merged into one of them."""
    rows = store.db.execute("SELECT uuid FROM people UNION SELECT source FROM merges")
    return {uuid for (uuid,) in rows}


def has_id(store: Store, person_id: str) -> bool:
    """Has anyone this staff ID? This can be asked of any format."""
    return bool(store.value("SELECT 1 FROM people WHERE id = ?", person_id))


def name_of(store: Store, uuid: str) -> str | None:
    name: str | None = store.value("SELECT name FROM people WHERE uuid = ?", uuid)
    return name


def other_records(store: Store, uuid: str, but: Collection[str]) -> dict[str, list[dict[str, Any]]]:
    """Return a person's rows from every table that has any, except those named in `but`."""
    found = {}
    for table in tables(store):
        if "person" in table.columns and table.name not in but:
            columns = ", ".join(column for column in table.columns if column != "person")
            sql = f"SELECT {columns or 'person'} FROM {table.name} WHERE person = ?"
            found[table.name] = list(store.db.query(sql, [uuid]))
    return {name: rows for name, rows in found.items() if rows}


def unswept(store: Store) -> set[str]:
    """Return the receipts of the erasures whose bytes may still be in this desk's files."""
    return {receipt for (receipt,) in store.db.execute("SELECT receipt FROM unswept")}


def mark_swept(store: Store, receipts: set[str]) -> None:
    with store.transaction():
        store.db.conn.executemany("DELETE FROM unswept WHERE receipt = ?", zip(receipts))


def _delete_erased(store: Store) -> None:
    for table in tables(store):
        if "person" in table.columns and table.name not in ("erasures", "audit"):
            store.db.execute(f"DELETE FROM {table.name} WHERE person IN {_ERASED}")
        if "generation" in table.columns and table.name != "consents":
            store.db.execute(f"DELETE FROM {table.name} WHERE {_OUTDATED.format(table.name)}")
    store.db.executescript(f"""
        DELETE FROM people WHERE uuid IN {_ERASED};
        DELETE FROM expiry_notices WHERE person NOT IN (SELECT person FROM shots);
        UPDATE audit SET person_id = NULL, detail = NULL, salt = NULL
        WHERE salt IS NOT NULL AND (person IN {_ERASED} OR (desk, number) IN cleared_entries);
        UPDATE consents SET (ended, ended_by) = (
            SELECT time, reason FROM erasures WHERE person = consents.person AND scope = 'face'
            ORDER BY time DESC, rowid DESC LIMIT 1)
        WHERE ended IS NULL AND {_OUTDATED.format("consents")}""")
