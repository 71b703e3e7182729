"""Text as people type it: tidied for storing, folded for searching, and checked."""

import unicodedata
from typing import Final

from facedesk.core.system.errors import UserError

LONGEST_NAME: Final = 200


def tidy(text: str) -> str:
    """Return text with single spaces and composed accents, so that equal looks compare equal."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def normal_id(text: str) -> str:
    """Return an ID as it is stored. Case and leading zeros count: 007 is not 7."""
    return tidy(text)


def folded(text: str) -> str:
    """Return text without case or accents, for searching and sorting."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def names_fit(search: str, *names: str) -> bool:
    return all(word in folded(" ".join(names)) for word in folded(search).split())


def check_text(text: str, what: str, longest: int = LONGEST_NAME, *, needed: bool = True) -> str:
    """Return `text` tidied, or raise a `UserError` that calls it `what`."""
    text = tidy(text)
    if needed and not text:
        raise UserError(f"The {what} is missing.")
    if len(text) > longest:
        raise UserError(f"The {what} is longer than {longest} characters.")
    if not text.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in text):
        raise UserError(f"The {what} contains a character that cannot be shown.")
    return text
