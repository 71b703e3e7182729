"""Who agreed to which wording."""

import hashlib
from datetime import datetime
from uuid import uuid4

from facedesk.core.records.consent import Consent, Registered
from facedesk.core.store.database import Store, stamp
from facedesk.core.store.erasures import GENERATION
from facedesk.core.store.people import UUID_OF


def wording_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def has_consent(store: Store, person_id: str) -> bool:
    sql = f"SELECT 1 FROM consents WHERE person = {UUID_OF} AND ended IS NULL"
    return bool(store.value(sql, person_id))


def add_consent(store: Store, person: str, consent: Consent) -> None:
    wording = wording_digest(consent.wording)
    store.db.execute("INSERT OR IGNORE INTO wordings VALUES (?, ?)", (wording, consent.wording))
    store.db.execute(
        f"INSERT INTO consents VALUES (?2, ?1, {GENERATION}, ?3, ?4, ?5, ?6, NULL, NULL)",
        (person, str(uuid4()), wording, consent.signer, stamp(consent.time), consent.kept_at),
    )


def register(store: Store, person_id: str | None = None) -> list[Registered]:
    """Return every consent ever given by one person or by all, in order of name and time."""
    wordings = dict(store.db.execute("SELECT digest, text FROM wordings"))
    rows = store.db.execute(
        "SELECT id, name, wording, signer, time, kept_at, ended, ended_by "
        "FROM consents JOIN people ON people.uuid = person "
        f"{'WHERE id = :id' if person_id else ''} ORDER BY search, generation, consents.rowid",
        {"id": person_id},
    )
    return [
        Registered(
            whose,
            name,
            Consent(wordings.get(wording, ""), signer, datetime.fromisoformat(time), kept_at),
            datetime.fromisoformat(ended) if ended else None,
            ended_by,
        )
        for whose, name, wording, signer, time, kept_at, ended, ended_by in rows
    ]
