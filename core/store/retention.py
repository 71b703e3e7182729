"""The days on which this desk has run, and the notices that a face is about to expire."""

from collections.abc import Mapping
from datetime import date

from facedesk.core.store.database import Store
from facedesk.core.store.people import UUID_OF


def days_before(store: Store, day: date) -> list[date]:
    rows = store.db.execute("SELECT day FROM days_in_use WHERE day < ? ORDER BY day", (str(day),))
    return [date.fromisoformat(day) for (day,) in rows]


def add_day(store: Store, day: date) -> bool:
    """Note that FaceDesk ran on this day. Return False if that was known already."""
    sql = "INSERT OR IGNORE INTO days_in_use VALUES (?)"
    return bool(store.db.execute(sql, (str(day),)).rowcount)


def notices(store: Store) -> dict[str, date]:
    """Return the day on which notice was given, by staff ID."""
    rows = store.db.execute("SELECT id, day FROM expiry_notices JOIN people ON uuid = person")
    return {person_id: date.fromisoformat(day) for person_id, day in rows}


def replace_notices(store: Store, given: Mapping[str, date]) -> None:
    store.db.execute("DELETE FROM expiry_notices")
    sql = f"INSERT INTO expiry_notices VALUES ({UUID_OF}, ?)"
    store.db.conn.executemany(sql, ((person_id, str(day)) for person_id, day in given.items()))
