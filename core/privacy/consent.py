"""The site's notice, and who agreed to which wording of it."""

from dataclasses import dataclass
from datetime import datetime
from string import Template
from typing import Final

from facedesk.core.records.text import check_text
from facedesk.core.site import audit
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store, stamp
from facedesk.core.system.errors import UserError
from facedesk.resources import RESOURCES

LONGEST_NOTICE: Final = 20_000


@dataclass(frozen=True, slots=True)
class Consent:
    """Agreement to a wording: given on screen or, if `kept_at` is set, on a form kept there."""

    wording: str
    signer: str
    time: datetime
    kept_at: str = ""


@dataclass(frozen=True, slots=True)
class Registered:
    """A line of the consent register. Consent ends when the face is erased, for any reason."""

    person_id: str
    name: str
    consent: Consent
    ended: datetime | None
    ended_by: str | None


def standard_text(name: str) -> str:
    return (RESOURCES / "notices" / f"{name}.txt").read_text("utf-8").strip()


def notice_template(store: Store) -> str:
    """Return the notice as the admin edits it, with `$organisation` and `$months` unfilled."""
    return store.fact("notice") or standard_text("consent")


def set_notice_template(store: Store, template: str) -> None:
    """Change the notice for those who enroll from now on. Blank text brings back the standard."""
    if len(template) > LONGEST_NOTICE:
        raise UserError(f"The notice is longer than {LONGEST_NOTICE:,} characters.")
    with store.transaction():
        store.set_fact("notice", template.strip())
        audit.record(store, "notice changed")


def notice_text(store: Store) -> str:
    """Return the notice as a person reads it."""
    return filled_in(store, notice_template(store))


def filled_in(store: Store, template: str) -> str:
    settings = load_settings(store)
    return Template(template).safe_substitute(
        organisation=settings.organisation or "This organisation",
        months=settings.face_retention_months,
    )


def has_consent(store: Store, person_id: str) -> bool:
    sql = "SELECT 1 FROM consents WHERE person_id = ? AND ended IS NULL"
    return bool(store.value(sql, person_id))


def record_consent(store: Store, person_id: str, consent: Consent) -> None:
    signer = check_text(consent.signer, "name of the person who agrees")
    kept_at = check_text(consent.kept_at, "place where consent is kept", 1000, needed=False)
    if not consent.wording.strip():
        raise UserError("Consent needs the wording that was agreed to.")
    with store.transaction():
        store.db.execute("INSERT OR IGNORE INTO wordings (text) VALUES (?)", (consent.wording,))
        store.db.execute(
            "INSERT INTO consents (person_id, wording_id, signer, time, kept_at) "
            "SELECT ?, id, ?, ?, ? FROM wordings WHERE text = ?",
            (person_id, signer, stamp(consent.time), kept_at, consent.wording),
        )


def register(store: Store, person_id: str | None = None) -> list[Registered]:
    """Return every consent ever given by one person or by all, in order of name and time."""
    wordings = dict(store.db.execute("SELECT id, text FROM wordings"))
    rows = store.db.execute(
        "SELECT person_id, name, wording_id, signer, time, kept_at, ended, ended_by "
        "FROM consents JOIN people ON people.id = person_id "
        f"{'WHERE person_id = :id' if person_id else ''} ORDER BY search, consents.id",
        {"id": person_id},
    )
    return [
        Registered(
            whose,
            name,
            Consent(wordings[wording], signer, datetime.fromisoformat(time), kept_at),
            datetime.fromisoformat(ended) if ended else None,
            ended_by,
        )
        for whose, name, wording, signer, time, kept_at, ended, ended_by in rows
    ]
