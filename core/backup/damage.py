"""A damaged database: noticing it, and setting it aside."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Final

from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.store import high_water
from facedesk.core.store.backups import backup_folder, list_backups
from facedesk.core.store.database import DATABASE_NAME, files_lock
from facedesk.core.store.failures import DatabaseDamaged, StorageError, is_in_use
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

_CHECKED_AT_EVERY_START: Final = 20_000_000
"""Bytes. A larger database would hold up the window; the daily backup checks it instead."""
_SUSPECT: Final = "check-at-start"


def find_damage(
    data_folder: Path, progress: Progress = unwatched, *, thorough: bool = False
) -> DatabaseDamaged | None:
    """Return what is wrong with the site's database, if anything. `progress` is an upgrade's."""
    note = data_folder / _SUSPECT
    try:
        with open_store(data_folder, progress) as store:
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


def start_afresh(data_folder: Path) -> Path:
    """Set a damaged database and its backups aside, and return where they are."""
    with files_lock(data_folder):
        check_not_in_use(data_folder)
        aside = set_aside(data_folder)
        backup_folder(aside).mkdir(mode=0o700)
        for backup in list_backups(data_folder):
            backup.path.rename(backup_folder(aside) / backup.path.name)
        for name in (high_water.MARK, high_water.REVOKED):
            (data_folder / name).unlink(missing_ok=True)
        audit.blank_seal(data_folder)
    return aside


def set_aside(data_folder: Path) -> Path:
    """Move the database and its log into a new folder, and return that."""
    names = (data_folder / f"damaged-{number}" for number in count(1))
    aside = next(name for name in names if not name.exists())
    aside.mkdir(mode=0o700)
    # The log goes first: left behind by a crash, it would be laid over the next database.
    for file in sorted(data_folder.glob(f"{DATABASE_NAME}*"), reverse=True):
        file.rename(aside / file.name)
    return aside


def check_not_in_use(data_folder: Path) -> None:
    """Raise if the file is open elsewhere: that program's punches would follow it aside."""
    if is_in_use(data_folder / DATABASE_NAME):
        raise StorageError(
            tr(
                "The database is damaged and still in use. Close FaceDesk and start it again: "
                "it will offer to repair it."
            )
        )
