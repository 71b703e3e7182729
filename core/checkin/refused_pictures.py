"""Counting the pictures that the desk refused: by time, with no image and no name."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Final

from facedesk.core.records.operator import Role
from facedesk.core.site.roles import require
from facedesk.core.store.database import Store
from facedesk.core.store.refused_pictures import add_refusal, refusals_since

DAYS: Final = 30


@dataclass(frozen=True, slots=True)
class Refusals:
    """The pictures refused at one door in one minute."""

    time: datetime
    door: str
    count: int


def count_refused_picture(store: Store, now: datetime) -> None:
    with store.transaction():
        add_refusal(store, now)


def refused_pictures(store: Store, now: datetime, days: int = DAYS) -> list[Refusals]:
    """Return those of the last days, newest first."""
    require(store, Role.ADMIN)
    found = refusals_since(store, now - timedelta(days=days))
    counts = Counter((time.replace(second=0), door) for time, door in found)
    return [Refusals(time, door, count) for (time, door), count in counts.items()]
