"""A person's agreement to face check-in."""

from dataclasses import dataclass, replace
from datetime import datetime

from facedesk.core.records.text import check_text
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr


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


def check_consent(consent: Consent) -> Consent:
    """Return the consent as it is to be stored, or raise `UserError`."""
    if not consent.wording.strip():
        raise UserError(tr("Consent needs the wording that was agreed to."))
    return replace(
        consent,
        signer=check_text(consent.signer, later("Signature")),
        kept_at=check_text(consent.kept_at, later("Where consent is kept"), 1000, needed=False),
    )
