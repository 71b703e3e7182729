"""The times at which pictures were refused."""

from datetime import datetime
from uuid import uuid4

from facedesk.core.store.database import Store
from facedesk.core.store.punches import moment, seconds


def add_refusal(store: Store, time: datetime) -> None:
    row = {"id": str(uuid4()), "time": seconds(time), "desk": store.desk_id}
    store.db.table("refused_pictures").insert(row)


def refusals_since(store: Store, start: datetime) -> list[tuple[datetime, str]]:
    """Return each one's time and door, newest first. A site with one desk names no door."""
    rows = store.db.execute(
        """SELECT time, coalesce(door, '') FROM refused_pictures LEFT JOIN hub_desks USING (desk)
        WHERE time >= ? ORDER BY time DESC""",
        (seconds(start),),
    )
    return [(moment(time), door) for time, door in rows]
