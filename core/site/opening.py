"""Opening a site, and making or upgrading it if need be."""

from pathlib import Path
from uuid import uuid4

from facedesk.core.records.settings import Settings
from facedesk.core.site import audit, keys
from facedesk.core.site.settings import detect_zone
from facedesk.core.store import migrations
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store, files_lock
from facedesk.core.store.failures import DatabaseDamaged, StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr, use_language
from facedesk.core.system.progress import Progress, unwatched

__all__ = [
    "DatabaseDamaged",
    "StorageError",
    "Store",
    "check_site",
    "follow_language",
    "open_store",
]


def open_store(folder: Path, progress: Progress = unwatched) -> Store:
    """Open the site in `folder`. `progress` is called only if it has to be upgraded.

    A damaged database, or one from a newer FaceDesk, is refused and left as it is.
    """
    try:
        if not (folder / DATABASE_NAME).exists():
            _create_site(folder)
        _upgrade(folder, progress)
    except OSError as error:
        message = tr("The data folder {} cannot be used: {}.")
        raise StorageError(message.format(folder, error.strerror)) from error
    return Store(folder / DATABASE_NAME)


def check_site(folder: Path) -> None:
    """Raise `UserError` unless `folder` holds a site, or what is left of one."""
    if not (folder / DATABASE_NAME).exists() and not list_backups(folder):
        raise UserError(tr("There is no FaceDesk site in {}. Check --data.").format(folder))


def follow_language(settings: Settings) -> None:
    """Speak the site's language from now on, in every thread."""
    use_language(settings.language, settings.region, settings.timezone)


def _upgrade(folder: Path, progress: Progress) -> None:
    with Store(folder / DATABASE_NAME) as store:
        if migrations.is_outdated(store):
            with files_lock(folder):
                if migrations.is_outdated(store):
                    make_backup(folder, "before-upgrade", progress=progress)
                    migrations.migrate(store, progress)
        # A backup that was copied into place by hand is not in this mode.
        store.db.enable_wal()
        keys.note_face_key(store)


def _create_site(folder: Path) -> None:
    """Make an owner-only folder and its database, which appears complete or not at all."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / DATABASE_NAME
    with files_lock(folder):
        if path.exists():
            return
        if list_backups(folder):
            raise DatabaseDamaged(path, tr("the file is missing"))
        folder.chmod(0o700)
        audit.blank_seal(folder)
        with whole_file(path) as draft, Store(draft) as store:
            migrations.create(store)
            with store.transaction():
                store.set_desk_fact("id", str(uuid4()))
                store.set_fact("site", str(uuid4()))
                keys.new_pin_key(store)
                detect_zone(store)
            store.db.enable_wal()
