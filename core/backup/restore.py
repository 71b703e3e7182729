"""Restoring a backup over a site, whether its database is sound, damaged or not yet made.

A restore adds what the site lacks, and puts settings and names back. An exact one also drops what
the backup lacks. Neither changes this desk's own settings, shortens the audit log or undoes an
erasure.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from facedesk.core.backup import damage, portable
from facedesk.core.backup.local import newest_good_backup
from facedesk.core.backup.repair import OtherSite, repaired
from facedesk.core.people.merging import enforce_merges_and_undos
from facedesk.core.privacy.sweeping import obey_erasures, sweep
from facedesk.core.records.operator import Operator, Role
from facedesk.core.site import archive, audit
from facedesk.core.site.keys import key_problems
from facedesk.core.site.opening import open_store
from facedesk.core.site.roles import require
from facedesk.core.store import comparing, merging
from facedesk.core.store.backups import copy_database, make_backup, scratch_database
from facedesk.core.store.database import DATABASE_NAME, Store, stamp
from facedesk.core.store.desks import forget_progress, has_hub
from facedesk.core.store.failures import DatabaseDamaged, StorageError
from facedesk.core.store.migrations import is_outdated, migrate
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, tr
from facedesk.core.system.progress import Progress, unwatched


@dataclass(frozen=True, slots=True)
class Exact:
    """The intention to go back exactly, made by `plan_exact`."""

    dropped: dict[str, int] = field(default_factory=dict)
    """How many people, punches, corrections and visits the backup lacks."""
    ends: dict[str, int] = field(default_factory=dict)
    """Where the tables ended when that was counted. What the desk records after it is kept."""

    @property
    def summary(self) -> str:
        if not self.dropped:
            return tr("The database is damaged, so what the backup lacks cannot be counted.")
        return tr("Going back exactly drops these: {}.").format(_counted(self.dropped))


@dataclass(slots=True)
class Restored:
    people: int = 0
    replaced: Path | None = None
    """Where the data that was there has been saved, unless there was none."""
    erased_again: int = 0
    """How many of the backup's faces or people had been erased since, and stay erased."""
    kept: dict[str, int] = field(default_factory=dict)
    """How many people, punches, corrections and visits stay although the backup lacks them."""
    salvaged: int = 0
    """How many punches newer than the backup were read out of a damaged database."""
    lost: dict[str, int | None] = field(default_factory=dict)
    """By table, how many rows the damage cost. None where that cannot be told."""
    losses: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        lines = [tr("People restored: {}.").format(show_number(self.people))]
        if any(self.kept.values()):
            lines.append(tr("Kept from after the backup: {}.").format(_counted(self.kept)))
        if self.erased_again:
            message = tr("Erasures since the backup, which still hold: {}.")
            lines.append(message.format(self.erased_again))
        if self.salvaged:
            message = tr("Newer punches saved from the damaged database: {}.")
            lines.append(message.format(show_number(self.salvaged)))
        lines += self.losses
        if self.replaced:
            lines.append(tr("What was replaced is kept in {}").format(self.replaced))
        return "\n".join(lines)


def plan_exact(
    data_folder: Path, source: Path, passphrase: str = "", progress: Progress = unwatched
) -> Exact:
    """Count what going back exactly would drop, and change nothing."""
    with _staged(data_folder, source, passphrase, progress) as (copy, _):
        if damage.find_damage(data_folder, thorough=True):
            return Exact()
        _bring_up_to_date(copy)
        with open_store(data_folder) as store, store.attached(copy.path), store.snapshot():
            return Exact(comparing.count_only_ours(store), merging.newest_rows(store))


def restore(
    data_folder: Path,
    source: Path | None,
    passphrase: str = "",
    now: datetime | None = None,
    progress: Progress = unwatched,
    *,
    exact: Exact | None = None,
    operator: Operator | None = None,
) -> Restored:
    """Restore a portable backup or one of the site's own, completely or not at all.

    With no `source`, a damaged database is repaired from what is left of it alone.
    """
    done, is_portable = Restored(), source and archive.is_portable(source)
    if source is None:
        with scratch_database(data_folder):
            if not damage.find_damage(data_folder, thorough=True):
                raise UserError(tr("There is no good automatic backup in {}.").format(data_folder))
            _repair(data_folder, None, done, now, operator)
    else:
        with _staged(data_folder, source, passphrase, progress) as (copy, keys):
            portable.keep_keys(data_folder, keys)
            if was_damaged := damage.find_damage(data_folder, thorough=True):
                try:
                    _repair(data_folder, copy, done, now, operator)
                except OtherSite:
                    if not exact:
                        raise
                    done.replaced = damage.start_afresh(data_folder)
            if exact or not was_damaged:
                _bring_up_to_date(copy)
                with open_store(data_folder) as store:
                    store.operator = operator
                    _restore_rows(store, copy, exact, done, now)
    with open_store(data_folder) as store:
        if is_portable and not portable.last_portable(store):
            store.set_desk_fact("portable backup", stamp(now))
        sweep(store)
        done.people = comparing.count_records(store)["people"]
        done.warnings = tuple(map(str, key_problems(store).values()))
    try:
        make_backup(data_folder, "after-restore", now)
    except (StorageError, OSError) as error:
        done.warnings += (tr("No backup could be made after the restore. {}").format(error),)
    return done


