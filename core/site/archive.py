"""The file of a portable backup: a database and its keys, locked with a passphrase.

It is a heading, a label that anyone can read, a salt, and then blocks encrypted with AES-GCM under
a scrypt key. The first block holds the keys and the last is empty. Each is numbered by its nonce
and bound to the label, so nothing can be moved, dropped or changed unnoticed. Version 1 of the file
has no label.
"""

import json
import os
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, Final

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from facedesk.core.site.passphrase import stretch
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

SUFFIX: Final = ".facedesk"
_OLD_HEADING: Final = b"FaceDesk portable backup 1\n"
_HEADING: Final = b"FaceDesk portable backup 2\n"
_LONGEST_LABEL: Final = 2000
_SALT: Final = 16
_BLOCK: Final = 1 << 20
_TAG: Final = 16


@dataclass(frozen=True, slots=True)
class Label:
    """`keys` are the keys' names, and `erasures` is a digest of those that the backup obeys."""

    site: str
    desk: str
    time: datetime
    keys: tuple[str, ...]
    erasures: str


def is_portable(path: Path) -> bool:
    if not path.is_file():
        raise UserError(tr("There is no file {}.").format(path))
    with path.open("rb") as file:
        return file.read(len(_HEADING)) in (_HEADING, _OLD_HEADING)


def read_label(path: Path) -> Label | None:
    with path.open("rb") as file:
        try:
            if file.read(len(_HEADING)) == _HEADING:
                return msgspec.json.decode(file.readline(_LONGEST_LABEL), type=Label)
        except ValueError:
            pass
    return None


def pack(
    path: Path,
    passphrase: str,
    label: Label,
    keys: Mapping[str, bytes],
    database: BinaryIO,
    progress: Progress = unwatched,
) -> None:
    """Write the file, and read it back before it takes the place of `path`."""
    head, salt = _HEADING + msgspec.json.encode(label) + b"\n", os.urandom(_SALT)
    cipher, size = _cipher(passphrase, salt), database.seek(0, os.SEEK_END)
    first = json.dumps({name: key.hex() for name, key in keys.items()}).encode()
    database.seek(0)
    with whole_file(path) as draft:
        with draft.open("wb") as out:
            out.write(head + salt)
            blocks = chain([first], iter(partial(database.read, _BLOCK), b""), [b""])
            for number, block in enumerate(blocks):
                out.write(len(block).to_bytes(4) + cipher.encrypt(number.to_bytes(12), block, head))
                progress(database.tell(), size)
        for _ in _decrypted(draft, cipher, progress):
            pass


def unpack(
    path: Path, passphrase: str, database: Path | None, progress: Progress = unwatched
) -> dict[str, bytes]:
    """Return a backup's keys, and write its database to `database` if that is given."""
    with closing(_decrypted(path, passphrase, progress)) as blocks:
        keys = {name: bytes.fromhex(key) for name, key in json.loads(next(blocks)).items()}
        if database:
            with database.open("wb") as out:
                out.writelines(blocks)
    return keys


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    return AESGCM(stretch(passphrase, salt))


def _decrypted(path: Path, key: str | AESGCM, progress: Progress) -> Generator[bytes, None, None]:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(len(_HEADING))
        if head not in (_HEADING, _OLD_HEADING):
            raise UserError(tr("{} is not a portable FaceDesk backup.").format(path.name))
        head += file.readline(_LONGEST_LABEL) if head == _HEADING else b""
        salt = file.read(_SALT)
        cipher = _cipher(key, salt) if isinstance(key, str) else key
        for number in count():
            length = min(int.from_bytes(file.read(4)), _BLOCK) + _TAG
            stored = file.read(length)
            try:
                block = cipher.decrypt(number.to_bytes(12), stored, head)
            except InvalidTag:
                if number == 0 and len(stored) == length:
                    message = tr("That is not the passphrase of {}.")
                else:
                    message = tr("{} is damaged or incomplete.")
                raise UserError(message.format(path.name)) from None
            if not block:
                return
            progress(file.tell(), size)
            yield block
