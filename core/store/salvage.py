"""Building a sound database out of whatever can still be read in a damaged one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from operator import contains
from pathlib import Path
from types import NoneType
from typing import Any, Final, TypeAlias

from facedesk.core.store import migrations
from facedesk.core.store.database import APPLICATION_ID, Store
from facedesk.core.store.garbled import drop_nonsense, outvote_punches, read_punch_indexes
from facedesk.core.store.pages import Page, Pages
from facedesk.core.store.schema import without_triggers

_TYPES: Final = {
    "TEXT": (str,),
    "INTEGER": (int,),
    "REAL": (float, int),
    "BLOB": (bytes,),
    "ANY": (str, int, float, bytes),
}
_NOT_NEEDED: Final = ("sqlite_", "tables", "revisions", "changes", "log_state")
_TELLING: Final = ("people_by_id", "people_in_order")
_Indexes: TypeAlias = dict[str, tuple[list[list[Any]], bool]]
"""By name, an index's entries, each ending in a row's key, and whether those are all of them."""
_ORPHANS: Final = (
    """SELECT "table", rowid FROM pragma_foreign_key_check WHERE parent != 'punches'"""
)
NOTHING: Final = Pages(BytesIO(), b"")


@dataclass(slots=True)
class Salvage:
    incomplete: set[str] = field(default_factory=set)
    """The tables of which some part could not be read."""
    gaps: set[str] = field(default_factory=set)
    """Those of them that have yet to be filled from the backup."""
    lost: dict[str, int] = field(default_factory=dict)
    """For each of those whose index tells, how many rows are in neither the file nor the backup."""
    lost_times: list[int] = field(default_factory=list)
    """When the lost punches were made, in Unix seconds."""


class _Layout:
    """How a table's pages hold its rows."""

    def __init__(self, draft: Store, name: str) -> None:
        sql = 'SELECT name, type, "notnull", pk FROM pragma_table_info(?)'
        columns = draft.db.execute(sql, (name,)).fetchall()
        self.name = name
        self._has_rowid = not draft.value("SELECT wr FROM pragma_table_list(?)", name)
        if not self._has_rowid:
            columns.sort(key=lambda column: column[3] or len(columns) + 1)
        key = [kind for _, kind, _, place in columns if place]
        self._types = [
            # A key that is the rowid itself is held as NULL.
            {NoneType}
            if place and self._has_rowid and key == ["INTEGER"]
            else {*_TYPES.get(kind, _TYPES["ANY"]), *(() if needed else (NoneType,))}
            for _, kind, needed, place in columns
        ]
        # Of the rowid and a key that stands for it, SQLite takes the last.
        names = [column[0] for column in columns] + ["rowid"] * self._has_rowid
        self._insert = (
            f"INSERT OR IGNORE INTO {name} ({', '.join(names)}) "
            f"VALUES ({', '.join('?' * len(names))})"
        )

    def rows(self, page: Page) -> list[list[Any]]:
        """Return those of a page's records that can be rows of this table."""
        return [
            values if rowid is None else [*values, rowid]
            for rowid, values in page.rows
            if (rowid is not None) == self._has_rowid
            and len(values) == len(self._types)
            and all(map(contains, self._types, map(type, values)))
        ]

    def save(self, draft: Store, page: Page) -> bool:
        """Save a page's rows, and return whether that was all of them."""
        saved = draft.db.conn.executemany(self._insert, self.rows(page)).rowcount
        return page.is_whole and saved == len(page.rows)


@contextmanager
def pages_of(path: Path) -> Iterator[Pages]:
    """Nothing else in this process may have the file open: closing it would drop their locks."""
    log = path.with_name(f"{path.name}-wal")
    with path.open("rb") if path.exists() else BytesIO() as file:
        yield Pages(file, log.read_bytes() if log.exists() else b"")


def rebuild(pages: Pages, format_: int, draft: Store, backup: Store | None) -> Salvage:
    """Fill the empty `draft` with every readable row. `backup` must be of the same format."""
    schema = [row for page in pages.tree(1) for _, row in page.rows if len(row) == 5]
    roots = {row[1]: row[3] for row in schema if isinstance(row[3], int) and row[3]}
    _create(draft, format_, schema, backup)
    draft.db.execute("PRAGMA foreign_keys = OFF")
    draft.make_room_for_many()
    found = Salvage()
    with draft.transaction(), without_triggers(draft):
        names = [name for name in draft.db.table_names() if not name.startswith(_NOT_NEEDED)]
        layouts = [_Layout(draft, name) for name in names]
        for layout in layouts:
            tree = pages.tree(roots.pop(layout.name, 0))
            if {layout.save(draft, page) for page in tree} != {True}:
                found.incomplete.add(layout.name)
        found.incomplete |= drop_nonsense(draft)
        partly_read = [layout for layout in layouts if layout.name in found.incomplete]
        read_punch_indexes(draft, pages, roots)
        indexes = _useful_indexes(pages, roots, found.incomplete) if partly_read else {}
        for page in pages.strays() if partly_read else ():
            fitting = [it for it in partly_read if len(it.rows(page)) == len(page.rows)]
            if len(fitting) == 1:
                fitting[0].save(draft, page)
        drop_nonsense(draft)
        outvote_punches(draft)
        _count_lost(draft, backup, indexes, found)
        if "people" in found.incomplete:
            _mend_people(draft, backup, indexes)
        found.gaps = set(found.incomplete)
        if backup and format_ == 1:
            _prepare_format_1(draft, backup, found)
        while orphans := draft.db.execute(_ORPHANS).fetchall():
            for table, rowid in orphans:
                draft.db.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))
    draft.db.execute("PRAGMA foreign_keys = ON")
    return found


