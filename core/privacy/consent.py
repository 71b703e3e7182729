"""The site's notice, and who agreed to which wording of it."""

from string import Template
from typing import Final

from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.site.settings import load_settings
from facedesk.core.store.consents import has_consent, register
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.resources import RESOURCES

__all__ = [
    "filled_in",
    "has_consent",
    "notice_template",
    "notice_text",
    "register",
    "set_notice_template",
    "standard_text",
]

LONGEST_NOTICE: Final = 20_000


def standard_text(name: str) -> str:
    return (RESOURCES / "notices" / f"{name}.txt").read_text("utf-8").strip()


def notice_template(store: Store) -> str:
    """Return the notice as the admin edits it, with `$organisation` and `$months` unfilled."""
    return store.fact("notice") or standard_text("consent")


def set_notice_template(store: Store, template: str) -> None:
    """Change the notice for those who enroll from now on. Blank text brings back the standard."""
    require(store, Role.ADMIN)
    if len(template) > LONGEST_NOTICE:
        raise UserError(f"The notice is longer than {LONGEST_NOTICE:,} characters.")
    with store.transaction():
        store.set_fact("notice", template.strip())
        audit.record(store, "notice_changed")


def notice_text(store: Store) -> str:
    """Return the notice as a person reads it."""
    return filled_in(store, notice_template(store))


def filled_in(store: Store, template: str) -> str:
    settings = load_settings(store)
    return Template(template).safe_substitute(
        organisation=settings.organisation or "This organisation",
        months=settings.face_retention_months,
    )
