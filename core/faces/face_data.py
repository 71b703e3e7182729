"""Shots and their templates, encrypted. To this module both are just bytes."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Final

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from facedesk.core.records.consent import Consent, check_consent
from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.site.keys import ensure_face_key, face_key
from facedesk.core.site.roles import require
from facedesk.core.store import shots as stored
from facedesk.core.store.consents import add_consent, has_consent
from facedesk.core.store.database import Store
from facedesk.core.store.people import get_person
from facedesk.core.store.shots import (
    count_faces,
    look_alikes,
    marked_as_look_alikes,
    shot_ids,
    shots_without_template,
)
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

__all__ = [
    "add_shots",
    "add_templates",
    "count_faces",
    "crops_of",
    "look_alikes",
    "mark_look_alikes",
    "marked_as_look_alikes",
    "read_crop",
    "rebind",
    "shot_ids",
    "shots_without_template",
    "templates",
    "templates_of",
]

_NONCE: Final = 12
_CROP: Final = ""
"""Stands for the model where the bytes are a crop, which no model made."""
_log: Final = logging.getLogger(__name__)


class _Cipher:
    """Binds bytes to their person and model: moved to another row, they no longer decrypt."""

    def __init__(self, store: Store) -> None:
        self._aes = AESGCM(face_key(store))

    def encrypt(self, plain: bytes, label: str, model: str) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._aes.encrypt(nonce, plain, f"{label}\n{model}".encode())

    def decrypt(self, sealed: bytes, label: str, model: str) -> bytes | None:
        try:
            return self._aes.decrypt(sealed[:_NONCE], sealed[_NONCE:], f"{label}\n{model}".encode())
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
) -> list[str]:
    """Save (crop, template) pairs and return their IDs. Consent must be given or be on file."""
    require(store, Role.RECEPTION)
    with store.transaction():
        person = get_person(store, person_id)
        if not person.active:
            message = tr("{} is deactivated. Reactivate them before enrolling.")
            raise UserError(message.format(person.name))
        if consent:
            add_consent(store, person.uuid, check_consent(consent))
        elif not has_consent(store, person.id):
            message = tr("{} has not agreed to the notice, so no face was saved.")
            raise UserError(message.format(person.name))
        ensure_face_key(store)
        cipher, label = _Cipher(store), stored.label_of(store, person.uuid)
        ids = []
        for crop, template in shots:
            ids.append(stored.add_shot(store, person.uuid, cipher.encrypt(crop, label, _CROP), now))
            stored.put_template(store, ids[-1], model, cipher.encrypt(template, label, model))
        audit.record(store, "enrolled", person.id, {"shots": len(ids)}, now)
    return ids


def read_crop(store: Store, shot_id: str) -> bytes | None:
    """Return a shot's crop, or None if it has been erased or is damaged."""
    found = stored.crop(store, shot_id)
    return _Cipher(store).decrypt(*found, _CROP) if found else None


def crops_of(store: Store, person_id: str, limit: int | None = None) -> list[tuple[str, bytes]]:
    """Return a person's (shot ID, crop) pairs, oldest first."""
    crops = ((shot_id, read_crop(store, shot_id)) for shot_id in shot_ids(store, person_id)[:limit])
    return [(shot_id, crop) for shot_id, crop in crops if crop is not None]


def templates(
    store: Store, model: str, person_ids: Collection[str] | None = None
) -> Iterator[tuple[str, bytes]]:
    """Yield (person ID, template) for one model, grouped by person, oldest shot first."""
    cipher = None
    for person_id, label, sealed in stored.templates(store, model, person_ids):
        cipher = cipher or _Cipher(store)
        if (template := cipher.decrypt(sealed, label, model)) is not None:
            yield person_id, template


def templates_of(store: Store, person_id: str) -> list[tuple[str, str, bytes]]:
    """Return (shot ID, model, template) for all of one person's templates."""
    return [
        (shot_id, model, template)
        for shot_id, model, label, sealed in stored.templates_of(store, person_id)
        if (template := _Cipher(store).decrypt(sealed, label, model)) is not None
    ]


def add_templates(store: Store, model: str, made: Iterable[tuple[str, bytes]]) -> None:
    """Save (shot ID, template) pairs, all or none, passing over shots erased in the meantime."""
    # Gathered first, so that punches do not wait on the write lock while a network runs.
    pairs = list(made)
    with store.transaction():
        cipher = None
        for shot_id, template in pairs:
            if owner := stored.owner(store, shot_id):
                cipher = cipher or _Cipher(store)
                stored.put_template(
                    store, shot_id, model, cipher.encrypt(template, owner[1], model)
                )


def rebind(store: Store, sealed: bytes, old: str, new: str, model: str = _CROP) -> bytes | None:
    """Return a crop or a template encrypted for another label, or None if it is damaged."""
    cipher = _Cipher(store)
    plain = cipher.decrypt(sealed, old, model)
    return None if plain is None else cipher.encrypt(plain, new, model)


def mark_look_alikes(store: Store, first_id: str, second_id: str) -> None:
    with store.transaction():
        first, second = get_person(store, first_id), get_person(store, second_id)
        stored.add_look_alikes(store, first.uuid, second.uuid)