def mend(draft: Store) -> int:
    """End each audit chain before its first gap, and give ownerless punches an owner.

    Return how many audit entries had to go.
    """
    with draft.transaction():
        draft.db.execute(
            "INSERT INTO people (uuid, id, name, department, active, label, search) "
            "SELECT DISTINCT person, substr(person, 1, 8), '?', '', FALSE, person, '?' "
            "FROM punches WHERE person NOT IN (SELECT uuid FROM people)"
        )
        draft.db.execute("INSERT OR IGNORE INTO unswept SELECT receipt FROM erasures")
        with without_triggers(draft):
            return draft.db.execute(
                "DELETE FROM audit WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, number, "
                "dense_rank() OVER (PARTITION BY desk ORDER BY number) AS place FROM audit) "
                "WHERE number != place)"
            ).rowcount


def _create(draft: Store, format_: int, schema: list[list[Any]], backup: Store | None) -> None:
    if format_ == migrations.newest_format():
        migrations.create(draft)
        return
    rows = backup.db.execute("SELECT * FROM sqlite_master") if backup else schema
    for kind, name, _, _, sql in rows:
        if kind == "table" and not name.startswith("sqlite_"):
            draft.db.execute(sql)
    draft.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    draft.db.execute(f"PRAGMA user_version = {format_}")


def _useful_indexes(pages: Pages, roots: dict[str, int], tables: set[str]) -> _Indexes:
    useful = {f"sqlite_autoindex_{table}_1" for table in tables}
    useful |= {name for name in _TELLING if name.partition("_")[0] in tables}
    indexes = {}
    for name, root in roots.items():
        if name in useful:
            tree = list(pages.tree(root))
            entries = [values for page in tree for _, values in page.rows]
            indexes[name] = entries, all(page.is_whole for page in tree)
        else:
            pages.pass_over(root)
    return indexes


def _count_lost(draft: Store, backup: Store | None, indexes: _Indexes, found: Salvage) -> None:
    for table in found.incomplete:
        index = f"sqlite_autoindex_{table}_1"
        entries, is_whole = indexes.get(index, ([], False))
        key = draft.db.execute("SELECT name FROM pragma_index_info(?)", (index,)).fetchall()
        if is_whole and all(len(entry) == len(key) + 1 for entry in entries):
            read = {rowid for (rowid,) in draft.db.execute(f"SELECT rowid FROM {table}")}
            sql = f"SELECT 1 FROM {table} WHERE {' AND '.join(f'{c} = ?' for (c,) in key)}"
            unread = (entry for entry in entries if entry[-1] not in read)
            lost = {
                entry[-1] for entry in unread if not (backup and backup.value(sql, *entry[:-1]))
            }
            found.lost[table] = len(lost)
            if table == "punches":
                times = draft.db.execute("SELECT place, time FROM by_time")
                found.lost_times = [time for place, time in times if place in lost]


def _prepare_format_1(draft: Store, backup: Store, found: Salvage) -> None:
    """Take from the backup only what the migration needs.

    Records wait until they have UUIDs, because an ID may have passed to someone else since.
    """
    with_punches = set(draft.db.execute("SELECT DISTINCT person_id FROM punches"))
    for table in found.incomplete & {"site", "settings", "wordings", "erasures", "people"}:
        for row in backup.db.execute(f"SELECT * FROM {table}"):
            if table != "people" or row[:1] in with_punches:
                places = ", ".join("?" * len(row))
                draft.db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({places})", row)
    if "people" in found.incomplete:
        found.gaps.add("schedules")


def _mend_people(draft: Store, backup: Store | None, indexes: _Indexes) -> None:
    """The roster's indexes still tell who is deactivated, and name those who are in no backup."""
    people = draft.db.table("people")
    (key,), blank = people.pks, {column.name: "" for column in people.columns if column.notnull}
    ids = {entry[-1]: entry[0] for entry in indexes.get("people_by_id", ([], False))[0]}
    sql = f"SELECT * FROM people WHERE {key} = ?"
    for entry in indexes.get("people_in_order", ([], False))[0]:
        if list(map(type, entry)) == [str, int, str, str] and not draft.value(sql, entry[3]):
            search, active, department, whose = entry
            row = {"id": ids.get(whose, whose), "name": search.partition("\n")[0].title()}
            row |= {key: whose, "department": department, "label": whose, "search": search}
            row = {name: row.get(name, "") for name in blank}
            for earlier in backup.db.query(sql, [whose]) if backup else ():
                # In format 1 the key is the ID, which may have passed to someone else.
                row = earlier if key == "uuid" or earlier["search"] == search else row
            people.insert(row | {"active": active})
