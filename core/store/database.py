"""A site's database: opening it, and changing it in transactions."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic, sleep
from types import TracebackType
from typing import Any, Final, Self

from sqlite_utils.db import Database, NoTable, Table

from facedesk.core.records.operator import Operator
from facedesk.core.store import high_water
from facedesk.core.store.failures import DatabaseDamaged, StorageError, explained
from facedesk.core.system.files import sqlite_uri
from facedesk.core.system.language import tr

DATABASE_NAME: Final = "facedesk.db"
APPLICATION_ID: Final = int.from_bytes(b"FDsk")
BUSY_SECONDS: Final = 60
LOCK_POLL_SECONDS: Final = 0.001
"""A job that pauses for longer than this between its transactions lets any other writer in."""
_OLDEST_SQLITE: Final = (3, 37)
_CHECKPOINT_BYTES: Final = 4_000_000
# See `Store.checkpoint`. With a size limit of 0, the log never holds bytes from before its restart.
_PRAGMAS: Final = """
PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
PRAGMA foreign_keys = ON; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 0
"""

_SET_FACT: Final = "INSERT INTO {} VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"


class _Database(Database):
    def create_table(self, name: str, *args: Any, **kwargs: Any) -> Table:
        # Left alone, sqlite-utils answers a mistyped name by making a new table.
        raise NoTable(f"There is no table {name}. Only a migration's SQL makes tables.")


class Store:
    """One connection to a database file, for one thread. Use `open_store` for a site."""

    def __init__(self, path: Path, *, alone: bool = False) -> None:
        """`alone` shuts other connections out, and in return can read with no free space."""
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            message = tr("FaceDesk needs SQLite 3.37 or later, and this Python has {}.")
            raise StorageError(message.format(sqlite3.sqlite_version))
        self.path = path
        self.log = path.with_name(f"{path.name}-wal")
        self.folder = path.parent
        self.keys: dict[str, bytes] = {}
        self.operator: Operator | None = None
        """In whose name this connection writes. None is the desk itself, or the command line."""
        self._after_commit: list[Callable[[Store], object]] = []
        with explained(path), ExitStack() as on_failure:
            connection = sqlite3.connect(
                f"{sqlite_uri(path)}?mode=rw", BUSY_SECONDS, isolation_level=None, uri=True
            )
            on_failure.callback(connection.close)
            self.db: Database = _Database(connection, execute_plugins=False, strict=True)
            try:
                if alone:
                    self.db.execute("PRAGMA locking_mode = EXCLUSIVE")
                self.db.executescript(_PRAGMAS)
            except UnicodeDecodeError:
                # SQLite's complaint about a garbled schema quotes the garbled bytes.
                raise DatabaseDamaged(path, tr("its schema is garbled")) from None
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            with explained(self.path):
                raise error

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit the block to disk, or undo all of it. An inner block waits for the outer."""
        outermost, waiting = not self.db.conn.in_transaction, len(self._after_commit)
        try:
            with explained(self.path), self._immediate() if outermost else self.db.atomic():
                yield
        except BaseException:
            del self._after_commit[waiting:]
            raise
        while outermost and self._after_commit:
            self._after_commit.pop(0)(self)

    @contextmanager
    def _immediate(self) -> Iterator[None]:
        # A deferred transaction that reads and then writes fails as "locked" without waiting.
        self._take_write_lock()
        try:
            yield
            self.db.execute("COMMIT")
        finally:
            self.db.rollback()
        if self.path.name == DATABASE_NAME:
            high_water.advance(self.db.conn, self.folder)
        # The commit stands whatever happens here, and the next one tries again.
        with suppress(OSError, StorageError):
            if self.log.stat().st_size > _CHECKPOINT_BYTES:
                self.checkpoint()

    def checkpoint(self) -> None:
        """Copy the write-ahead log into the file, as far as readers allow. No writer waits.

        Up to SQLite 3.51.2, a checkpoint corrupts the file if a writer restarts the log just as it
        begins (sqlite.org/wal.html, "The WAL-Reset Bug"). A reader rules that out: its lock bars
        either the restart or, if the log is already copied, the checkpoint. So SQLite's automatic
        checkpoints are off, and this one runs beside a reader.
        """
        with self.snapshot():
            self.value("PRAGMA schema_version")
            with Store(self.path) as other:
                other.value("PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def attached(self, path: Path) -> Iterator[None]:
        """Within the block, SQL can read another database as `other`. Not inside a transaction."""
        with explained(path):
            self.db.execute("ATTACH ? AS other", (f"{sqlite_uri(path)}?mode=ro",))
        try:
            yield
        finally:
            self.db.execute("DETACH other")

    def _take_write_lock(self) -> None:
        # SQLite's own wait backs off to 100 ms, and would miss the gaps that a long job leaves.
        execute, deadline = self.db.conn.execute, monotonic() + BUSY_SECONDS
        execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if "BUSY" not in error.sqlite_errorname or monotonic() > deadline:
                        raise
                sleep(LOCK_POLL_SECONDS)
        finally:
            execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")

    def after_commit(self, action: Callable[["Store"], object]) -> None:
        """Run `action` once when the open transaction commits, and never if it is undone."""
        if action not in self._after_commit:
            self._after_commit.append(action)

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of a query's first row, or None."""
        with explained(self.path):
            rows = self.db.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def revision(self, topic: str) -> int:
        """Return a number that moves whenever any connection or process changes `topic`."""
        return int(self.value("SELECT number FROM revisions WHERE topic = ?", topic))

    def revisions(self) -> dict[str, int]:
        """Return every topic's revision."""
        with explained(self.path):
            return dict(self.db.execute("SELECT topic, number FROM revisions").fetchall())

    def refuse_writes(self) -> None:
        """Make this a connection that can only read, and so never waits for another writer."""
        self.db.execute("PRAGMA query_only = ON")

    def fact(self, name: str) -> str:
        """Return one of the facts that FaceDesk keeps about the site, or "" if it is not set."""
        return self.value("SELECT value FROM site WHERE name = ?", name) or ""

    def set_fact(self, name: str, value: str) -> None:
        with self.transaction():
            self.db.execute(_SET_FACT.format("site"), (name, value))

    def desk_fact(self, name: str) -> str:
        """Return a fact that stays with this desk, or "" if it is not set."""
        return self.value("SELECT value FROM desk WHERE name = ?", name) or ""

    def set_desk_fact(self, name: str, value: str) -> None:
        with self.transaction():
            self.db.execute(_SET_FACT.format("desk"), (name, value))

    def snapshot(self) -> AbstractContextManager[object]:
        """Within the block, reads see one moment, whatever others write meanwhile."""
        return self.db.atomic()

    def make_room_for_many(self) -> None:
        """Cache up to 128 MB, since many rows with random IDs touch pages all over an index."""
        self.db.execute("PRAGMA cache_size = -131072")

    @property
    def desk_id(self) -> str:
        return self.desk_fact("id")

    @property
    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def check(self) -> None:
        """Read the whole file, and raise `DatabaseDamaged` unless it is sound."""
        verdict = self.value("PRAGMA integrity_check(1)")
        # The integrity check does not look inside triggers.
        schema = self.value("SELECT CAST(group_concat(sql) AS BLOB) FROM sqlite_master") or b""
        if verdict != "ok" or "\ufffd" in schema.decode(errors="replace"):
            raise DatabaseDamaged(self.path, tr("it fails its integrity check"))


def files_lock(folder: Path) -> AbstractContextManager[object]:
    """Return the lock that lets one thread or process at a time make, clean or restore copies.

    Take it before a transaction, never inside one. It may be taken again by its holder.
    """
    from filelock import FileLock

    return FileLock(folder.resolve() / "files.lock", is_singleton=True)


def stamp(time: datetime | None = None) -> str:
    """Return a time, or the present, as it is stored: ISO 8601 in UTC, to the second."""
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="seconds")
