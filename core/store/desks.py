"""What this desk knows of the others, and how far it has come with the hub."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from typing import Final, NamedTuple

from facedesk.core.store.database import Store
from facedesk.core.store.punches import moment

_START_OVER: Final = "hub start over"


class Position(NamedTuple):
    """An entry of a desk's log. The random mark tells it from another that took the same number."""

    number: int = 0
    mark: int = 0


class DeskRow(NamedTuple):
    desk: str
    door: str
    removed: bool
    heard: int | None
    drift: int


def has_hub(store: Store) -> bool:
    return bool(store.desk_fact("hub"))


def known_desks(store: Store) -> dict[str, DeskRow]:
    rows = store.db.execute("SELECT desk, door, removed, heard, drift FROM hub_desks ORDER BY door")
    return {row[0]: DeskRow._make(row) for row in rows}


def put_desks(store: Store, desks: Iterable[DeskRow]) -> None:
    store.db.conn.executemany(
        "INSERT INTO hub_desks (desk, door, removed, heard, drift) VALUES (?1, ?2, ?3, ?4, ?5) "
        "ON CONFLICT DO UPDATE SET (door, removed, heard, drift) = (?2, ?3, ?4, ?5)",
        desks,
    )


def forget_desks(store: Store, kept: Iterable[str] = ()) -> None:
    gone = known_desks(store).keys() - set(kept)
    store.db.conn.executemany("DELETE FROM hub_desks WHERE desk = ?", zip(gone))


def all_heard_until(store: Store) -> datetime | None:
    """Return the time up to which every desk's punches are here, or None for a desk on its own."""
    if not has_hub(store):
        return None
    sql = "SELECT min(coalesce(heard, 0)) FROM hub_desks WHERE NOT removed"
    return moment(store.value(sql) or 0)


def positions(store: Store) -> dict[str, Position]:
    rows = store.db.execute("SELECT desk, number, mark FROM hub_desks WHERE number")
    return {desk: Position(number, mark) for desk, number, mark in rows}


def put_position(store: Store, desk: str, position: Position) -> None:
    store.db.execute("UPDATE hub_desks SET number = ?, mark = ? WHERE desk = ?", (*position, desk))


def forget_positions(store: Store) -> None:
    store.db.execute("UPDATE hub_desks SET number = 0, mark = 0")


def forget_progress(store: Store) -> None:
    """Have the next exchange compare everything with the hub. Call it after any restore."""
    store.set_desk_fact(_START_OVER, secrets.token_hex(8))


def must_start_over(store: Store) -> str:
    """Return the token of the request to compare everything, or "" if there is none."""
    return store.desk_fact(_START_OVER)


def started_over(store: Store, token: str) -> None:
    store.db.execute("DELETE FROM desk WHERE name = ? AND value = ?", (_START_OVER, token))


def note_leftovers(store: Store, names: Iterable[str], *, everywhere: bool) -> None:
    store.db.conn.executemany(
        "INSERT INTO hub_leftovers VALUES (?1, ?2) "
        "ON CONFLICT DO UPDATE SET everywhere = everywhere OR ?2",
        ((name, everywhere) for name in names),
    )


def leftovers(store: Store) -> dict[str, bool]:
    return dict(store.db.execute("SELECT * FROM hub_leftovers"))


def clear_leftovers(store: Store, name: str) -> None:
    store.db.execute("DELETE FROM hub_leftovers WHERE name = ?", (name,))


def to_confirm(store: Store) -> list[str]:
    """Return the erasures that this desk has yet to confirm."""
    sql = (
        "SELECT receipt FROM erasures WHERE NOT EXISTS "
        "(SELECT 1 FROM confirmations WHERE receipt = erasures.receipt AND desk = ?)"
    )
    return [receipt for (receipt,) in store.db.execute(sql, (store.desk_id,))]


def confirm(store: Store, receipts: Iterable[str]) -> None:
    desk = store.desk_id
    sql = "INSERT OR IGNORE INTO confirmations VALUES (?, ?)"
    store.db.conn.executemany(sql, ((receipt, desk) for receipt in receipts))


def unconfirmed(store: Store, receipt: str | None = None) -> dict[str, list[DeskRow]]:
    """Return, for one erasure or for each, the desks that have not confirmed it."""
    desks = known_desks(store)
    found: dict[str, list[DeskRow]] = {}
    for number, desk in store.db.execute(
        "SELECT receipt, desk FROM erasures AS e, hub_desks AS d "
        "WHERE receipt = coalesce(?, receipt) AND NOT EXISTS (SELECT 1 FROM confirmations "
        "WHERE receipt = e.receipt AND desk = d.desk) ORDER BY time, door",
        (receipt,),
    ):
        found.setdefault(number, []).append(desks[desk])
    return found
