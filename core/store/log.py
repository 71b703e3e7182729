"""Rows as desks exchange them: reading them from the change log, and merging them in.

Merging is the same in any order and any number of times, so desks that have seen the same rows hold
the same site.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final, NamedTuple, TypeAlias

from msgspec.msgpack import encode

from facedesk.core.store.database import Store
from facedesk.core.store.schema import BLANKED, Table, tables

Values: TypeAlias = tuple[Any, ...]
Stamp: TypeAlias = tuple[int, str]
"""A clock's reading, and the desk that read it."""

_NEVER: Final[Stamp] = (0, "")


class Version(NamedTuple):
    """A row of a table whose rows change. `values` is None if it was deleted.

    `born` is when it was inserted or deleted, and `edits` is when fields were changed after that.
    """

    key: str
    values: Values | None
    born: Stamp
    edits: dict[str, Stamp]


Row: TypeAlias = Any
"""A `Version` or, where rows are only ever added, just the values."""


def shared_tables(store: Store) -> dict[str, Table]:
    """Return the tables that travel, first those that others' rows depend on."""
    shared = [table for table in tables(store) if table.sharing != "local"]
    shared.sort(key=lambda table: (table.name != "erasures", "person" in table.columns, table.name))
    return {table.name: table for table in shared}


def merged(table: Table, ours: Row, theirs: Row) -> Row:
    """Return what two copies of a row come to.

    Where no clock decides, the blanker or shorter value does, so that an erasure holds.
    """
    if table.sharing == "set":
        erasable = table.columns if table.name == "audit" else table.free_text
        return tuple(
            max(our, their, key=_blankness) if column in erasable else our
            for column, our, their in zip(table.columns, ours, theirs, strict=True)
        )
    if ours.born != theirs.born or ours.values is None or theirs.values is None:
        return max(ours, theirs, key=lambda version: (version.born, version.values is None))
    values, edits = [], {}
    for column, our, their in zip(table.columns, ours.values, theirs.values, strict=True):
        mine, other = ours.edits.get(column, _NEVER), theirs.edits.get(column, _NEVER)
        values.append(
            min(our, their, key=_brevity) if mine == other else our if mine > other else their
        )
        if max(mine, other) > _NEVER:
            edits[column] = max(mine, other)
    return Version(ours.key, tuple(values), ours.born, edits)


def newest_change(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(number), 0) FROM changes"))


def oldest_change(store: Store) -> int:
    return int(store.value("SELECT coalesce(min(number), 0) FROM changes"))


