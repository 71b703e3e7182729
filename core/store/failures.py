"""What can go wrong with storage, in words that say what to do."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facedesk.core.system.errors import UserError


class StorageError(UserError):
    """The database could not be read or written. The change in hand was not saved."""


class DatabaseDamaged(StorageError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"The database {path} is damaged ({cause}). Start FaceDesk again to be offered the "
            "newest good backup, or run: facedesk restore --newest"
        )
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
                cause = "The disk is full. Free some space"
            case sqlite3.SQLITE_IOERR:
                cause = "The disk is full or failing. Check it"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                cause = "The database is read-only or out of reach. Check its permissions"
            case sqlite3.SQLITE_BUSY:
                cause = "Another program is holding the database. Close that program"
            case _:
                raise
        raise StorageError(f"{cause} and try again ({path}).") from error
