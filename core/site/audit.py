"""The audit log: append-only, and chained so that a change to it shows.

Each entry's digest covers the entry before it. The newest digest is also kept in a file beside the
database, which exposes a log that was cut short or rewritten. The chain covers only a salted digest
of an entry's person and detail, so both can be cleared when that person is erased.
"""

import hashlib
import json
import logging
import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Final

from facedesk.core.store.database import DATABASE_NAME, Store, stamp
from facedesk.core.system.files import whole_file

_SEAL: Final = "audit.seal"
_log: Final = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Entry:
    """`detail` is None if the entry was about a person who has since been erased."""

    number: int
    time: datetime
    action: str
    person_id: str | None
    detail: str | None


def record(
    store: Store,
    action: str,
    person_id: str | None = None,
    detail: str = "",
    now: datetime | None = None,
    *,
    cleared: int = 0,
) -> None:
    """Append an entry, as part of the open transaction if there is one.

    `detail` may name only the person in `person_id`, because it is cleared along with them.
    """
    detail = detail.encode(errors="replace").decode()
    with store.transaction():
        last, previous = _head(store)
        time, salt = stamp(now), secrets.token_hex(16)
        detail_digest = _digest(person_id, detail, salt)
        chain = _digest(previous, last + 1, time, action, detail_digest, cleared)
        store.db.execute(
            "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (last + 1, time, action, person_id, detail, salt, detail_digest, cleared, chain),
        )
        if store.path.name == DATABASE_NAME:
            store.after_commit(_advance_seal)


def clear_details(store: Store, person_id: str | None = None) -> int:
    """Clear the entries about a person or, with none given, about everyone not on the roster.

    Pass the count that comes back to `record` as `cleared`, or the log reads as altered.
    """
    whose = "= :id" if person_id else "NOT IN (SELECT id FROM people)"
    return store.db.execute(
        "UPDATE audit SET person_id = NULL, detail = NULL, salt = NULL "
        f"WHERE person_id IS NOT NULL AND person_id {whose}",
        {"id": person_id},
    ).rowcount


def entries(
    store: Store, person_id: str | None = None, search: str = "", limit: int = -1
) -> list[Entry]:
    """Return the entries that hold `search`, about one person or anything, newest first."""
    rows = store.db.execute(
        "SELECT number, time, action, person_id, detail FROM audit "
        "WHERE instr(lower(printf('%s %s %s %s', time, action, person_id, detail)), lower(:text)) "
        f"{'AND person_id = :id' if person_id else ''} ORDER BY number DESC LIMIT :limit",
        {"id": person_id, "text": search, "limit": limit},
    )
    return [Entry(number, datetime.fromisoformat(time), *rest) for number, time, *rest in rows]


def find_tampering(store: Store) -> str | None:
    """Check the whole log. Return None if it is intact, or else a sentence on what is wrong."""
    previous, unexplained = "", 0
    for expected, row in enumerate(store.db.execute("SELECT * FROM audit ORDER BY number"), 1):
        number, time, action, person_id, detail, salt, detail_digest, cleared, chain = row
        if number != expected:
            return f"Entry {expected} of the audit log was removed."
        is_cleared = (person_id, detail, salt) == (None, None, None)
        detail_holds = is_cleared or _digest(person_id, detail, salt) == detail_digest
        previous = _digest(previous, number, time, action, detail_digest, cleared)
        if previous != chain or not detail_holds:
            return f"Entry {number} of the audit log was changed."
        unexplained += is_cleared - cleared
    if unexplained:
        return "Details were removed from the audit log without an erasure."
    if not _seal_holds(store):
        return "The audit log does not match its seal: it was cut short or replaced."
    return None


def renew_seal(store: Store) -> None:
    """Vouch for the log as it stands, with an entry that says so."""
    with store.transaction():
        record(store, "audit seal renewed", detail=find_tampering(store) or "")
        blank_seal(store.folder)


def blank_seal(data_folder: Path) -> None:
    """Write a seal that fits any log, until the next entry moves it on."""
    _write_seal(data_folder, 0, "")


def _write_seal(data_folder: Path, number: int, chain: str) -> None:
    with whole_file(data_folder / _SEAL) as draft:
        draft.write_text(f"{number} {chain}", "ascii")


def _advance_seal(store: Store) -> None:
    try:
        # A broken seal stays as it is; otherwise the next entry would hide the tampering.
        if _seal_holds(store):
            _write_seal(store.folder, *_head(store))
    except OSError as error:
        _log.warning("The audit log's seal was not advanced: %s", error)


def _seal_holds(store: Store) -> bool:
    try:
        number, _, chain = (store.folder / _SEAL).read_text("ascii", "replace").partition(" ")
    except FileNotFoundError:
        return False
    return chain == (store.value("SELECT chain FROM audit WHERE number = ?", number) or "")


def _head(store: Store) -> tuple[int, str]:
    rows = store.db.execute("SELECT number, chain FROM audit ORDER BY number DESC LIMIT 1")
    number, chain = rows.fetchone() or (0, "")
    return number, chain


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
