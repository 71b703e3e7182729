"""Making a new database, and bringing an old one up to this version's format."""

from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from facedesk.core.site import audit, keys
from facedesk.core.site.settings import detect_zone
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import APPLICATION_ID, DATABASE_NAME, Store, files_lock
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.store.schema import format_1
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file

MIGRATIONS: list[Callable[[Store], None]] = [format_1]
"""The step at index n takes a database from format n to format n + 1. Only ever append."""


def prepare_site(folder: Path) -> None:
    """Make the site's database if there is none, or back it up and migrate it if it is old."""
    if not (folder / DATABASE_NAME).exists():
        _create_site(folder)
    with Store(folder / DATABASE_NAME) as store:
        if is_outdated(store):
            with files_lock(folder):
                if is_outdated(store):
                    make_backup(folder, "before-upgrade")
                    migrate(store)
        # A backup that was copied into place by hand is not in this mode.
        store.db.enable_wal()


def _create_site(folder: Path) -> None:
    """Make an owner-only folder and its database, which appears complete or not at all."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / DATABASE_NAME
    with files_lock(folder):
        if path.exists():
            return
        if list_backups(folder):
            raise DatabaseDamaged(path, "the file is missing")
        folder.chmod(0o700)
        audit.blank_seal(folder)
        with whole_file(path) as draft, Store(draft) as store:
            migrate(store)
            with store.transaction():
                store.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                store.set_fact("site", str(uuid4()))
                store.set_fact("desk", str(uuid4()))
                keys.new_pin_key(store)
                detect_zone(store)
            store.db.enable_wal()


def is_outdated(store: Store) -> bool:
    """Raise unless this is a FaceDesk database that this version can open."""
    if store.value("PRAGMA application_id") != APPLICATION_ID:
        raise DatabaseDamaged(store.path, "it is empty or is not a FaceDesk database")
    if store.format > len(MIGRATIONS):
        raise UserError(
            f"This data was written by a newer FaceDesk (format {store.format}; this one reads up "
            f"to {len(MIGRATIONS)}). Nothing was changed. Install the newer version."
        )
    return store.format < len(MIGRATIONS)


def migrate(store: Store) -> None:
    """Apply every migration that is due, in one transaction."""
    # With foreign keys on, rebuilding a table would fail or delete its children.
    store.db.execute("PRAGMA foreign_keys = OFF")
    try:
        with store.transaction():
            for step in MIGRATIONS[store.format :]:
                step(store)
            if store.value("PRAGMA foreign_key_check"):
                raise DatabaseDamaged(store.path, "some records refer to missing ones")
            store.db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    finally:
        store.db.execute("PRAGMA foreign_keys = ON")
