"""Saving the whole site, with its keys, as one file that restores it on any computer."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from facedesk.core.privacy.sweeping import erasures_digest, sweep
from facedesk.core.records.operator import Role
from facedesk.core.site import archive, audit, keys
from facedesk.core.site.archive import SUFFIX, Label, is_portable
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.site.opening import check_site, open_store
from facedesk.core.site.passphrase import check_passphrase
from facedesk.core.site.roles import require
from facedesk.core.store.backups import copy_database, image_of, scratch_database
from facedesk.core.store.database import DATABASE_NAME, Store, stamp
from facedesk.core.store.failures import DatabaseDamaged, StorageError
from facedesk.core.store.merging import touch
from facedesk.core.store.migrations import is_outdated
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import check_destination
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

__all__ = [
    "SUFFIX",
    "is_portable",
    "keep_keys",
    "last_portable",
    "open_for_backup",
    "recover_keys",
    "save_copy",
    "write_portable",
]


def open_for_backup(data_folder: Path, progress: Progress = unwatched) -> Store:
    """Open an existing site even if its disk is full, and then without upgrading it."""
    check_site(data_folder)
    try:
        return open_store(data_folder, progress)
    except DatabaseDamaged:
        raise
    except StorageError:
        return Store(data_folder / DATABASE_NAME, alone=True)


def write_portable(
    store: Store,
    path: Path,
    passphrase: str,
    now: datetime | None = None,
    progress: Progress = unwatched,
) -> list[str]:
    """Write the backup and read it back. Return a warning for each key that it lacks."""
    require(store, Role.ADMIN)
    check_passphrase(passphrase)
    check_destination(store.folder, path)
    warnings = save_copy(store, path, passphrase, now or datetime.now(UTC), progress)
    try:
        if not is_outdated(store):
            with store.transaction():
                store.set_desk_fact("portable backup", stamp(now))
                audit.record(store, "portable_backup_made", now=now)
    except StorageError as error:
        logging.getLogger(__name__).warning("A backup was made but not noted: %s", error)
    return warnings


def save_copy(
    store: Store, path: Path, passphrase: str, now: datetime, progress: Progress
) -> list[str]:
    """Do the work of `write_portable`, without noting it in the site."""
    held = _keys_at_hand(store)
    names = tuple(map(keys.key_name, held.values()))
    _check_replaceable(path, passphrase, store.fact("site"), set(names))
    desk = erasures = ""
    if not is_outdated(store):
        desk, erasures = store.desk_id, erasures_digest(store)
        erasures = erasures if sweep(store) else ""
    label = Label(store.fact("site"), desk, now, names, erasures)
    with _one_moment(store, progress) as database:
        archive.pack(path, passphrase, label, held, database, progress)
    lacking = {
        "face key": tr("The faces in this backup cannot be restored: their key is not available."),
        "pin key": tr(
            "The PINs and badges in this backup cannot be restored: their key is not available."
        ),
    }
    return [warning for name, warning in lacking.items() if store.fact(name) and name not in held]


def last_portable(store: Store) -> datetime | None:
    made = store.desk_fact("portable backup")
    return datetime.fromisoformat(made) if made else None


def keep_keys(data_folder: Path, held: dict[str, bytes]) -> None:
    """Put a backup's keys on this computer, beside any that it has already."""
    if "face key" in held:
        keys.keep_face_key(held["face key"])
    if "pin key" in held:
        keys.keep_pin_key(data_folder, held["pin key"])


def recover_keys(store: Store, path: Path, passphrase: str) -> None:
    """Take this site's keys from one of its portable backups, and change no records."""
    held = archive.unpack(path, passphrase, None)
    own = {name: key for name, key in held.items() if keys.key_name(key) == store.fact(name)}
    keep_keys(store.folder, own)
    if problems := keys.key_problems(store):
        if "face key" in problems:
            raise UserError(tr("{} does not hold this site's face key.").format(path.name))
        raise UserError(tr("{} does not hold this site's PIN key.").format(path.name))
    with store.transaction():
        touch(store)
        audit.record(store, "keys_recovered")


def _keys_at_hand(store: Store) -> dict[str, bytes]:
    held = {}
    for name, fetch in keys.KEYS.items():
        with suppress(KeyUnavailable):
            if store.fact(name):
                held[name] = fetch(store)
    return held


def _check_replaceable(path: Path, passphrase: str, site: str, key_names: set[str]) -> None:
    """Raise `UserError` if the file holds anything that the new backup would not."""
    if not path.is_file() or not path.stat().st_size:
        return
    if not is_portable(path):
        refusal = tr("{} exists and is not a FaceDesk backup, so it was left alone.")
        raise UserError(refusal.format(path))
    if label := archive.read_label(path):
        its_keys, is_ours = set(label.keys), label.site == site
    else:
        try:
            its_keys = set(map(keys.key_name, archive.unpack(path, passphrase, None).values()))
        except UserError as error:
            refusal = tr("{} So it cannot be checked, and was left alone. Choose another name.")
            raise UserError(refusal.format(error)) from None
        is_ours = bool(its_keys & key_names)
    if not is_ours:
        refusal = tr("{} is a backup of another site, so it was left alone. Choose another name.")
        raise UserError(refusal.format(path))
    if its_keys - key_names:
        refusal = tr(
            "{} holds a key that this computer lacks, so it was left alone. Choose another name, "
            "or take the key from it: facedesk restore FILE --keys-only"
        )
        raise UserError(refusal.format(path))


@contextmanager
def _one_moment(store: Store, progress: Progress) -> Iterator[BinaryIO]:
    """Yield a checked copy of the database: on its own disk or, if that is full, in memory."""
    with ExitStack() as stack:
        database: BinaryIO
        try:
            scratch = stack.enter_context(scratch_database(store.folder))
            copy_database(store, scratch, progress)
            database = stack.enter_context(scratch.open("rb"))
        except (StorageError, OSError):
            stack.close()
            database = BytesIO(image_of(store))
        yield database
