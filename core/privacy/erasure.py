"""Erasing a face or a person: from the database, its log, its backups and any later restore.

An erasure commits with a row that says it is not yet swept. Sweeping then repeats it in every
backup and rewrites the files, so a sweep cut short by a crash is finished by the next one.
"""

import hashlib
import json
import logging
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Final, Literal, NamedTuple, TypeAlias

from facedesk.core.people.roster import get_person
from facedesk.core.privacy.consent import has_consent
from facedesk.core.site import audit
from facedesk.core.site.keys import key_problems
from facedesk.core.store import punches, visitors
from facedesk.core.store.backups import list_backups, remove_drafts
from facedesk.core.store.database import Store, files_lock, stamp
from facedesk.core.store.failures import DatabaseDamaged, StorageError, explained
from facedesk.core.store.migrations import is_outdated, migrate
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file

Scope: TypeAlias = Literal["face", "person"]

SET_ASIDE: Final = "damaged-*"
_LEDGER: Final = "erasures.json"
_READER_WAIT_MS: Final = 5000
_log: Final = logging.getLogger(__name__)


class Reason(StrEnum):
    REQUEST = "request"
    WITHDRAWAL = "withdrawal of consent"
    DEACTIVATION = "deactivation"
    INACTIVITY = "inactivity"
    KEY_LOST = "loss of the key"


class Erasure(NamedTuple):
    """`mark` is a salted digest of the person's ID: enough to find them in a backup."""

    receipt: str
    time: str
    scope: Scope
    reason: str
    mark: str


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


def erase_face_if_held(store: Store, person_id: str, reason: Reason) -> None:
    if has_consent(store, person_id):
        erase_face(store, person_id, reason)


def erase_all_faces(store: Store) -> int:
    """Give up on a lost face key: erase every face, so that the next enrollment makes a new key."""
    if "face key" not in key_problems(store):
        raise UserError("The face key is not lost, so there is nothing to reset.")
    with store.transaction():
        enrolled = store.db.execute("SELECT DISTINCT person_id FROM shots").fetchall()
        for (person_id,) in enrolled:
            erase_face(store, person_id, Reason.KEY_LOST)
        store.set_fact("face key", "")
        audit.record(store, "face key given up")
    return len(enrolled)


def sweep(store: Store) -> bool:
    """Finish every erasure that is not yet swept. Return False if that has to be tried again."""
    try:
        if store.value("SELECT 1 FROM erasures WHERE NOT swept LIMIT 1"):
            with files_lock(store.folder), explained(store.path):
                _sweep(store)
    except (UserError, OSError) as error:
        _log.warning("An erasure is not finished and will be tried again: %s", error)
        return False
    return True


def erasures_in(store: Store) -> list[Erasure]:
    rows = store.db.execute("SELECT receipt, time, scope, reason, mark FROM erasures ORDER BY time")
    return [Erasure(*row) for row in rows]


