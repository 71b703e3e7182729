"""The daily portable backup to the second place."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Final

from facedesk.core.backup.portable import save_copy
from facedesk.core.privacy.sweeping import sweep_second_place, unswept_at_second_place
from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.site.archive import SUFFIX, read_label
from facedesk.core.site.passphrase import check_passphrase
from facedesk.core.site.roles import require
from facedesk.core.site.second_place import MARKER, SecondPlace, keep_second_place, second_place
from facedesk.core.store.database import Store, stamp
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import check_destination, remove_if_free
from facedesk.core.system.language import show_date, tr
from facedesk.core.system.progress import Progress, unwatched

KEPT: Final = 7
PATIENCE: Final = timedelta(days=3)


def choose_second_place(
    store: Store, folder: Path, passphrase: str, now: datetime, progress: Progress = unwatched
) -> list[str]:
    """Make the first backup there and, only if that works, keep the choice. Return warnings."""
    require(store, Role.ADMIN)
    check_passphrase(passphrase)
    folder = folder.absolute()
    check_destination(store.folder, folder / MARKER)
    advice = tr("To restore: install FaceDesk, choose Restore a backup, and pick the newest file.")
    (folder / MARKER).write_text(advice, "utf-8")
    before = second_place(store)
    warnings = _save(store, SecondPlace(folder, passphrase, now), now, progress)
    _note_change(store, before if before and before.folder != folder else None, str(folder), now)
    return warnings


def stop_second_place(store: Store, now: datetime) -> None:
    """The backups that are there stay, and erasures no longer reach them."""
    require(store, Role.ADMIN)
    with store.transaction():
        _note_change(store, second_place(store), "", now)
        keep_second_place(store, None)


def back_up_to_second_place(
    store: Store, now: datetime, progress: Progress = unwatched
) -> list[str]:
    """Make a backup there now, if there is such a place. Return warnings."""
    place = second_place(store)
    if place and not place.passphrase:
        raise UserError(tr("Its passphrase is lost. Choose the second place again."))
    return _save(store, place, now, progress) if place else []


def overdue(store: Store, now: datetime) -> str | None:
    """Return a notice if no backup has got there for three days."""
    place = second_place(store)
    if not place or now - place.saved < PATIENCE:
        return None
    message = tr("No backup has reached the second place, {folder}, since {date}.")
    return message.format(folder=place.folder, date=show_date(place.saved.astimezone()))


def newest_in(folder: Path) -> Path:
    """Return the newest portable backup in a folder that holds those of one site."""
    labels = {path: label for path in folder.glob(f"*{SUFFIX}") if (label := read_label(path))}
    if len({label.site for label in labels.values()}) != 1:
        message = tr("{} does not hold the backups of just one site. Name the file to restore.")
        raise UserError(message.format(folder))
    return max(labels, key=lambda path: (labels[path].time, path.name))


def _save(store: Store, place: SecondPlace, now: datetime, progress: Progress) -> list[str]:
    # Numbered, because the clock may be wrong. Another desk may use the same folder.
    prefix = f"facedesk-{store.desk_id[:8]}-"
    labels = place.backups(store.fact("site"))
    own = [path for path in labels if path.name.startswith(prefix) and _number(path)]
    number = max(map(_number, own), default=0) + 1
    for draft in place.folder.glob(".*.part"):
        if datetime.fromtimestamp(draft.stat().st_mtime, now.tzinfo) < now - PATIENCE:
            remove_if_free(draft)
    newest = place.folder / f"{prefix}{number:05}-{now.astimezone():%Y%m%d}{SUFFIX}"
    warnings = save_copy(store, newest, place.passphrase, now, progress)
    # With the data disk full, the backup is still made.
    with suppress(StorageError):
        keep_second_place(store, replace(place, saved=now))
    sweep_second_place(store)
    # A backup that could not be cleaned, such as one under an earlier passphrase, has to go.
    surplus = {*own[: 1 - KEPT], *unswept_at_second_place(store)} & {*own}
    last_with_key = {key: path for path in own for key in labels[path].keys}
    for key in label.keys if (label := read_label(newest)) else ():
        last_with_key[key] = newest
    for path in surplus - set(last_with_key.values()):
        remove_if_free(path)
    return warnings


def _number(path: Path) -> int:
    number = path.name.split("-")[2]
    return int(number) if number.isdecimal() else 0


def _note_change(store: Store, left: SecondPlace | None, folder: str, now: datetime) -> None:
    with store.transaction():
        if left:
            # Receipts must say that there are portable backups which FaceDesk cannot reach.
            store.set_desk_fact("portable backup", stamp(left.saved))
        audit.record(store, "second_place_changed", details={"folder": folder}, now=now)
