"""An erased person's name where others typed it: as a host, an author, or within a note."""

import json
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Final

from facedesk.core.records.text import folded
from facedesk.core.store.database import Store
from facedesk.core.store.schema import BLANKED, Table, tables

_WORD: Final = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_SHORTEST_IN_A_SENTENCE: Final = 4
_FIRST_UNSPACED: Final = "\u0e00"
"""Scripts from here on may be written without spaces, so a name is not a word of its own."""


class Mentions:
    """Finds one person in text, whatever its case and accents, and the order of their names.

    Text that could as well mean someone else on the roster is not theirs.
    """

    def __init__(self, store: Store, uuid: str, person_id: str, names: Collection[str]) -> None:
        self._store, self._uuid, self._id = store, uuid, person_id
        self._names = [name for name in names if _words(name) not in [[], *self._others]]
        self._words = [_words(name) for name in self._names]

    @cached_property
    def _others(self) -> list[list[str]]:
        # `search` begins with the folded name.
        sql = "SELECT substr(search, 1, instr(search, char(10))) FROM main.people WHERE uuid != ?"
        rows = self._store.db.execute(sql, (self._uuid,))
        return [sorted(_WORD.findall(name)) for (name,) in rows]

    def is_them(self, text: str) -> bool:
        """Is the whole text their ID, their name, or a part of it that fits nobody else?"""
        if folded(text.strip()) == folded(self._id):
            sql = "SELECT 1 FROM main.people WHERE id = ? AND uuid != ?"
            return not self._store.value(sql, text.strip(), self._uuid)
        words = _words(text)
        if not words or not any(set(words) <= set(name) for name in self._words):
            return False
        return words in self._words or not any(set(words) <= set(it) for it in self._others)

    def without(self, text: str) -> str:
        """Return a sentence with their name taken out."""
        for name, words in zip(self._names, self._words, strict=True):
            if min(name) >= _FIRST_UNSPACED and len(name) > 1:
                text = text.replace(name, BLANKED)
            if len(name) < _SHORTEST_IN_A_SENTENCE or words[0] not in _folded(text):
                continue
            found = list(_WORD.finditer(text))
            for at in reversed(range(len(found) - len(words) + 1)):
                start, end = found[at].start(), found[at + len(words) - 1].end()
                if _words(text[start:end]) == words and _words(text) not in self._others:
                    text = f"{text[:start]}{BLANKED}{text[end:]}"
        return text


def forget(store: Store, uuid: str, person_id: str, names: Collection[str]) -> None:
    """Take a person's names out of other people's records. Call it inside a transaction."""
    them = Mentions(store, uuid, person_id, names)
    for table, column in _free_text(store):
        for (old,) in store.db.execute(f"SELECT DISTINCT {column} FROM {table.name}").fetchall():
            is_name = column in ("host", "author", "approver") and them.is_them(old or "")
            new = ("" if column == "host" else BLANKED) if is_name else old and them.without(old)
            if new != old:
                sql = f"UPDATE {table.name} SET {column} = ? WHERE {column} = ?"
                store.db.execute(sql, (new, old))
    for key, name in store.db.execute(
        "SELECT uuid, name FROM operators WHERE NOT active"
    ).fetchall():
        if them.is_them(name):
            store.db.execute("UPDATE operators SET name = ? WHERE uuid = ?", (BLANKED, key))
    # Format 1 left entries with no UUID if a restore had dropped their person.
    store.db.execute(
        "INSERT OR IGNORE INTO cleared_entries "
        "SELECT desk, number FROM audit WHERE person IS NULL AND person_id = ?",
        (person_id,),
    )
    sql = (
        "SELECT desk, number, detail, operator FROM audit WHERE detail != '{}' AND person IS NOT ?"
    )
    for desk, number, detail, operator in store.db.execute(sql, (uuid,)).fetchall():
        # An entry from format 1 has no operator, and its detail is a phrase.
        values = {"": detail} if operator is None else json.loads(detail)
        texts = [str(value) for value in values.values()]
        if them.is_them(str(values.get("author", ""))) or any(them.without(t) != t for t in texts):
            store.db.execute("INSERT OR IGNORE INTO cleared_entries VALUES (?, ?)", (desk, number))


def follow(copy: Store) -> None:
    """Blank in a backup whatever has been blanked in the site, which is attached as `other`."""
    for table, column in _free_text(copy):
        same = " AND ".join(f"theirs.{key} = ours.{key}" for key in table.key)
        copy.db.execute(
            f"UPDATE main.{table.name} AS ours SET {column} = theirs.{column} "
            f"FROM other.{table.name} AS theirs WHERE {same} AND theirs.{column} != ours.{column} "
            f"AND (theirs.{column} = '' OR instr(theirs.{column}, '{BLANKED}'))"
        )
    copy.db.executescript(f"""
        UPDATE main.operators SET name = '{BLANKED}'
        WHERE uuid IN (SELECT uuid FROM other.operators WHERE name = '{BLANKED}');
        INSERT OR IGNORE INTO main.cleared_entries SELECT * FROM other.cleared_entries""")


def _free_text(store: Store) -> Iterator[tuple[Table, str]]:
    for table in tables(store):
        if table.name != "erasures":
            yield from ((table, column) for column in table.free_text)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else folded(text)


def _words(text: str) -> list[str]:
    return sorted(_WORD.findall(_folded(text)))
