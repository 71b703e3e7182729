"""Erasing a face or a person: from the database, its log, its backups and any later restore.

An erasure commits with a row that says it is not yet swept. Sweeping then repeats it in every
backup and rewrites the files, so a sweep cut short by a crash is finished by the next one.
"""

import json
import logging
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Final

from facedesk.core.privacy.consent import has_consent
from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.site.keys import check_lost
from facedesk.core.site.roles import require
from facedesk.core.store import erasures, shots
from facedesk.core.store.backups import list_backups, remove_drafts
from facedesk.core.store.database import Store, files_lock, stamp
from facedesk.core.store.erasures import Erasure, Scope
from facedesk.core.store.failures import DatabaseDamaged, explained
from facedesk.core.store.format_1 import with_uuids
from facedesk.core.store.migrations import is_outdated, migrate
from facedesk.core.store.people import all_people, get_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file

SET_ASIDE: Final = "damaged-*"
_LEDGER: Final = "erasures.json"
_log: Final = logging.getLogger(__name__)


class Reason(StrEnum):
    REQUEST = "request"
    WITHDRAWAL = "withdrawal of consent"
    DEACTIVATION = "deactivation"
    INACTIVITY = "inactivity"
    KEY_LOST = "loss of the key"


@dataclass(frozen=True, slots=True)
class Receipt:
    """Proof of an erasure, for the person. Only its number and time stay with the site."""

    number: str
    time: datetime
    scope: Scope
    reason: Reason
    person_id: str
    name: str
    shots: int
    backups: int
    portable_backups: bool
    """Has the site ever made one? FaceDesk cannot reach them."""
    remaining: tuple[str, ...]
    """Where bytes may remain. Empty when the erasure is complete."""


def erase_face(
    store: Store, person_id: str, reason: Reason = Reason.REQUEST, now: datetime | None = None
) -> Receipt:
    """Erase shots and templates, and end consent. Time records, the PIN and the badge stay."""
    return _erase(store, person_id, "face", reason, now)


def withdraw_consent(store: Store, person_id: str, now: datetime | None = None) -> Receipt:
    return erase_face(store, person_id, Reason.WITHDRAWAL, now)


def erase_person(store: Store, person_id: str, now: datetime | None = None) -> Receipt:
    """Erase everything about a person, time records included."""
    return _erase(store, person_id, "person", Reason.REQUEST, now)


def remove_shot(store: Store, shot_id: str) -> None:
    """Drop a shot. Dropping a person's last one erases their face, from the backups too."""
    require(store, Role.RECEPTION)
    with store.transaction():
        if owner := shots.owner(store, shot_id):
            if len(shots.shot_ids(store, owner[0])) == 1:
                erase_face(store, owner[0])
            else:
                shots.delete_shot(store, shot_id)
                audit.record(store, "shot_removed", owner[0])


def erase_face_if_held(store: Store, person_id: str, reason: Reason) -> None:
    if has_consent(store, person_id):
        erase_face(store, person_id, reason)


def erase_all_faces(store: Store, *, no_keyring: bool = False) -> int:
    """Give up on a lost face key: erase every face, so that the next enrollment makes a new key."""
    check_lost(store, "face key", no_keyring=no_keyring)
    with store.transaction():
        enrolled = shots.last_shot_times(store, datetime.now(UTC))
        for person_id in enrolled:
            erase_face(store, person_id, Reason.KEY_LOST)
        store.set_fact("face key", "")
        audit.record(store, "face_key_given_up")
    return len(enrolled)


def sweep(store: Store) -> bool:
    """Finish every erasure that is not yet swept. Return False if that has to be tried again."""
    try:
        if erasures.unswept(store):
            with files_lock(store.folder), explained(store.path):
                _sweep(store)
    except (UserError, OSError) as error:
        _log.warning("An erasure is not finished and will be tried again: %s", error)
        return False
    return True


def read_ledger(data_folder: Path) -> list[Erasure]:
    """Return the erasures as kept outside the database, where they outlive damage to it."""
    try:
        rows = json.loads((data_folder / _LEDGER).read_bytes())
        return list(map(Erasure._make, with_uuids(rows)))
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        _log.error("The list of erasures, %s, is damaged.", _LEDGER)
        return []


def repeat_erasures(copy: Store, listed: Iterable[Erasure]) -> int:
    """Apply to a database the erasures that it does not list yet. Return how many found someone."""
    seen = {erasure.receipt for erasure in erasures.erasures_in(copy)}
    unseen = [erasure for erasure in dict.fromkeys(listed) if erasure.receipt not in seen]
    if not unseen:
        return 0
    people = {person.uuid for person in all_people(copy)}
    with copy.transaction():
        erasures.add_erasures(copy, unseen)
        erasures.enforce_erasures(copy)
    return sum(erasure.person in people for erasure in unseen)


def _erase(
    store: Store, person_id: str, scope: Scope, reason: Reason, now: datetime | None
) -> Receipt:
    require(store, Role.ADMIN if scope == "person" else Role.RECEPTION)
    number = secrets.token_hex(6).upper()
    with store.transaction():
        person = get_person(store, person_id)
        held = len(shots.shot_ids(store, person.id))
        erasure = Erasure(number, stamp(now), scope, reason, person.uuid)
        about = person.id if scope == "face" else None
        audit.record(store, f"{scope}_erased", about, {"receipt": number, "reason": reason}, now)
        repeat_erasures(store, [erasure])
        store.after_commit(sweep)
    remaining = [f"the damaged database in {path}" for path in store.folder.glob(SET_ASIDE)]
    if number in erasures.unswept(store):
        remaining.append("the database's log and backups, which FaceDesk will keep trying to clean")
    return Receipt(
        number,
        datetime.fromisoformat(erasure.time),
        scope,
        reason,
        person.id,
        person.name,
        held,
        backups=len(list_backups(store.folder)),
        portable_backups=bool(store.desk_fact("portable backup")),
        remaining=tuple(remaining),
    )


def _sweep(store: Store) -> None:
    due = erasures.unswept(store)
    listed = list(dict.fromkeys(read_ledger(store.folder) + erasures.erasures_in(store)))
    with whole_file(store.folder / _LEDGER) as draft:
        draft.write_text(json.dumps(listed), "ascii")
    remove_drafts(store.folder)
    for backup in list_backups(store.folder):
        try:
            with Store(backup.path) as copy:
                if is_outdated(copy):
                    migrate(copy)
                repeat_erasures(copy, listed)
                if waiting := erasures.unswept(copy):
                    erasures.rewrite(copy, waiting)
        except DatabaseDamaged:
            _log.warning("%s is damaged and cannot be cleaned, so it is deleted.", backup.path)
            backup.path.unlink()
    erasures.rewrite(store, due)
