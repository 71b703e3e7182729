"""The backups that a site keeps beside its database."""

from contextlib import suppress
from pathlib import Path

from facedesk.core.store.backups import Backup, list_backups, make_backup
from facedesk.core.store.comparing import is_empty
from facedesk.core.store.database import Store
from facedesk.core.store.high_water import read_mark
from facedesk.core.store.migrations import is_outdated
from facedesk.core.system.errors import UserError

__all__ = ["Backup", "is_sound", "list_backups", "make_backup", "newest_good_backup"]


def is_sound(backup: Backup) -> bool:
    with suppress(UserError), Store(backup.path) as copy:
        is_outdated(copy)
        copy.check()
        return True
    return False


def newest_good_backup(data_folder: Path) -> Backup | None:
    """Return the newest backup that is sound, is of this site, and has something in it."""
    mark = read_mark(data_folder)
    for backup in filter(is_sound, list_backups(data_folder)):
        with Store(backup.path) as copy:
            if not is_empty(copy) and (not mark or mark.site == copy.fact("site")):
                return backup
    return None
