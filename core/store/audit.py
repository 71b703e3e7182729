"""The rows of the audit log. core/site/audit.py chains and checks them."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from facedesk.core.store.database import Store
from facedesk.core.store.people import UUID_OF

_ALL_UUIDS: Final = f"""WITH RECURSIVE same (uuid) AS (
    SELECT {UUID_OF} UNION SELECT source FROM merges JOIN same ON target = uuid)
SELECT uuid FROM same"""
"""A person's UUID, and those of everyone who was merged into them."""


class AuditRow(NamedTuple):
    desk: str
    number: int
    time: str
    action: str
    operator: str | None
    person: str | None
    person_id: str | None
    detail: str | None
    salt: str | None
    detail_digest: str
    cleared: int
    chain: str


def append(store: Store, row: AuditRow) -> None:
    store.db.execute(f"INSERT INTO audit VALUES ({', '.join('?' * len(row))})", row)


def head(store: Store) -> tuple[int, str]:
    """Return the number and the digest of this desk's newest entry."""
    sql = "SELECT number, chain FROM audit WHERE desk = ? ORDER BY number DESC LIMIT 1"
    number, chain = store.db.execute(sql, (store.desk_id,)).fetchone() or (0, "")
    return number, chain


def chains_at(store: Store, number: str) -> list[str]:
    sql = "SELECT chain FROM audit WHERE desk = ? AND number = ?"
    return [chain for (chain,) in store.db.execute(sql, (store.desk_id, number))]


def count_entries(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM audit"))


def in_chain_order(store: Store) -> Iterator[AuditRow]:
    return map(AuditRow._make, store.db.execute("SELECT * FROM audit ORDER BY desk, number"))


def newest_first(store: Store, person_id: str | None) -> Iterator[AuditRow]:
    whose, values = (f"WHERE person IN ({_ALL_UUIDS})", [person_id]) if person_id else ("", [])
    rows = store.db.execute(f"SELECT * FROM audit {whose} ORDER BY rowid DESC", values)
    return map(AuditRow._make, rows)


def operator_names(store: Store) -> dict[str, str]:
    return dict(store.db.execute("SELECT uuid, name FROM operators"))
