"""Portable backups: the database and its keys in one file, locked with a passphrase.

The file is a heading, a salt, and then blocks encrypted with AES-GCM under a scrypt key. The first
block holds the keys and the last is empty. Each is numbered by its nonce, so none can be moved,
dropped or changed unnoticed.
"""

import hashlib
import json
import os
import unicodedata
from collections.abc import Generator
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Final

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from facedesk.core.privacy.erasure import sweep
from facedesk.core.site import audit, keys
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.store.backups import copy_database, scratch_database
from facedesk.core.store.database import Store, stamp
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import check_destination, whole_file
from facedesk.core.system.progress import Progress, unwatched

SHORTEST_PASSPHRASE: Final = 8
SUFFIX: Final = ".facedesk"
_HEADING: Final = b"FaceDesk portable backup 1\n"
_SALT: Final = 16
_BLOCK: Final = 1 << 20
_TAG: Final = 16


def is_portable(path: Path) -> bool:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    with path.open("rb") as file:
        return file.read(len(_HEADING)) == _HEADING


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise UserError(f"A passphrase needs at least {SHORTEST_PASSPHRASE} characters.")


def write_portable(
    store: Store,
    path: Path,
    passphrase: str,
    now: datetime | None = None,
    progress: Progress = unwatched,
) -> list[str]:
    """Write the backup and read it back. Return a warning for each key that it lacks."""
    check_passphrase(passphrase)
    check_destination(store.folder, path)
    if path.is_file() and path.stat().st_size and not is_portable(path):
        raise UserError(f"{path} exists and is not a FaceDesk backup, so it was left alone.")
    sweep(store)
    with scratch_database(store.folder) as scratch, whole_file(path) as draft:
        copy_database(store.path, scratch, progress)
        with Store(scratch) as copy:
            copy.set_desk_fact("portable backup", stamp(now))
        held = _keys_at_hand(store)
        _encrypt(scratch, held, draft, passphrase, progress)
        for _ in _decrypted(draft, passphrase, progress):
            pass
    with store.transaction():
        store.set_desk_fact("portable backup", stamp(now))
        audit.record(store, "portable_backup_made", now=now)
    return [
        f"The {what} in this backup cannot be restored, because their key is not available."
        for name, what in (("face key", "faces"), ("pin key", "PINs and badges"))
        if store.fact(name) and name not in held
    ]


def last_portable(store: Store) -> datetime | None:
    made = store.desk_fact("portable backup")
    return datetime.fromisoformat(made) if made else None


def unpack(path: Path, passphrase: str, database: Path, progress: Progress) -> dict[str, bytes]:
    """Write a backup's database to `database`, and return its keys."""
    with closing(_decrypted(path, passphrase, progress)) as blocks, database.open("wb") as out:
        held = _parse_keys(next(blocks))
        out.writelines(blocks)
    return held


def keep_keys(data_folder: Path, held: dict[str, bytes]) -> None:
    """Put a backup's keys on this computer, beside any that it has already."""
    if "face key" in held:
        keys.keep_face_key(held["face key"])
    if "pin key" in held:
        keys.keep_pin_key(data_folder, held["pin key"])


def recover_keys(store: Store, path: Path, passphrase: str) -> None:
    """Take this site's keys from one of its portable backups, and change no records."""
    with closing(_decrypted(path, passphrase, unwatched)) as blocks:
        held = _parse_keys(next(blocks))
    own = {name: key for name, key in held.items() if keys.key_name(key) == store.fact(name)}
    keep_keys(store.folder, own)
    if problems := keys.key_problems(store):
        raise UserError(f"{path.name} does not hold this site's {' or '.join(problems)}.")
    with store.transaction():
        # So that a desk that could not load its gallery tries again.
        store.db.execute("UPDATE revisions SET number = number + 1")
        audit.record(store, "keys_recovered")


def _keys_at_hand(store: Store) -> dict[str, bytes]:
    held = {}
    for name, fetch in keys.KEYS.items():
        with suppress(KeyUnavailable):
            if store.fact(name):
                held[name] = fetch(store)
    return held


def _parse_keys(block: bytes) -> dict[str, bytes]:
    return {name: bytes.fromhex(key) for name, key in json.loads(block).items()}


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    # Keyboards differ in how they compose accents.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogatepass")
    return AESGCM(hashlib.scrypt(typed, salt=salt, n=2**17, r=8, p=1, maxmem=2**28, dklen=32))


def _encrypt(
    database: Path, held: dict[str, bytes], target: Path, passphrase: str, progress: Progress
) -> None:
    salt, size = os.urandom(_SALT), database.stat().st_size
    cipher = _cipher(passphrase, salt)
    first = json.dumps({name: key.hex() for name, key in held.items()}).encode()
    with database.open("rb") as source, target.open("wb") as out:
        out.write(_HEADING + salt)
        blocks = chain([first], iter(partial(source.read, _BLOCK), b""), [b""])
        for number, block in enumerate(blocks):
            out.write(len(block).to_bytes(4) + cipher.encrypt(number.to_bytes(12), block, _HEADING))
            progress(source.tell(), size)


def _decrypted(path: Path, passphrase: str, progress: Progress) -> Generator[bytes, None, None]:
    size = path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(_HEADING)) != _HEADING:
            raise UserError(f"{path.name} is not a portable FaceDesk backup.")
        cipher = _cipher(passphrase, file.read(_SALT))
        for number in count():
            length = min(int.from_bytes(file.read(4)), _BLOCK) + _TAG
            stored = file.read(length)
            try:
                block = cipher.decrypt(number.to_bytes(12), stored, _HEADING)
            except InvalidTag:
                if number == 0 and len(stored) == length:
                    raise UserError(f"That is not the passphrase of {path.name}.") from None
                raise UserError(f"{path.name} is damaged or incomplete.") from None
            if not block:
                return
            progress(file.tell(), size)
            yield block
