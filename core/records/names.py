"""Whether two spellings of a name can mean one person."""

import re
from difflib import SequenceMatcher
from typing import Final

from facedesk.core.records.text import folded

# Unicode does not count these as a letter with an accent, but people drop them all the same.
_PLAIN: Final = str.maketrans("ıłøđ", "ilod", "'\u2019")


def name_words(name: str) -> tuple[str, ...]:
    """Return a name's words without case, accents or punctuation. "Vale, Ada" is Ada Vale."""
    last, _, first = folded(name).translate(_PLAIN).partition(",")
    return tuple(re.findall(r"[^\W_]+", f"{first} {last}"))


def is_respelling(old: str, new: str) -> bool:
    """Is `new` the same name put right, reordered, made fuller, or with another surname?

    A shared surname alone is not enough: Raj Patel is not Ana Patel.
    """
    one, other = name_words(old), name_words(new)
    if not (one and other):
        return old == new
    if one[0] == other[0] or set(one) <= set(other) or set(other) <= set(one):
        return True
    return _alike(one[0], other[0]) and (len(one) == len(other) == 1 or _alike(one[-1], other[-1]))


def is_short_for(short: str, name: str) -> bool:
    """Could a clock, with its few letters, have `short` on file for this person?"""
    parts, words = name_words(short), name_words(name)
    if len(parts) != 1:
        whole = all(any(word.startswith(part) for word in words) for part in parts)
        return whole or is_respelling(name, short)
    return parts[0] in "".join(words) or any(
        _alike(parts[0], word) or (len(word) > 2 and word in parts[0]) for word in words
    )


def _alike(one: str, other: str) -> bool:
    shortened = one.startswith(other) or other.startswith(one)
    return shortened or SequenceMatcher(None, one, other).ratio() >= 0.75
