"""Carrying erasures into every backup, and out of the bytes of every file.

An erasure commits with a row that says it is not yet swept, so a sweep that a crash cuts short is
finished by the next one.
"""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import Final

from facedesk.core.site.second_place import SecondPlace, second_place
from facedesk.core.store import erasures, names
from facedesk.core.store.backups import every_copy, remove_drafts, scratch_database, upgraded
from facedesk.core.store.database import Store, files_lock
from facedesk.core.store.failures import DatabaseDamaged, explained
from facedesk.core.store.ledger import read_ledger, write_ledger
from facedesk.core.store.rewriting import rewrite
from facedesk.core.store.schema import unlogged
from facedesk.core.system.errors import UserError

_log: Final = logging.getLogger(__name__)


def sweep(store: Store) -> bool:
    """Finish every erasure on this computer. Return False if that has to be tried again."""
    try:
        if erasures.unswept(store):
            with files_lock(store.folder), explained(store.path):
                _sweep(store)
            sweep_second_place(store)
    except (UserError, OSError) as error:
        _log.warning("An erasure is not finished and will be tried again: %s", error)
        return False
    return True


def sweep_second_place(store: Store) -> None:
    """Rewrite the backups there that an erasure has yet to reach, if they can be reached now."""
    place = second_place(store)
    for path in unswept_at_second_place(store) if place else ():
        try:
            if place and path != place.folder:
                _sweep_portable(store, place, path)
        except (UserError, OSError) as error:
            _log.warning("An erasure has not reached the second place: %s", error)


def unswept_at_second_place(store: Store) -> list[Path]:
    """Return the backups that an erasure has yet to reach or, if it is away, the place itself."""
    if not (place := second_place(store)):
        return []
    try:
        labels, digest = place.backups(store.fact("site")), erasures_digest(store)
    except (UserError, OSError):
        return [place.folder]
    return [path for path, label in labels.items() if label.erasures != digest]


def erasures_digest(store: Store) -> str:
    receipts = sorted(erasure.receipt for erasure in erasures.erasures_in(store))
    return hashlib.sha256(" ".join(receipts).encode()).hexdigest()[:24]


def obey_erasures(copy: Store, site: Store) -> int:
    """Repeat a site's erasures in a backup, and return how many found someone there."""
    listed = read_ledger(site.folder) + erasures.erasures_in(site)
    # Unlogged, so that the backup still says how many changes came before it.
    with copy.attached(site.path), unlogged(copy):
        erased = erasures.repeat_erasures(copy, listed)
        if copy.fact("site") == site.fact("site"):
            names.follow(copy)
        erasures.enforce_erasures(copy)
    return erased


def _sweep(store: Store) -> None:
    due = erasures.unswept(store)
    write_ledger(store)
    remove_drafts(store.folder)
    for path in every_copy(store.folder):
        try:
            _sweep_copy(store, path)
        except DatabaseDamaged:
            # Unless the site itself is sound, the fault may be there, and the backup is needed.
            store.check()
            _log.warning("%s is damaged and cannot be cleaned, so it is deleted.", path)
            path.unlink()
    rewrite(store)
    erasures.mark_swept(store, due)


def _sweep_copy(store: Store, path: Path) -> None:
    with upgraded(path) as copy:
        obey_erasures(copy, store)
        if waiting := erasures.unswept(copy):
            rewrite(copy)
            erasures.mark_swept(copy, waiting)


def _sweep_portable(store: Store, place: SecondPlace, path: Path) -> None:
    from facedesk.core.site import archive

    with scratch_database(store.folder) as scratch:
        digest = erasures_digest(store)
        keys = archive.unpack(path, place.passphrase, scratch)
        _sweep_copy(store, scratch)
        if label := archive.read_label(path):
            with scratch.open("rb") as database:
                archive.pack(
                    path, place.passphrase, replace(label, erasures=digest), keys, database
                )
