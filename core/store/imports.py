"""The history of imports, and the rows that each wrote.

An import's punches and corrections have IDs that start like its own, so they lie side by side in
the index: quick to write, and quick to find again.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Final, Literal, NamedTuple, TypeAlias
from uuid import uuid4

from facedesk.core.records.punch import Basis, Direction
from facedesk.core.store.database import Store
from facedesk.core.store.punches import moment, seconds
from facedesk.core.store.schema import tables

Kind: TypeAlias = Literal["roster", "punches"]
State: TypeAlias = Literal["writing", "done", "undone", "abandoned"]

_SHARED: Final = 28
"""How much of the import's UUID its rows share. The rest counts them."""
_ITS_OWN: Final = f"id BETWEEN substr(?1, 1, {_SHARED}) AND substr(?1, 1, {_SHARED}) || 'g'"
_FIELDS: Final = (
    *("id", "name", "department", "active", "language"),
    *("payroll_id", "first_day", "last_day"),
)
_BELONGINGS: Final = ("schedules", "past_departments", "credentials", "aliases")
_NO_RECORDS: Final = (*_BELONGINGS, "audit", "erasures", "import_edits", "punches")


@dataclass(frozen=True, slots=True)
class Import:
    """`number` counts the imports in the order in which this desk learned of them."""

    number: int
    id: str
    kind: Kind
    state: State
    file: str
    rows: int
    time: datetime
    author: str
    desk: str


class Run(NamedTuple):
    """Punches of one person, direction and basis. They are numbered from `first` on."""

    person: str
    direction: Direction | None
    basis: Basis
    first: int
    times: Sequence[int]


def all_imports(store: Store) -> list[Import]:
    rows = store.db.execute("SELECT * FROM imports ORDER BY rowid").fetchall()
    return [
        Import(number, key, kind, state, file, count, moment(time), author, desk)
        for number, (key, kind, state, file, count, time, author, desk) in enumerate(rows, 1)
    ]


def begin(store: Store, kind: Kind, file: str, rows: int, now: datetime) -> str:
    key, author = str(uuid4()), store.operator.name if store.operator else ""
    with store.transaction():
        store.db.execute(
            "INSERT INTO imports VALUES (?, ?, 'writing', ?, ?, ?, ?, ?)",
            (key, kind, file, rows, seconds(now), author, store.desk_id),
        )
    return key


def set_state(store: Store, key: str, state: State) -> None:
    with store.transaction():
        store.db.execute("UPDATE imports SET state = ? WHERE id = ?", (state, key))


def row_id(key: str, number: int) -> str:
    return f"{key[:_SHARED]}{number:08x}"


@contextmanager
def writing_many(store: Store) -> Iterator[None]:
    """Within the block, commits do not wait for the disk. The first one after it saves them all."""
    store.db.execute("PRAGMA cache_size = -32768")
    store.db.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY")
    try:
        yield
    finally:
        store.db.executescript("PRAGMA synchronous = FULL; PRAGMA temp_store = DEFAULT")


def add_punches(store: Store, key: str, zone: str, runs: Sequence[Run]) -> None:
    # One statement, because each keeps a copy of every page that it touches.
    with store.transaction():
        store.db.execute(
            "WITH runs (person, direction, basis, first, times) AS MATERIALIZED ("
            "  SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
            "  json_extract(value, '$[2]'), json_extract(value, '$[3]'),"
            "  json_extract(value, '$[4]') FROM json_each(?1)) "
            "INSERT INTO punches "
            "(id, person, time, zone, direction, basis, method, clock_set_back, desk, import) "
            f"SELECT printf('%.{_SHARED}s%08x', ?2, first + key), person, value, ?3, direction, "
            "basis, 'import', FALSE, ?4, ?2 "
            "FROM runs CROSS JOIN json_each(times) "
            "WHERE EXISTS (SELECT 1 FROM people WHERE uuid = person)",
            (json.dumps(runs), key, zone, store.desk_id),
        )


def add_replacements(
    store: Store, key: str, replaced: Sequence[tuple[str, str]], reason: str, now: datetime
) -> None:
    """Void each punch in favour of one that this import added."""
    store.db.conn.executemany(
        "INSERT INTO corrections (id, person, voided, added, author, reason, time, zone, desk) "
        "SELECT id, person, ?1, id, (SELECT author FROM imports WHERE id = import), ?3, ?4, zone, "
        "desk FROM punches WHERE id = ?2",
        ((old, new, reason, seconds(now)) for old, new in replaced),
    )


def recorded(store: Store, person: str, first: int, last: int) -> list[tuple[Any, ...]]:
    """Return (time, direction, ID, imported, voided) for a person's punches, voided ones too."""
    return store.db.execute(
        "SELECT time, direction, id, method = 'import', "
        "EXISTS (SELECT 1 FROM corrections WHERE voided = punches.id) FROM punches "
        "WHERE person = ? AND time BETWEEN ? AND ? "
        "AND (import IS NULL OR import NOT IN (SELECT id FROM imports WHERE state != 'done'))",
        (person, first, last),
    ).fetchall()


