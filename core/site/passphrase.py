"""Passphrases, and the keys that they give."""

import hashlib
import unicodedata
from typing import Final

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

SHORTEST_PASSPHRASE: Final = 8


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        message = tr("A passphrase needs at least {} characters.")
        raise UserError(message.format(SHORTEST_PASSPHRASE))


def stretch(passphrase: str, salt: bytes, length: int = 32) -> bytes:
    """Return a key, slowly enough to make guessing dear."""
    # Keyboards differ in how they compose accents.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogatepass")
    return hashlib.scrypt(typed, salt=salt, n=2**17, r=8, p=1, maxmem=2**28, dklen=length)
