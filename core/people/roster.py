"""Adding people to the roster and changing them."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any, Final

from facedesk.core.hours.assignments import date_changes
from facedesk.core.privacy.erasure import Reason, erase_face_if_held
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person, check_person
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.store import people
from facedesk.core.store.database import Store
from facedesk.core.store.people import (
    Listed,
    all_people,
    count_people,
    departments,
    find_person,
    get_person,
    search_people,
)

__all__ = [
    "Listed",
    "all_people",
    "automatic_id",
    "change_person",
    "count_people",
    "departments",
    "find_person",
    "find_typed",
    "get_person",
    "has_automatic_digits",
    "is_automatic",
    "next_free_id",
    "save_person",
    "search_people",
    "set_active",
]

AUTOMATIC: Final = "FD-"


def save_person(store: Store, person: Person) -> Person:
    """Add or update a person, keeping their shots and punches. Deactivating erases their face."""
    require(store, Role.RECEPTION)
    person = check_person(person)
    with store.transaction():
        before = find_person(store, person.id)
        if before == person:
            return before
        person = people.put_person(store, replace(person, uuid=before.uuid if before else ""))
        date_changes(store, before, person)
        if before and before.active != person.active:
            audit.record(store, "reactivated" if person.active else "deactivated", person.id)
            if not person.active:
                erase_face_if_held(store, person.id, Reason.DEACTIVATION)
    return person


def change_person(store: Store, person_id: str, **fields: Any) -> Person:
    """Change the fields that are named, and no others."""
    with store.transaction():
        return save_person(store, replace(get_person(store, person_id), **fields))


def set_active(store: Store, person_id: str, active: bool) -> None:
    change_person(store, person_id, active=active)


def next_free_id(store: Store) -> str:
    """Return an ID for a person who has none of their own."""
    return automatic_id(lambda code: find_person(store, code) is not None)


def automatic_id(is_taken: Callable[[str], bool]) -> str:
    """The prefix keeps it apart from any payroll's IDs, and chance from another desk's."""
    codes = (f"{AUTOMATIC}{100_000 + secrets.randbelow(900_000)}" for _ in count())
    return next(code for code in codes if not is_taken(code))


def is_automatic(person_id: str) -> bool:
    return person_id.startswith(AUTOMATIC)


def has_automatic_digits(typed: str) -> bool:
    return re.fullmatch(r"\d{6}", typed.strip()) is not None


def find_typed(store: Store, typed: str) -> Person | None:
    """Find a person by their ID as typed on a keypad, where an automatic ID's digits are enough."""
    return find_person(store, typed) or find_person(store, AUTOMATIC + typed.strip())
