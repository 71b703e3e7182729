"""The digests of PINs and badges, operators, and the counts of wrong tries."""

import json
from datetime import datetime
from typing import Literal, TypeAlias

from facedesk.core.records.operator import Operator, Role
from facedesk.core.store.database import Store, stamp
from facedesk.core.store.people import UUID_OF

Kind: TypeAlias = Literal["pin", "badge"]


def digest_of(store: Store, person_id: str, kind: Kind) -> str | None:
    sql = f"SELECT digest FROM credentials WHERE person = {UUID_OF} AND kind = ?"
    digest: str | None = store.value(sql, person_id, kind)
    return digest


def holders(store: Store, digest: str) -> list[str]:
    """Return the IDs that hold a badge. Two desks that were apart may each have given it out."""
    sql = "SELECT id FROM credentials JOIN people ON uuid = person WHERE digest = ?"
    return [person_id for (person_id,) in store.db.execute(sql, (digest,))]


def put_digest(store: Store, person: str, kind: Kind, digest: str | None) -> None:
    store.db.execute("DELETE FROM credentials WHERE person = ? AND kind = ?", (person, kind))
    if digest:
        store.db.execute("INSERT INTO credentials VALUES (?, ?, ?)", (person, kind, digest))


def delete_digests(store: Store) -> None:
    store.db.executescript("DELETE FROM credentials; UPDATE operators SET digest = ''")


def operators(store: Store) -> dict[Operator, str]:
    """Return those who can sign in, oldest first, each with the digest of their PIN."""
    rows = store.db.execute("SELECT * FROM operators WHERE active ORDER BY rowid")
    return {
        Operator(uuid, name, Role(role), tuple(json.loads(departments))): digest
        for uuid, name, role, departments, digest, _ in rows
    }


def put_operator(store: Store, operator: Operator, digest: str, *, active: bool = True) -> None:
    row = {
        "uuid": operator.uuid,
        "name": operator.name,
        "role": operator.role.value,
        "departments": json.dumps(operator.departments),
        "digest": digest,
        "active": active,
    }
    store.db.table("operators").upsert(row, pk="uuid")


def wrong_tries(store: Store, target: str) -> tuple[int, datetime] | None:
    """Return how many tries in a row were wrong, and the time of the last."""
    sql = "SELECT count, time FROM wrong_tries WHERE target = ?"
    rows = store.db.execute(sql, (target,)).fetchall()
    return (rows[0][0], datetime.fromisoformat(rows[0][1])) if rows else None


def put_wrong_tries(store: Store, target: str, count: int, time: datetime) -> None:
    store.db.execute("REPLACE INTO wrong_tries VALUES (?, ?, ?)", (target, count, stamp(time)))


def delete_tries_before(store: Store, time: datetime) -> None:
    store.db.execute("DELETE FROM wrong_tries WHERE time < ?", (stamp(time),))
