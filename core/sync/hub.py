"""The hub: three tables in a stock PostgreSQL, which holds nothing that it can read."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final, NamedTuple

from psycopg.errors import UndefinedTable

from facedesk.core.store.desks import Position
from facedesk.core.sync.connection import Connection, connected
from facedesk.core.sync.entries import Entry
from facedesk.core.sync.errors import HubMoved
from facedesk.resources import RESOURCES

_PAGE: Final = 500
_TURN: Final = int.from_bytes(b"FaceDesk")
_SECONDS: Final = "extract(epoch FROM {})::bigint"


class Heading(NamedTuple):
    """Whose hub this is."""

    site: str
    version: int
    charter: bytes


class Seen(NamedTuple):
    """A desk at the hub. `heard` is in Unix seconds by the hub's clock."""

    head: Position
    heard: int | None
    card: bytes | None


@dataclass(frozen=True, slots=True)
class View:
    time: int
    desks: dict[str, Seen]


class Hub:
    """Every write raises `HubMoved`, and changes nothing, unless `heading` is still the hub's."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection
        self.heading: Heading | None = None

    def read_heading(self) -> Heading | None:
        """Return None if the hub is empty."""
        try:
            row = self._db.execute("SELECT * FROM facedesk_site").fetchone()
        except UndefinedTable:
            row = None
        self.heading = Heading(*row[:3]) if row else None
        return self.heading

    def write_heading(self, heading: Heading, *, afresh: bool) -> None:
        """With `afresh`, also drop every entry. The desks then send theirs again."""
        with self._db.transaction():
            self._db.execute("SELECT pg_advisory_xact_lock(%s)", (_TURN + 1,))
            expected = self.heading
            if expected is None:
                self._db.execute((RESOURCES / "hub.sql").read_bytes())
            self._db.execute("LOCK facedesk_site IN EXCLUSIVE MODE")
            if self.read_heading() != expected:
                raise HubMoved
            if afresh:
                self._db.execute("TRUNCATE facedesk_desks, facedesk_entries")
            self._db.execute("DELETE FROM facedesk_site")
            self._db.execute("INSERT INTO facedesk_site VALUES (%s, %s, %s)", heading)
            self._db.execute("NOTIFY facedesk")
        self.heading = heading

    def view(self) -> View:
        try:
            rows = self._db.execute(
                f"SELECT {_SECONDS.format('now()')}, desk, number, mark, {_SECONDS.format('heard')}"
                ", card FROM facedesk_site LEFT JOIN facedesk_desks ON TRUE "
                "WHERE version = %s AND sha256(charter) = %s",
                self._expected(),
                binary=True,
            ).fetchall()
        except UndefinedTable:
            rows = []
        if not rows:
            raise HubMoved
        desks = {
            desk: Seen(Position(number, mark), heard, card)
            for _, desk, number, mark, heard, card in rows
            if desk
        }
        return View(rows[0][0], desks)

    def entries(self, desk: str, after: int, last: int) -> Iterator[Entry]:
        for start in range(after, last, _PAGE):
            rows = self._db.execute(
                "SELECT * FROM facedesk_entries "
                "WHERE desk = %s AND number > %s AND number <= %s ORDER BY number",
                (desk, start, min(start + _PAGE, last)),
                binary=True,
            ).fetchall()
            yield from map(Entry._make, rows)
            if not rows:
                return

    def report(self, desk: str, card: bytes | None) -> None:
        """Note that a desk has been heard now, with a new card if it has one."""
        with self._writing():
            self._db.execute(
                "INSERT INTO facedesk_desks AS old (desk, heard, card) VALUES (%s, now(), %s) "
                "ON CONFLICT (desk) DO UPDATE "
                "SET heard = now(), card = coalesce(excluded.card, old.card)",
                (desk, card),
            )
            if card:
                self._db.execute("NOTIFY facedesk")

    def append(self, entries: Sequence[Entry]) -> None:
        """Add to a desk's log, provided that it still ends just before the first of `entries`."""
        first, last = entries[0], entries[-1]
        with self._writing():
            moved = self._db.execute(
                "UPDATE facedesk_desks SET number = %s, mark = %s, heard = now() "
                "WHERE desk = %s AND number = %s AND mark = %s",
                (last.number, last.mark, first.desk, first.number - 1, first.previous),
            )
            if not moved.rowcount:
                raise HubMoved
            with self._db.cursor().copy("COPY facedesk_entries FROM STDIN") as copy:
                for entry in entries:
                    copy.write_row(entry)
            self._db.execute("NOTIFY facedesk")

    def rewrite(
        self,
        desk: str,
        last: int,
        table_tag: bytes,
        spared: Iterable[bytes],
        change: Callable[[Entry], Entry],
    ) -> None:
        """Change in place a log's entries of one table, except those about `spared` subjects."""
        numbers = self._db.execute(
            "SELECT number FROM facedesk_entries WHERE table_tag = %s AND desk = %s "
            "AND number <= %s AND NOT EXISTS (SELECT FROM unnest(%s::bytea[]) AS spared "
            "WHERE spared = subject_tag) ORDER BY number",
            (table_tag, desk, last, list(spared)),
        ).fetchall()
        for start in range(0, len(numbers), _PAGE):
            with self._writing():
                rows = self._db.execute(
                    "SELECT * FROM facedesk_entries WHERE desk = %s AND number = ANY(%s) "
                    "ORDER BY number FOR UPDATE",
                    (desk, [number for (number,) in numbers[start : start + _PAGE]]),
                    binary=True,
                ).fetchall()
                changed = [new for old in rows if (new := change(Entry._make(old))) != old]
                self._db.cursor().executemany(
                    "UPDATE facedesk_entries SET table_tag = %s, subject_tag = %s, sealed = %s "
                    "WHERE desk = %s AND number = %s",
                    [(*entry[4:], *entry[:2]) for entry in changed],
                )

    @contextmanager
    def turn(self, waiting: Callable[[], object]) -> Iterator[None]:
        """Let one desk at a time refill the hub, so that the next sends only what is missing."""
        take = "SELECT 1 WHERE pg_try_advisory_lock(%s)"
        while not self._db.execute(take, (_TURN,)).fetchone():
            waiting()
            self.wait(0.5)
        try:
            yield
        finally:
            if not self._db.closed:
                self._db.execute("SELECT pg_advisory_unlock(%s)", (_TURN,))

    def listen(self) -> None:
        self._db.execute("LISTEN facedesk")

    def wait(self, seconds: float) -> bool:
        """Return True as soon as another desk has written. This sends nothing to the server."""
        own = self._db.info.backend_pid
        notices = list(self._db.notifies(timeout=seconds, stop_after=1))
        return any(notice.pid != own for notice in notices)

    def _expected(self) -> tuple[int, bytes]:
        if self.heading is None:
            raise HubMoved
        return self.heading.version, hashlib.sha256(self.heading.charter).digest()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._db.transaction():
            # The lock keeps the key from changing until this has committed.
            self._db.execute("LOCK facedesk_site IN ROW SHARE MODE")
            sql = "SELECT 1 FROM facedesk_site WHERE version = %s AND sha256(charter) = %s"
            if not self._db.execute(sql, self._expected()).fetchone():
                raise HubMoved
            yield


@contextmanager
def open_hub(url: str, stopped: Callable[[], bool] = lambda: False) -> Iterator[Hub]:
    with connected(url, stopped) as connection:
        yield Hub(connection)
