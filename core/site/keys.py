"""A site's two keys. The database holds only their names, and neither is replaced silently.

The face key encrypts crops and templates, and lives outside the data folder. The PIN key hardens
PINs and badges; it lives beside the database, so that a locked keyring never stops a check-in.
"""

import hashlib
import logging
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Final

from platformdirs import user_config_path

from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file

_log: Final = logging.getLogger(__name__)
_SERVICE: Final = "FaceDesk"
_LOCKED: Final = (
    "The system keyring is locked, so faces cannot be used. Unlock it and try again. "
    "PIN check-in and the attendance records are not affected."
)
_FACE_KEY_LOST: Final = (
    "The key that protects this site's faces cannot be found. PIN check-in and the attendance "
    "records are not affected. In Settings, Backups, take the key from a portable backup, or erase "
    "all faces and enroll again (commands: restore FILE --keys-only, or reset faces)."
)
_PIN_KEY_LOST: Final = (
    "The key that protects PINs and badges is missing from the data folder. Take it from a "
    "portable backup (facedesk restore FILE --keys-only), or run: facedesk reset pins"
)


class KeyUnavailable(UserError):
    """A key is lost, or its keyring is locked. Attendance records need no key."""


def key_name(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:24]


def face_key_folder() -> Path:
    """Where face keys go on a machine that has no keyring."""
    return user_config_path("FaceDesk", appauthor=False) / "keys"


def face_key(store: Store) -> bytes:
    """Return the key to this site's faces, or raise `KeyUnavailable`."""
    name = store.fact("face key")
    if name not in store.keys:
        key = _from_file(face_key_folder(), name) or _from_keyring(name)
        if key is None:
            raise KeyUnavailable(_FACE_KEY_LOST)
        store.keys[name] = key
    return store.keys[name]


def ensure_face_key(store: Store) -> None:
    """Make the face key if the site has never had one."""
    with store.transaction():
        if not store.fact("face key"):
            key = secrets.token_bytes(32)
            keep_face_key(key)
            store.set_fact("face key", key_name(key))


def keep_face_key(key: bytes) -> None:
    """Put a key in the system keyring or, where there is none, in an owner-only file."""
    import keyring.errors

    try:
        keyring.set_password(_SERVICE, key_name(key), key.hex())
    except keyring.errors.KeyringLocked as error:
        raise KeyUnavailable(_LOCKED) from error
    except Exception as error:  # Each system's keyring fails in ways of its own.
        _log.debug("No keyring took the key: %r", error)
    # Some keyrings accept a secret and keep nothing.
    if _from_keyring(key_name(key)) != key:
        _to_file(face_key_folder(), key)


def forget_face_key(store: Store) -> None:
    """Delete the face key of a throw-away site from this computer."""
    import keyring.errors

    if name := store.fact("face key"):
        (face_key_folder() / f"{name}.key").unlink(missing_ok=True)
        with suppress(keyring.errors.KeyringError):
            keyring.delete_password(_SERVICE, name)


def pin_key(store: Store) -> bytes:
    """Return the key to this site's PINs and badges, or raise `KeyUnavailable`."""
    key = _from_file(store.folder / "keys", store.fact("pin key"))
    if key is None:
        raise KeyUnavailable(_PIN_KEY_LOST)
    return key


def new_pin_key(store: Store) -> None:
    key = secrets.token_bytes(32)
    keep_pin_key(store.folder, key)
    store.set_fact("pin key", key_name(key))


def keep_pin_key(data_folder: Path, key: bytes) -> None:
    _to_file(data_folder / "keys", key)


KEYS: Final = {"face key": face_key, "pin key": pin_key}


def key_problems(store: Store) -> dict[str, KeyUnavailable]:
    """Return, for each of `KEYS` that the site needs and cannot get, the reason."""
    problems = {}
    for name, fetch in KEYS.items():
        try:
            if store.fact(name):
                fetch(store)
        except KeyUnavailable as error:
            problems[name] = error
    return problems


def _from_keyring(name: str) -> bytes | None:
    import keyring.errors

    try:
        return _checked(keyring.get_password(_SERVICE, name) or "", name)
    except keyring.errors.KeyringLocked as error:
        raise KeyUnavailable(_LOCKED) from error
    except Exception as error:
        _log.debug("No keyring gave the key: %r", error)
        return None


def _from_file(folder: Path, name: str) -> bytes | None:
    with suppress(OSError, UnicodeError):
        return _checked((folder / f"{name}.key").read_text("ascii"), name)
    return None


def _checked(text: str, name: str) -> bytes | None:
    with suppress(ValueError):
        key = bytes.fromhex(text)
        return key if key_name(key) == name else None
    return None


def _to_file(folder: Path, key: bytes) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with whole_file(folder / f"{key_name(key)}.key") as draft:
            draft.write_text(key.hex(), "ascii")
    except OSError as error:
        raise StorageError(f"A key cannot be saved in {folder}: {error.strerror}.") from error