def read_ledger(data_folder: Path) -> list[Erasure]:
    """Return the erasures as kept outside the database, where they outlive damage to it."""
    try:
        return [Erasure(*row) for row in json.loads((data_folder / _LEDGER).read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        _log.error("The list of erasures, %s, is damaged.", _LEDGER)
        return []


def repeat_erasures(copy: Store, erasures: Iterable[Erasure]) -> int:
    """Apply to a copy of the database the erasures made since it was taken; return how many hit.

    A copy lists the erasures that came before it, so no clock is trusted, and someone who
    enrolled again after an erasure is left alone.
    """
    seen = {erasure.receipt for erasure in erasures_in(copy)}
    unseen = [erasure for erasure in dict.fromkeys(erasures) if erasure.receipt not in seen]
    if not unseen:
        return 0
    site = copy.fact("site")
    marked = {_mark(site, id_): id_ for (id_,) in copy.db.execute("SELECT id FROM people")}
    with copy.transaction():
        for erasure in unseen:
            _apply(copy, erasure, marked.get(erasure.mark))
    return sum(erasure.mark in marked for erasure in unseen)


def _erase(
    store: Store, person_id: str, scope: Scope, reason: Reason, now: datetime | None
) -> Receipt:
    number = secrets.token_hex(6).upper()
    with store.transaction():
        person = get_person(store, person_id)
        shots = store.value("SELECT count(*) FROM shots WHERE person_id = ?", person.id)
        erasure = Erasure(number, stamp(now), scope, reason, _mark(store.fact("site"), person.id))
        _apply(store, erasure, person.id)
        store.after_commit(sweep)
    remaining = [f"the damaged database in {path}" for path in store.folder.glob(SET_ASIDE)]
    if not store.value("SELECT swept FROM erasures WHERE receipt = ?", number):
        remaining.append("the database's log and backups, which FaceDesk will keep trying to clean")
    return Receipt(
        number,
        datetime.fromisoformat(erasure.time),
        scope,
        reason,
        person.id,
        person.name,
        shots,
        backups=len(list_backups(store.folder)),
        portable_backups=bool(store.fact("portable backup")),
        remaining=tuple(remaining),
    )


def _apply(store: Store, erasure: Erasure, person_id: str | None) -> None:
    store.db.execute("INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?)", (*erasure, not person_id))
    if person_id is None:
        return
    detail = f"receipt {erasure.receipt}, on {erasure.reason}"
    time = datetime.fromisoformat(erasure.time)
    if erasure.scope == "person":
        punches.erase_person(store, person_id)
        visitors.erase_person(store, person_id)
        store.db.execute("DELETE FROM people WHERE id = ?", (person_id,))
        cleared = audit.clear_details(store, person_id)
        audit.record(store, "person erased", None, detail, time, cleared=cleared)
        return
    for statement in (
        "DELETE FROM shots WHERE person_id = :id",
        "DELETE FROM look_alikes WHERE first_id = :id OR second_id = :id",
        "DELETE FROM expiry_notices WHERE person_id = :id",
        "UPDATE consents SET ended = :time, ended_by = :reason "
        "WHERE person_id = :id AND ended IS NULL",
    ):
        store.db.execute(statement, {"id": person_id, **erasure._asdict()})
    audit.record(store, "face erased", person_id, detail, time)


def _sweep(store: Store) -> None:
    erasures = list(dict.fromkeys(read_ledger(store.folder) + erasures_in(store)))
    with whole_file(store.folder / _LEDGER) as draft:
        draft.write_text(json.dumps(erasures), "ascii")
    remove_drafts(store.folder)
    for backup in list_backups(store.folder):
        try:
            with Store(backup.path) as copy:
                if is_outdated(copy):
                    migrate(copy)
                repeat_erasures(copy, erasures)
                _rewrite(copy, erasures)
        except DatabaseDamaged:
            _log.warning("%s is damaged and cannot be cleaned, so it is deleted.", backup.path)
            backup.path.unlink()
    _rewrite(store, erasures)


def _rewrite(store: Store, erasures: list[Erasure]) -> None:
    if not store.value("SELECT 1 FROM erasures WHERE NOT swept LIMIT 1"):
        return
    # secure_delete misses the stale copies of rows that SQLite leaves when it rebalances pages.
    store.db.vacuum()
    _empty_wal(store)
    with store.transaction():
        store.db.conn.executemany(
            "UPDATE erasures SET swept = TRUE WHERE receipt = ? AND NOT swept",
            ((erasure.receipt,) for erasure in erasures),
        )


def _empty_wal(store: Store) -> None:
    with Store(store.path) as own:
        # Punches wait while a checkpoint waits for a reader, so it must not wait long.
        own.db.execute(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
        if own.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StorageError("Another program is reading the database.")


def _mark(site: str, person_id: str) -> str:
    return hashlib.sha256(f"{site}\n{person_id}".encode()).hexdigest()
