"""PINs for many people at once, on slips to print and cut apart."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Final

from facedesk.core.people import pins
from facedesk.core.people.roster import search_people
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.site.roles import require
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import speaking, tr
from facedesk.core.system.progress import Progress, unwatched

_DIGITS: Final = 6
_ACROSS: Final = 2
_A_PAGE: Final = 10


@dataclass(frozen=True, slots=True)
class Slips:
    """The only place where these PINs can be read. They work once `give_pins` has saved them."""

    html: str = field(repr=False)
    digests: Mapping[str, str] = field(repr=False)


def without_pin(store: Store, department: str | None = None) -> list[Person]:
    listed = search_people(store, department=department, active=True)
    return sorted((one.person for one in listed if not one.has_pin), key=lambda p: p.department)


def make_slips(store: Store, people: Sequence[Person], progress: Progress = unwatched) -> Slips:
    """Change nothing yet, so that a failed print leaves nobody with a PIN they cannot know."""
    require(store, Role.RECEPTION)
    if not people:
        raise UserError(tr("Everyone has a PIN already."))
    cells: list[str] = []
    digests = {}
    for person in people:
        progress(len(cells), len(people))
        pin = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
        digests[person.id] = pins.new_digest(store, pin)
        cells.append(_slip(person, pin))
    pages = (_page(cells[at : at + _A_PAGE], at > 0) for at in range(0, len(cells), _A_PAGE))
    return Slips(f"<html><body>{''.join(pages)}</body></html>", digests)


def give_pins(store: Store, slips: Slips) -> None:
    with store.transaction():
        for person_id, digest in slips.digests.items():
            pins.set_pin_digest(store, person_id, digest)


def _slip(person: Person, pin: str) -> str:
    with speaking(person.language):
        advice = tr("At the desk, enter your ID and then your PIN. Keep the PIN to yourself.")
        facts = f"{escape(tr('ID'))} <b>{escape(person.id)}</b> &nbsp; {escape(tr('PIN'))}"
    return (
        f'<td width="{100 // _ACROSS}%"><p style="font-size: 12pt; margin: 0">'
        f"<b>{escape(person.name[:60])}</b> {escape(person.department[:30])}</p>"
        f'<p style="font-size: 13pt; margin: 6px 0">{facts} <b>{pin}</b></p>'
        f'<p style="font-size: 8pt; margin: 0">{escape(advice)}</p></td>'
    )


def _page(cells: Sequence[str], new_page: bool) -> str:
    rows = ("".join(cells[at : at + _ACROSS]) for at in range(0, len(cells), _ACROSS))
    style = "border-collapse: collapse; border-style: dashed; border-color: gray"
    style += "; page-break-before: always" if new_page else ""
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table width="100%" border="1" cellpadding="16" style="{style}">{body}</table>'
