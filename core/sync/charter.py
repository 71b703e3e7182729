"""The charter: which desks belong to a site, and the site key wrapped for each of them.

It is signed with a key that only the passphrase gives, and no desk keeps the passphrase. So neither
the hub nor a stolen desk can add a desk, remove one or change the key.
"""

import secrets
from collections.abc import Mapping
from typing import Final, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from msgspec import DecodeError, Struct
from msgspec.msgpack import decode, encode
from msgspec.structs import replace

from facedesk.core.site.passphrase import stretch
from facedesk.core.sync.errors import HubRefused
from facedesk.core.system.language import tr

_WRAPPING: Final = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_PASSPHRASE: Final = ""
"""Stands for a desk's ID where the key is wrapped for whoever knows the passphrase."""


class Charter(Struct, frozen=True):
    site: str
    salt: bytes
    signer: bytes
    rank: tuple[int, int]
    """How often the key has been changed, and how many desks have joined. The highest holds."""
    members: dict[str, bytes]
    """Each desk's public key."""
    removed: tuple[str, ...]
    wrapped: dict[str, bytes]
    signature: bytes = b""

    @classmethod
    def read(cls, stored: bytes) -> Self:
        """Return the charter, having checked that its own `signer` signed it."""
        try:
            charter = decode(stored, type=cls)
            signed = encode(replace(charter, signature=b""))
            Ed25519PublicKey.from_public_bytes(charter.signer).verify(charter.signature, signed)
        except (DecodeError, InvalidSignature, ValueError):
            message = tr("The hub is damaged. Empty its database, and the desks will refill it.")
            raise HubRefused(message) from None
        return charter

    def to_bytes(self) -> bytes:
        return encode(self)

    def site_key(self, desk: str, private_key: bytes) -> bytes:
        private = X25519PrivateKey.from_private_bytes(private_key)
        return _WRAPPING.decrypt(self.wrapped[desk], private, self.site.encode())


class Authority:
    """What the passphrase can do: start a charter, and amend it."""

    def __init__(self, passphrase: str, salt: bytes | None = None) -> None:
        self._salt = salt or secrets.token_bytes(16)
        seed = stretch(passphrase, self._salt, 64)
        self._signer, self._private = Ed25519PrivateKey.from_private_bytes(seed[:32]), seed[32:]
        self._public = self._signer.public_key().public_bytes_raw()

    @classmethod
    def over(cls, charter: Charter, passphrase: str) -> Self:
        authority = cls(passphrase, charter.salt)
        if authority._public != charter.signer:
            raise HubRefused(tr("That is not the site's passphrase. Nothing was changed."))
        return authority

    def start(self, site: str) -> Charter:
        blank = Charter(site, self._salt, self._public, (0, 0), {}, (), {})
        return self._sign(blank, {}, secrets.token_bytes(32))

    def admit(self, charter: Charter, desk: str, private_key: bytes) -> Charter:
        members = charter.members | {desk: public_key(private_key)}
        key = charter.site_key(_PASSPHRASE, self._private)
        changes, joined = charter.rank
        return self._sign(replace(charter, rank=(changes, joined + 1)), members, key)

    def remove(self, charter: Charter, desk: str) -> Charter:
        """Return a charter with a new key, which is wrapped for every desk but this one."""
        members = {other: key for other, key in charter.members.items() if other != desk}
        changes, joined = charter.rank
        amended = replace(charter, rank=(changes + 1, joined), removed=(*charter.removed, desk))
        return self._sign(amended, members, secrets.token_bytes(32))

    def _sign(self, charter: Charter, members: Mapping[str, bytes], key: bytes) -> Charter:
        wrapped = {
            desk: _WRAPPING.encrypt(
                key, X25519PublicKey.from_public_bytes(public), charter.site.encode()
            )
            for desk, public in {**members, _PASSPHRASE: public_key(self._private)}.items()
        }
        unsigned = replace(charter, members=dict(members), wrapped=wrapped, signature=b"")
        return replace(unsigned, signature=self._signer.sign(encode(unsigned)))


def public_key(private_key: bytes) -> bytes:
    return X25519PrivateKey.from_private_bytes(private_key).public_key().public_bytes_raw()
