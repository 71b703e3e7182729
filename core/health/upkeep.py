"""What a site needs done every day."""

import logging
from collections.abc import Iterator
from datetime import datetime
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.backup.damage import suspect
from facedesk.core.people.rate_limit import forget_old_tries
from facedesk.core.privacy import retention
from facedesk.core.privacy.erasure import sweep
from facedesk.core.site import audit
from facedesk.core.site.keys import key_problems
from facedesk.core.site.settings import load_settings
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import Store
from facedesk.core.store.failures import DatabaseDamaged, explained
from facedesk.core.system.errors import UserError

_log: Final = logging.getLogger(__name__)


def daily_upkeep(store: Store, now: datetime) -> list[str]:
    """Do whatever is not yet done today, and return notices for the admin. Call it often."""
    notices = [str(problem) for problem in key_problems(store).values()]
    for what, chore in (("Erasing old data", _erase_old_data), ("The daily backup", _back_up)):
        try:
            with explained(store.path):
                notices.extend(chore(store, now))
        except (UserError, OSError) as error:
            _log.warning("%s failed: %s", what, error)
            if isinstance(error, DatabaseDamaged):
                suspect(store.folder)
            notices.append(f"{what} failed. {error}")
    return notices


def _erase_old_data(store: Store, now: datetime) -> Iterator[str]:
    if erased := retention.apply_retention(store, now):
        yield f"Faces erased because they were no longer used: {len(erased)}."
    if expiring := retention.expiring_faces(store, now):
        yield (
            f"Faces that will be erased unless their owners check in: {len(expiring)}. "
            "See Settings, Privacy."
        )
    retention.expire_visits(store, now)
    forget_old_tries(store, now)
    if not sweep(store):
        yield "An erasure is not finished. Close other programs that have the database open."


def _back_up(store: Store, now: datetime) -> Iterator[str]:
    settings = load_settings(store)
    zone = ZoneInfo(settings.timezone)
    latest = next((backup for backup in list_backups(store.folder) if backup.kind == "daily"), None)
    if not latest or latest.time.astimezone(zone).date() != now.astimezone(zone).date():
        make_backup(store.folder, "daily", now, settings.backups_kept)
        retention.expire_stranded_faces(store)
        if tampering := audit.find_tampering(store):
            yield tampering
