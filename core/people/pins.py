"""PINs, badges and the admin PIN.

Each is stored as a digest made with the site's PIN key, which is not in the database. Wrong tries
are counted in the database, so restarting does not shorten the wait that they earn.
"""

import hashlib
import hmac
import math
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Final
from uuid import uuid4

from facedesk.core.people.roster import find_person, get_person
from facedesk.core.records.operator import Operator, Role
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text, normal_id, tidy
from facedesk.core.site import audit
from facedesk.core.site.keys import key_problems, new_pin_key, pin_key
from facedesk.core.site.roles import require
from facedesk.core.store import credentials
from facedesk.core.store.credentials import Kind
from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later

SHORTEST_PIN: Final = 4
LONGEST_PIN: Final = 12
_FIRST_WAIT: Final = 5
_FORGOTTEN_AFTER: Final = timedelta(days=2)


class WrongPin(UserError):
    """The PIN or badge was not accepted. The message does not say whether the ID exists."""


class TooManyTries(WrongPin):
    def __init__(self, seconds: int) -> None:
        wait = f"{seconds} seconds" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
        super().__init__(f"Too many wrong tries. Try again in {wait}.")
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class _Brake:
    """After `free` wrong tries in a row, each doubles the wait, up to `longest` seconds."""

    target: str
    free: int
    longest: int


_ADMIN: Final = _Brake("admin", free=3, longest=900)
# Slows one guess tried on many IDs. It is short because a prankster would hold up the queue.
_DESK: Final = _Brake("desk", free=10, longest=30)


def check_pin_form(pin: str) -> None:
    """Raise `UserError` unless `pin` can be set as a PIN."""
    if not re.fullmatch(f"[0-9]{{{SHORTEST_PIN},{LONGEST_PIN}}}", pin):
        raise UserError(f"A PIN is {SHORTEST_PIN} to {LONGEST_PIN} digits.")


def set_pin(store: Store, person_id: str, pin: str | None) -> None:
    """Give a person a PIN, or with None take it away. A new PIN ends any wait."""
    digest = None if pin is None else _new_digest(store, pin)
    with store.transaction():
        _set_credential(store, person_id, "pin", digest)
        _release(store, [_person_brake(store, person_id)])


def set_badge(store: Store, person_id: str, code: str | None) -> None:
    """Give a person the badge whose reader types `code`, or with None take theirs away."""
    digest = None if code is None else _badge_digest(store, check_text(code, later("Badge")))
    with store.transaction():
        holder = _badge_holder(store, digest) if digest else None
        if holder and holder.id != normal_id(person_id):
            raise UserError(f"That badge already belongs to {holder.name}.")
        _set_credential(store, person_id, "badge", digest)


def has_pin(store: Store, person_id: str) -> bool:
    return _credential(store, person_id, "pin") is not None


def has_badge(store: Store, person_id: str) -> bool:
    return _credential(store, person_id, "badge") is not None


def check_pin(store: Store, person_id: str, pin: str, now: datetime) -> Person:
    """Return the active person with this ID and PIN, or raise `WrongPin`."""
    brakes = [_person_brake(store, person_id), _DESK]
    _wait(store, brakes, now)
    person = find_person(store, person_id)
    right = _matches(store, pin, _credential(store, person.id, "pin") if person else None)
    if not (person and person.active and right):
        _count_wrong(store, brakes, now)
        raise WrongPin("That ID and PIN do not match.")
    _release(store, brakes)
    return person


def check_badge(store: Store, code: str, now: datetime) -> Person:
    """Return the active person who holds this badge, or raise `WrongPin`."""
    _wait(store, [_DESK], now)
    person = _badge_holder(store, _badge_digest(store, code))
    if not (person and person.active):
        _count_wrong(store, [_DESK], now)
        raise WrongPin("That badge is not known here.")
    _release(store, [_DESK])
    return person


def has_admin_pin(store: Store) -> bool:
    return any(credentials.operators(store).values())


def set_admin_pin(store: Store, pin: str, *, forgotten: bool = False) -> None:
    digest = _new_digest(store, pin)
    with store.transaction():
        admin = next(
            iter(credentials.operators(store)), Operator(str(uuid4()), "Admin", Role.ADMIN)
        )
        credentials.put_operator(store, admin, digest)
        _release(store, [_ADMIN])
        audit.record(store, "admin_pin_reset_without_the_old_one" if forgotten else "admin_pin_set")


