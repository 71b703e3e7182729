"""Settings and dated rules, as stored."""

import json
from datetime import date
from typing import Literal, NamedTuple, TypeAlias

from facedesk.core.records.settings import Value
from facedesk.core.store.database import Store

Owner: TypeAlias = Literal["settings", "desk_settings"]


class Rule(NamedTuple):
    name: str
    department: str
    since: date
    value: Value


def values(store: Store, table: Owner) -> dict[str, Value]:
    return {name: json.loads(value) for name, value in store.db.execute(f"SELECT * FROM {table}")}


def save_value(store: Store, table: Owner, name: str, value: Value | None) -> None:
    if value is None:
        store.db.table(table).delete_where("name = ?", [name])
    else:
        store.db.table(table).upsert({"name": name, "value": _json(value)}, pk="name")


def rules(store: Store) -> list[Rule]:
    """Return every rule, oldest first."""
    rows = store.db.execute("SELECT * FROM rules ORDER BY since")
    return [Rule(name, of, date.fromisoformat(day), json.loads(v)) for name, of, day, v in rows]


def save_rule(store: Store, rule: Rule, today: date) -> None:
    """Save a rule in place of those that began between its date and today."""
    name, department, since, value = rule
    store.db.table("rules").delete_where(
        "name = ? AND department = ? AND since > ? AND since <= ?",
        [name, department, str(since), str(today)],
    )
    row = {"name": name, "department": department, "since": str(since), "value": _json(value)}
    store.db.table("rules").upsert(row, pk=("name", "department", "since"))


def _json(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False)
