"""Closed pay periods and their frozen hours, as stored. People are named by UUID."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple
from uuid import uuid4

from facedesk.core.records.days import Days
from facedesk.core.records.period import Period
from facedesk.core.store.database import Store
from facedesk.core.store.punches import moment, seconds


class ClosedHours(NamedTuple):
    person: str
    start: int
    until: int
    mark: str
    adjustments: str
    workdays: str
    stays: str


def all_periods(store: Store) -> list[Period]:
    """Return every closing, reopened ones too, in the order in which they were made."""
    rows = store.db.execute("SELECT * FROM periods ORDER BY time, id")
    return [
        Period(
            *(key, Days(date.fromisoformat(first), date.fromisoformat(last))),
            *(approver, moment(time), reopened and moment(reopened), author, reason),
        )
        for key, first, last, approver, time, reopened, author, reason in rows
    ]


def closed_periods(store: Store) -> list[Period]:
    return [period for period in all_periods(store) if not period.reopened]


def put_period(store: Store, period: Period) -> None:
    row = {
        "id": period.id,
        "first_day": str(period.days.first),
        "last_day": str(period.days.last),
        "approver": period.approver,
        "time": seconds(period.time),
        "reopened": period.reopened and seconds(period.reopened),
        "author": period.author,
        "reason": period.reason,
    }
    store.db.table("periods").upsert(row, pk="id")


def add_closed_hours(store: Store, period: Period, hours: Iterable[ClosedHours]) -> None:
    store.db.conn.executemany(
        "INSERT INTO closed_hours VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((str(uuid4()), period.id, *row) for row in hours),
    )


def frozen(
    store: Store, period: Period, part: Literal["adjustments", "workdays", "stays"]
) -> Iterator[tuple[str, str]]:
    """Yield each person with their JSON. One who was merged with another comes twice."""
    query = f"SELECT person, {part} FROM closed_hours WHERE period = ? AND {part} != '[]'"
    yield from store.db.execute(query, (period.id,)).fetchall()
