"""Secrets that this desk must be able to read back, such as a camera's or a hub's password.

They are encrypted under a key of the desk's own, which is kept as the face key is. So neither the
database, nor a backup, nor the whole data folder gives them away.
"""

import secrets
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Final

from facedesk.core.site.keys import KeyUnavailable, find_key, keep_face_key, key_name
from facedesk.core.store.database import Store

SEALED: Final = "sealed:"
_NONCE: Final = 12


def seal(store: Store, secret: str, fallback: str = "") -> str:
    """Return text to store in place of `secret`. `fallback` stays readable: see `unseal`."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    key = _key(store, store.desk_fact("desk key"))
    if key is None:
        keep_face_key(key := secrets.token_bytes(32))
        store.set_desk_fact("desk key", key_name(key))
    nonce = secrets.token_bytes(_NONCE)
    encrypted = b64encode(nonce + AESGCM(key).encrypt(nonce, secret.encode(), None)).decode()
    return f"{SEALED}{key_name(key)}:{encrypted}:{fallback}"


def unseal(store: Store, stored: str) -> str:
    """Return the secret or, if its key is gone, its fallback. Other text is returned as it is."""
    if not stored.startswith(SEALED) or stored.count(":") < 3:
        return stored
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    _, name, encrypted, fallback = stored.split(":", 3)
    if key := _key(store, name):
        with suppress(InvalidTag, ValueError):
            raw = b64decode(encrypted)
            return AESGCM(key).decrypt(raw[:_NONCE], raw[_NONCE:], None).decode()
    return fallback


def _key(store: Store, name: str) -> bytes | None:
    if name.isalnum() and name not in store.keys:
        with suppress(KeyUnavailable):
            if key := find_key(name):
                store.keys[name] = key
    return store.keys.get(name)
