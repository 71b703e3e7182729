"""Shots, templates and look-alikes. Crops and templates arrive here already encrypted."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from uuid import uuid4

from facedesk.core.store.database import Store, stamp
from facedesk.core.store.erasures import GENERATION
from facedesk.core.store.failures import explained
from facedesk.core.store.people import UUID_OF

_WITH_OWNER = "shots JOIN people ON people.uuid = person"


def label_of(store: Store, person: str) -> str:
    """Return the text to which a person's face data is bound."""
    return str(store.value("SELECT label FROM people WHERE uuid = ?", person))


def add_shot(store: Store, person: str, crop: bytes, time: datetime | None) -> str:
    shot = str(uuid4())
    sql = f"INSERT INTO shots VALUES (?2, ?1, {GENERATION}, ?3, ?4)"
    store.db.execute(sql, (person, shot, stamp(time), crop))
    return shot


def delete_shot(store: Store, shot: str) -> None:
    store.db.execute("DELETE FROM shots WHERE uuid = ?", (shot,))


def owner(store: Store, shot: str) -> tuple[str, str] | None:
    """Return the ID and the label of the person whom a shot shows."""
    sql = f"SELECT id, label FROM {_WITH_OWNER} WHERE shots.uuid = ?"
    return next(iter(store.db.execute(sql, (shot,)).fetchall()), None)


def crop(store: Store, shot: str) -> tuple[bytes, str] | None:
    """Return a shot's crop and its owner's label."""
    sql = f"SELECT crop, label FROM {_WITH_OWNER} WHERE shots.uuid = ?"
    return next(iter(store.db.execute(sql, (shot,)).fetchall()), None)


def shot_times(store: Store, person_id: str) -> dict[str, str]:
    """Return when each of a person's shots was taken, oldest first."""
    sql = f"SELECT uuid, time FROM shots WHERE person = {UUID_OF} ORDER BY rowid"
    return dict(store.db.execute(sql, (person_id,)))


def shot_ids(store: Store, person_id: str) -> list[str]:
    return list(shot_times(store, person_id))


def last_shot_times(store: Store, until: datetime) -> dict[str, datetime | None]:
    """Return, for everyone with a face, the time of their latest shot that is not after `until`."""
    sql = f"SELECT id, max(time) FILTER (WHERE time <= ?) FROM {_WITH_OWNER} GROUP BY person"
    rows = store.db.execute(sql, (stamp(until),))
    return {person_id: time and datetime.fromisoformat(time) for person_id, time in rows}


def count_faces(store: Store) -> int:
    """Return how many people have at least one shot."""
    return int(store.value("SELECT count(DISTINCT person) FROM shots"))


def templates(
    store: Store, model: str, person_ids: Collection[str] | None
) -> Iterator[tuple[str, str, bytes]]:
    """Yield (person ID, label, template) for active people, grouped by person, oldest first."""
    only = "" if person_ids is None else "AND id IN (SELECT value FROM json_each(:ids))"
    with explained(store.path):
        yield from store.db.execute(
            "SELECT id, label, template FROM people CROSS JOIN shots ON person = people.uuid "
            f"CROSS JOIN templates ON shot = shots.uuid WHERE model = :model AND active {only} "
            "ORDER BY id, people.uuid, shots.rowid",
            {"model": model, "ids": json.dumps(list(person_ids or ()))},
        )


def templates_of(store: Store, person_id: str) -> list[tuple[str, str, str, bytes]]:
    """Return (shot, model, label, template) for all of one person's templates."""
    sql = (
        f"SELECT shot, model, label, template FROM {_WITH_OWNER} "
        "JOIN templates ON shot = shots.uuid WHERE id = ?"
    )
    return store.db.execute(sql, (person_id,)).fetchall()


def shots_without_template(store: Store, model: str) -> list[str]:
    rows = store.db.execute(
        "SELECT uuid FROM shots INDEXED BY shots_by_person "
        "WHERE NOT EXISTS (SELECT 1 FROM templates WHERE shot = uuid AND model = ?) ORDER BY rowid",
        (model,),
    )
    return [shot for (shot,) in rows]


def put_template(store: Store, shot: str, model: str, template: bytes) -> None:
    store.db.execute("REPLACE INTO templates VALUES (?, ?, ?)", (shot, model, template))


def add_look_alikes(store: Store, first: str, second: str) -> None:
    sql = f"REPLACE INTO look_alikes VALUES (?1, ?2, {GENERATION})"
    store.db.conn.executemany(sql, [(first, second), (second, first)])


def look_alikes(store: Store) -> set[tuple[str, str]]:
    """Return each pair who both still have a face on file, once, with the lesser ID first."""
    return set(
        store.db.execute(
            "SELECT a.id, b.id FROM look_alikes AS mark JOIN look_alikes AS back "
            "ON (back.person, back.other) = (mark.other, mark.person) "
            "JOIN people AS a ON a.uuid = mark.person JOIN people AS b ON b.uuid = mark.other "
            "WHERE a.id < b.id"
        )
    )


def marked_as_look_alikes(store: Store) -> set[str]:
    """Return the IDs of all who resemble someone, even someone whose face has been erased."""
    rows = store.db.execute("SELECT id FROM look_alikes JOIN people ON uuid = person")
    return {person_id for (person_id,) in rows}