def check_admin_pin(store: Store, pin: str, now: datetime) -> None:
    """Return if this is the admin PIN. Otherwise audit the try and raise `WrongPin`."""
    _wait(store, [_ADMIN], now)
    if not _matches(store, pin, next(iter(credentials.operators(store).values()), None)):
        with store.transaction():
            _count_wrong(store, [_ADMIN], now)
            audit.record(store, "wrong_admin_pin", now=now)
        raise WrongPin("That is not the admin PIN.")
    _release(store, [_ADMIN])


def reset_pins(store: Store) -> None:
    """Give up on a lost PIN key. Every PIN and badge, the admin PIN too, has to be set again."""
    if "pin key" not in key_problems(store):
        raise UserError("The PIN key is not lost, so there is nothing to reset.")
    with store.transaction():
        credentials.delete_digests(store)
        new_pin_key(store)
        audit.record(store, "all_pins_and_badges_reset")


def forget_old_tries(store: Store, now: datetime) -> None:
    with store.transaction():
        credentials.delete_tries_before(store, now - _FORGOTTEN_AFTER)


def _set_credential(store: Store, person_id: str, kind: Kind, digest: str | None) -> None:
    require(store, Role.RECEPTION)
    person = get_person(store, person_id)
    credentials.put_digest(store, person.uuid, kind, digest)
    audit.record(store, f"{kind}_{'set' if digest else 'removed'}", person.id)


def _credential(store: Store, person_id: str, kind: Kind) -> str | None:
    return credentials.digest_of(store, normal_id(person_id), kind)


def _badge_holder(store: Store, digest: str) -> Person | None:
    """A badge that two desks gave to different people is nobody's."""
    holders = credentials.holders(store, digest)
    return find_person(store, holders[0]) if len(holders) == 1 else None


def _keyed(store: Store, text: str) -> bytes:
    return hmac.digest(pin_key(store), text.encode(errors="replace"), "sha256")


def _badge_digest(store: Store, code: str) -> str:
    # Caps Lock changes the case of what a reader types.
    return _keyed(store, f"badge {tidy(code).casefold()}").hex()


def _pin_digest(store: Store, pin: str, salt: str) -> str:
    slow = hashlib.scrypt(_keyed(store, f"pin {pin}"), salt=salt.encode(), n=2**13, r=8, p=1)
    return f"{salt}:{slow.hex()}"


def _new_digest(store: Store, pin: str) -> str:
    check_pin_form(pin)
    return _pin_digest(store, pin, secrets.token_hex(16))


def _matches(store: Store, pin: str, digest: str | None) -> bool:
    # The work is the same with no PIN on file, so the time taken does not reveal an ID.
    stored = digest or ""
    return hmac.compare_digest(_pin_digest(store, pin, stored.partition(":")[0]), stored)


def _person_brake(store: Store, person_id: str) -> _Brake:
    # Keyed, because people type their PIN into the ID box.
    return _Brake(_keyed(store, f"id {normal_id(person_id)}").hex(), free=3, longest=900)


def _wait(store: Store, brakes: list[_Brake], now: datetime) -> None:
    for brake in brakes:
        count, time = credentials.wrong_tries(store, brake.target) or (0, now)
        if count >= brake.free:
            waited = (now - time).total_seconds()
            if waited < 0:
                # The clock went back: wait from now, not until it catches up.
                _count_wrong(store, [brake], now, tries=0)
            left = min(_FIRST_WAIT * 2 ** (count - brake.free), brake.longest) - max(waited, 0)
            if left > 0:
                raise TooManyTries(math.ceil(left))


def _count_wrong(store: Store, brakes: list[_Brake], now: datetime, tries: int = 1) -> None:
    with store.transaction():
        for brake in brakes:
            count, _ = credentials.wrong_tries(store, brake.target) or (0, now)
            credentials.put_wrong_tries(store, brake.target, count + tries, now)


def _release(store: Store, brakes: list[_Brake]) -> None:
    # The right PIN must work on a full disk: it lets the admin in to put that right.
    with suppress(StorageError), store.transaction():
        for brake in brakes:
            credentials.delete_wrong_tries(store, brake.target)
