"""What can go wrong with storage, in words that say what to do."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


class StorageError(UserError):
    """The database could not be read or written. The change in hand was not saved."""


class DatabaseDamaged(StorageError):
    def __init__(self, path: Path, cause: str) -> None:
        message = tr(
            "The database {} is damaged ({}). Start FaceDesk again to have it repaired, or run: "
            "facedesk restore --newest"
        )
        super().__init__(message.format(path, cause))
        self.path, self.cause = path, cause


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about the file at `path` into `StorageError`. Bugs pass through."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise DatabaseDamaged(path, str(error)) from error
            case sqlite3.SQLITE_FULL:
                advice = tr("The disk is full. Free some space and try again ({}).")
            case sqlite3.SQLITE_IOERR:
                advice = tr("The disk is full or failing. Check it and try again ({}).")
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                advice = tr(
                    "The database is read-only or out of reach. Check its permissions and try "
                    "again ({})."
                )
            case sqlite3.SQLITE_BUSY:
                advice = tr(
                    "Another program is holding the database. Close that program and try "
                    "again ({})."
                )
            case _:
                raise
        raise StorageError(advice.format(path)) from error


def is_in_use(path: Path) -> bool:
    """Has any connection, in any process, this database open? It may be damaged."""
    if not path.exists():
        return False
    with closing(sqlite3.connect(path, timeout=1)) as connection, suppress(UnicodeDecodeError):
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
