"""Visitors, who sign in by name and host. They have no face data and no timesheet."""

from datetime import datetime, timedelta
from functools import cache
from typing import Final

from facedesk.core.records.person import Person
from facedesk.core.records.visitor import Visitor
from facedesk.core.store.database import Store
from facedesk.core.store.names import Mentions
from facedesk.core.store.punches import moment, seconds

LONGEST_VISIT: Final = timedelta(hours=24)
"""A visitor who has not signed out after this long is no longer counted as on site."""


def add_visit(store: Store, visitor: Visitor) -> None:
    row = {"id": visitor.id, "name": visitor.name, "host": visitor.host}
    store.db.table("visits").insert(row | {"arrived": seconds(visitor.arrived)})


def end_visit(store: Store, visitor_id: str, now: datetime) -> None:
    sql = "UPDATE visits SET departed = ? WHERE id = ? AND departed IS NULL"
    store.db.execute(sql, (seconds(now), visitor_id))


def visitors_on_site(store: Store, now: datetime) -> list[Visitor]:
    visits = visits_between(store, now - LONGEST_VISIT, now + LONGEST_VISIT)
    return [visitor for visitor in visits if visitor.left is None]


def visits_between(store: Store, start: datetime, end: datetime) -> list[Visitor]:
    rows = store.db.execute(
        "SELECT * FROM visits WHERE arrived >= ? AND arrived < ? ORDER BY arrived",
        (seconds(start), seconds(end)),
    )
    return [
        Visitor(key, name, host, moment(arrived), departed and moment(departed))
        for key, name, host, arrived, departed in rows
    ]


def erase_visit(store: Store, visitor_id: str) -> None:
    with store.transaction():
        store.db.execute("DELETE FROM visits WHERE id = ?", (visitor_id,))


def erase_visits_before(store: Store, time: datetime) -> int:
    """Return how many visits were erased."""
    with store.transaction():
        return store.db.execute("DELETE FROM visits WHERE arrived < ?", (seconds(time),)).rowcount


def times_hosted(store: Store, person: Person) -> list[datetime]:
    """Return when a person was named as a host. Who visited is the visitor's own data."""
    them = Mentions(store, person.uuid, person.id, [person.name])
    is_host = cache(lambda host: them.is_them(host) or them.without(host) != host)
    rows = store.db.execute("SELECT host, arrived FROM visits ORDER BY arrived").fetchall()
    return [moment(arrived) for host, arrived in rows if is_host(host)]
