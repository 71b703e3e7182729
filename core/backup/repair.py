"""Repairing a damaged database: all that can be read of it, and the rest from a backup."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import uuid4
from zoneinfo import ZoneInfo

from facedesk.core.people.merging import enforce_merges_and_undos
from facedesk.core.privacy.sweeping import obey_erasures
from facedesk.core.site.settings import load_settings
from facedesk.core.store import comparing, high_water, merging, migrations, salvage
from facedesk.core.store.backups import backup_folder
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.desks import forget_progress
from facedesk.core.store.erasures import repeat_erasures
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.store.ledger import read_ledger
from facedesk.core.store.pages import Pages
from facedesk.core.store.punches import moment
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_moment, show_number, tr


class OtherSite(UserError):
    """The backup is not of this site, so the two cannot be put together."""

    def __init__(self) -> None:
        super().__init__(
            tr(
                "That is a backup of another site, so nothing was changed. To replace this site "
                "with it, go back exactly (command: restore FILE --exact)."
            )
        )


@dataclass(slots=True)
class Repair:
    draft: Store
    erased_again: int = 0
    salvaged: int = 0
    """How many of the punches are not in the backup."""
    lost: dict[str, int | None] = field(default_factory=dict)
    """By table, how many rows were in neither. None where even that cannot be told."""
    losses: list[str] = field(default_factory=list)
    """The same in sentences."""


@contextmanager
def repaired(folder: Path, backup: Store | None) -> Iterator[Repair]:
    """Yield the repaired site as a draft, and leave the damaged one alone. Use a scratch backup."""
    path, mark = backup_folder(folder) / ".repaired", high_water.read_mark(folder)
    with ExitStack() as stack:
        with salvage.pages_of(folder / DATABASE_NAME) as pages:
            format_ = newest = migrations.newest_format()
            if 0 < pages.format <= newest:
                format_ = pages.format
            elif backup and not mark:
                format_ = backup.format
            found = _rebuild(pages, format_, path, backup)
        draft = stack.enter_context(Store(path))
        draft.folder = folder
        site = draft.fact("site") or (mark and mark.site)
        if backup and site and site != backup.fact("site"):
            raise OtherSite
        repair, backed_up = Repair(draft), 0
        if backup:
            is_own = not mark or mark.desk == backup.desk_id
            repair.erased_again = _fill_gaps(draft, backup, found, is_own=is_own)
            backed_up = comparing.count_records(backup)["punches"]
        elif not (draft.fact("site") and draft.fact("pin key")):
            raise UserError(
                tr("There is no good backup in {}, and too little is left to repair.").format(
                    folder
                )
            )
        with draft.transaction():
            draft.set_desk_fact("id", draft.desk_id or (mark.desk if mark else str(uuid4())))
            repeat_erasures(draft, read_ledger(folder))
            enforce_merges_and_undos(draft)
            if cut := salvage.mend(draft):
                found.lost["audit"] = found.lost.get("audit", 0) + cut
            high_water.catch_up(draft.db.conn, folder)
            forget_progress(draft)
        repair.salvaged = max(0, comparing.count_records(draft)["punches"] - backed_up)
        since = (
            mark.changes - high_water.mark_of(backup.db.conn).changes if backup and mark else None
        )
        lost = dict.fromkeys(found.incomplete if since != 0 else ()) | found.lost
        repair.lost = {name: n for name, n in lost.items() if n != 0 and name in _kinds()}
        repair.losses = list(_losses(repair, found.lost_times))
        if mark and since and since > 0 and None in repair.lost.values():
            message = tr("Changes made since the backup: {count}, the last on {time}.")
            time = _shown(draft, mark.time)
            repair.losses.append(message.format(count=show_number(since), time=time))
        yield repair


def _rebuild(pages: Pages, format_: int, path: Path, backup: Store | None) -> salvage.Salvage:
    """Write the readable rows to `path`. It and the backup end up in the newest format."""
    if backup and backup.format < format_:
        migrations.migrate(backup)
    try:
        path.touch(0o600)
        with Store(path) as draft:
            helper = backup if backup and backup.format == format_ else None
            found = salvage.rebuild(pages, format_, draft, helper)
            if migrations.is_outdated(draft):
                migrations.migrate(draft)
    except (sqlite3.DatabaseError, DatabaseDamaged) as error:
        logging.getLogger(__name__).warning("Nothing could be salvaged: %r", error)
        path.write_bytes(b"")
        with Store(path) as draft:
            found = salvage.rebuild(salvage.NOTHING, migrations.newest_format(), draft, None)
    if backup and migrations.is_outdated(backup):
        migrations.migrate(backup)
    return found


def _fill_gaps(draft: Store, backup: Store, found: salvage.Salvage, *, is_own: bool) -> int:
    """Return how many of the backup's faces or people had been erased since."""
    erased = obey_erasures(backup, draft)
    with draft.attached(backup.path):
        with draft.transaction():
            merging.prefer_backup(draft)
            if is_own:
                merging.take_desk(draft, found.gaps)
            if "clocks" in found.gaps:
                merging.mend_clocks(draft, found.gaps)
        merging.take_newer(draft, merging.find_newer(draft, backup, found.gaps))
    return erased


def _kinds() -> dict[str, str]:
    return {
        "punches": tr("punches"),
        "corrections": tr("corrections"),
        "visits": tr("visits"),
        "people": tr("people's details"),
        "credentials": tr("PINs and badges"),
        "shots": tr("pictures of faces"),
        "consents": tr("consents"),
        "schedules": tr("schedules"),
        "leave": tr("days of leave"),
        "holidays": tr("holidays"),
        "periods": tr("closed periods"),
        "closed_hours": tr("closed hours"),
        "imports": tr("imports"),
        "operators": tr("operators"),
        "rules": tr("rules"),
        "settings": tr("settings"),
        "audit": tr("audit entries"),
    }


def _losses(repair: Repair, times: list[int]) -> Iterator[str]:
    kinds = _kinds()
    if counted := [f"{kinds[name]}: {show_number(n)}" for name, n in repair.lost.items() if n]:
        yield tr("Lost, as they could not be read and are not in the backup: {}.").format(
            ", ".join(counted)
        )
    if times:
        message = tr("The lost punches were made from {first} to {last}.")
        first, last = (_shown(repair.draft, moment(end(times))) for end in (min, max))
        yield message.format(first=first, last=last)
    unknown = [kind for name, kind in kinds.items() if repair.lost.get(name, 0) is None]
    if len(unknown) == len(kinds):
        yield tr("Nothing could be read, so whatever was saved since the backup is lost.")
    elif unknown:
        message = tr("These could not all be read, so changes since the backup may be lost: {}.")
        yield message.format(", ".join(unknown))


def _shown(store: Store, time: datetime) -> str:
    return show_moment(time.astimezone(ZoneInfo(load_settings(store).timezone)))
