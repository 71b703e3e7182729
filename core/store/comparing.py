"""Comparing a site with a backup of it, which is attached as `other`."""

from collections.abc import Collection
from typing import Final

from facedesk.core.store import log
from facedesk.core.store.database import Store
from facedesk.core.store.schema import Table, tables

RECORDS: Final = ("people", "punches", "corrections", "visits")
HISTORY: Final = ("audit", "erasures", "cleared_entries", "confirmations")
"""A restore only ever adds to these."""
_NOT_WITHDRAWN: Final = {
    "person": "person NOT IN (SELECT source FROM main.merges)",
    "import": "coalesce(import, '') NOT IN (SELECT id FROM main.imports WHERE state != 'done')",
}


def count_records(store: Store) -> dict[str, int]:
    """Return how many people, punches, corrections and visits there are, in any format."""
    return {name: store.value(f"SELECT count(*) FROM {name}") for name in RECORDS}


def is_empty(store: Store) -> bool:
    return not any(store.value(f"SELECT 1 FROM {name} LIMIT 1") for name in RECORDS)


def count_only_ours(store: Store) -> dict[str, int]:
    """Return how many people, punches, corrections and visits are not in the backup."""
    sql = "SELECT count(*) FROM main.{} AS ours WHERE NOT {}"
    return {
        table.name: store.value(sql.format(table.name, has_like(table, "other", table.key)))
        for table in tables(store)
        if table.name in RECORDS
    }


def only_copies(store: Store) -> set[tuple[str, str]]:
    """Return (table, key) for each record that the backup has and this site has lost.

    What was erased or deleted on purpose is not lost. Here the backup may be of any format.
    """
    found: set[tuple[str, str]] = set()
    for table in log.shared_tables(store).values():
        sql = "SELECT name FROM pragma_table_info(?, 'other')"
        theirs = {name for (name,) in store.db.execute(sql, (table.name,))}
        is_record = table.name in ("people", "visits") or "person" in table.columns
        is_face = "generation" in table.columns and table.name != "consents"
        is_record &= not is_face and table.name not in (*HISTORY, "credentials")
        if is_record and set(table.key) <= theirs:
            key = f"json_array({', '.join(table.key)})"
            tests = [test for column, test in _NOT_WITHDRAWN.items() if column in theirs]
            rows = " AND ".join((only_theirs(table), *tests))
            found.update(
                store.db.execute(
                    f"SELECT ?1, gone FROM (SELECT {key} AS gone FROM ({rows})) "
                    "WHERE NOT EXISTS (SELECT 1 FROM main.clocks WHERE name = ?1 AND key = gone "
                    "AND field = '-')",
                    (table.name,),
                )
            )
    return found


def has_like(table: Table, database: str, columns: Collection[str]) -> str:
    """Return SQL that asks whether the row `ours` has its like in a database."""
    same = " AND ".join(f"theirs.{column} IS ours.{column}" for column in columns)
    return f"EXISTS (SELECT 1 FROM {database}.{table.name} AS theirs WHERE {same})"


def only_theirs(table: Table) -> str:
    """Return SQL for the rows of the backup whose key the site lacks."""
    return (
        f"SELECT * FROM other.{table.name} AS ours WHERE NOT {has_like(table, 'main', table.key)}"
    )
