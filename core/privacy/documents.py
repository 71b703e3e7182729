"""What a site prints: its notice, door sign and consent register, and receipts for erasures."""

from collections.abc import Iterator
from datetime import datetime
from html import escape
from zoneinfo import ZoneInfo

from facedesk.core.privacy import consent
from facedesk.core.privacy.erasure import Receipt
from facedesk.core.site import audit
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store
from facedesk.core.system.pages import page, table


def notice_html(store: Store) -> str:
    """Return the notice as a form, for people who are enrolled from photos."""
    lines = "".join(
        f'<p style="margin-top: 36px">{caption} {"_" * 44}</p>'
        for caption in ("Name and ID", "Signature", "Date")
    )
    body = _paragraphs(consent.notice_text(store), 11)
    return page("Face check-in: notice and consent", [_organisation(store)], [body, lines])


def door_sign_html(store: Store) -> str:
    text = consent.filled_in(store, consent.standard_text("door-sign"))
    title = '<p style="font-size: 44pt; font-weight: bold; color: black">Face check-in is used here'
    return f"<html><body>{title}</p>{_paragraphs(text, 22)}</body></html>"


def register_html(store: Store, now: datetime) -> str:
    """Return who agreed to what and when, followed by each wording. Printing it is audited."""
    zone = ZoneInfo(load_settings(store).timezone)
    wordings: dict[str, int] = {}
    rows = [
        (
            *(line.person_id, line.name, line.consent.signer),
            f"{line.consent.time.astimezone(zone):%Y-%m-%d %H:%M}",
            f"Form kept: {line.consent.kept_at}" if line.consent.kept_at else "On screen",
            wordings.setdefault(line.consent.wording, len(wordings) + 1),
            f"{line.ended.astimezone(zone):%Y-%m-%d}, on {line.ended_by}" if line.ended else "",
        )
        for line in consent.register(store)
    ]
    widths = {"ID": 9, "Name": 17, "Signed by": 17, "When": 15, "How": 16, "Wording": 10}
    parts = [table(f"Consents ({len(rows)})", widths | {"Ended": 16}, rows)]
    parts += [f"<h2>Wording {n}</h2>{_paragraphs(text, 9)}" for text, n in wordings.items()]
    audit.record(store, "consent_register_exported", now=now)
    return page(
        "Consent register", [_organisation(store), f"{now.astimezone(zone):%Y-%m-%d}"], parts
    )


def receipt_text(store: Store, receipt: Receipt) -> str:
    return "\n".join(_receipt_lines(receipt, ZoneInfo(load_settings(store).timezone)))


def receipt_html(store: Store, receipt: Receipt) -> str:
    body = _paragraphs(receipt_text(store, receipt), 11)
    return page("Receipt for an erasure", [_organisation(store)], [body])


def _receipt_lines(receipt: Receipt, zone: ZoneInfo) -> Iterator[str]:
    yield f"Receipt {receipt.number}, {receipt.time.astimezone(zone):%Y-%m-%d %H:%M %Z}."
    whose = f"{receipt.name} ({receipt.person_id})"
    if receipt.scope == "face":
        yield f"The face data of {whose} was erased, on {receipt.reason}."
        yield "Their time records, PIN and badge are kept."
    else:
        yield f"Everything about {whose} was erased: face data, details and time records."
    yield f"Pictures erased: {receipt.shots}. Backups of this site covered: {receipt.backups}."
    for place in receipt.remaining:
        yield f"Data may remain in {place}."
    if receipt.portable_backups:
        yield (
            "Portable backups made earlier still hold the data: make a new one and destroy them. "
            "Restoring one over this site does not bring it back."
        )


def _paragraphs(text: str, points: int) -> str:
    style = f"font-size: {points}pt; color: black; margin-top: {points}px"
    return "".join(f'<p style="{style}">{escape(line)}</p>' for line in text.splitlines() if line)


def _organisation(store: Store) -> str:
    return load_settings(store).organisation
