"""Shots and their templates, encrypted. To this module both are just bytes."""

import json
import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Final

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from facedesk.core.people.roster import get_person
from facedesk.core.privacy.consent import Consent, has_consent, record_consent
from facedesk.core.privacy.erasure import Reason, erase_face
from facedesk.core.site import audit
from facedesk.core.site.keys import ensure_face_key, face_key
from facedesk.core.store.database import Store, stamp
from facedesk.core.store.failures import explained
from facedesk.core.system.errors import UserError

_NONCE: Final = 12
_CROP: Final = ""
"""Stands for the model where the bytes are a crop, which no model made."""
_log: Final = logging.getLogger(__name__)


class _Cipher:
    """Binds bytes to their person and model: moved to another row, they no longer decrypt."""

    def __init__(self, store: Store) -> None:
        self._aes = AESGCM(face_key(store))

    def encrypt(self, plain: bytes, person_id: str, model: str) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._aes.encrypt(nonce, plain, f"{person_id}\n{model}".encode())

    def decrypt(self, stored: bytes, person_id: str, model: str) -> bytes | None:
        try:
            label = f"{person_id}\n{model}".encode()
            return self._aes.decrypt(stored[:_NONCE], stored[_NONCE:], label)
        except (InvalidTag, ValueError):
            _log.error("Stored face data failed its check and was passed over.")
            return None


def add_shots(
    store: Store,
    person_id: str,
    model: str,
    shots: Sequence[tuple[bytes, bytes]],
    consent: Consent | None,
    now: datetime | None = None,
) -> list[int]:
    """Save (crop, template) pairs and return their IDs. Consent must be given or be on file."""
    with store.transaction():
        person = get_person(store, person_id)
        if not person.active:
            raise UserError(f"{person.name} is deactivated. Reactivate them before enrolling.")
        if consent:
            record_consent(store, person.id, consent)
        elif not has_consent(store, person.id):
            raise UserError(f"{person.name} has not agreed to the notice, so no face was saved.")
        ensure_face_key(store)
        cipher = _Cipher(store)
        ids = [
            store.value(
                "INSERT INTO shots (person_id, time, crop) VALUES (?, ?, ?) RETURNING id",
                person.id,
                stamp(now),
                cipher.encrypt(crop, person.id, _CROP),
            )
            for crop, _ in shots
        ]
        add_templates(store, model, zip(ids, (template for _, template in shots), strict=True))
        audit.record(store, "enrolled", person.id, f"shots: {len(ids)}", now)
    return ids


def remove_shot(store: Store, shot_id: int) -> None:
    """Drop a shot. Dropping a person's last one erases their face, from the backups too."""
    with store.transaction():
        person_id = _owner(store, shot_id)
        if person_id is None:
            return
        if len(shot_ids(store, person_id)) == 1:
            erase_face(store, person_id, Reason.REQUEST)
        else:
            store.db.execute("DELETE FROM shots WHERE id = ?", (shot_id,))
            audit.record(store, "shot removed", person_id)


def shot_ids(store: Store, person_id: str) -> list[int]:
    rows = store.db.execute("SELECT id FROM shots WHERE person_id = ? ORDER BY id", (person_id,))
    return [shot_id for (shot_id,) in rows]


def count_faces(store: Store) -> int:
    """Return how many people have at least one shot."""
    return int(store.value("SELECT count(DISTINCT person_id) FROM shots"))


def read_crop(store: Store, shot_id: int) -> bytes | None:
    """Return a shot's crop, or None if it has been erased or is damaged."""
    rows = store.db.execute("SELECT crop, person_id FROM shots WHERE id = ?", (shot_id,)).fetchall()
    return _Cipher(store).decrypt(rows[0][0], rows[0][1], _CROP) if rows else None


def crops_of(store: Store, person_id: str, limit: int | None = None) -> list[tuple[int, bytes]]:
    """Return a person's (shot ID, crop) pairs, oldest first."""
    crops = ((shot_id, read_crop(store, shot_id)) for shot_id in shot_ids(store, person_id)[:limit])
    return [(shot_id, crop) for shot_id, crop in crops if crop is not None]


def templates(
    store: Store, model: str, person_ids: Collection[str] | None = None
) -> Iterator[tuple[str, bytes]]:
    """Yield (person ID, template) for one model, grouped by person, oldest shot first.

    Deactivated people never appear, because deactivation erases their shots.
    """
    only = "" if person_ids is None else "AND person_id IN (SELECT value FROM json_each(:ids))"
    cipher = None
    with explained(store.path):
        for person_id, stored in store.db.execute(
            "SELECT person_id, template FROM shots CROSS JOIN templates ON shot_id = id "
            f"WHERE model = :model {only} ORDER BY person_id, id",
            {"model": model, "ids": json.dumps(list(person_ids or ()))},
        ):
            cipher = cipher or _Cipher(store)
            if (template := cipher.decrypt(stored, person_id, model)) is not None:
                yield person_id, template


def templates_of(store: Store, person_id: str) -> list[tuple[int, str, bytes]]:
    """Return (shot ID, model, template) for all of one person's templates."""
    rows = store.db.execute(
        "SELECT id, model, template FROM shots JOIN templates ON shot_id = id WHERE person_id = ?",
        (person_id,),
    ).fetchall()
    opened = ((id_, model, _Cipher(store).decrypt(t, person_id, model)) for id_, model, t in rows)
    return [(shot_id, model, plain) for shot_id, model, plain in opened if plain is not None]


def shots_without_template(store: Store, model: str) -> list[int]:
    rows = store.db.execute(
        "SELECT id FROM shots INDEXED BY shots_by_person "
        "WHERE NOT EXISTS (SELECT 1 FROM templates WHERE shot_id = id AND model = ?)",
        (model,),
    )
    return sorted(shot_id for (shot_id,) in rows)


def add_templates(store: Store, model: str, made: Iterable[tuple[int, bytes]]) -> None:
    """Save (shot ID, template) pairs, all or none, passing over shots erased in the meantime."""
    # Gathered first, so that punches do not wait on the write lock while a network runs.
    pairs = list(made)
    with store.transaction():
        cipher = None
        for shot_id, template in pairs:
            if (person_id := _owner(store, shot_id)) is not None:
                cipher = cipher or _Cipher(store)
                store.db.execute(
                    "INSERT INTO templates VALUES (?1, ?2, ?3) "
                    "ON CONFLICT DO UPDATE SET template = ?3",
                    (shot_id, model, cipher.encrypt(template, person_id, model)),
                )


def mark_look_alikes(store: Store, first_id: str, second_id: str) -> None:
    with store.transaction():
        pair = sorted(get_person(store, person_id).id for person_id in (first_id, second_id))
        store.db.execute("INSERT OR IGNORE INTO look_alikes VALUES (?, ?)", pair)


def look_alikes(store: Store) -> set[tuple[str, str]]:
    """Return each marked pair once, with the lesser ID first."""
    return set(store.db.execute("SELECT first_id, second_id FROM look_alikes"))


def _owner(store: Store, shot_id: int) -> str | None:
    person_id: str | None = store.value("SELECT person_id FROM shots WHERE id = ?", shot_id)
    return person_id