@contextmanager
def rehearsed(data_folder: Path) -> Iterator[Store]:
    """Yield a throw-away repair of a damaged site, in which an admin's PIN can be checked."""
    if backup := newest_good_backup(data_folder):
        with (
            _staged(data_folder, backup.path, "", unwatched) as (copy, _),
            repaired(data_folder, copy) as repair,
        ):
            yield repair.draft
    else:
        with scratch_database(data_folder), repaired(data_folder, None) as repair:
            yield repair.draft


@contextmanager
def _staged(
    folder: Path, source: Path, passphrase: str, progress: Progress
) -> Iterator[tuple[Store, dict[str, bytes]]]:
    """Yield a checked scratch copy of a backup, still in its own format, and its keys."""
    if source.resolve() == (folder / DATABASE_NAME).resolve():
        raise UserError(tr("That file is the database itself, not a backup of it."))
    is_portable, keys = archive.is_portable(source), {}
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_database(folder) as scratch:
        try:
            if is_portable:
                keys = archive.unpack(source, passphrase, scratch, progress)
            else:
                with Store(source) as original:
                    copy_database(original, scratch, progress)
            with Store(scratch) as copy:
                is_outdated(copy)
                copy.check()
                copy.db.disable_wal()
        except DatabaseDamaged:
            message = tr("{} is damaged, or is not a FaceDesk backup.")
            raise UserError(message.format(source.name)) from None
        with Store(scratch) as copy:
            yield copy, keys


def _bring_up_to_date(copy: Store) -> None:
    if is_outdated(copy):
        migrate(copy)


def _restore_rows(
    store: Store, copy: Store, exact: Exact | None, done: Restored, now: datetime | None
) -> None:
    # Rows are changed in one transaction, rather than the file, so an open window carries on.
    require(store, Role.ADMIN)
    same_site, is_empty = store.fact("site") == copy.fact("site"), comparing.is_empty(store)
    if not same_site and has_hub(store):
        raise UserError(tr("That is a backup of another site, and this desk shares its own."))
    if not (same_site or exact or is_empty):
        raise OtherSite
    done.erased_again += obey_erasures(copy, store)
    store.make_room_for_many()
    with store.attached(copy.path):
        newer = merging.find_newer(store, copy) if same_site and not exact else None
        if newer:
            done.kept = comparing.count_only_ours(store)
            done.replaced = make_backup(store.folder, "before-restore", now).path
        with store.transaction():
            if newer:
                merging.take_newer(store, newer)
                merging.put_back(store)
            else:
                # Under the write lock, so that nothing falls between this backup and the restore.
                if same_site or not is_empty:
                    done.replaced = make_backup(store.folder, "before-restore", now).path
                ends = exact.ends if exact and same_site else {}
                merging.replace_rows(store, ends, same_site=same_site)
            if not same_site:
                # The backup's desk may still be running, so this one starts a chain of its own.
                store.set_desk_fact("id", str(uuid4()))
                audit.blank_seal(store.folder)
            enforce_merges_and_undos(store)
            forget_progress(store)
            merging.touch(store)
            details = {
                "replaced": done.replaced.name if done.replaced else "-",
                "exact": bool(exact),
            }
            audit.record(store, "backup_restored", details=details, now=now)


def _repair(
    folder: Path,
    backup: Store | None,
    done: Restored,
    now: datetime | None,
    operator: Operator | None,
) -> None:
    damage.check_not_in_use(folder)
    with repaired(folder, backup) as repair:
        draft = repair.draft
        draft.operator = operator
        lost = repair.lost.get("punches", 0)
        audit.record(
            draft, "database_repaired", details={"lost": "?" if lost is None else lost}, now=now
        )
        draft.db.enable_wal()
    done.erased_again, done.salvaged = repair.erased_again, repair.salvaged
    done.lost, done.losses = repair.lost, tuple(repair.losses)
    audit.blank_seal(folder)
    if any(folder.glob(f"{DATABASE_NAME}*")):
        done.replaced = damage.set_aside(folder)
    draft.path.replace(folder / DATABASE_NAME)


def _counted(counts: dict[str, int]) -> str:
    words = tr("people: {people}, punches: {punches}, corrections: {corrections}, visits: {visits}")
    return words.format_map({name: show_number(count) for name, count in counts.items()})
