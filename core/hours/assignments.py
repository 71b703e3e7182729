"""Dating a change of someone's hours or department, so that earlier days stay as they were."""

from datetime import UTC, date, datetime

from facedesk.core.records.person import Person
from facedesk.core.site.settings import Rulebook
from facedesk.core.store import terms
from facedesk.core.store.database import Store
from facedesk.core.store.punches import has_punches


def date_changes(
    store: Store, before: Person | None, person: Person, now: datetime | None = None
) -> None:
    """Call this on saving a person. A change holds from today, or for all time if they have no
    punches yet. Hours that name their own first day hold from that day.
    """
    new_hours = person.expected != (before and before.expected)
    moved = before is not None and before.department != person.department
    since = date.min
    if before and (new_hours or moved) and has_punches(store, person.uuid):
        since = Rulebook(store).today(now or datetime.now(UTC))
        if moved:
            terms.add_past_department(store, person.uuid, since, before.department)
    if new_hours:
        since = (person.expected and person.expected.since) or since
        terms.put_schedule(store, person.uuid, since, str(person.expected or ""))
