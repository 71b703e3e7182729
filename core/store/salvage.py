"""Building a sound database out of whatever can still be read in a damaged one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, Final

from facedesk.core.store import migrations
from facedesk.core.store.database import APPLICATION_ID, Store
from facedesk.core.store.merging import without_triggers
from facedesk.core.store.pages import Page, Pages

_TYPES: Final = {"TEXT": (str,), "INTEGER": (int,), "REAL": (float, int), "BLOB": (bytes,)}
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


@dataclass(frozen=True, slots=True)
class _Layout:
    """A table's columns in the order in which its pages hold them, as (name, type, is needed)."""

    name: str
    columns: list[tuple[str, str, bool]]
    key: list[str]
    has_rowid: bool

    @property
    def is_numbered(self) -> bool:
        """Is the key the rowid itself? The record then holds NULL in its place."""
        types = [kind for name, kind, _ in self.columns if name in self.key]
        return self.has_rowid and types == ["INTEGER"]

    def row(self, rowid: int | None, values: list[Any]) -> list[Any] | None:
        """Return a record as a row of this table, or None if it cannot be one."""
        if len(values) != len(self.columns) or (rowid is not None) != self.has_rowid:
            return None
        row = []
        for value, (name, kind, needed) in zip(values, self.columns, strict=True):
            if self.is_numbered and name in self.key:
                value = rowid if value is None else b""
            if needed if value is None else not isinstance(value, _TYPES.get(kind, object)):
                return None
            row.append(value)
        return row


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
        layouts = [_layout(draft, name) for name in draft.db.table_names()]
        for layout in layouts:
            tree = pages.tree(roots.get(layout.name, 0))
            if not all([_insert(draft, layout, page) for page in tree]):  # noqa: C419
                found.incomplete.add(layout.name)
        indexes = {
            name: _entries(pages, root, keep=_is_useful(name, found))
            for name, root in roots.items()
            if found.incomplete and name not in {layout.name for layout in layouts}
        }
        for page in pages.strays() if found.incomplete else ():
            fitting = [it for it in layouts if it.name in found.incomplete and _fits(it, page)]
            if len(fitting) == 1:
                _insert(draft, fitting[0], page)
        _count_lost(draft, backup, layouts, indexes, found)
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


def _layout(draft: Store, name: str) -> _Layout:
    sql = 'SELECT name, type, "notnull", pk FROM pragma_table_info(?)'
    columns = draft.db.execute(sql, (name,)).fetchall()
    has_rowid = not draft.value("SELECT wr FROM pragma_table_list(?)", name)
    key_first = sorted(columns, key=lambda column: column[3] or len(columns) + 1)
    key = [column[0] for column in key_first if column[3]]
    return _Layout(name, [c[:3] for c in (columns if has_rowid else key_first)], key, has_rowid)


def _fits(layout: _Layout, page: Page) -> bool:
    return bool(page.rows) and all(layout.row(*row) for row in page.rows)


def _insert(draft: Store, layout: _Layout, page: Page) -> bool:
    """Save a page's rows, and return whether that was all of them."""
    if layout.name == "tables" or layout.name.startswith("sqlite_"):
        return True
    names = [name for name, _, _ in layout.columns]
    keeps_rowid = layout.has_rowid and not layout.is_numbered
    names += ["rowid"] * keeps_rowid
    sql = f"REPLACE INTO {layout.name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    saved = 0
    for rowid, values in page.rows:
        if row := layout.row(rowid, values):
            with suppress(sqlite3.IntegrityError):
                draft.db.conn.execute(sql, row + [rowid] * keeps_rowid)
                saved += 1
    return page.is_whole and saved == len(page.rows)


def _is_useful(index: str, found: Salvage) -> bool:
    return any(table in index for table in found.incomplete)


def _entries(pages: Pages, root: int, *, keep: bool) -> tuple[list[list[Any]], bool]:
    """Return an index's entries and whether it is whole. Its pages are then no strays."""
    entries, is_whole = [], True
    for page in pages.tree(root):
        entries += [values for _, values in page.rows if keep]
        is_whole &= page.is_whole
    return entries, is_whole


def _count_lost(
    draft: Store,
    backup: Store | None,
    layouts: list[_Layout],
    indexes: dict[str, tuple[list[list[Any]], bool]],
    found: Salvage,
) -> None:
    stores = [draft, backup] if backup else [draft]
    for layout in (layout for layout in layouts if layout.name in found.incomplete):
        index = f"sqlite_autoindex_{layout.name}_1"
        entries, is_whole = indexes.get(index, ([], False))
        columns = draft.db.execute("SELECT name FROM pragma_index_info(?)", (index,)).fetchall()
        if is_whole and all(len(entry) == len(columns) + 1 for entry in entries):
            sql = (
                f"SELECT 1 FROM {layout.name} WHERE {' AND '.join(f'{c} = ?' for (c,) in columns)}"
            )
            rowids = {e[-1] for e in entries if not any(it.value(sql, *e[:-1]) for it in stores)}
            found.lost[layout.name] = len(rowids)
            if layout.name == "punches":
                by_time, _ = indexes.get("punches_by_time", ([], False))
                times = (entry[0] for entry in by_time if entry[-1] in rowids)
                found.lost_times = [time for time in times if isinstance(time, int)]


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


def _mend_people(
    draft: Store, backup: Store | None, indexes: dict[str, tuple[list[list[Any]], bool]]
) -> None:
    """The roster's indexes still tell who is deactivated, and name those who are in no backup."""
    layout = _layout(draft, "people")
    (key,), names = layout.key, [name for name, _, _ in layout.columns]
    ids = {entry[-1]: entry[0] for entry in indexes.get("people_by_id", ([], False))[0]}
    sql = f"SELECT {', '.join(names)} FROM people WHERE {key} = ?"
    for entry in indexes.get("people_in_order", ([], False))[0]:
        if len(entry) == 4 and not draft.value(sql, entry[3]):
            search, active, department, whose = entry
            known = {"id": ids.get(whose, whose), "name": str(search).partition("\n")[0].title()}
            known |= {key: whose, "department": department, "label": whose, "search": search}
            row = [known.get(name, "" if needed else None) for name, _, needed in layout.columns]
            earlier = backup and backup.db.execute(sql, (whose,)).fetchone()
            # In format 1 the key is the ID, which may have passed to someone else.
            if earlier and (key == "uuid" or search in earlier):
                row = list(earlier)
            row[names.index("active")] = active
            draft.db.execute(
                f"INSERT OR IGNORE INTO people ({', '.join(names)}) "
                f"VALUES ({', '.join('?' * len(row))})",
                row,
            )
        elif len(entry) == 4 and not entry[1]:
            draft.db.execute(f"UPDATE people SET active = FALSE WHERE {key} = ?", (entry[3],))
