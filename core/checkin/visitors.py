"""Signing visitors in and out."""

from datetime import UTC, datetime
from uuid import uuid4

from facedesk.core.records.operator import Role
from facedesk.core.records.text import check_text, folded, tidy
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.roles import require
from facedesk.core.store import visitors
from facedesk.core.store.database import Store
from facedesk.core.store.visitors import visitors_on_site, visits_between
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

__all__ = [
    "erase_visit",
    "sign_in",
    "sign_out",
    "sign_out_by_name",
    "visitors_on_site",
    "visits_between",
]


def sign_in(store: Store, name: str, host: str, now: datetime) -> Visitor:
    """Record a visit before returning. A visitor who is still signed in is not listed twice."""
    name, host = check_text(name, later("Visitor's name")), check_text(host, later("Host's name"))
    with store.transaction():
        for visitor in visitors_on_site(store, now):
            if (folded(visitor.name), folded(visitor.host)) == (folded(name), folded(host)):
                return visitor
        visitor = Visitor(str(uuid4()), name, host, now.astimezone(UTC).replace(microsecond=0))
        visitors.add_visit(store, visitor)
    return visitor


def sign_out(store: Store, visitor_id: str, now: datetime) -> None:
    require(store, Role.RECEPTION)
    with store.transaction():
        visitors.end_visit(store, visitor_id, now)


def sign_out_by_name(store: Store, name: str, host: str, now: datetime) -> Visitor:
    """End the visit under this name. The host is needed only to tell two of one name apart."""
    name, host = folded(tidy(name)), folded(tidy(host))
    with store.transaction():
        found = [each for each in visitors_on_site(store, now) if folded(each.name) == name]
        if not found:
            raise UserError(tr("Type your name just as you did when you signed in."))
        if len(found) > 1 and not (found := [each for each in found if folded(each.host) == host]):
            raise UserError(tr("Please also say whom you were visiting."))
        sign_out(store, found[0].id, now)
    return found[0]


def erase_visit(store: Store, visitor_id: str) -> None:
    require(store, Role.RECEPTION)
    visitors.erase_visit(store, visitor_id)
