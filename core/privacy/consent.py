"""The site's notice, and who agreed to which wording of it."""

from string import Template
from typing import Final

from facedesk.core.privacy.notices import STANDARD
from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.site.settings import load_settings
from facedesk.core.store.consents import has_consent, register
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, speaking, tr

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
    return "\n\n".join(map(tr, STANDARD[name]))


def notice_template(store: Store, language: str = "") -> str:
    """Return the notice as the admin edits it, with `$organisation` and `$months` unfilled.

    A site's own notice is never replaced by a translation of the standard one, which says
    something else: it stands for every language in which the admin has not written it.
    """
    with speaking(language):
        own = store.fact(f"notice {language}") or store.fact("notice")
        return own or standard_text("consent")


def set_notice_template(store: Store, template: str, language: str = "") -> None:
    """Change the notice for those who enroll from now on. Blank text brings back the standard."""
    require(store, Role.ADMIN)
    if len(template) > LONGEST_NOTICE:
        message = tr("The notice is longer than {} characters.")
        raise UserError(message.format(show_number(LONGEST_NOTICE)))
    with store.transaction():
        store.set_fact(f"notice {language}".strip(), template.strip())
        audit.record(store, "notice_changed")


def notice_text(store: Store, language: str = "") -> str:
    """Return the notice as a person reads it, by default in the site's language."""
    with speaking(language):
        return filled_in(store, notice_template(store, language))


def filled_in(store: Store, template: str) -> str:
    settings = load_settings(store)
    return Template(template).safe_substitute(
        organisation=settings.organisation or tr("This organisation"),
        months=settings.face_retention_months,
    )
