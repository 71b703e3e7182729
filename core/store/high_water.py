"""What is kept beside the database, so that it cannot go back in time unnoticed.

The mark says how many changes had been committed. It is written after each commit, so it may lag
but never leads. With it goes the list of ways in that were closed, which outlives any damage.
"""

import json
import logging
import os
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Final, NamedTuple

from facedesk.core.system.files import whole_file

MARK: Final = "high-water"
REVOKED: Final = "revoked.json"
_STATE: Final = """SELECT (SELECT value FROM site WHERE name = 'site'),
    (SELECT value FROM desk WHERE name = 'id'),
    coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'changes'), 0),
    (SELECT sum(number) FROM revisions WHERE topic IN ('people', 'settings'))"""
_REVOKED: Final = """SELECT 'people', uuid, 0 FROM people WHERE NOT active
    UNION ALL SELECT 'operators', uuid, 0 FROM operators WHERE NOT active
    UNION ALL SELECT name, key, clock FROM clocks WHERE name = 'credentials' AND field = '-'"""
_log: Final = logging.getLogger(__name__)


class Mark(NamedTuple):
    site: str
    desk: str
    changes: int
    revision: int
    time: datetime


def read_mark(folder: Path) -> Mark | None:
    with suppress(OSError, ValueError):
        site, desk, changes, revision, time = (folder / MARK).read_text("ascii").split()
        return Mark(site, desk, int(changes), int(revision), datetime.fromisoformat(time))
    return None


def mark_of(connection: sqlite3.Connection) -> Mark:
    site, desk, changes, revision = connection.execute(_STATE).fetchall()[0]
    return Mark(site, desk, changes, revision, datetime.now(UTC).replace(microsecond=0))


def shortfall(connection: sqlite3.Connection, folder: Path) -> tuple[int, datetime] | None:
    """Return by how many changes the database is behind the mark, and when the last was made."""
    # In this order, a commit in between cannot put the mark ahead.
    mark, own = read_mark(folder), mark_of(connection)
    if mark and mark.site == own.site and mark.changes > own.changes:
        return mark.changes - own.changes, mark.time
    return None


def advance(connection: sqlite3.Connection, folder: Path) -> None:
    """Bring the files up to what is committed. A failure is logged, since the commit stands."""
    try:
        old, new = read_mark(folder), mark_of(connection)
        if old and old.site == new.site and (old[:-1] == new[:-1] or old.changes > new.changes):
            return
        # In place and at a fixed width, so that it needs neither a flush nor free space.
        with open(folder / MARK, "wb", opener=_without_truncating) as file:
            file.write(" ".join(map(str, (*new[:-1], new.time.isoformat()))).ljust(160).encode())
        if not old or old.revision != new.revision:
            revoked = connection.execute(_REVOKED).fetchall()
            if revoked != read_revoked(folder):
                with whole_file(folder / REVOKED) as draft:
                    draft.write_text(json.dumps(revoked), "ascii")
    except (OSError, sqlite3.DatabaseError) as error:
        _log.warning("The high-water mark was not advanced: %s", error)


def read_revoked(folder: Path) -> list[tuple[str, str, int]]:
    """Return (table, key, clock) for all who are deactivated and each PIN or badge taken away."""
    with suppress(OSError, ValueError, TypeError):
        rows = json.loads((folder / REVOKED).read_bytes())
        return [(table, key, clock) for table, key, clock in rows]
    return []


def catch_up(connection: sqlite3.Connection, folder: Path) -> None:
    """Move a database that went back in time past the mark, and close again what was closed."""
    mark, own = read_mark(folder), mark_of(connection)
    if not mark or mark.site != own.site:
        return
    if mark.changes > own.changes:
        connection.execute("DELETE FROM sqlite_sequence WHERE name = 'changes'")
        connection.execute("INSERT INTO sqlite_sequence VALUES ('changes', ?)", (mark.changes,))
    # An open window, like this file, notices a change only by a revision that it has not seen.
    connection.execute("UPDATE revisions SET number = number + ?", (mark.revision + 1,))
    for table, key, clock in read_revoked(folder):
        if table == "credentials":
            connection.execute(
                "DELETE FROM credentials WHERE person = json_extract(?1, '$[0]') "
                "AND kind = json_extract(?1, '$[1]') AND NOT EXISTS (SELECT 1 FROM clocks "
                "WHERE name = 'credentials' AND key = ?1 AND field != '-' AND clock > ?2)",
                (key, clock),
            )
        elif table in ("people", "operators"):
            connection.execute(f"UPDATE {table} SET active = FALSE WHERE uuid = ?", (key,))


def _without_truncating(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o600)
