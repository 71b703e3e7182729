"""The audit log: append-only, and chained so that a change to it shows.

Each desk has a chain of its own, in which an entry's digest covers the entry before it. This desk's
newest digest is also kept in a file beside the database, which exposes a log that was cut short or
rewritten. The chain covers only a salted digest of an entry's staff ID and details, so both can be
cleared when that person is erased.
"""

import hashlib
import json
import logging
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Final

from facedesk.core.site.audit_words import describe, title
from facedesk.core.store import audit as stored
from facedesk.core.store.audit import AuditRow
from facedesk.core.store.database import DATABASE_NAME, Store, stamp
from facedesk.core.store.erasures import cleared_entries, erasures_in
from facedesk.core.store.people import find_person
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr

_SEAL: Final = "audit.seal"
_log: Final = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class AuditEntry:
    """`details` is None if the entry was about a person who has since been erased."""

    time: datetime
    action: str
    operator: str
    person_id: str | None
    details: Mapping[str, Any] | None

    @property
    def title(self) -> str:
        return title(self.action)

    @property
    def description(self) -> str:
        if self.details is None:
            return tr("(about someone since erased)")
        return describe(self.action, self.details)


def record(
    store: Store,
    action: str,
    person_id: str | None = None,
    details: Mapping[str, object] | None = None,
    now: datetime | None = None,
) -> None:
    """Append an entry in the store's operator's name, within the open transaction if there is one.

    `action` is one of the codes in `audit_words`. `details` holds values, not sentences, and may
    name only the person in `person_id`, because it is cleared along with them.
    """
    detail = json.dumps(details or {}, ensure_ascii=False, default=str)
    detail = detail.encode(errors="replace").decode()
    with store.transaction():
        last, previous = stored.head(store)
        person = find_person(store, person_id) if person_id else None
        operator, salt = store.operator.uuid if store.operator else "", secrets.token_hex(16)
        row = AuditRow(
            *(
                store.desk_id,
                last + 1,
                stamp(now),
                action,
                operator,
                person.uuid if person else None,
            ),
            *(person_id, detail, salt, _digest(person_id, detail, salt), 0, ""),
        )
        stored.append(store, row._replace(chain=_chain(previous, row)))
        if store.path.name == DATABASE_NAME:
            store.after_commit(_advance_seal)


def entries(
    store: Store, person_id: str | None = None, search: str = "", limit: int | None = None
) -> list[AuditEntry]:
    """Return the entries that hold `search`, about one person or anything, newest first."""

    def fits(entry: AuditEntry) -> bool:
        words = (stamp(entry.time), entry.title, entry.operator, entry.person_id, entry.description)
        return search.casefold() in " ".join(filter(None, words)).casefold()

    names = stored.operator_names(store)
    found = (_entry(row, names) for row in stored.newest_first(store, person_id))
    chosen = islice(filter(fits, found) if search else found, limit)
    return sorted(chosen, key=lambda entry: entry.time, reverse=True)


def find_tampering(store: Store) -> str | None:
    """Check every desk's log. Return None if all are intact, or a sentence on what is wrong."""
    erased = {erasure.person for erasure in erasures_in(store) if erasure.scope == "person"}
    unexplained, named_them = 0, cleared_entries(store)
    for _, rows in groupby(stored.in_chain_order(store), lambda row: row.desk):
        chains = {0: [""]}
        for row in rows:
            if not (previous := chains.get(row.number - 1)):
                return tr("Entry {} of the audit log was removed.").format(max(chains) + 1)
            chains.setdefault(row.number, []).append(row.chain)
            details = (row.person_id, row.detail, row.salt)
            is_cleared = details == (None, None, None)
            follows = any(_chain(chain, row) == row.chain for chain in previous)
            if not follows or not (is_cleared or _digest(*details) == row.detail_digest):
                return tr("Entry {} of the audit log was changed.").format(row.number)
            # Format 1 kept no UUID: there, each erasure's entry counts those that it cleared.
            is_explained = row.person in erased or (row.desk, row.number) in named_them
            unexplained += (is_cleared and not is_explained) - row.cleared
    if unexplained:
        return tr("Details were removed from the audit log without an erasure.")
    if not _seal_holds(store):
        return tr("The audit log does not match its seal: it was cut short or replaced.")
    return None


def renew_seal(store: Store) -> None:
    """Vouch for the log as it stands, with an entry that says so."""
    with store.transaction():
        record(store, "audit_seal_renewed", details={"was_intact": not find_tampering(store)})
        blank_seal(store.folder)


def blank_seal(data_folder: Path) -> None:
    """Write a seal that fits any log, until the next entry moves it on."""
    _write_seal(data_folder, 0, "")


def was_sealed(data_folder: Path) -> bool:
    """Does the folder's seal vouch for any entry?"""
    path = data_folder / _SEAL
    return path.exists() and not path.read_bytes().startswith(b"0 ")


def _entry(row: AuditRow, names: Mapping[str, str]) -> AuditEntry:
    details = None
    if row.detail is not None:
        details = {"text": row.detail} if row.operator is None else json.loads(row.detail)
        if "operator" in details:
            details["name"] = names.get(details["operator"], "")
    action, time = row.action.lower().replace(" ", "_"), datetime.fromisoformat(row.time)
    return AuditEntry(time, action, names.get(row.operator or "", ""), row.person_id, details)


def _chain(previous: str, row: AuditRow) -> str:
    since_format_2 = () if row.operator is None else (row.desk, row.operator, row.person)
    return _digest(
        previous, row.number, row.time, row.action, row.detail_digest, row.cleared, *since_format_2
    )


def _write_seal(data_folder: Path, number: int, chain: str) -> None:
    with whole_file(data_folder / _SEAL) as draft:
        draft.write_text(f"{number} {chain}", "ascii")


def _advance_seal(store: Store) -> None:
    try:
        # A broken seal stays as it is; otherwise the next entry would hide the tampering.
        if _seal_holds(store):
            _write_seal(store.folder, *stored.head(store))
    except OSError as error:
        _log.warning("The audit log's seal was not advanced: %s", error)


def _seal_holds(store: Store) -> bool:
    try:
        number, _, chain = (store.folder / _SEAL).read_text("ascii", "replace").partition(" ")
    except FileNotFoundError:
        return False
    return chain in (stored.chains_at(store, number) or [""])


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
