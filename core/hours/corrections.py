"""Adding, changing and voiding punches. The original always stays."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Final

from facedesk.core.hours.stays import CLOCK_SLACK
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Correction, Direction, Method, Punch, new_punch
from facedesk.core.records.text import check_text
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.store import punches
from facedesk.core.store.database import Store
from facedesk.core.store.people import get_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

DESK: Final = later("Desk")
"""The author of what people correct for themselves, on the desk's card."""
ANSWERED: Final = "Answered"
"""The reason that is stored when someone answers the desk's question. It is no real correction."""


@dataclass(frozen=True, slots=True)
class Amended:
    """A correction, with the person whose record it changed."""

    person: Person
    correction: Correction


def history(store: Store, days: Days, person_id: str | None = None) -> list[Amended]:
    """Return the corrections to the punches of `days` that the operator may see, newest first."""
    found = [
        Amended(get_person(store, fix.person_id), fix)
        for fix in punches.corrections_of(store, person_id, days.widened(1).bounds(UTC))
        if (fix.author, fix.reason) != (DESK, ANSWERED)
        and any(punch and punch.local.date() in days for punch in (fix.voided, fix.added))
    ]
    operator = store.operator
    return [x for x in found if not operator or operator.may(Role.MANAGER, x.person.department)]


def standing(store: Store, days: Days, person_id: str | None) -> list[Punch]:
    """Return a person's punches of `days`, or everyone's, that are not voided, repeats included."""
    near = punches.punches_between(store, *days.widened(1).bounds(UTC), person_id)
    within = (punch for punch in near if punch.local.date() in days)
    return sorted(within, key=lambda p: (p.time, not (p.direction and p.direction.leaves), p.id))


def manual_punch(
    person_id: str, time: datetime, zone: str, direction: Direction, now: datetime
) -> Punch:
    """Return a punch for `correct` to add, or raise `UserError` if its time has not come."""
    if time > now + CLOCK_SLACK:
        raise UserError(tr("That time is in the future."))
    return new_punch(person_id, time, zone, direction, Method.MANUAL)


def signature(store: Store, typed: str) -> str:
    """Return the operator's name or, where nobody is signed in, the name that was typed."""
    return store.operator.name if store.operator else check_text(typed, later("Your name"))


def correct(
    store: Store, voided: Punch | None, added: Punch | None, author: str, reason: str, now: datetime
) -> None:
    """Void a punch, add one, or do both to change one; with who, when and why, all or nothing."""
    punch = added or voided
    assert punch is not None
    author, reason = signature(store, author), check_text(reason, later("Reason"), 500)
    with store.transaction():
        require(store, Role.MANAGER, get_person(store, punch.person_id).department)
        amend(store, Correction(punch.person_id, voided, added, author, reason, now))


def amend(store: Store, correction: Correction) -> None:
    """Record a correction that the caller has made sure is allowed."""
    voided, added = correction.voided, correction.added
    punch = added or voided
    assert punch is not None
    with store.transaction():
        if voided and not punches.is_standing(store, voided):
            raise UserError(tr("That punch has already been changed or voided."))
        punches.add_correction(store, correction, punch.zone)
        if (correction.author, correction.reason) != (DESK, ANSWERED):
            action = "changed" if voided and added else "added" if added else "voided"
            signed = {"author": correction.author, "reason": correction.reason}
            details = {"time": punch.local.isoformat()} | signed
            audit.record(store, f"punch_{action}", punch.person_id, details)
