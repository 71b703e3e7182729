"""Taking rows from a backup, table by table, whatever tables the format has.

Each function expects the backup to be attached as `other`, and to be of the same format.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from facedesk.core.records.text import folded
from facedesk.core.store import log
from facedesk.core.store.comparing import HISTORY, has_like, only_theirs
from facedesk.core.store.database import Store
from facedesk.core.store.schema import Table, tables, unlogged, without_triggers

_KEYS: Final = {"face key": ("shots", "templates"), "pin key": ("credentials", "operators")}
_FOLLOW_THE_SITE: Final = ("templates", "days_in_use", "expiry_notices", "last_seen")
"""Local tables that describe the site's records rather than this computer."""
_HAS_OWNER: Final = {"templates": "shot IN (SELECT uuid FROM main.shots)"}


@dataclass(frozen=True, slots=True)
class Newer:
    """What a backup has and the site lacks: versions by table, and tables with rows in waiting."""

    versions: dict[Table, list[log.Row]]
    waiting: list[Table]


def site_tables(store: Store) -> list[Table]:
    """Return the tables that a restore concerns, each after those that it depends on."""
    local = [table for table in tables(store) if table.name in _FOLLOW_THE_SITE]
    return [*log.shared_tables(store).values(), *local]


def find_newer(store: Store, copy: Store, gaps: Collection[str] | None = None) -> Newer:
    """Compare the two, which is slow and needs no lock. With `gaps`, fill only those tables."""
    here = {uuid for (uuid,) in store.db.execute("SELECT uuid FROM people")}
    unreadable = {
        table
        for key, locked in _KEYS.items()
        if store.fact(key) not in ("", copy.fact(key))
        for table in locked
    }

    def is_wanted(table: Table, row: log.Version) -> bool:
        ours = log.our_copy(store, table, row)
        if gaps is not None:
            return ours is None
        if table.name == "site" and row.values and row.values[0] in _KEYS:
            return not store.fact(row.values[0]) and bool(copy.value("SELECT 1 FROM shots"))
        if row.born[0] or row.edits:
            return ours is None or log.merged(table, ours, row) != ours
        # Format 1 kept no clocks, so nothing says that a badge or a shot was removed on purpose.
        owner = dict(zip(table.columns, row.values or (), strict=False)).get("person")
        return ours is None and owner not in here

    newer = Newer({}, [])
    for table in site_tables(store):
        if table.name in unreadable:
            continue
        if table.sharing != "fields":
            store.db.execute(f"DROP TABLE IF EXISTS temp.newer_{table.name}")
            store.db.execute(f"CREATE TEMP TABLE newer_{table.name} AS {only_theirs(table)}")
            newer.waiting.append(table)
        elif gaps is None or table.name in gaps:
            rows = log.all_rows(copy, table, None)
            newer.versions[table] = [row for row in rows if is_wanted(table, row)]
    return newer


def take_newer(store: Store, newer: Newer) -> None:
    """Save what `find_newer` found."""
    with unlogged(store):
        for table, rows in newer.versions.items():
            log.merge_rows(store, table, rows)
        for table in newer.waiting:
            _add(store, table, f"SELECT * FROM newer_{table.name}")
            store.db.execute(f"DELETE FROM newer_{table.name}")


def prefer_backup(store: Store) -> None:
    """Where a row that never changes reads differently in a damaged file, trust the backup."""
    # In format 1, an audit entry that was cleared no longer says whom it was about.
    compared = {"punches": "TRUE", "corrections": "TRUE", "audit": "salt IS NOT NULL"}
    with without_triggers(store):
        for table in (it for it in tables(store) if it.name in compared):
            known, same = (has_like(table, "other", it) for it in (table.key, table.columns))
            where = f"{compared[table.name]} AND {known} AND NOT {same}"
            store.db.execute(f"DELETE FROM main.{table.name} AS ours WHERE {where}")


