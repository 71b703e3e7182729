"""A site's two keys. The database holds only their names, and neither is replaced silently.

The face key encrypts crops and templates, and lives outside the data folder. The PIN key hardens
PINs and badges; it lives beside the database, so that losing the other never stops a check-in.
"""

import getpass
import hashlib
import logging
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final

from platformdirs import user_config_path

from facedesk.core.store.database import Store
from facedesk.core.store.desks import has_hub
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr

USE_KEYRING = sys.platform in ("win32", "darwin")
"""These open the keyring at an automatic login. Linux leaves it locked, so keys go in a file."""

_log: Final = logging.getLogger(__name__)
_SERVICE: Final = "FaceDesk"
_PLACE: Final = "face key place"


class KeyUnavailable(UserError):
    """A key cannot be had now, though it may still exist. Attendance records need no key."""


class KeyLost(KeyUnavailable):
    """The place where a key was kept could be read, and the key is not there."""


class _OutOfReach(KeyUnavailable):
    """This login cannot see where the key may be, and only the user can know that it is gone."""


def key_name(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:24]


def face_key_folder() -> Path:
    """Where the keys go that are kept neither in the data folder nor in a keyring."""
    return user_config_path("FaceDesk", appauthor=False) / "keys"


def face_key(store: Store) -> bytes:
    """Return the key to this site's faces, or raise `KeyUnavailable`."""
    name = store.fact("face key")
    if name not in store.keys:
        store.keys[name] = _from_file(face_key_folder(), name) or _face_key_elsewhere(store, name)
    return store.keys[name]


def ensure_face_key(store: Store) -> None:
    """Make the face key if the site has never had one."""
    with store.transaction():
        if not store.fact("face key"):
            key = secrets.token_bytes(32)
            keep_face_key(key)
            store.set_fact("face key", key_name(key))
            note_face_key(store)


def note_face_key(store: Store) -> None:
    """Note where the face key is, so that its loss can be told from a keyring's silence.

    The keyring is not asked: a locked one may wait for its password, and a punch must not.
    """
    name = store.fact("face key")
    if name and not store.desk_fact(_PLACE).startswith(name):
        with suppress(UserError):
            where = "file" if _from_file(face_key_folder(), name) else "ring"
            store.set_desk_fact(_PLACE, _place(name, where))


def keep_face_key(key: bytes) -> None:
    """Keep a key outside the data folder, where `find_key` gets it with no password."""
    if USE_KEYRING:
        import keyring

        try:
            keyring.set_password(_SERVICE, key_name(key), key.hex())
            # Some keyrings accept a secret and keep nothing.
            if _from_keyring(key_name(key)) == key:
                return
        except Exception as error:  # Each system's keyring fails in ways of its own.
            _log.debug("No keyring took the key: %r", error)
    _to_file(face_key_folder(), key)


def find_key(name: str) -> bytes | None:
    """Return a key from `keep_face_key`. Raise `KeyUnavailable` if a place cannot be read."""
    return _from_file(face_key_folder(), name) or (_from_keyring(name) if USE_KEYRING else None)


def forget_face_key(store: Store) -> None:
    """Delete the face key of a throw-away site from this computer."""
    if name := store.fact("face key"):
        (face_key_folder() / f"{name}.key").unlink(missing_ok=True)
        if USE_KEYRING:
            import keyring.errors

            with suppress(keyring.errors.KeyringError):
                keyring.delete_password(_SERVICE, name)


def pin_key(store: Store) -> bytes:
    """Return the key to this site's PINs and badges, or raise `KeyUnavailable`."""
    key = _from_file(store.folder / "keys", store.fact("pin key"))
    if key is None:
        raise KeyLost(
            tr(
                "The key that protects PINs and badges is missing from the data folder. Take it "
                "from a portable backup (facedesk restore FILE --keys-only), or run: facedesk "
                "reset pins"
            )
        )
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


def check_lost(store: Store, name: str, *, vouched: bool = False) -> None:
    """Raise `UserError` unless this one of `KEYS` is known to be gone.

    `vouched` is the user's word for that, where the key's place is out of reach.
    """
    problem = key_problems(store).get(name)
    if problem is None:
        raise UserError(tr("The key is not lost, so there is nothing to reset."))
    if has_hub(store):
        raise UserError(
            tr("Nothing was erased. The other desks have the key: join the site again.")
        )
    if not isinstance(problem, KeyLost) and not (vouched and isinstance(problem, _OutOfReach)):
        raise UserError(tr("Nothing was erased, as the key may still exist. {}").format(problem))


def _face_key_elsewhere(store: Store, name: str) -> bytes:
    """Ask the keyring, where format 1 kept the key on every system, or say why there is no key."""
    # A site on a full disk is backed up without being upgraded.
    place = store.desk_fact(_PLACE) if store.format > 1 else ""
    try:
        key = _from_keyring(name)
    except _OutOfReach:
        if place != _place(name, "file"):
            raise
        key = None
    if key:
        if not USE_KEYRING:
            with suppress(StorageError):
                _to_file(face_key_folder(), key)
        return key
    if place.startswith(name) and place not in (_place(name, "file"), _place(name, "ring")):
        raise _OutOfReach(
            tr(
                "The key that protects this site's faces was kept by another user. Log in as the "
                "desk's own user, or take the key from a portable backup (restore FILE "
                "--keys-only). If that account is gone, so is the key (reset faces --key-is-gone)."
            )
        )
    raise KeyLost(
        tr(
            "The key that protects this site's faces cannot be found. PIN check-in and the "
            "attendance records are not affected. In Settings, Backups, take the key from a "
            "portable backup, or erase all faces and enroll again (commands: restore FILE "
            "--keys-only, or reset faces)."
        )
    )


def _place(name: str, where: str) -> str:
    try:
        return f"{name} {where} {getpass.getuser()}"
    except (OSError, KeyError, ImportError):  # An account need not have a name.
        return f"{name} {where}"


def _from_keyring(name: str) -> bytes | None:
    import keyring.errors

    try:
        return _checked(keyring.get_password(_SERVICE, name) or "", name)
    except keyring.errors.KeyringLocked as error:
        raise KeyUnavailable(
            tr(
                "The system keyring is locked, so faces cannot be used. Unlock it and try again. "
                "PIN check-in and the attendance records are not affected."
            )
        ) from error
    except Exception as error:
        _log.debug("No keyring gave the key: %r", error)
        raise _OutOfReach(
            tr(
                "The key that protects this site's faces cannot be found, and the system keyring "
                "does not answer. Try again from the desktop, or take the key from a portable "
                "backup (restore FILE --keys-only). If this computer never had a keyring, the key "
                "is lost (reset faces --key-is-gone). PIN check-in is not affected."
            )
        ) from error


def _from_file(folder: Path, name: str) -> bytes | None:
    try:
        return _checked((folder / f"{name}.key").read_text("ascii", "replace"), name)
    except FileNotFoundError:
        return None
    except OSError as error:
        message = tr("A key in {} cannot be read: {}.")
        raise KeyUnavailable(message.format(folder, error.strerror)) from error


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
        message = tr("A key cannot be saved in {}: {}.")
        raise StorageError(message.format(folder, error.strerror)) from error
