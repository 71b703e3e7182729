"""Restoring a backup over a site, whether its database is sound, damaged or not yet made."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Final

from facedesk.core.backup import damage, portable
from facedesk.core.people.roster import count_people
from facedesk.core.privacy.erasure import read_ledger, repeat_erasures, sweep
from facedesk.core.site import audit
from facedesk.core.site.keys import key_problems
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import copy_database, make_backup, scratch_database
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.erasures import erasures_in
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.store.migrations import is_outdated, migrate
from facedesk.core.system.errors import UserError
from facedesk.core.system.progress import Progress, unwatched

_OF_THIS_DESK: Final = frozenset({"revisions", "desk", "desk_settings", "changes", "log_state"})


@dataclass(frozen=True, slots=True)
class Restored:
    """`replaced` is where the data that was there has been saved."""

    people: int
    replaced: Path
    erased_again: int
    """How many of the backup's faces or people had been erased since, and stay erased."""
    salvaged: int
    """How many punches newer than the backup were read out of a damaged database."""
    warnings: tuple[str, ...]

    @property
    def summary(self) -> str:
        lines = [f"People restored: {self.people}."]
        if self.erased_again:
            lines.append(f"Erasures since the backup, which still hold: {self.erased_again}.")
        if self.salvaged:
            lines.append(f"Newer punches saved from the damaged database: {self.salvaged}.")
        return "\n".join([*lines, f"What was replaced is kept in {self.replaced}"])


def restore(
    data_folder: Path,
    source: Path,
    passphrase: str = "",
    now: datetime | None = None,
    progress: Progress = unwatched,
) -> Restored:
    """Replace the site with a portable backup or one of its own, completely or not at all."""
    if source.resolve() == (data_folder / DATABASE_NAME).resolve():
        raise UserError("That file is the database itself, not a backup of it.")
    data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_database(data_folder) as scratch:
        held = _stage(source, passphrase, scratch, progress)
        salvaged = 0
        if damage.find_damage(data_folder, thorough=True):
            replaced, erased, salvaged = _replace_damaged(data_folder, scratch, held, now)
        else:
            replaced, erased = _replace_sound(data_folder, scratch, held, now)
    with open_store(data_folder) as store:
        sweep(store)
        warnings = tuple(map(str, key_problems(store).values()))
        return Restored(count_people(store), replaced, erased, salvaged, warnings)


def _stage(source: Path, passphrase: str, scratch: Path, progress: Progress) -> dict[str, bytes]:
    held = {}
    try:
        if portable.is_portable(source):
            held = portable.unpack(source, passphrase, scratch, progress)
        else:
            copy_database(source, scratch, progress)
        with Store(scratch) as copy:
            outdated = is_outdated(copy)
            copy.check()
            if outdated:
                migrate(copy)
    except DatabaseDamaged:
        raise UserError(f"{source.name} is damaged, or is not a FaceDesk backup.") from None
    return held


def _replace_sound(
    folder: Path, scratch: Path, held: dict[str, bytes], now: datetime | None
) -> tuple[Path, int]:
    # Rows are replaced in one transaction, rather than the file, so that a window that is open
    # carries on, and no punch can fall between the safety copy and the replacement.
    with open_store(folder) as store, Store(scratch) as copy, store.transaction():
        portable.keep_keys(folder, held)
        saved = make_backup(folder, "before-restore", now).path
        same_site = store.fact("site") == copy.fact("site")
        erased = repeat_erasures(copy, read_ledger(folder) + erasures_in(store))
        _replace_rows(store, copy, kept=_OF_THIS_DESK | ({"audit"} if same_site else set()))
        store.db.execute("UPDATE revisions SET number = number + 1")
        # The replaced rows may include some whose erasure had yet to be swept.
        store.db.execute("INSERT OR IGNORE INTO unswept SELECT receipt FROM erasures")
        audit.record(store, "backup_restored", details={"replaced": saved.name}, now=now)
        if not same_site:
            audit.blank_seal(folder)
    return saved, erased


def _replace_damaged(
    folder: Path, scratch: Path, held: dict[str, bytes], now: datetime | None
) -> tuple[Path, int, int]:
    path = folder / DATABASE_NAME
    damage.check_not_in_use(path)
    portable.keep_keys(folder, held)
    with Store(scratch) as copy:
        erased = repeat_erasures(copy, read_ledger(folder))
        salvaged = damage.salvage(path, copy)
        audit.record(copy, "backup_restored", details={"salvaged": salvaged}, now=now)
        copy.db.enable_wal()
    aside = damage.set_aside(folder)
    audit.blank_seal(folder)
    scratch.replace(path)
    return aside, erased, salvaged


def _replace_rows(store: Store, copy: Store, kept: frozenset[str]) -> None:
    tables = [name for name in store.db.table_names() if name not in kept]
    tables = [name for name in tables if not name.startswith("sqlite_")]
    store.db.execute("PRAGMA defer_foreign_keys = ON")
    with _without_triggers(store):
        for table in reversed(tables):
            store.db.execute(f"DELETE FROM {table}")
        for table in tables:
            rows = copy.db.execute(f"SELECT * FROM {table}")
            places = ", ".join("?" * len(rows.description))
            store.db.conn.executemany(f"INSERT INTO {table} VALUES ({places})", rows)


@contextmanager
def _without_triggers(store: Store) -> Iterator[None]:
    triggers = store.db.triggers_dict
    for name in triggers:
        store.db.execute(f"DROP TRIGGER {name}")
    yield
    for definition in triggers.values():
        store.db.execute(definition)
