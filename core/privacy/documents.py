"""What a site prints: its notice, door sign and consent register, and receipts for erasures."""

from collections.abc import Iterator
from datetime import datetime
from html import escape
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.privacy import consent
from facedesk.core.privacy.erasure import Reason, Receipt
from facedesk.core.records.consent import Registered
from facedesk.core.site import audit
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store
from facedesk.core.system.language import later, show_date, show_moment, tr
from facedesk.core.system.pages import page, table

_ENDED_BY: Final[dict[str, str]] = {
    Reason.REQUEST: later("request"),
    Reason.WITHDRAWAL: later("withdrawal of consent"),
    Reason.DEACTIVATION: later("deactivation"),
    Reason.INACTIVITY: later("inactivity"),
    Reason.KEY_LOST: later("loss of the key"),
}


def notice_html(store: Store) -> str:
    """Return the notice as a form, for people who are enrolled from photos."""
    lines = "".join(
        f'<p style="margin-top: 36px">{escape(caption)} {"_" * 44}</p>'
        for caption in (tr("Name and ID"), tr("Signature"), tr("Date"))
    )
    body = _paragraphs(consent.notice_text(store), 11)
    return page(tr("Face check-in: notice and consent"), [_organisation(store)], [body, lines])


def door_sign_html(store: Store) -> str:
    text = consent.filled_in(store, consent.standard_text("door-sign"))
    style, title = (
        "font-size: 44pt; font-weight: bold; color: black",
        tr("Face check-in is used here"),
    )
    return (
        f'<html><body><p style="{style}">{escape(title)}</p>{_paragraphs(text, 22)}</body></html>'
    )


def register_html(store: Store, now: datetime) -> str:
    """Return who agreed to what and when, followed by each wording. Printing it is audited."""
    zone = ZoneInfo(load_settings(store).timezone)
    wordings: dict[str, int] = {}

    def cells(line: Registered) -> tuple[object, ...]:
        given, ended = line.consent, ""
        if line.ended:
            day = show_date(line.ended.astimezone(zone))
            ended = tr("{date}, on {reason}").format(date=day, reason=_reason(line.ended_by or ""))
        return (
            *(line.person_id, line.name, given.signer, show_moment(given.time.astimezone(zone))),
            tr("Form kept: {}").format(given.kept_at) if given.kept_at else tr("On screen"),
            *(wordings.setdefault(given.wording, len(wordings) + 1), ended),
        )

    rows = list(map(cells, consent.register(store)))
    widths = {tr("ID"): 9, tr("Name"): 17, tr("Signed by"): 17, tr("When"): 15, tr("How"): 16}
    widths |= {tr("Wording"): 10, tr("Ended"): 16}
    parts = [table(tr("Consents ({})").format(len(rows)), widths, rows)]
    for text, number in wordings.items():
        parts.append(f"<h2>{escape(tr('Wording {}').format(number))}</h2>{_paragraphs(text, 9)}")
    audit.record(store, "consent_register_exported", now=now)
    facts = [_organisation(store), show_date(now.astimezone(zone))]
    return page(tr("Consent register"), facts, parts)


def receipt_text(store: Store, receipt: Receipt) -> str:
    return "\n".join(_receipt_lines(receipt, ZoneInfo(load_settings(store).timezone)))


def receipt_html(store: Store, receipt: Receipt) -> str:
    body = _paragraphs(receipt_text(store, receipt), 11)
    return page(tr("Receipt for an erasure"), [_organisation(store)], [body])


def _receipt_lines(receipt: Receipt, zone: ZoneInfo) -> Iterator[str]:
    local = receipt.time.astimezone(zone)
    time = f"{show_moment(local)} {local:%Z}"
    yield tr("Receipt {number}, {time}.").format(number=receipt.number, time=time)
    whose = f"{receipt.name} ({receipt.person_id})"
    if receipt.scope == "face":
        message = tr("The face data of {person} was erased, on {reason}.")
        yield message.format(person=whose, reason=_reason(receipt.reason))
        yield tr("Their time records, PIN and badge are kept.")
    else:
        message = tr("Everything about {} was erased: face data, details and time records.")
        yield message.format(whose)
    message = tr("Pictures erased: {shots}. Backups of this site covered: {backups}.")
    yield message.format(shots=receipt.shots, backups=receipt.backups)
    for place in receipt.remaining:
        yield tr("Data may remain in {}.").format(place)
    if receipt.unconfirmed_desks:
        message = tr("These desks have yet to confirm the erasure: {}.")
        yield message.format(", ".join(receipt.unconfirmed_desks))
    if receipt.portable_backups:
        yield tr(
            "Portable backups made earlier still hold the data: make a new one and destroy them. "
            "Restoring one over this site does not bring it back."
        )


def _reason(stored: str) -> str:
    return tr(_ENDED_BY.get(stored, stored))


def _paragraphs(text: str, points: int) -> str:
    style = f"font-size: {points}pt; color: black; margin-top: {points}px"
    return "".join(f'<p style="{style}">{escape(line)}</p>' for line in text.splitlines() if line)


def _organisation(store: Store) -> str:
    return load_settings(store).organisation
