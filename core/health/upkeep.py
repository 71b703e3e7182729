"""What a site needs done every day."""

import logging
from collections.abc import Iterator
from datetime import datetime
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.backup import second
from facedesk.core.backup.damage import suspect
from facedesk.core.exchange.import_history import clear_away_unfinished
from facedesk.core.people.rate_limit import forget_old_tries
from facedesk.core.privacy import retention
from facedesk.core.privacy.sweeping import sweep, sweep_second_place
from facedesk.core.site import audit
from facedesk.core.site.desks import drop_unneeded_changes
from facedesk.core.site.keys import key_problems
from facedesk.core.site.losses import describe_loss
from facedesk.core.site.second_place import second_place
from facedesk.core.site.settings import load_settings
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import Store
from facedesk.core.store.failures import DatabaseDamaged, explained
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_log: Final = logging.getLogger(__name__)


def daily_upkeep(store: Store, now: datetime) -> list[str]:
    """Do whatever is not yet done today, and return notices for the admin. Call it often."""
    notices = [str(problem) for problem in key_problems(store).values()]
    notices += filter(None, [describe_loss(store)])
    for failed, chore in (
        (tr("Erasing old data failed. {}"), _erase_old_data),
        (tr("The daily backup failed. {}"), _back_up),
        (tr("The backup to the second place failed. {}"), _back_up_elsewhere),
    ):
        try:
            with explained(store.path):
                notices.extend(chore(store, now))
        except (UserError, OSError) as error:
            _log.warning("%s failed: %s", chore.__name__, error)
            if isinstance(error, DatabaseDamaged):
                suspect(store.folder)
            notices.append(failed.format(error))
    return notices


def _erase_old_data(store: Store, now: datetime) -> Iterator[str]:
    if erased := retention.apply_retention(store, now):
        yield tr("Faces erased because they were no longer used: {}.").format(len(erased))
    if expiring := retention.expiring_faces(store, now):
        yield tr(
            "Faces that will be erased unless their owners check in: {}. See Settings, Privacy."
        ).format(len(expiring))
    retention.expire_visits(store, now)
    forget_old_tries(store, now)
    clear_away_unfinished(store)
    drop_unneeded_changes(store)
    if not sweep(store):
        yield tr("An erasure is not finished. Close other programs that have the database open.")


def _back_up(store: Store, now: datetime) -> Iterator[str]:
    latest = next((backup for backup in list_backups(store.folder) if backup.kind == "daily"), None)
    if not latest or not _is_today(store, latest.time, now):
        make_backup(store.folder, "daily", now, load_settings(store).backups_kept)
        retention.expire_in_old_backups(store, now)
        if tampering := audit.find_tampering(store):
            yield tampering


def _back_up_elsewhere(store: Store, now: datetime) -> Iterator[str]:
    if not (place := second_place(store)):
        return
    try:
        if not _is_today(store, place.saved, now):
            yield from second.back_up_to_second_place(store, now)
        sweep_second_place(store)
    except (UserError, OSError) as error:
        # A disk that is away for a day or two is no cause for alarm.
        _log.warning("The second place failed: %s", error)
        if overdue := second.overdue(store, now):
            yield f"{overdue} {error}"


def _is_today(store: Store, time: datetime, now: datetime) -> bool:
    zone = ZoneInfo(load_settings(store).timezone)
    return time.astimezone(zone).date() == now.astimezone(zone).date()
