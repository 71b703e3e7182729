"""Making a new database, and bringing an old one up to this version's format."""

from collections.abc import Callable

from facedesk.core.store import schema
from facedesk.core.store.database import APPLICATION_ID, Store
from facedesk.core.store.failures import DatabaseDamaged, explained
from facedesk.core.store.format_1 import from_format_1
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

MIGRATIONS: list[Callable[[Store, Progress], None]] = [from_format_1]
"""The first step takes a database from format 1 to format 2, and so on. Only ever append."""


def newest_format() -> int:
    return len(MIGRATIONS) + 1


def create(store: Store) -> None:
    """Fill an empty file with the tables of the newest format."""
    with store.transaction():
        schema.create_tables(store)
        schema.create_triggers(store)
        store.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        store.db.execute("PRAGMA user_version = 2")
    if is_outdated(store):
        migrate(store)


def is_outdated(store: Store) -> bool:
    """Raise unless this is a FaceDesk database that this version can open."""
    if store.value("PRAGMA application_id") != APPLICATION_ID or store.format < 1:
        raise DatabaseDamaged(store.path, tr("it is empty or is not a FaceDesk database"))
    if store.format > newest_format():
        raise UserError(
            tr(
                "This data was written by a newer FaceDesk (format {}; this one reads up to {}). "
                "Nothing was changed. Install the newer version."
            ).format(store.format, newest_format())
        )
    return store.format < newest_format()


def migrate(store: Store, progress: Progress = unwatched) -> None:
    """Apply every migration that is due, in one transaction."""
    # With foreign keys on, rebuilding a table would fail or delete its children. The old tables
    # need no overwriting, because the whole file is written again afterwards.
    store.db.executescript("PRAGMA foreign_keys = OFF; PRAGMA secure_delete = OFF")
    store.make_room_for_many()
    try:
        with store.transaction():
            for step in MIGRATIONS[store.format - 1 :]:
                step(store, progress)
            if store.value("PRAGMA foreign_key_check"):
                raise DatabaseDamaged(store.path, tr("some records refer to missing ones"))
            store.db.execute(f"PRAGMA user_version = {newest_format()}")
    finally:
        store.db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    with explained(store.path):
        store.db.vacuum()
