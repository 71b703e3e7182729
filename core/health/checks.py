"""Checking that a site's data, keys, audit log and backups are in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from shutil import disk_usage
from typing import Final

from facedesk.core.backup import damage
from facedesk.core.faces.face_data import count_faces
from facedesk.core.people.roster import count_people
from facedesk.core.privacy.erasure import SET_ASIDE, sweep
from facedesk.core.site import audit
from facedesk.core.site.keys import key_problems
from facedesk.core.site.opening import open_store
from facedesk.core.store.audit import count_entries
from facedesk.core.store.backups import list_backups
from facedesk.core.store.database import Store
from facedesk.core.store.failures import explained
from facedesk.core.system.errors import UserError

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
            yield examine("disk", lambda: _disk(store))
            yield examine("keys", lambda: _keys(store))
            yield examine("audit", lambda: _audit(store))
            yield examine("erasures", lambda: _erasures(store))
            yield examine("backups", lambda: _backups(store))


def _data(folder: Path) -> str:
    if found := damage.find_damage(folder, thorough=True):
        raise found
    with open_store(folder) as store:
        store.set_desk_fact("id", store.desk_id)  # Fails if the database cannot be written.
        counts = f"people: {count_people(store)}, with a face: {count_faces(store)}"
        return f"{store.path}, format {store.format}; {counts}"


def _disk(store: Store) -> str:
    free = disk_usage(store.folder).free
    # A backup and an erasure each need room for a copy of the database.
    if free < 2 * store.path.stat().st_size + _SPARE_BYTES:
        raise UserError(f"Only {free / 1e6:,.0f} MB are free. Make room before punches fail.")
    return f"{free / 1e9:,.1f} GB free"


def _keys(store: Store) -> str:
    if problems := key_problems(store):
        raise UserError(" ".join(map(str, problems.values())))
    return "the face key and the PIN key are found" if store.fact("face key") else "no faces yet"


def _audit(store: Store) -> str:
    with explained(store.path):
        if tampering := audit.find_tampering(store):
            raise UserError(tampering)
    return f"intact; entries: {count_entries(store)}"


def _erasures(store: Store) -> str:
    if not sweep(store):
        raise UserError("An erasure is not finished. Close other programs that use the database.")
    aside = "".join(f"; {path} is out of their reach" for path in store.folder.glob(SET_ASIDE))
    return f"all finished{aside}"


def _backups(store: Store) -> str:
    backups = list_backups(store.folder)
    if not backups:
        return "none yet; the window makes one each day"
    if damage.newest_good_backup(store.folder) != backups[0]:
        raise UserError(f"The newest backup, {backups[0].path}, is damaged.")
    return f"{len(backups)} kept; the newest, of {backups[0].time:%Y-%m-%d}, is sound"
