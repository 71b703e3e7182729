"""The people who run the desk, each with a name, a role and a PIN of their own."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import Final
from uuid import uuid4

from facedesk.core.people.pins import check_pin_form, matches, new_digest
from facedesk.core.people.rate_limit import RateLimit, WrongPin, check_wait, count_wrong, forgive
from facedesk.core.records.operator import Operator, Role
from facedesk.core.records.text import check_text, folded
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.store import credentials
from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.store.people import departments
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

ROLE_NAMES: Final = {
    Role.RECEPTION: later("Reception"),
    Role.MANAGER: later("Manager"),
    Role.ADMIN: later("Admin"),
}
_KEYPAD_COLUMNS: Final = ("2580", "0852")


def all_operators(store: Store) -> list[Operator]:
    return sorted(credentials.operators(store), key=lambda operator: folded(operator.name))


def get_operator(store: Store, name: str) -> Operator:
    for operator in all_operators(store):
        if folded(operator.name) == folded(name.strip()):
            return operator
    raise UserError(tr('No operator is called "{}".').format(name))


def has_admin_pin(store: Store) -> bool:
    """A site with none is never locked."""
    return any(who.role is Role.ADMIN and pin for who, pin in credentials.operators(store).items())


def is_trivial(pin: str) -> bool:
    """Is it among the first that anyone would try, such as 0000, 1234, 9876, 1212 or 1122?"""
    steps = {(int(second) - int(first)) % 10 for first, second in pairwise(pin)}
    repeats = pin in (pin + pin)[1:-1] or (len(pin) == 4 and pin[::2] == pin[1::2])
    return steps in ({1}, {9}) or repeats or pin in _KEYPAD_COLUMNS


def check_operator_pin(pin: str) -> None:
    check_pin_form(pin)
    if is_trivial(pin):
        raise UserError(tr("That PIN is too easy to guess. Avoid repeats and runs such as 1234."))


def save_operator(
    store: Store,
    name: str,
    role: Role,
    managed: Iterable[str] = (),
    pin: str | None = None,
    uuid: str = "",
) -> Operator:
    """Add an operator, or change the one with this `uuid`, who keeps their PIN unless given one."""
    require(store, Role.ADMIN)
    managed = tuple(sorted(set(managed))) if role is Role.MANAGER else ()
    operator = Operator(uuid or str(uuid4()), check_text(name, later("Name")), role, managed)
    with store.transaction():
        others = credentials.operators(store)
        before = next((each for each in others if each.uuid == uuid), None)
        digest = others.pop(before) if before else ""
        if any(folded(other.name) == folded(operator.name) for other in others):
            raise UserError(tr("Another operator is called {}.").format(operator.name))
        if unknown := set(managed) - {*departments(store), *(before.departments if before else ())}:
            raise UserError(tr('Nobody is in the department "{}".').format(min(unknown)))
        _keep_an_admin([*others, operator])
        if pin is not None or not before:
            digest = _new_pin(store, operator, pin or "")
        credentials.put_operator(store, operator, digest)
        audit.record(store, "operator_saved", details={"operator": operator.uuid, "role": role})
    return operator


def remove_operator(store: Store, operator: Operator) -> None:
    """They can no longer sign in. Their name stays on what they did."""
    require(store, Role.ADMIN)
    with store.transaction():
        _keep_an_admin(other for other in all_operators(store) if other.uuid != operator.uuid)
        credentials.put_operator(store, operator, "", active=False)
        audit.record(store, "operator_removed", details={"operator": operator.uuid})


def change_own_pin(store: Store, pin: str) -> None:
    with store.transaction():
        operator = _as_stored(store, store.operator)[0]
        credentials.put_operator(store, operator, _new_pin(store, operator, pin))
        audit.record(store, "operator_pin_changed")


def set_admin_pin(store: Store, pin: str, *, forgotten: bool = False, name: str = "") -> Operator:
    """Set the PIN of the admin with this name, or else of the first, who is made if need be."""
    require(store, Role.ADMIN)
    with store.transaction():
        admins = (each for each in credentials.operators(store) if each.role is Role.ADMIN)
        first = next(admins, Operator(str(uuid4()), tr("Admin"), Role.ADMIN))
        admin = get_operator(store, name) if name else first
        credentials.put_operator(store, admin, _new_pin(store, admin, pin))
        action = "admin_pin_reset_without_the_old_one" if forgotten else "admin_pin_set"
        audit.record(store, action, details={"operator": admin.uuid})
    return admin


def sign_in(store: Store, operator: Operator, pin: str, now: datetime) -> Operator:
    """Return the operator as they now stand if this is their PIN. Otherwise audit the try."""
    operator, digest = _as_stored(store, operator)
    check_wait(store, _limit_for(operator), now)
    if not matches(store, pin, digest):
        count_wrong(store, _limit_for(operator), now)
        with suppress(StorageError):
            audit.record(store, "wrong_operator_pin", None, {"operator": operator.uuid}, now)
        raise WrongPin(tr("That is not the PIN of {}.").format(operator.name))
    forgive(store, _limit_for(operator))
    return operator


def _as_stored(store: Store, operator: Operator | None) -> tuple[Operator, str]:
    for stored, digest in credentials.operators(store).items():
        if operator and stored.uuid == operator.uuid:
            return stored, digest
    raise WrongPin(tr("That operator has been removed."))


def _new_pin(store: Store, operator: Operator, pin: str) -> str:
    check_operator_pin(pin)
    forgive(store, _limit_for(operator))
    return new_digest(store, pin)


def _keep_an_admin(operators: Iterable[Operator]) -> None:
    if not any(operator.role is Role.ADMIN for operator in operators):
        raise UserError(tr("The site needs at least one admin."))


def _limit_for(operator: Operator) -> RateLimit:
    # Each has a count of their own, so one person's guesses shut nobody else out. Reception can do
    # least and needs the roll call in a fire, so their wait stays short.
    return RateLimit(operator.uuid, free=3, longest=30 if operator.role is Role.RECEPTION else 900)
