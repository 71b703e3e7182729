"""What FaceDesk knows of other systems' files: the data in resources/imports."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, Final, Literal, TypeAlias

from facedesk.core.records.text import folded
from facedesk.resources import RESOURCES

Kind: TypeAlias = Literal["roster", "punches"]

# Google writes "Password [Required]", and templates say things like "Date (YYYY-MM-DD)".
_REMARK: Final = re.compile(r"\[.*|\((?:required|optional|[ymdhs/:. -]{5,})\)|\b(?:utc|gmt)\b")


@dataclass(frozen=True, slots=True)
class Layout:
    """One system's export. resources/imports/layouts.toml explains the fields."""

    name: str = ""
    signs: Sequence[str] = ()
    cells: Sequence[str] = ()
    line: str = ""
    headings: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    padded: bool = False
    numbers: bool = False
    keyed: bool = False
    ragged: bool = False
    own_ids: bool = False
    no_ids: bool = False
    dates: str = ""


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """Return a heading, or a word in a cell, as it is compared."""
    return re.sub(r"[\W_]+", "", _REMARK.sub("", folded(text)).replace("#", "no"))


@cache
def layouts(kind: Kind) -> list[Layout]:
    return [Layout(**entry) for entry in _data("layouts")[kind]]


def layout_with(kind: Kind, headings: Sequence[str]) -> Layout:
    """Return the known layout that has these headings, or a blank one."""
    keys = set(map(key, headings))
    fitting = (one for one in layouts(kind) if any(keys >= set(words(s)) for s in one.signs))
    return next(fitting, Layout())


def spellings(kind: Kind, layout: Layout) -> dict[str, tuple[str, ...]]:
    """Return the keys of the headings for each field, the likeliest first."""
    found = {name: words(text) for name, text in (_data("headings")[kind] | layout.columns).items()}
    for name in found:
        if name[-1].isdigit():
            found[name] += tuple(word + name[-1] for word in found[name[:-1]])
    for name in found.keys() & {"in", "out"}:
        found[name] += tuple(f"{word}1" for word in found[name])
    return found


def field_called(kind: Kind, name: str) -> str:
    """Return the field that the user means by `name`, which may be any of its headings."""
    fields = spellings(kind, Layout())
    exact = [one for one in fields if key(one) == key(name)]
    return next(iter(exact + [one for one in fields if key(name) in fields[one]]), name)


@cache
def words(listed: str) -> tuple[str, ...]:
    """Return the keys of a list of words, in which "{name}" stands for a shared list."""
    while "{" in listed:
        listed = listed.format_map(_data("headings")["shared"])
    return tuple(filter(None, map(key, listed.split(","))))


@cache
def meanings(subject: str) -> dict[str, str]:
    """Return what each word means in cells about `subject`."""
    listed = _data("values")[subject].items()
    return {word: meaning for meaning, text in listed for word in words(text)}


def is_blank(cell: str) -> bool:
    """Is the cell empty, or a dash or a word that stands for nothing?"""
    return not key(cell) or key(cell) in meanings("blank")


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "imports" / f"{name}.toml").read_text("utf-8"))
