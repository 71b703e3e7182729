"""Reading rows straight from a damaged database's pages (sqlite.org/fileformat2.html).

SQLite stops at the first bad page, and cannot get past a bad header or a bad root at all. Each leaf
page can be read by itself, so here one bad page costs only the rows on it.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Final

SIZE: Final = 4096
_TABLE_BRANCH, _TABLE_LEAF, _INDEX_BRANCH, _INDEX_LEAF = 5, 13, 2, 10
_INTEGER_BYTES: Final = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS: Final = {0: None, 8: 0, 9: 1}
_UNREADABLE: Final = (ValueError, IndexError, struct.error, OSError)


@dataclass(slots=True)
class Page:
    """`rows` pairs each record with its rowid, or None in an index or a WITHOUT ROWID table."""

    rows: list[tuple[int | None, list[Any]]] = field(default_factory=list)
    children: list[int] = field(default_factory=list)
    is_whole: bool = True


class Pages:
    """A database file, with the commits in its write-ahead log laid over it."""

    def __init__(self, file: BinaryIO, log: bytes) -> None:
        self._file, self._newer = file, _committed(log)
        self._count = max([file.seek(0, 2) // SIZE, *self._newer])
        self._visited: set[int] = set()

    @property
    def format(self) -> int:
        """Return the format that the header states, or 0 if there is no header."""
        with suppress(*_UNREADABLE):
            if (header := self._bytes(1)).startswith(b"SQLite format 3\0"):
                return int.from_bytes(header[60:64])
        return 0

    def tree(self, root: int) -> Iterator[Page]:
        """Yield the pages of one table or index. A page is given out only once."""
        waiting = [root]
        while waiting:
            yield (page := self._page(waiting.pop()))
            waiting += reversed(page.children)

    def strays(self) -> Iterator[Page]:
        """Yield the pages that no tree has led to. Freed ones are empty: secure_delete is on."""
        return (self._page(n) for n in range(2, self._count + 1) if n not in self._visited)

    def _bytes(self, number: int) -> bytes:
        if not 0 < number <= self._count:
            raise IndexError(number)
        self._file.seek((number - 1) * SIZE)
        return self._newer.get(number) or self._file.read(SIZE)

    def _page(self, number: int) -> Page:
        page = Page(is_whole=False)
        if number in self._visited:
            return page
        self._visited.add(number)
        with suppress(*_UNREADABLE):
            data, start = self._bytes(number), 100 if number == 1 else 0
            kind, _, cells, _, _, last_child = struct.unpack_from(">BHHHBI", data, start)
            if kind not in (_TABLE_BRANCH, _TABLE_LEAF, _INDEX_BRANCH, _INDEX_LEAF):
                return page
            is_branch = kind in (_TABLE_BRANCH, _INDEX_BRANCH)
            places = struct.unpack_from(f">{cells}H", data, start + (12 if is_branch else 8))
            page.is_whole = True
            for at in places:
                try:
                    if is_branch:
                        page.children += struct.unpack_from(">I", data, at)
                    if kind != _TABLE_BRANCH:
                        page.rows.append(self._cell(data, at + 4 * is_branch, kind == _TABLE_LEAF))
                except _UNREADABLE:
                    page.is_whole = False
            page.children += [last_child] * is_branch
        return page

    def _cell(self, data: bytes, at: int, has_rowid: bool) -> tuple[int | None, list[Any]]:
        size, at = _varint(data, at)
        rowid, at = _varint(data, at) if has_rowid else (None, at)
        most = SIZE - 35 if has_rowid else (SIZE - 12) * 64 // 255 - 23
        if size <= most:
            return rowid, _record(data[at : at + size])
        if size > self._count * SIZE:
            raise ValueError(size)
        least = (SIZE - 12) * 32 // 255 - 23
        here = least + (size - least) % (SIZE - 4)
        here = here if here <= most else least
        payload, link = bytearray(data[at : at + here]), data[at + here : at + here + 4]
        while len(payload) < size:
            overflow = self._bytes(int.from_bytes(link))
            link = overflow[:4]
            payload += overflow[4:]
        if any(link):
            raise ValueError(link)
        return rowid, _record(bytes(payload[:size]))


def _record(payload: bytes) -> list[Any]:
    values: list[Any] = []
    end_of_types, at = _varint(payload, 0)
    start = end_of_types
    while at < end_of_types:
        kind, at = _varint(payload, at)
        size = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_BYTES.get(kind, 0)
        raw, start = payload[start : start + size], start + size
        if kind >= 12:
            if kind % 2 and 0 in raw:
                raise ValueError(raw)
            values.append(raw.decode() if kind % 2 else raw)
        elif kind == 7:
            values += struct.unpack(">d", raw)
        else:
            values.append(_CONSTANTS.get(kind, int.from_bytes(raw, signed=True)))
    if start != len(payload) or not values:
        raise ValueError(payload)
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(at, at + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    raise ValueError(value)  # Nothing that FaceDesk stores is numbered this high.


def _committed(log: bytes) -> dict[int, bytes]:
    """Return the newest committed copy of each page in a write-ahead log."""
    pages: dict[int, bytes] = {}
    pending: dict[int, bytes] = {}
    for at in range(32, len(log) - SIZE - 23, SIZE + 24):
        number, commits, salt = struct.unpack_from(">II8s", log, at)
        if salt != log[16:24]:
            break
        pending[number] = log[at + 24 : at + 24 + SIZE]
        if commits:
            pages |= pending
            pending.clear()
    return pages
