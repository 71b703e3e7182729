"""Dated schedules and departments, holidays and leave, as stored. People are named by UUID."""

from collections import defaultdict
from datetime import date
from typing import Any, NamedTuple

from facedesk.core.records.days import Days
from facedesk.core.store.database import Store


class Leave(NamedTuple):
    person: str
    day: date
    kind: str
    seconds: int


def schedules(store: Store, person: str | None = None) -> dict[str, list[tuple[date, str]]]:
    """Return each person's expected hours with the dates from which they held, oldest first."""
    return _dated(store, "schedules", person)


def past_departments(store: Store, person: str | None = None) -> dict[str, list[tuple[date, str]]]:
    """Return each person's earlier departments with the dates on which they moved, oldest first."""
    return _dated(store, "past_departments", person)


def put_schedule(store: Store, person: str, since: date, text: str) -> None:
    """Save hours in place of all that began on or after their date."""
    store.db.table("schedules").delete_where("person = ? AND since > ?", [person, str(since)])
    row = {"person": person, "since": str(since), "text": text}
    store.db.table("schedules").upsert(row, pk=("person", "since"))


def add_past_department(store: Store, person: str, until: date, department: str) -> None:
    """After two moves in one day, the days before it still belong to the first department."""
    row = (person, str(until), department)
    store.db.execute("INSERT INTO past_departments VALUES (?, ?, ?) ON CONFLICT DO NOTHING", row)


def holidays(store: Store) -> dict[date, str]:
    rows = store.db.execute("SELECT * FROM holidays ORDER BY day")
    return {date.fromisoformat(day): name for day, name in rows}


def put_holiday(store: Store, day: date, name: str) -> None:
    store.db.table("holidays").upsert({"day": str(day), "name": name}, pk="day")


def delete_holiday(store: Store, day: date) -> None:
    store.db.table("holidays").delete_where("day = ?", [str(day)])


def leave_of(store: Store, days: Days) -> list[Leave]:
    query = "SELECT * FROM leave WHERE day BETWEEN ? AND ? ORDER BY day, kind"
    rows = store.db.execute(query, (str(days.first), str(days.last)))
    return [Leave(who, date.fromisoformat(day), kind, length) for who, day, kind, length in rows]


def put_leave(store: Store, leave: Leave) -> None:
    row = leave._asdict() | {"day": str(leave.day)}
    store.db.table("leave").upsert(row, pk=("person", "day", "kind"))


def delete_leave(store: Store, leave: Leave) -> None:
    key = [leave.person, str(leave.day), leave.kind]
    store.db.table("leave").delete_where("person = ? AND day = ? AND kind = ?", key)


def records_of(store: Store, person: str) -> dict[str, list[dict[str, Any]]]:
    """Return what these tables and the closed periods hold about a person, ready for JSON."""
    columns = {
        "schedules": "since, text",
        "past_departments": "until, department",
        "leave": "day, kind, seconds / 3600.0 AS hours",
        "closed_hours": "period, workdays, adjustments",
    }
    return {
        table: list(store.db.query(f"SELECT {names} FROM {table} WHERE person = ?", [person]))
        for table, names in columns.items()
    }


def _dated(store: Store, table: str, person: str | None) -> dict[str, list[tuple[date, str]]]:
    found = defaultdict(list)
    query = f"SELECT * FROM {table} {'WHERE person = ?' if person else ''} ORDER BY 1, 2"
    for who, day, text in store.db.execute(query, [person] if person else []):
        found[who].append((date.fromisoformat(day), text))
    return dict(found)