def count_changes(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM changes"))


def changed_rows(store: Store, limit: int) -> tuple[int, dict[str, list[Row]]]:
    """Return the number of the last change read, and the rows that the changes name, by table."""
    with store.snapshot():
        sql = "SELECT * FROM changes ORDER BY number LIMIT ?"
        changes = store.db.execute(sql, (limit,)).fetchall()
        keys: dict[str, dict[str, None]] = {}
        for _, name, key in changes:
            keys.setdefault(name, {})[key] = None
        shared = shared_tables(store) if changes else {}
        found = {
            name: [row for key in keys[name] if (row := _read(store, table, key))]
            for name, table in shared.items()
            if name in keys
        }
    return changes[-1][0] if changes else 0, found


def drop_changes(store: Store, up_to: int) -> None:
    store.db.execute("DELETE FROM changes WHERE number <= ?", (up_to,))


def log_all(store: Store, table: Table) -> None:
    """Put every row of a table in the change log."""
    key = f"json_array({', '.join(table.key)})"
    store.db.execute(
        f"INSERT INTO changes (name, key) SELECT '{table.name}', {key} FROM {table.name}"
    )


def is_unused(store: Store, table: Table) -> bool:
    """Has the table neither rows nor a trace of deleted ones?"""
    sql = f"SELECT 1 FROM {table.name} UNION ALL SELECT 1 FROM clocks WHERE name = ? LIMIT 1"
    return not store.value(sql, table.name)


def all_rows(store: Store, table: Table, order: str | None) -> Iterator[Row]:
    """Yield every row of a table, deleted ones too, in the order of a column if one is given."""
    ordered = f"ORDER BY {order}" if order else ""
    if table.sharing == "set":
        yield from store.db.execute(f"SELECT * FROM {table.name} {ordered}")
        return
    keys = store.db.execute(
        f"SELECT json_array({', '.join(table.key)}) FROM {table.name} "
        "UNION SELECT key FROM clocks WHERE name = ? AND field = '-'",
        (table.name,),
    ).fetchall()
    yield from filter(None, (_read(store, table, key) for (key,) in keys))


def count_rows(store: Store, table: Table) -> int:
    return int(store.value(f"SELECT count(*) FROM {table.name}"))


def distinct_values(store: Store, table: Table, column: str) -> list[str]:
    return [value for (value,) in store.db.execute(f"SELECT DISTINCT {column} FROM {table.name}")]


def our_copy(store: Store, table: Table, row: Row) -> Row | None:
    """Return this desk's copy of a row, or None if it has none."""
    if table.sharing == "fields":
        return _read(store, table, row.key)
    return _values(store, table, [row[table.columns.index(column)] for column in table.key])


def merge_rows(store: Store, table: Table, rows: Sequence[Row]) -> int:
    """Merge in rows from elsewhere, and return how many changed anything. Call it `unlogged`."""
    if table.sharing == "set":
        sql = f"INSERT OR IGNORE INTO {table.name} VALUES ({', '.join('?' * len(table.columns))})"
        added = store.db.conn.executemany(sql, rows).rowcount
        return added + (_blank(store, table, rows) if added < len(rows) else 0)
    changed = 0
    for theirs in rows:
        ours = _read(store, table, theirs.key)
        result = merged(table, ours, theirs) if ours else theirs
        if result != ours:
            _write(store, table, ours, result)
            changed += 1
    return changed


def empty_tables(store: Store, names: Iterable[str]) -> None:
    """Take out rows and their history, as if they had never been written. Call it `unlogged`."""
    for name in names:
        store.db.execute(f"DELETE FROM {name}")
        store.db.execute("DELETE FROM clocks WHERE name = ?", (name,))
        store.db.execute("DELETE FROM changes WHERE name = ?", (name,))


@contextmanager
def indexed_afterwards(store: Store, name: str, kept: str) -> Iterator[None]:
    """Within a transaction, fill a table and only then sort it into its indexes, but for one."""
    sql = (
        "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql NOTNULL"
    )
    indexes = [row for row in store.db.execute(sql, (name,)) if row[0] != kept]
    for index, _ in indexes:
        store.db.execute(f"DROP INDEX {index}")
    yield
    for _, definition in indexes:
        store.db.execute(definition)


def outside_writes(store: Store) -> int:
    """Return a number that moves whenever another connection commits."""
    return int(store.value("PRAGMA data_version"))


def _blank(store: Store, table: Table, rows: Sequence[Values]) -> int:
    """Take an erased person's name out of rows that came here before another desk did that."""
    changed = 0
    for column in table.free_text:
        place = table.columns.index(column)
        for theirs in (row for row in rows if _blankness(row[place])):
            ours = our_copy(store, table, theirs)
            if ours and _blankness(theirs[place]) > _blankness(ours[place]):
                key = [theirs[table.columns.index(part)] for part in table.key]
                sql = f"UPDATE {table.name} SET {column} = ? WHERE {_where(table)}"
                changed += store.db.execute(sql, (theirs[place], *key)).rowcount
    return changed


def _blankness(value: object) -> float:
    return math.inf if value in (None, "", BLANKED) else str(value).count(BLANKED)


def _brevity(value: object) -> tuple[bool, int, bytes]:
    packed = encode(value)
    return value is not None, len(packed), packed


def _where(table: Table) -> str:
    return " AND ".join(f"{column} = ?" for column in table.key)


def _values(store: Store, table: Table, key: Sequence[Any]) -> Values | None:
    sql = f"SELECT * FROM {table.name} WHERE {_where(table)}"
    return next(iter(store.db.conn.execute(sql, key).fetchall()), None)


def _read(store: Store, table: Table, key: str) -> Row | None:
    values = _values(store, table, json.loads(key))
    if table.sharing == "set":
        return values
    sql = "SELECT field, clock, desk FROM clocks WHERE name = ? AND key = ?"
    rows = store.db.conn.execute(sql, (table.name, key))
    stamps = {field: (clock, desk) for field, clock, desk in rows}
    inserted, deleted = stamps.get("*", _NEVER), stamps.get("-", _NEVER)
    if values is None:
        # A row that an erasure took leaves no trace, since every desk erases it for itself.
        return Version(key, None, deleted, {}) if deleted > inserted else None
    edits = {name: stamps[name] for name in table.columns if stamps.get(name, _NEVER) > inserted}
    return Version(key, values, inserted, edits)


def _write(store: Store, table: Table, ours: Version | None, new: Version) -> None:
    name, key, run = table.name, json.loads(new.key), store.db.conn.execute
    if new.values is None:
        run(f"DELETE FROM {name} WHERE {_where(table)}", key)
    elif ours is None or ours.values is None:
        run(f"INSERT INTO {name} VALUES ({', '.join('?' * len(new.values))})", new.values)
    else:
        columns = zip(table.columns, ours.values, new.values, strict=True)
        if changed := {column: value for column, old, value in columns if old != value}:
            fields = ", ".join(f"{column} = ?" for column in changed)
            run(f"UPDATE {name} SET {fields} WHERE {_where(table)}", (*changed.values(), *key))
    run("DELETE FROM clocks WHERE name = ? AND key = ?", (name, new.key))
    stamps = new.edits | {"-" if new.values is None else "*": new.born}
    store.db.conn.executemany(
        "INSERT INTO clocks VALUES (?, ?, ?, ?, ?)",
        ((name, new.key, field, *stamp) for field, stamp in stamps.items() if stamp > _NEVER),
    )
