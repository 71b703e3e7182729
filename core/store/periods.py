"""Closed pay periods and their frozen hours, as stored. People are named by UUID."""

import json
from collections.abc import Iterable, Iterator, Mapping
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
            key,
            Days(date.fromisoformat(first), date.fromisoformat(last)),
            approver,
            moment(time),
            reopened and moment(reopened),
            author,
            reason,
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


def reaches(store: Store, period: Period) -> dict[str, tuple[int, int, str]]:
    """Return the `start`, `until` and `mark` of everyone who was on the roster at the closing."""
    query = "SELECT person, start, until, mark FROM closed_hours WHERE period = ?"
    return {row[0]: row[1:] for row in store.db.execute(query, (period.id,))}


def marks(store: Store, spans: Mapping[str, tuple[int, int]], days: Days) -> dict[str, str]:
    """Sum up each person's punches within their span of time, and their leave on `days`.

    A punch that is added, voided or undone changes the sum.
    """
    rows = store.db.execute(
        """WITH span AS MATERIALIZED (SELECT key AS who, json_extract(value, '$[0]') AS start,
            json_extract(value, '$[1]') AS until FROM json_each(?1))
        SELECT who, (SELECT count(*) || ' ' || coalesce(sum(time), 0) FROM punches
            WHERE person = who AND time >= start AND time < until)
        || (SELECT coalesce(group_concat(' ' || day || kind || seconds), '') FROM leave
            WHERE person = who AND day BETWEEN ?2 AND ?3) FROM span""",
        (json.dumps(spans), str(days.first), str(days.last)),
    )
    found: dict[str, str] = dict(rows)
    bounds = (min(span[0] for span in spans.values()), max(span[1] for span in spans.values()))
    hidden = [
        "SELECT DISTINCT p.person, p.time, p.id FROM corrections CROSS JOIN punches AS p"
        " ON p.id = voided WHERE p.time BETWEEN ? AND ? ORDER BY 2"
    ]
    if store.value("SELECT 1 FROM imports WHERE state != 'done'"):
        hidden.append(
            "SELECT person, time, id FROM punches WHERE time BETWEEN ? AND ?"
            " AND import IN (SELECT id FROM imports WHERE state != 'done') ORDER BY 2"
        )
    for query in hidden:
        for who, time, _ in store.db.execute(query, bounds):
            if who in spans and spans[who][0] <= time < spans[who][1]:
                found[who] += f" -{time % 100_000}"
    return found


def frozen(
    store: Store, period: Period, part: Literal["adjustments", "workdays", "stays"]
) -> Iterator[tuple[str, str]]:
    """Yield each person with their JSON. One who was merged with another comes twice."""
    query = f"SELECT person, {part} FROM closed_hours WHERE period = ? AND {part} != '[]'"
    yield from store.db.execute(query, (period.id,)).fetchall()
