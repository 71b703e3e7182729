"""Adding, changing and voiding punches. The original always stays."""

from datetime import datetime

from facedesk.core.attendance.shifts import CLOCK_SLACK
from facedesk.core.attendance.values import (
    Correction,
    Direction,
    Method,
    Punch,
    check_text,
    new_punch,
)
from facedesk.core.errors import UserError
from facedesk.core.store import audit, punches
from facedesk.core.store.database import Store
from facedesk.core.store.people import find_person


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
    author, reason = check_text(author, "name of who corrects"), check_text(reason, "reason", 500)
    with store.transaction():
        if find_person(store, punch.person_id) is None:
            raise UserError(f"Nobody on the roster has the ID {punch.person_id}.")
        if voided and not punches.is_standing(store, voided):
            raise UserError("That punch has already been changed or voided.")
        correction = Correction(punch.person_id, voided, added, author, reason, now)
        punches.add_correction(store, correction, punch.zone)
        action = "changed" if voided and added else "added" if added else "voided"
        detail = f"{punch.local.isoformat()} by {author}: {reason}"
        audit.record(store, f"punch {action}", person_id=punch.person_id, detail=detail)
