"""Opening a site, and making or upgrading it if need be."""

import logging
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final
from uuid import uuid4

from facedesk.core.records.settings import Settings
from facedesk.core.site import audit, keys
from facedesk.core.site.losses import check_for_loss
from facedesk.core.site.sealing import SEALED, seal
from facedesk.core.site.settings import detect_zone
from facedesk.core.store import high_water, migrations
from facedesk.core.store.backups import every_copy, list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store, files_lock
from facedesk.core.store.failures import DatabaseDamaged, StorageError
from facedesk.core.store.rewriting import rewrite
from facedesk.core.store.settings import Owner, save_value, values
from facedesk.core.system.addresses import camera_label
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
    "has_site",
    "open_store",
]

_SECRETS_SEALED: Final = "secrets sealed"


def open_store(folder: Path, progress: Progress = unwatched) -> Store:
    """Open the site in `folder`. `progress` is called only if it has to be upgraded.

    A damaged database, or one from a newer FaceDesk, is refused and left as it is.
    """
    with ExitStack() as on_failure:
        try:
            if not (folder / DATABASE_NAME).exists():
                _create_site(folder)
            store = on_failure.enter_context(Store(folder / DATABASE_NAME))
            if migrations.is_outdated(store):
                _upgrade(folder, progress)
            # A backup that was copied into place by hand is not in this mode.
            store.db.enable_wal()
            _settle(store)
        except OSError as error:
            message = tr("The data folder {} cannot be used: {}.")
            raise StorageError(message.format(folder, error.strerror)) from error
        on_failure.pop_all()
    return store


def has_site(folder: Path) -> bool:
    """Does `folder` hold a site, or what is left of one?"""
    traces = (folder / name for name in (DATABASE_NAME, f"{DATABASE_NAME}-wal", high_water.MARK))
    # A site of format 1 kept no mark.
    return any(map(Path.exists, traces)) or bool(list_backups(folder)) or audit.was_sealed(folder)


def check_site(folder: Path) -> None:
    if not has_site(folder):
        raise UserError(tr("There is no FaceDesk site in {}. Check --data.").format(folder))


def follow_language(settings: Settings) -> None:
    """Speak the site's language from now on, in every thread."""
    use_language(settings.language, settings.region, settings.timezone)


def _upgrade(folder: Path, progress: Progress) -> None:
    with files_lock(folder), Store(folder / DATABASE_NAME) as store:
        if migrations.is_outdated(store):
            make_backup(folder, "before-upgrade", progress=progress)
            migrations.migrate(store, progress)


def _settle(store: Store) -> None:
    """Make the notes that are due. A site that cannot be written to must still open for reading."""
    try:
        check_for_loss(store)
        keys.note_face_key(store)
        if not store.desk_fact(_SECRETS_SEALED):
            _seal_old_secrets(store)
    except DatabaseDamaged:
        raise
    except StorageError as error:
        logging.getLogger(__name__).warning("Opening the site: %s", error)


def _seal_old_secrets(store: Store) -> None:
    """Format 1 kept a camera's password as plain text, in the backups too."""
    with files_lock(store.folder):
        for path in (*every_copy(store.folder), store.path):
            with suppress(DatabaseDamaged), Store(path) as copy:
                table: Owner = "settings" if copy.format == 1 else "desk_settings"
                camera = str(values(copy, table).get("camera", ""))
                if not camera.startswith(SEALED) and (label := camera_label(camera)) != camera:
                    save_value(copy, table, "camera", seal(store, camera, label))
                    rewrite(copy)
        store.set_desk_fact(_SECRETS_SEALED, "yes")


def _create_site(folder: Path) -> None:
    """Make an owner-only folder and its database, which appears complete or not at all."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / DATABASE_NAME
    with files_lock(folder):
        if path.exists():
            return
        if has_site(folder):
            raise DatabaseDamaged(path, tr("the file is missing"))
        folder.chmod(0o700)
        audit.blank_seal(folder)
        with whole_file(path) as draft, Store(draft) as store:
            migrations.create(store)
            with store.transaction():
                store.set_desk_fact("id", str(uuid4()))
                store.set_desk_fact(_SECRETS_SEALED, "yes")
                store.set_fact("site", str(uuid4()))
                keys.new_pin_key(store)
                detect_zone(store)
            store.db.enable_wal()
        with Store(path) as store:
            high_water.advance(store.db.conn, folder)
