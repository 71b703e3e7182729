"""Signing visitors in and out."""

from datetime import UTC, datetime
from uuid import uuid4

from facedesk.core.records.text import check_text
from facedesk.core.records.visitor import Visitor
from facedesk.core.store import visitors
from facedesk.core.store.database import Store
from facedesk.core.store.visitors import erase_visit, visitors_on_site, visits_between
from facedesk.core.system.language import later

__all__ = ["erase_visit", "sign_in", "sign_out", "visitors_on_site", "visits_between"]


def sign_in(store: Store, name: str, host: str, now: datetime) -> Visitor:
    """Record a visit before returning. A visitor who is still signed in is not listed twice."""
    name, host = check_text(name, later("Visitor's name")), check_text(host, later("Host's name"))
    with store.transaction():
        for visitor in visitors_on_site(store, now):
            if (visitor.name, visitor.host) == (name, host):
                return visitor
        visitor = Visitor(str(uuid4()), name, host, now.astimezone(UTC).replace(microsecond=0))
        visitors.add_visit(store, visitor)
    return visitor


def sign_out(store: Store, visitor_id: str, now: datetime) -> None:
    with store.transaction():
        visitors.end_visit(store, visitor_id, now)