def mend_clocks(store: Store, gaps: Collection[str]) -> None:
    """Replace clocks that were lost: the backup's for rows that are as it has them, else new ones.

    A row with no clock would give way to any older copy of itself.
    """
    store.db.execute("INSERT OR IGNORE INTO main.clocks SELECT * FROM other.clocks")
    clock = max(
        time.time_ns() // 1_000_000, (store.value("SELECT max(clock) FROM clocks") or 0) + 1
    )
    for table in (it for it in tables(store) if it.sharing == "fields"):
        same = has_like(table, "other", table.columns)
        changed = f"SELECT * FROM main.{table.name} AS ours WHERE NOT {same}"
        deleted = {} if table.name in gaps else {"-": only_theirs(table)}
        for field, rows in ({"*": changed} | deleted).items():
            key = f"json_array({', '.join(table.key)})"
            sql = f"REPLACE INTO main.clocks SELECT ?, {key}, ?, ?, ? FROM ({rows})"
            store.db.execute(sql, (table.name, field, clock, store.desk_id))


def put_back(store: Store) -> None:
    """Return the site's settings, and people's names, to the backup's.

    Someone who has enrolled since keeps their name, since their face was saved under it.
    """
    store.db.conn.create_function("folded", 1, folded)
    store.db.executescript("""
        DELETE FROM main.settings WHERE name NOT IN (SELECT name FROM other.settings);
        INSERT INTO main.settings SELECT * FROM other.settings WHERE TRUE
        ON CONFLICT DO UPDATE SET value = excluded.value;
        UPDATE main.people AS ours SET name = theirs.name,
            search = folded(theirs.name || char(10) || ours.id || char(10) || ours.department)
        FROM other.people AS theirs WHERE theirs.uuid = ours.uuid AND theirs.name != ours.name
        AND ours.uuid NOT IN (
            SELECT person FROM main.shots WHERE uuid NOT IN (SELECT uuid FROM other.shots))""")


def newest_rows(store: Store) -> dict[str, int]:
    """Return where the tables end that a running desk adds to."""
    sql = "SELECT coalesce(max(rowid), 0) FROM {}"
    return {name: store.value(sql.format(name)) for name in ("punches", "corrections", "visits")}


def replace_rows(store: Store, ends: dict[str, int], *, same_site: bool) -> None:
    """Make the rows the backup's. Those past `ends` stay, and so do the people they belong to."""
    late = {name: f"rowid > {end}" for name, end in ends.items()}
    owners = [
        f"SELECT person FROM main.{name} WHERE {late[name]}" for name in late.keys() - {"visits"}
    ]
    if owners:
        late["people"] = (
            f"uuid IN ({' UNION '.join(owners)}) AND uuid NOT IN (SELECT uuid FROM other.people)"
        )
    growing = (*HISTORY, "templates", "days_in_use") if same_site else ("erasures",)
    face_key = store.fact("face key")
    clocks = next(table for table in tables(store) if table.name == "clocks")
    with without_triggers(store):
        for table in (*site_tables(store), clocks):
            if table.name not in growing:
                store.db.execute(
                    f"DELETE FROM main.{table.name} AS ours WHERE NOT "
                    f"{has_like(table, 'other', table.columns)} "
                    f"AND NOT ({late.get(table.name, 'FALSE')})"
                )
            _add(store, table, only_theirs(table))
    if same_site and not store.value("SELECT 1 FROM main.shots"):
        # The faces that were dropped can then be restored beside any that are enrolled later.
        store.set_fact("face key", face_key)
    touch(store)
    store.db.execute("INSERT OR IGNORE INTO main.unswept SELECT receipt FROM main.erasures")


def take_desk(store: Store, gaps: Collection[str]) -> None:
    """Fill the gaps in this desk's own facts and settings from one of its own backups."""
    for table in tables(store):
        if table.name in gaps and table.name.startswith(("desk", "hub_")):
            _add(store, table, only_theirs(table))


def touch(store: Store) -> None:
    """Have every open window read everything again."""
    store.db.execute("UPDATE main.revisions SET number = number + 1")


def _add(store: Store, table: Table, rows: str) -> int:
    where = _HAS_OWNER.get(table.name, "TRUE")
    sql = f"INSERT OR IGNORE INTO main.{table.name} SELECT * FROM ({rows}) WHERE {where}"
    return store.db.execute(sql).rowcount
