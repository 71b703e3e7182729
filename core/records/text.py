"""Text as people type it: tidied for storing, folded for searching, and checked."""

import unicodedata
from typing import Final

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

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


def check_text(text: str, label: str, longest: int = LONGEST_NAME, *, needed: bool = True) -> str:
    """Return `text` tidied, or raise a `UserError` that starts with the field's `label`.

    Mark the label with `later`. A language with genders can set it apart: "Missing: {field}".
    """
    text = tidy(text)
    if needed and not text:
        problem = tr("{field} is missing.")
    elif len(text) > longest:
        problem = tr("{field} is longer than {longest} characters.")
    elif not text.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in text):
        problem = tr("{field} contains a character that cannot be shown.")
    else:
        return text
    raise UserError(problem.format(field=tr(label), longest=longest))
