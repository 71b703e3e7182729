"""Reading rows straight from a damaged database's pages (sqlite.org/fileformat2.html).

SQLite stops at the first bad page, and cannot get past a bad header or a bad root at all. Each leaf
page can be read by itself, so here one bad page costs only the rows on it.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, BinaryIO, Final

SIZE: Final = 4096
_TABLE_BRANCH, _TABLE_LEAF, _INDEX_BRANCH, _INDEX_LEAF = 5, 13, 2, 10
_FIXED: Final[list[tuple[int, Callable[[bytes], Any]]]] = [
    (0, lambda _: None),
    *((size, partial(int.from_bytes, signed=True)) for size in (1, 2, 3, 4, 6, 8)),
    (8, lambda raw: struct.unpack(">d", raw)[0]),
    (0, lambda _: 0),
    (0, lambda _: 1),
]
"""The size and the reader of each type of value that is neither text nor a blob."""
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

    def pass_over(self, root: int) -> None:
        """Rule out a tree's pages as strays, without reading its rows."""
        for _ in self.tree(root, with_rows=False):
            pass

    def tree(self, root: int, *, with_rows: bool = True) -> Iterator[Page]:
        """Yield the pages of one table or index. A page is given out only once."""
        waiting = [root]
        while waiting:
            yield (page := self._page(waiting.pop(), with_rows))
            waiting += reversed(page.children)

    def strays(self) -> Iterator[Page]:
        """Yield the pages that no tree has led to. Freed ones are empty: secure_delete is on."""
        return (self._page(n, True) for n in range(2, self._count + 1) if n not in self._visited)

    def _bytes(self, number: int) -> bytes:
        if not 0 < number <= self._count:
            raise IndexError(number)
        self._file.seek((number - 1) * SIZE)
        return self._newer.get(number) or self._file.read(SIZE)

    def _page(self, number: int, with_rows: bool) -> Page:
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
            for at in places if with_rows or is_branch else ():
                try:
                    if is_branch:
                        page.children += struct.unpack_from(">I", data, at)
                    if with_rows and kind != _TABLE_BRANCH:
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
    fields, size = _fields(payload[: _varint(payload, 0)[0]])
    if size != len(payload) or not fields:
        raise ValueError(payload)
    return [read(payload[start:end]) for read, start, end in fields]


@lru_cache(maxsize=1024)
def _fields(header: bytes) -> tuple[list[tuple[Callable[[bytes], Any], int, int]], int]:
    """Return how to read each value of a record and where it lies, and the record's size."""
    fields, (start, at) = [], _varint(header, 0)
    while at < len(header):
        kind, at = _varint(header, at)
        size, read = _FIXED[kind] if kind < 12 else (kind // 2 - 6, _text if kind % 2 else bytes)
        fields.append((read, start, start := start + size))
    return fields, start


def _text(raw: bytes) -> str:
    if 0 in raw:
        raise ValueError(raw)
    return raw.decode()


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    while (byte := data[at]) & 0x80:
        value, at = value << 7 | byte & 0x7F, at + 1
    if value >> 49:
        raise ValueError(value)  # Nothing that FaceDesk stores is numbered this high.
    return value << 7 | byte, at + 1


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