def withdrawn(store: Store) -> list[str]:
    rows = store.db.execute("SELECT id FROM imports WHERE state IN ('undone', 'abandoned')")
    return [key for (key,) in rows]


def delete_replacements(store: Store, key: str) -> None:
    store.db.execute(f"DELETE FROM corrections WHERE {_ITS_OWN}", (key,))


def delete_punches(store: Store, key: str, limit: int = -1) -> int:
    """Delete punches of a withdrawn import. One that a correction names stays, but never counts."""
    with store.transaction():
        return store.db.execute(
            f"DELETE FROM punches WHERE rowid IN (SELECT rowid FROM punches WHERE {_ITS_OWN} AND "
            "NOT EXISTS (SELECT 1 FROM corrections WHERE voided = punches.id) LIMIT ?2)",
            (key, limit),
        ).rowcount


def corrected_by_hand(store: Store, key: str) -> int:
    """Return how many of an import's punches were changed since, into punches that still count."""
    sql = (
        "SELECT count(*) FROM corrections JOIN standing_punches AS new ON new.id = added "
        f"WHERE new.import IS NULL AND {_ITS_OWN.replace('id', 'voided', 1)}"
    )
    return int(store.value(sql, key))


def details(store: Store, person: str) -> dict[str, Any]:
    """Return all that a roster can change about a person, in a form that JSON keeps."""
    sql = f"SELECT {', '.join(_FIELDS)} FROM people WHERE uuid = ?"
    found: dict[str, Any] = next(store.db.query(sql, [person]), {})
    for table in _BELONGINGS if found else ():
        rows = store.db.execute(f"SELECT * FROM {table} WHERE person = ? ORDER BY 1, 2", [person])
        found[table] = [list(row) for row in rows]
    return found


def put_belongings(store: Store, person: str, wanted: Mapping[str, Any]) -> None:
    """Put back the rows that `details` returned."""
    for table in wanted.keys() & _BELONGINGS:
        store.db.execute(f"DELETE FROM {table} WHERE person = ?", (person,))
        for row in wanted[table]:
            store.db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def add_edit(
    store: Store, key: str, person: str, old: Mapping[str, Any] | None, new: Mapping[str, Any]
) -> None:
    sql = "INSERT INTO import_edits VALUES (?, ?, ?, ?)"
    store.db.execute(sql, (key, person, None if old is None else json.dumps(old), json.dumps(new)))


def edits(store: Store, key: str) -> list[tuple[str, dict[str, Any] | None, dict[str, Any]]]:
    rows = store.db.execute("SELECT person, old, new FROM import_edits WHERE import = ?", (key,))
    return [(person, old and json.loads(old), json.loads(new)) for person, old, new in rows]


def with_records(store: Store, *, or_credentials: bool = False) -> set[str]:
    """Return the UUIDs of the people who have time records or have been enrolled."""
    sql = f"SELECT uuid FROM people WHERE {_has_records(store, 'people.uuid')}"
    sql += " OR uuid IN (SELECT person FROM credentials)" if or_credentials else ""
    return {person for (person,) in store.db.execute(sql)}


def delete_people(store: Store, people: Sequence[str]) -> None:
    for table in tables(store):
        if "person" in table.columns and table.sharing != "set":
            store.db.conn.executemany(f"DELETE FROM {table.name} WHERE person = ?", zip(people))
    store.db.conn.executemany("DELETE FROM people WHERE uuid = ?", zip(people))


def bring_back_people(store: Store) -> None:
    """An undo removed someone whom another desk had meanwhile enrolled or checked in."""
    store.db.execute(
        "INSERT OR IGNORE INTO people (uuid, id, name, department, active, label, search) "
        "SELECT person, id, id, '', TRUE, person, lower(id) FROM ("
        "  SELECT person, json_extract(new, '$.id') AS id FROM import_edits WHERE old IS NULL"
        "  AND import IN (SELECT id FROM imports WHERE state = 'undone')) AS gone "
        "WHERE person NOT IN (SELECT uuid FROM people UNION SELECT source FROM merges) "
        f"AND ({_has_records(store, 'gone.person')})"
    )


def chosen_columns(store: Store, headings: str) -> dict[str, str]:
    chosen = store.value("SELECT chosen FROM import_columns WHERE headings = ?", headings)
    return dict(json.loads(chosen or "{}"))


def remember_columns(store: Store, headings: str, chosen: Mapping[str, str]) -> None:
    with store.transaction():
        store.db.execute(
            "INSERT INTO import_columns VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET chosen = excluded.chosen",
            (headings, json.dumps(chosen)),
        )


def _has_records(store: Store, person: str) -> str:
    shared = (t.name for t in tables(store) if "person" in t.columns and t.sharing != "local")
    names = ["standing_punches", *(name for name in shared if name not in _NO_RECORDS)]
    tests = [f"EXISTS (SELECT 1 FROM {name} WHERE person = {person})" for name in names]
    return " OR ".join([*tests, f"{person} IN (SELECT target FROM merges)"])
