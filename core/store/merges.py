"""Who was merged into whom, and handing one person's rows to another."""

from typing import Final

from facedesk.core.store.database import Store
from facedesk.core.store.erasures import GENERATION
from facedesk.core.store.schema import tables

_STAY_BEHIND: Final = ("erasures", "audit", "import_edits")
_WHOLE_OR_NOT_AT_ALL: Final = ("schedules", "past_departments")
"""Two people's dated rows, shuffled together, would be neither's history."""


def add_merge(store: Store, source: str, target: str) -> None:
    store.db.execute(
        "INSERT OR IGNORE INTO merges SELECT uuid, ?1, label, (SELECT coalesce(group_concat("
        "receipt), '') FROM erasures WHERE person IN (?1, ?2)) FROM people WHERE uuid = ?2",
        (target, source),
    )


def merged(store: Store) -> list[tuple[str, str, str]]:
    """Return each UUID that was merged away, with its label and the UUID that stands for it now.

    Desks that were apart may have merged one person two ways, or two people into each other. All
    who are linked are then one person: the lowest UUID of those left, or of all if none is left.
    """
    rows = store.db.execute("SELECT source, target, label FROM merges").fetchall()
    labels = {source: label for source, _, label in rows}
    groups: dict[str, set[str]] = {}
    for source, target, _ in rows:
        group = groups.get(source, {source}) | groups.get(target, {target})
        groups |= dict.fromkeys(group, group)
    return [
        (source, label, target)
        for source, label in labels.items()
        if (target := min(groups[source] - labels.keys() or groups[source])) != source
    ]


def merge_rival_targets(store: Store) -> None:
    """Two desks merged one person into two others, so by their word all three are one."""
    last = {source: target for source, _, target in merged(store)}
    rows = store.db.execute("SELECT source, target, id FROM merges JOIN people ON uuid = target")
    for source, target, person_id in rows.fetchall():
        if target not in last and last.get(source, target) != target:
            add_merge(store, target, last[source])
            add_alias(store, person_id, last[source])


def repeat_erasures_of_targets(store: Store) -> None:
    """A merge and an erasure that were made at different desks may arrive in either order."""
    sql = "INSERT OR IGNORE INTO erasures SELECT * FROM erasures_across_merges"
    while store.db.execute(sql).rowcount:
        pass


def bring_back(store: Store, person: str) -> None:
    """Two desks merged two people into each other, and so each took one off the roster."""
    store.db.execute(
        "INSERT OR IGNORE INTO people (uuid, id, name, department, active, label, search) "
        "SELECT source, alias, alias, '', TRUE, label, lower(alias) FROM merges JOIN aliases "
        "ON person IN (source, target) WHERE source = ? AND alias NOT LIKE '@%' ORDER BY alias",
        (person,),
    )


def is_on_roster(store: Store, person: str) -> bool:
    return bool(store.value("SELECT 1 FROM people WHERE uuid = ?", person))


def hand_over(store: Store, moves: list[tuple[str, str]]) -> None:
    """Give each target all but the face data of its source, and take the source off the roster."""
    for table in tables(store) if moves else ():
        name = table.name
        if "person" not in table.columns or "generation" in table.columns or name in _STAY_BEHIND:
            continue
        if "person" in table.key:
            # The change log follows a row by its key, so a new key needs a new row.
            columns = ", ".join("?2" if column == "person" else column for column in table.columns)
            sql = f"INSERT OR IGNORE INTO {name} SELECT {columns} FROM {name} WHERE person = ?1"
            if name in _WHOLE_OR_NOT_AT_ALL:
                sql += f" AND NOT EXISTS (SELECT 1 FROM {name} WHERE person = ?2)"
        else:
            sql = f"UPDATE OR IGNORE {name} SET person = ?2 WHERE person = ?1"
        store.db.conn.executemany(sql, moves)
        store.db.conn.executemany(f"DELETE FROM {name} WHERE person = ?1 AND ?2 != ?1", moves)
    store.db.conn.executemany("DELETE FROM people WHERE uuid = ?1 AND ?2 != ?1", moves)


def sealed_shots(store: Store, person: str) -> list[tuple[str, bytes, dict[str, bytes]]]:
    """Return each of a person's shots with its crop and its templates by model, all encrypted."""
    crops = "SELECT uuid, crop FROM shots WHERE person = ? ORDER BY rowid"
    rows = store.db.execute(crops, (person,))
    templates = "SELECT model, template FROM templates WHERE shot = ?"
    return [
        (shot, crop, dict(store.db.execute(templates, (shot,)))) for shot, crop in rows.fetchall()
    ]


def copy_shot(store: Store, shot: str, copy: str, person: str, crop: bytes) -> None:
    store.db.execute(
        f"INSERT OR IGNORE INTO shots SELECT ?2, ?1, {GENERATION}, time, ?3 FROM shots "
        "WHERE uuid = ?4",
        (person, copy, crop, shot),
    )


def hand_over_consents(store: Store, source: str, target: str) -> None:
    # A consent that has ended must not come to life among the target's generations.
    store.db.execute(
        f"UPDATE consents SET person = ?1, generation = iif(ended IS NULL, {GENERATION}, -1) "
        "WHERE person = ?2",
        (target, source),
    )


def hand_over_marks(store: Store, source: str, target: str) -> None:
    """Whoever looked like the source looks like the target. The two no longer mark each other."""
    pair = (target, source)
    for sql in (
        f"INSERT OR IGNORE INTO look_alikes SELECT ?1, other, {GENERATION} FROM look_alikes "
        "WHERE person = ?2 AND other != ?1",
        "INSERT OR IGNORE INTO look_alikes SELECT person, ?1, generation FROM look_alikes "
        "WHERE other = ?2 AND person != ?1",
        "DELETE FROM look_alikes WHERE ?2 IN (person, other) AND ?1 != ?2",
    ):
        store.db.execute(sql, pair)


def add_alias(store: Store, alias: str, person: str) -> None:
    store.db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (alias, person))


def aliases(store: Store) -> list[tuple[str, str]]:
    """Return each alias with the ID that its person has now."""
    sql = "SELECT alias, id FROM aliases JOIN people ON uuid = person"
    return store.db.execute(sql).fetchall()
