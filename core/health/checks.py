"""Checking that a site's data, keys, audit log and backups are in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from shutil import disk_usage
from typing import Final

from facedesk.core.backup import damage, second
from facedesk.core.backup.local import is_sound
from facedesk.core.faces.face_data import count_faces
from facedesk.core.people.roster import count_people
from facedesk.core.privacy.sweeping import sweep
from facedesk.core.site import audit
from facedesk.core.site.desks import count_waiting, desk_problems, has_hub
from facedesk.core.site.keys import key_problems
from facedesk.core.site.losses import describe_loss
from facedesk.core.site.opening import open_store
from facedesk.core.store.audit import count_entries
from facedesk.core.store.backups import damaged_databases, list_backups
from facedesk.core.store.database import Store
from facedesk.core.store.failures import explained
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_date, show_number, tr

_SPARE_BYTES: Final = 50_000_000


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    ok: bool
    detail: str


def examine(check: str, look: Callable[[], str]) -> Finding:
    """Run one check, which describes what it found or raises `UserError`."""
    try:
        return Finding(check, True, look())
    except (UserError, OSError) as error:
        return Finding(check, False, str(error))


def examine_site(data_folder: Path) -> Iterator[Finding]:
    """Yield each finding as it is made. With an unusable database, there is only the one."""
    yield (data := examine("data", lambda: _data(data_folder)))
    if data.ok:
        with open_store(data_folder) as store:
            yield examine("records", lambda: _records(store))
            yield examine("disk", lambda: _disk(store))
            yield examine("keys", lambda: _keys(store))
            yield examine("audit", lambda: _audit(store))
            yield examine("erasures", lambda: _erasures(store))
            yield examine("backups", lambda: _backups(store))
            if has_hub(store):
                yield examine("desks", lambda: _desks(store))


def _data(folder: Path) -> str:
    if found := damage.find_damage(folder, thorough=True):
        raise found
    with open_store(folder) as store:
        store.set_desk_fact("id", store.desk_id)  # Fails if the database cannot be written.
        return tr("{path}, format {format}; people: {people}, with a face: {faces}").format(
            path=store.path,
            format=store.format,
            people=count_people(store),
            faces=count_faces(store),
        )


def _records(store: Store) -> str:
    if loss := describe_loss(store):
        raise UserError(loss)
    return tr("none are missing")


def _disk(store: Store) -> str:
    free = disk_usage(store.folder).free
    # A backup and an erasure each need room for a copy of the database.
    if free < 2 * store.path.stat().st_size + _SPARE_BYTES:
        message = tr("Only {} MB are free. Make room before punches fail.")
        raise UserError(message.format(show_number(free / 1e6)))
    return tr("{} GB free").format(show_number(free / 1e9, 1))


def _keys(store: Store) -> str:
    if problems := key_problems(store):
        raise UserError(" ".join(map(str, problems.values())))
    if store.fact("face key"):
        return tr("the face key and the PIN key are found")
    return tr("no faces yet")


def _audit(store: Store) -> str:
    with explained(store.path):
        if tampering := audit.find_tampering(store):
            raise UserError(tampering)
    return tr("intact; entries: {}").format(count_entries(store))


def _erasures(store: Store) -> str:
    if not sweep(store):
        raise UserError(
            tr("An erasure is not finished. Close other programs that have the database open.")
        )
    if aside := damaged_databases(store.folder):
        return tr("all finished; out of their reach: {}").format(", ".join(map(str, aside)))
    return tr("all finished")


def _desks(store: Store) -> str:
    from facedesk.core.sync.conflicts import list_conflicts
    from facedesk.core.sync.exchange import look_at_desks

    look_at_desks(store)
    if problems := desk_problems(store, datetime.now(UTC)):
        raise UserError(" ".join(problems))
    if conflicts := list_conflicts(store):
        message = tr("Conflicts to resolve: {} (facedesk conflicts list)")
        raise UserError(message.format(len(conflicts)))
    return tr("Changes waiting to be sent: {}").format(count_waiting(store))


def _backups(store: Store) -> str:
    if overdue := second.overdue(store, datetime.now(UTC)):
        raise UserError(overdue)
    backups = list_backups(store.folder)
    if not backups:
        return tr("none yet; the window makes one each day")
    if not is_sound(backups[0]):
        raise UserError(tr("The newest backup, {}, is damaged.").format(backups[0].path))
    message = tr("{count} kept; the newest, of {date}, is sound")
    return message.format(count=len(backups), date=show_date(backups[0].time.astimezone()))
