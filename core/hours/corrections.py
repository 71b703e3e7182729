"""Adding, changing and voiding punches. The original always stays."""

from dataclasses import dataclass
from datetime import UTC, datetime

from facedesk.core.hours.stays import CLOCK_SLACK, in_order
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Correction, Direction, Method, Punch, new_punch
from facedesk.core.records.text import check_text
from facedesk.core.site import audit
from facedesk.core.store import punches
from facedesk.core.store.database import Store
from facedesk.core.store.people import get_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later


@dataclass(frozen=True, slots=True)
class Amended:
    """A correction, with the person whose record it changed."""

    person: Person
    correction: Correction


def history(store: Store, days: Days, person_id: str | None = None) -> list[Amended]:
    """Return the corrections to the punches of `days`, newest first."""
    return [
        Amended(get_person(store, fix.person_id), fix)
        for fix in punches.corrections_of(store, person_id)
        if any(punch and punch.local.date() in days for punch in (fix.voided, fix.added))
    ]


def standing(store: Store, days: Days, person_id: str) -> list[Punch]:
    """Return a person's punches of `days` that are not voided, repeats included."""
    near = punches.punches_between(store, *days.widened(1).bounds(UTC), person_id)
    return in_order(punch for punch in near if punch.local.date() in days)


def manual_punch(
    person_id: str, time: datetime, zone: str, direction: Direction, now: datetime
) -> Punch:
    """Return a punch for `correct` to add, or raise `UserError` if its time has not come."""
    if time > now + CLOCK_SLACK:
        raise UserError("That time is in the future.")
    return new_punch(person_id, time, zone, direction, Method.MANUAL)


def correct(
    store: Store, voided: Punch | None, added: Punch | None, author: str, reason: str, now: datetime
) -> None:
    """Void a punch, add one, or do both to change one; with who, when and why, all or nothing."""
    punch = added or voided
    assert punch is not None
    author, reason = (
        check_text(author, later("Your name")),
        check_text(reason, later("Reason"), 500),
    )
    with store.transaction():
        get_person(store, punch.person_id)
        if voided and not punches.is_standing(store, voided):
            raise UserError("That punch has already been changed or voided.")
        correction = Correction(punch.person_id, voided, added, author, reason, now)
        punches.add_correction(store, correction, punch.zone)
        action = "changed" if voided and added else "added" if added else "voided"
        details = {"time": punch.local.isoformat(), "author": author, "reason": reason}
        audit.record(store, f"punch_{action}", punch.person_id, details)
