"""Adding people to the roster and changing them."""

from dataclasses import replace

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
    "count_people",
    "departments",
    "find_person",
    "get_person",
    "next_free_id",
    "save_person",
    "search_people",
    "set_active",
]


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


def set_active(store: Store, person_id: str, active: bool) -> None:
    with store.transaction():
        save_person(store, replace(get_person(store, person_id), active=active))


def next_free_id(store: Store) -> str:
    """Return a number, easy to type on the keypad, for a person who has no ID of their own."""
    number = max(people.highest_number(store), 1000) + 1
    while find_person(store, str(number)):
        number += 1
    return str(number)
