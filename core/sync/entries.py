"""What a desk leaves at the hub, sealed under the site key: entries of its log, and its card."""

import hmac
import secrets
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any, Final, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, decode, encode

from facedesk.core.store.desks import Position
from facedesk.core.store.log import Row, Version
from facedesk.core.store.schema import Table

SUBJECTS: Final = {"punches": "person", "shots": "uuid"}
"""In the bulky tables an entry's rows share one value of this column, and are tagged by it. So an
erasure can find its entries without reading all the others."""

_MOST_ROWS: Final = 1000
_NONCE: Final = 12
_PAYLOAD: Final = Decoder(tuple[str, Raw])
_ROWS: Final[dict[str, Decoder[Any]]] = {
    "set": Decoder(list[tuple[Any, ...]]),
    "fields": Decoder(list[Version]),
}


class Entry(NamedTuple):
    """Rows of one table. `previous` is the mark of the entry before it in the desk's log."""

    desk: str
    number: int
    mark: int
    previous: int
    table_tag: bytes | None
    subject_tag: bytes | None
    sealed: bytes

    @property
    def position(self) -> Position:
        return Position(self.number, self.mark)


class Card(Struct, frozen=True):
    """What a desk says about itself. `keys` are the site's face key and PIN key."""

    door: str
    drift: int
    keys: dict[str, bytes]


class Sealer:
    def __init__(self, site_key: bytes, tables: dict[str, Table]) -> None:
        self._aes = AESGCM(hmac.digest(site_key, b"sealing", "sha256"))
        self._tag_key = hmac.digest(site_key, b"tagging", "sha256")
        self.tables = tables

    def tag(self, text: str) -> bytes:
        return hmac.digest(self._tag_key, text.encode(), "sha256")[:16]

    def entries(
        self, desk: str, after: Position, batches: Iterable[tuple[Table, Iterable[Row]]]
    ) -> Iterator[tuple[Entry, int]]:
        """Yield the entries that carry these rows, numbered on from `after`, and their sizes."""
        for table, rows in batches:
            for _, alike in groupby(rows, partial(subject, table)):
                while some := list(islice(alike, _MOST_ROWS)):
                    place = (desk, after.number + 1, secrets.randbits(63), after.mark)
                    entry = self.filled(Entry(*place, None, None, b""), table, some)
                    after = entry.position
                    yield entry, len(some)

    def filled(self, entry: Entry, table: Table, rows: Sequence[Row]) -> Entry:
        """Return an entry in the same place that holds these rows. An empty one has no tags."""
        about = subject(table, rows[0]) if rows else None
        return entry._replace(
            table_tag=self.tag(table.name) if rows else None,
            subject_tag=self.tag(about) if about else None,
            sealed=self._seal(zlib.compress(encode((table.name, rows)), 1), entry[:4]),
        )

    def rows(self, entry: Entry) -> tuple[Table, list[Row]] | None:
        """Return an entry's rows, or None unless a desk sealed them for this very place."""
        if (plain := self._open(entry.sealed, entry[:4])) is None:
            return None
        name, rows = _PAYLOAD.decode(zlib.decompress(plain))
        table = self.tables[name]
        return table, _ROWS[table.sharing].decode(rows)

    def seal_card(self, desk: str, card: Card) -> bytes:
        return self._seal(encode(card), desk)

    def card(self, desk: str, sealed: bytes | None) -> Card | None:
        plain = sealed and self._open(sealed, desk)
        return decode(plain, type=Card) if plain else None

    def _seal(self, plain: bytes, place: object) -> bytes:
        nonce = secrets.token_bytes(_NONCE)
        return nonce + self._aes.encrypt(nonce, plain, encode(place))

    def _open(self, sealed: bytes, place: object) -> bytes | None:
        try:
            return self._aes.decrypt(sealed[:_NONCE], sealed[_NONCE:], encode(place))
        except (InvalidTag, ValueError):
            return None


def subject(table: Table, row: Row) -> str | None:
    if table.name not in SUBJECTS:
        return None
    values = row if table.sharing == "set" else row.values
    return values[table.columns.index(SUBJECTS[table.name])] if values else None
