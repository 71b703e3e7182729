"""Erasing faces that are no longer used, and old visits, without trusting the clock.

Time counts only as the desk lives through it: each day on which FaceDesk runs is noted, and a long
leap between two such days counts as one day. So a clock that jumps by years expires nothing.
"""

import math
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import accumulate, pairwise
from typing import Final

from facedesk.core.privacy.erasure import Reason, Receipt, erase_face
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.settings import load_settings
from facedesk.core.store import punches, shots, visitors
from facedesk.core.store import retention as stored
from facedesk.core.store.backups import list_backups, upgraded
from facedesk.core.store.database import Store, files_lock
from facedesk.core.store.desks import all_heard_until
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.store.people import all_people, get_person
from facedesk.core.store.rewriting import rewrite
from facedesk.core.store.schema import unlogged

NOTICE_DAYS: Final = 14
LONGEST_GAP_DAYS: Final = 15
_DAYS_A_MONTH: Final = 365.25 / 12


@dataclass(frozen=True, slots=True)
class Expiring:
    """A face that will be erased in `days_left` days of use, unless its owner checks in."""

    person: Person
    last_used: date
    days_left: int


class _Calendar:
    """The days on which FaceDesk has run, up to today."""

    def __init__(self, store: Store, now: datetime) -> None:
        self.today = _day(now)
        self.days = [*stored.days_before(store, self.today), self.today]
        self._ages = list(accumulate((_gap(*pair) for pair in pairwise(self.days)), initial=0))

    def lived_since(self, day: date) -> int:
        after = bisect_right(self.days, day)
        if after == len(self.days):
            return 0
        return _gap(day, self.days[after]) + self._ages[-1] - self._ages[after]


def expiring_faces(store: Store, now: datetime) -> list[Expiring]:
    """Return the faces that the calendar says are near or past their time, soonest first."""
    calendar, limit = _Calendar(store, now), _limit(store)
    notices = stored.notices(store)
    found = []
    for person_id, used in _last_used(store, now).items():
        if (calendar.today - used).days >= limit - NOTICE_DAYS:
            noticed = notices.get(person_id, calendar.today)
            left = max(
                limit - calendar.lived_since(used),
                NOTICE_DAYS - calendar.lived_since(max(noticed, used)),
                0,
            )
            found.append(Expiring(get_person(store, person_id), used, left))
    return sorted(found, key=lambda face: (face.days_left, face.person.name))


def apply_retention(store: Store, now: datetime) -> list[Receipt]:
    """Once a day, give notice of faces near their time, and erase those whose notice has run."""
    today = _day(now)
    with store.transaction():
        if not stored.add_day(store, today):
            return []
        near = [face for face in expiring_faces(store, now) if face.days_left <= NOTICE_DAYS]
        notices = stored.notices(store)
        ids = [face.person.id for face in near]
        stored.replace_notices(store, {id_: min(today, notices.get(id_, today)) for id_ in ids})
        # Someone may be checking in at a door that has not been heard from.
        known = _day(min(now, all_heard_until(store) or now))
        unused = (face for face in near if (known - face.last_used).days >= _limit(store))
        due = [face.person.id for face in unused if face.days_left == 0]
        return [erase_face(store, person_id, Reason.INACTIVITY, now) for person_id in due]


def expire_visits(store: Store, now: datetime) -> None:
    with store.transaction():
        if erased := visitors.erase_visits_before(store, _oldest_visit(store, now)):
            audit.record(store, "old_visits_erased", details={"visits": erased}, now=now)


def expire_in_old_backups(store: Store, now: datetime) -> None:
    """In backups older than every daily one, erase old visits and the faces of people not here.

    A restore leaves such faces there, where no check-in would ever reach them.
    """
    with files_lock(store.folder):
        backups = list_backups(store.folder)
        daily = [backup.number for backup in backups if backup.kind == "daily"]
        kept = load_settings(store).backups_kept
        if len(daily) < kept:
            return
        here = {person.uuid for person in all_people(store)}
        for backup in (backup for backup in backups if backup.number < daily[kept - 1]):
            with suppress(DatabaseDamaged), upgraded(backup.path) as copy:
                gone = [person.id for person in all_people(copy) if person.uuid not in here]
                stranded = [shot for id_ in gone for shot in shots.shot_ids(copy, id_)]
                with unlogged(copy):
                    for shot in stranded:
                        shots.delete_shot(copy, shot)
                    old_visits = visitors.erase_visits_before(copy, _oldest_visit(store, now))
                if stranded or old_visits:
                    rewrite(copy)


def _oldest_visit(store: Store, now: datetime) -> datetime:
    calendar, limit = _Calendar(store, now), load_settings(store).visitor_retention_days
    old = (day for day in calendar.days if calendar.lived_since(day) >= limit)
    return datetime.combine(max(old, default=date.min), time(), UTC)


def _last_used(store: Store, now: datetime) -> dict[str, date]:
    """Return the day of each face's last punch or shot. Times in the future prove nothing."""
    punched, used = punches.last_punch_times(store, now), {}
    for person_id, shot in shots.last_shot_times(store, now).items():
        if times := list(filter(None, (punched.get(person_id), shot))):
            used[person_id] = _day(max(times))
    return used


def _limit(store: Store) -> int:
    return math.ceil(load_settings(store).face_retention_months * _DAYS_A_MONTH)


def _gap(earlier: date, later: date) -> int:
    days = (later - earlier).days
    return days if days <= LONGEST_GAP_DAYS else 1


def _day(moment: datetime) -> date:
    return moment.astimezone(UTC).date()
