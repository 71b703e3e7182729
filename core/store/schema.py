"""Format 2: the tables in resources/schema, and the triggers that log every write to them.

Triggers keep the change log, so no write can forget it or commit without it. Once released, the
format never changes: add a migration instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final, Literal

from facedesk.core.store.database import Store
from facedesk.resources import RESOURCES

BLANKED: Final = "***"
FREE_TEXT: Final = ("host", "author", "approver", "reason", "note", "signer", "kept_at", "file")
"""A column that can name someone other than its row's `person` must have one of these names."""

_LOGGING: Final = "NOT (SELECT paused FROM log_state)"
_TICK: Final = """UPDATE log_state SET clock = max(
    CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER),
    (SELECT coalesce(max(clock), 0) + 1 FROM clocks WHERE name = '{name}' AND key = {key}));"""
_STAMP: Final = """INSERT INTO clocks
SELECT '{name}', {key}, '{field}', clock, coalesce((SELECT value FROM desk WHERE name = 'id'), '')
FROM log_state WHERE {when} ON CONFLICT DO UPDATE SET clock = excluded.clock, desk = excluded.desk;
"""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    sharing: Literal["local", "set", "fields"]
    topics: tuple[str, ...]
    columns: tuple[str, ...]
    key: tuple[str, ...]

    @property
    def free_text(self) -> list[str]:
        return [column for column in self.columns if column in FREE_TEXT]


def tables(store: Store) -> list[Table]:
    found = []
    for name, sharing, topics in store.db.execute("SELECT * FROM tables").fetchall():
        rows = store.db.execute("SELECT name, pk FROM pragma_table_info(?)", (name,)).fetchall()
        key = tuple(column for column, place in sorted(rows, key=lambda row: row[1]) if place)
        columns = tuple(column for column, _ in rows)
        found.append(Table(name, sharing, tuple(topics.split()), columns, key))
    return found


def create_tables(store: Store) -> None:
    for path in sorted((RESOURCES / "schema").glob("*.sql")):
        store.db.executescript(path.read_text("utf-8"))


def create_triggers(store: Store) -> None:
    for table in tables(store):
        for topic in table.topics:
            store.db.execute("INSERT OR IGNORE INTO revisions VALUES (?, 0)", (topic,))
        for trigger in (*_revising(table), *_logging(table)):
            store.db.execute(f"CREATE TRIGGER {trigger}")


@contextmanager
def unlogged(store: Store) -> Iterator[None]:
    """A transaction for what other desks know already, or work out for themselves."""
    with store.transaction():
        paused = store.value("SELECT paused FROM log_state")
        store.db.execute("UPDATE log_state SET paused = TRUE")
        yield
        store.db.execute("UPDATE log_state SET paused = ?", (paused,))


@contextmanager
def without_triggers(store: Store, table: str = "%") -> Iterator[None]:
    """Within a transaction, write to one table or all with no guard, no log and no revision."""
    sql = "SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name LIKE ?"
    triggers = store.db.execute(sql, (table,)).fetchall()
    for name, _ in triggers:
        store.db.execute(f'DROP TRIGGER main."{name}"')
    yield
    for _, definition in triggers:
        store.db.execute(definition)


def _revising(table: Table) -> Iterator[str]:
    topics = ", ".join(f"'{topic}'" for topic in table.topics)
    for event in ("insert", "update", "delete") if topics else ():
        yield (
            f"{table.name}_{event}_revises AFTER {event} ON {table.name} BEGIN "
            f"UPDATE revisions SET number = number + 1 WHERE topic IN ({topics}); END"
        )


def _logging(table: Table) -> Iterator[str]:
    def log(row: str, stamps: dict[str, str]) -> str:
        name = table.name
        key = f"json_array({', '.join(f'{row}.{column}' for column in table.key)})"
        clocks = [_STAMP.format(name=name, key=key, field=f, when=w) for f, w in stamps.items()]
        tick = _TICK.format(name=name, key=key) if clocks else ""
        return f"INSERT INTO changes (name, key) VALUES ('{name}', {key}); {tick}{''.join(clocks)}"

    def trigger(label: str, event: str, body: str, when: str = "TRUE") -> str:
        return (
            f"{table.name}_{label}_is_logged AFTER {event} ON {table.name} "
            f"WHEN {_LOGGING} AND ({when}) BEGIN {body} END"
        )

    if table.sharing == "set":
        yield trigger("insert", "insert", log("new", {}))
        if table.free_text:
            yield trigger("blanking", f"update OF {', '.join(table.free_text)}", log("new", {}))
    if table.sharing == "fields":
        inserted, deleted = log("new", {"*": "TRUE"}), log("old", {"-": "TRUE"})
        moved = " OR ".join(f"old.{column} IS NOT new.{column}" for column in table.key)
        yield trigger("insert", "insert", inserted)
        yield trigger("delete", "delete", deleted)
        yield trigger("new_key", "update", deleted + inserted, moved)
        changed = {c: f"old.{c} IS NOT new.{c}" for c in table.columns if c not in table.key}
        if changed:
            # Changing a row's only value is the same as inserting it anew.
            body = log("new", changed) if len(changed) > 1 else inserted
            when = f"NOT ({moved}) AND ({' OR '.join(changed.values())})"
            yield trigger("update", "update", body, when)
