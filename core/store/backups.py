"""The site's own backups: verified copies of the database, kept beside it and rotated."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Final, Literal, TypeAlias

from facedesk.core.store.comparing import only_copies
from facedesk.core.store.database import DATABASE_NAME, Store, files_lock
from facedesk.core.store.failures import DatabaseDamaged, explained
from facedesk.core.store.migrations import is_outdated, migrate
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import remove_if_free, whole_file
from facedesk.core.system.progress import Progress, unwatched

Kind: TypeAlias = Literal["daily", "manual", "before-upgrade", "before-restore", "after-restore"]

_SET_ASIDE: Final = "damaged-*"

_NAME: Final = re.compile(r"(\d+)-([a-z-]+)-(\d{8}T\d{6}Z)\.db")


@dataclass(frozen=True, slots=True)
class Backup:
    """Backups are ordered by number, because the clock may have been wrong."""

    number: int
    kind: str
    time: datetime
    path: Path
    size: int


def backup_folder(data_folder: Path) -> Path:
    return data_folder / "backups"


def list_backups(data_folder: Path) -> list[Backup]:
    """Return the site's backups, newest first."""
    found = []
    for path in backup_folder(data_folder).glob("*.db"):
        if name := _NAME.fullmatch(path.name):
            with suppress(FileNotFoundError):
                time = datetime.fromisoformat(name[3])
                found.append(Backup(int(name[1]), name[2], time, path, path.stat().st_size))
    return sorted(found, key=lambda backup: backup.number, reverse=True)


def make_backup(
    data_folder: Path,
    kind: Kind,
    now: datetime | None = None,
    keep: int = 3,
    progress: Progress = unwatched,
) -> Backup:
    """Copy what is committed and verify it; only then drop all but `keep` backups of its kind.

    A backup that holds the only copy of a record stays, however old it is.
    """
    folder = backup_folder(data_folder)
    with files_lock(data_folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        earlier = list_backups(data_folder)
        number = earlier[0].number + 1 if earlier else 1
        time = (now or datetime.now(UTC)).astimezone(UTC)
        with Store(data_folder / DATABASE_NAME) as store:
            with whole_file(folder / f"{number:05}-{kind}-{time:%Y%m%dT%H%M%SZ}.db") as draft:
                copy_database(store, draft, progress)
            if not is_outdated(store):
                _rotate(store, [backup for backup in earlier if backup.kind == kind][keep - 1 :])
        return list_backups(data_folder)[0]


def every_copy(data_folder: Path) -> list[Path]:
    """Return the site's backups, and then those that were set aside with a damaged database."""
    folders = (data_folder, *sorted(data_folder.glob(_SET_ASIDE)))
    return [backup.path for folder in folders for backup in list_backups(folder)]


def damaged_databases(data_folder: Path) -> list[Path]:
    """Return the folders in which a damaged database lies, which no erasure can clean."""
    return sorted({path.parent for path in data_folder.glob(f"{_SET_ASIDE}/{DATABASE_NAME}*")})


@contextmanager
def upgraded(path: Path) -> Iterator[Store]:
    """Open a backup in the newest format. Hold `files_lock`."""
    with Store(path) as copy:
        if is_outdated(copy):
            migrate(copy)
        yield copy


def image_of(store: Store) -> bytes:
    """Return one checked moment of a database as the bytes of its file, without using the disk."""
    with explained(store.path), store.snapshot():
        store.check()
        return store.db.conn.serialize()


def copy_database(original: Store, target: Path, progress: Progress = unwatched) -> None:
    """Fill the empty file `target` with one moment of `original`, and check every page of it."""
    with Store(target) as copy:
        # Outside a read transaction, each punch at the desk would start the copy again.
        with explained(original.path), original.snapshot():
            original.value("SELECT count(*) FROM sqlite_master")
            original.db.conn.backup(
                copy.db.conn,
                pages=4096,
                progress=lambda _, left, total: progress(total - left, total),
            )
        copy.db.disable_wal()
        try:
            copy.check()
        except UserError:
            original.check()
            raise


def _rotate(store: Store, surplus: list[Backup]) -> None:
    @cache
    def lost_records(backup: Backup) -> set[tuple[str, str]]:
        with suppress(DatabaseDamaged), explained(backup.path), store.attached(backup.path):
            return only_copies(store)
        return set()

    # What a restore dropped is in the backup made before it, so the daily ones need not stay too.
    staying = [it for it in list_backups(store.folder) if it.kind == "before-restore"]
    staying = [backup for backup in staying if backup not in surplus]
    for backup in surplus:
        lost = lost_records(backup)
        if lost and lost.difference(*map(lost_records, staying)):
            staying.append(backup)
        else:
            remove_if_free(backup.path)


@contextmanager
def scratch_database(data_folder: Path) -> Iterator[Path]:
    """Hold `files_lock`, and yield an empty file that an erasure would find if it were left."""
    with files_lock(data_folder):
        folder = backup_folder(data_folder)
        folder.mkdir(mode=0o700, exist_ok=True)
        remove_drafts(data_folder)
        scratch = folder / ".scratch"
        scratch.touch(0o600)
        try:
            yield scratch
        finally:
            remove_drafts(data_folder)


def remove_drafts(data_folder: Path) -> None:
    """Delete what a killed backup or restore left behind. Call it while holding `files_lock`."""
    for draft in backup_folder(data_folder).glob(".*"):
        if draft.is_file():
            draft.unlink()
