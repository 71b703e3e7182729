"""PINs and badges. Each is stored as a digest under the PIN key, which is not in the database."""

import hashlib
import hmac
import re
import secrets
from datetime import datetime, timedelta
from typing import Final

from facedesk.core.people.rate_limit import RateLimit, WrongPin, check_wait, count_wrong, forgive
from facedesk.core.people.roster import find_person, find_typed, get_person
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text, normal_id, tidy
from facedesk.core.site import audit
from facedesk.core.site.keys import check_lost, new_pin_key, pin_key
from facedesk.core.site.roles import require
from facedesk.core.store import credentials
from facedesk.core.store.credentials import Kind
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

SHORTEST_PIN: Final = 4
LONGEST_PIN: Final = 12


# Slows one guess tried on many IDs, so only time forgives it: a right PIN may be the guesser's own.
# The wait is short because a prankster would hold up the queue.
_DESK: Final = RateLimit("desk", free=10, longest=30, forgiven_every=timedelta(minutes=1))


def check_pin_form(pin: str) -> None:
    """Raise `UserError` unless `pin` can be set as a PIN."""
    if not re.fullmatch(f"[0-9]{{{SHORTEST_PIN},{LONGEST_PIN}}}", pin):
        raise UserError(tr("A PIN is {} to {} digits.").format(SHORTEST_PIN, LONGEST_PIN))


def set_pin(store: Store, person_id: str, pin: str | None) -> None:
    """Give a person a PIN, or with None take it away. A new PIN ends any wait."""
    set_pin_digest(store, person_id, None if pin is None else new_digest(store, pin))


def set_pin_digest(store: Store, person_id: str, digest: str | None) -> None:
    with store.transaction():
        _set_credential(store, person_id, "pin", digest)
        forgive(store, _limit_for(store, person_id))


def set_badge(store: Store, person_id: str, code: str | None) -> None:
    """Give a person the badge whose reader types `code`, or with None take theirs away."""
    digest = None if code is None else _badge_digest(store, check_text(code, later("Badge")))
    with store.transaction():
        holder = _badge_holder(store, digest) if digest else None
        if holder and holder.id != normal_id(person_id):
            raise UserError(tr("That badge already belongs to {}.").format(holder.name))
        _set_credential(store, person_id, "badge", digest)


def has_pin(store: Store, person_id: str) -> bool:
    return _credential(store, person_id, "pin") is not None


def has_badge(store: Store, person_id: str) -> bool:
    return _credential(store, person_id, "badge") is not None


def is_pin_of(store: Store, person: Person, pin: str) -> bool:
    """For comparing a roster with what is on file. The desk uses `check_pin`, which is slowed."""
    digest = _credential(store, person.id, "pin")
    return digest is not None and matches(store, pin, digest)


def badge_holder(store: Store, code: str) -> Person | None:
    return _badge_holder(store, _badge_digest(store, check_text(code, later("Badge"))))


def check_pin(store: Store, person_id: str, pin: str, now: datetime) -> Person:
    """Return the active person with this ID and PIN, or raise `WrongPin`."""
    person = find_typed(store, person_id)
    own = _limit_for(store, person.id if person else person_id)
    for limit in (own, _DESK):
        check_wait(store, limit, now)
    right = matches(store, pin, _credential(store, person.id, "pin") if person else None)
    if not (person and person.active and right):
        count_wrong(store, own, now, "run_of_wrong_pins", person.id if person else None)
        count_wrong(store, _DESK, now, "run_of_wrong_tries")
        raise WrongPin(tr("That ID and PIN do not match."))
    forgive(store, own)
    return person


def check_badge(store: Store, code: str, now: datetime, typed: str = "") -> Person:
    """Return the active person who holds this badge, or raise `WrongPin`.

    `typed` is the same scan as the keyboard's layout spelled it, which is what format 1 stored.
    """
    check_wait(store, _DESK, now)
    person = _badge_holder(store, *{_badge_digest(store, text) for text in (code, typed or code)})
    if not (person and person.active):
        count_wrong(store, _DESK, now, "run_of_wrong_tries")
        raise WrongPin(tr("That badge is not known here."))
    return person


def new_digest(store: Store, pin: str) -> str:
    check_pin_form(pin)
    return _pin_digest(store, pin, secrets.token_hex(16))


def matches(store: Store, pin: str, digest: str | None) -> bool:
    # The work is the same with no PIN on file, so the time taken does not reveal an ID.
    stored = digest or ""
    return hmac.compare_digest(_pin_digest(store, pin, stored.partition(":")[0]), stored)


def reset_pins(store: Store) -> None:
    """Give up on a lost PIN key. Every PIN and badge, the operators' too, has to be set again."""
    check_lost(store, "pin key")
    with store.transaction():
        credentials.delete_digests(store)
        new_pin_key(store)
        audit.record(store, "all_pins_and_badges_reset")


def _set_credential(store: Store, person_id: str, kind: Kind, digest: str | None) -> None:
    require(store, Role.RECEPTION)
    person = get_person(store, person_id)
    credentials.put_digest(store, person.uuid, kind, digest)
    audit.record(store, f"{kind}_{'set' if digest else 'removed'}", person.id)


def _credential(store: Store, person_id: str, kind: Kind) -> str | None:
    return credentials.digest_of(store, normal_id(person_id), kind)


def _badge_holder(store: Store, *digests: str) -> Person | None:
    """A badge that two desks gave to different people is nobody's."""
    holders = {id_ for digest in digests for id_ in credentials.holders(store, digest)}
    return find_person(store, holders.pop()) if len(holders) == 1 else None


def _keyed(store: Store, text: str) -> bytes:
    return hmac.digest(pin_key(store), text.encode(errors="replace"), "sha256")


def _badge_digest(store: Store, code: str) -> str:
    # Caps Lock changes the case of what a reader types.
    return _keyed(store, f"badge {tidy(code).casefold()}").hex()


def _pin_digest(store: Store, pin: str, salt: str) -> str:
    slow = hashlib.scrypt(_keyed(store, f"pin {pin}"), salt=salt.encode(), n=2**13, r=8, p=1)
    return f"{salt}:{slow.hex()}"


def _limit_for(store: Store, person_id: str) -> RateLimit:
    # Keyed, because people type their PIN into the ID box.
    return RateLimit(_keyed(store, f"id {normal_id(person_id)}").hex(), free=3, longest=900)
