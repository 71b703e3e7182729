"""A damaged database: noticing it, saving what can be read, and setting it aside."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Final

from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import Backup, backup_folder, list_backups
from facedesk.core.store.database import DATABASE_NAME, Store, files_lock
from facedesk.core.store.failures import DatabaseDamaged, StorageError
from facedesk.core.store.migrations import is_outdated
from facedesk.core.system.errors import UserError

_CHECKED_AT_EVERY_START: Final = 20_000_000
"""Bytes. A larger database would hold up the window; the daily backup checks it instead."""
_SUSPECT: Final = "check-at-start"


def find_damage(data_folder: Path, *, thorough: bool = False) -> DatabaseDamaged | None:
    """Return what is wrong with the site's database, if anything."""
    note = data_folder / _SUSPECT
    try:
        with open_store(data_folder) as store:
            if thorough or note.exists() or store.path.stat().st_size < _CHECKED_AT_EVERY_START:
                store.check()
    except DatabaseDamaged as damage:
        suspect(data_folder)
        return damage
    note.unlink(missing_ok=True)
    return None


def suspect(data_folder: Path) -> None:
    """Have the next start check the whole database, however large it is."""
    with suppress(OSError):
        (data_folder / _SUSPECT).touch()


def newest_good_backup(data_folder: Path) -> Backup | None:
    for backup in list_backups(data_folder):
        with suppress(UserError), Store(backup.path) as copy:
            is_outdated(copy)
            copy.check()
            return backup
    return None


def start_afresh(data_folder: Path) -> Path:
    """Set a damaged database and its backups aside, and return where they are."""
    with files_lock(data_folder):
        check_not_in_use(data_folder / DATABASE_NAME)
        aside = set_aside(data_folder)
        if (backups := backup_folder(data_folder)).exists():
            backups.rename(aside / backups.name)
    return aside


def set_aside(data_folder: Path) -> Path:
    """Move the database and its log into a new folder, and return that."""
    names = (data_folder / f"damaged-{number}" for number in count(1))
    aside = next(name for name in names if not name.exists())
    aside.mkdir(mode=0o700)
    for file in sorted(data_folder.glob(f"{DATABASE_NAME}*")):
        file.rename(aside / file.name)
    return aside


def check_not_in_use(path: Path) -> None:
    """Raise if the file is open elsewhere: that program's punches would follow it aside."""
    if not path.exists():
        return
    with closing(sqlite3.connect(path, timeout=1)) as connection, suppress(UnicodeDecodeError):
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StorageError(
                    "The database is damaged and still in use. Close FaceDesk and start it again: "
                    "it will offer the newest good backup."
                ) from error


def salvage(damaged: Path, copy: Store) -> int:
    """Add to a backup the newer records that can still be read. Return how many are punches."""
    before = copy.value("SELECT count(*) FROM punches")
    with suppress(StorageError), Store(damaged) as wreck:
        if (wreck.fact("site"), wreck.format) == (copy.fact("site"), copy.format):
            with copy.transaction():
                _insert(copy, "people", list(_readable(wreck, "SELECT uuid, * FROM people")))
                for table in ("punches", "corrections", "visits"):
                    _insert(copy, table, _newer(wreck, copy, table))
    return int(copy.value("SELECT count(*) FROM punches") - before)


def _newer(wreck: Store, copy: Store, table: str) -> list[tuple[object, ...]]:
    rows = []
    for row in _readable(wreck, f"SELECT id, * FROM {table} ORDER BY rowid DESC"):
        if copy.value(f"SELECT 1 FROM {table} WHERE id = ?", row[0]):
            break
        rows.append(row)
    return rows[::-1]


def _readable(wreck: Store, sql: str) -> Iterator[tuple[object, ...]]:
    with suppress(sqlite3.DatabaseError):
        yield from wreck.db.execute(sql)


def _insert(copy: Store, table: str, rows: list[tuple[object, ...]]) -> None:
    for _, *row in rows:
        with suppress(sqlite3.IntegrityError):
            copy.db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
