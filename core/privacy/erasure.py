"""Erasing a face or a person: from the database, its backups and any later restore."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from facedesk.core.privacy.consent import has_consent
from facedesk.core.privacy.sweeping import sweep, unswept_at_second_place
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.text import folded, normal_id
from facedesk.core.site import audit
from facedesk.core.site.keys import check_lost
from facedesk.core.site.roles import require
from facedesk.core.store import desks, erasures, names, shots
from facedesk.core.store.backups import damaged_databases, every_copy
from facedesk.core.store.credentials import operators
from facedesk.core.store.database import Store, files_lock, stamp
from facedesk.core.store.erasures import Erasure, Scope
from facedesk.core.store.migrations import is_outdated, migrate
from facedesk.core.store.people import all_people, find_person, get_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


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
    unconfirmed_desks: tuple[str, ...] = ()
    """The doors of the site's other desks that have yet to carry it out."""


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


def erase_all_faces(store: Store, *, vouched: bool = False) -> int:
    """Give up on a lost face key: erase every face, so that the next enrollment makes a new key."""
    require(store, Role.ADMIN)
    check_lost(store, "face key", vouched=vouched)
    with store.transaction():
        enrolled = shots.last_shot_times(store, datetime.now(UTC))
        for person_id in enrolled:
            erase_face(store, person_id, Reason.KEY_LOST)
        store.set_fact("face key", "")
        audit.record(store, "face_key_given_up")
    return len(enrolled)


def find_erasable(store: Store, person_id: str) -> Person:
    """Return the person with this ID, even if a restore has left them only in a backup."""
    if not find_person(store, person_id):
        typed = normal_id(person_id.encode(errors="replace").decode())
        with files_lock(store.folder):
            for path in every_copy(store.folder):
                with suppress(UserError), Store(path) as copy:
                    if is_outdated(copy) and erasures.has_id(copy, typed):
                        migrate(copy)
        for person in dropped_people(store):
            if person.id == typed:
                return person
    return get_person(store, person_id)


def dropped_people(store: Store) -> list[Person]:
    """Return those who are only in a backup, of the backups that are in the newest format."""
    found, known = [], erasures.people_in(store)
    for path in every_copy(store.folder):
        with suppress(UserError), Store(path) as copy:
            if not is_outdated(copy):
                found += [person for person in all_people(copy) if person.uuid not in known]
                known.update(person.uuid for person in found)
    return found


def _in_backups(store: Store, person: Person) -> tuple[set[str], set[str], int]:
    """Return the UUIDs and the names under which the backups hold a person, and their most shots.

    Someone whom a restore dropped, and who was then added again, has a second UUID.
    """
    uuids, known_as, most = {person.uuid}, {person.name}, 0
    here = erasures.people_in(store)
    for path in every_copy(store.folder):
        with suppress(UserError), Store(path) as copy:
            if not is_outdated(copy):
                known_as.add(erasures.name_of(copy, person.uuid) or person.name)
                twin = get_person(copy, person.id)
                if folded(twin.name) == folded(person.name) and twin.uuid not in here - uuids:
                    uuids.add(twin.uuid)
                    most = max(most, len(shots.shot_ids(copy, person.id)))
    return uuids, known_as, most


def _erase(
    store: Store, person_id: str, scope: Scope, reason: Reason, now: datetime | None
) -> Receipt:
    require(store, Role.ADMIN if scope == "person" else Role.RECEPTION)
    number, time = secrets.token_hex(6).upper(), stamp(now)
    person = find_erasable(store, person_id)
    uuids, known_as, held = _in_backups(store, person)
    with store.transaction():
        held = len(shots.shot_ids(store, person.id)) or held
        about = person.id if scope == "face" and find_person(store, person.id) else None
        audit.record(store, f"{scope}_erased", about, {"receipt": number, "reason": reason}, now)
        if scope == "person":
            names.forget(store, person.uuid, person.id, known_as)
        receipts = {uuid: f"{number}/{uuid}" for uuid in uuids} | {person.uuid: number}
        listed = [Erasure(receipts[uuid], time, scope, reason, uuid) for uuid in uuids]
        erasures.repeat_erasures(store, listed)
        store.after_commit(sweep)
    waiting = desks.unconfirmed(store, number).get(number, [])
    return Receipt(
        number,
        datetime.fromisoformat(time),
        scope,
        reason,
        person.id,
        person.name,
        held,
        backups=len(every_copy(store.folder)),
        portable_backups=bool(store.desk_fact("portable backup")),
        remaining=tuple(_remaining(store, number, person if scope == "person" else None)),
        unconfirmed_desks=tuple(desk.door for desk in waiting if desk.desk != store.desk_id),
    )


def _remaining(store: Store, receipt: str, erased: Person | None) -> Iterator[str]:
    for folder in damaged_databases(store.folder):
        yield tr("the damaged database in {}").format(folder)
    if receipt in erasures.unswept(store):
        yield tr("the database's log and backups, which FaceDesk will keep trying to clean")
    for path in unswept_at_second_place(store):
        yield tr("{}, which FaceDesk will keep trying to clean").format(path)
    if desks.has_hub(store):
        yield tr("the hub, until the next exchange")
    if erased and any(folded(it.name) == folded(erased.name) for it in operators(store)):
        yield tr("the list of operators, which has one of this name")
