"""Which columns say who a row is about, and who that is on the roster."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Final

from facedesk.core.exchange.reading.changes import Conflict, check_id
from facedesk.core.exchange.reading.columns import SAMPLE_ROWS, Table, UnclearColumns
from facedesk.core.exchange.reading.layouts import Layout, is_blank, key, words
from facedesk.core.exchange.reading.tables import UnclearEncoding, clean, clean_code
from facedesk.core.people.directory import Directory
from facedesk.core.records.names import is_short_for, name_words
from facedesk.core.records.person import Person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

WHO: Final = ("id", "name", "first", "last", "email")

# What Western European letters make of another code page: "Ayþe", "Wa³êsa", "Èâàí".
_GARBLED: Final = re.compile(
    r"[þýðÞÝÐŸƒ¡-©¬®¯±-³¶¹¼-¿†‡‰™]|[œŒ](?!u|il)|[À-ÿ]{3}|ñ[cks]|[iaeo]æ\b|[a-z]{2}[À-ÞŠŽ]"
    r"|ê(?:d[rz]|[bk])|ø[áí]|ì[kn]"
)


def settle_who(table: Table, chosen: Mapping[str, str], roster: Directory) -> None:
    """Decide by their cells what the vaguer headings, such as "No" and "Employee", stand for."""
    places = table.places
    vague = "id" in places and "id" not in chosen and _is_vague(table, places["id"])
    if (person := places.get("person")) is not None:
        del places["person"]
        if not _holds_codes(table.values(person), roster):
            if "name" not in places and not {"first", "last"} <= places.keys():
                places["name"] = person
        elif "id" not in chosen and (vague or "id" not in places):
            places["id"], vague = person, False
    if "id" in chosen and "id" in places and table.kind == "punches" and "name" not in places:
        cells = table.values(places["id"])
        if not _holds_codes(cells, roster) and _names_people(cells, roster):
            places["name"] = places.pop("id")
    if vague and "id" in places:
        _question_counter(table, roster)


def may_lack_ids(table: Table) -> bool:
    """May the roster's people get automatic IDs? Not if a column might hold their own."""
    if table.layout.no_ids or table.chosen.get("id") == "":
        return True
    others = (at for at in range(len(table.headings)) if at not in table.places.values())
    only_emails = "email" in table.places and "id" not in table.places
    return only_emails and not any(_could_be_ids(table, at) for at in others)


def check_encoding(table: Table) -> None:
    """Refuse names that cannot be Western European, if that was only assumed."""
    places = [at for name, at in table.places.items() if name in (*WHO[1:4], "department")]
    for at in places if table.encoding == "cp1252" else ():
        for cell in {row[at] for row in table.rows}:
            if _GARBLED.search(cell):
                message = tr('Read as Western European, it has "{}". Its encoding may be another.')
                raise UnclearEncoding(message.format(clean(cell)[:40]))


def full_name(cells: Mapping[str, str]) -> str:
    """Join a name's columns. Beside "Surname", "Name" is the first name, or else all of it."""
    name, first = cells.get("name", ""), cells.get("first", "")
    last = f"{cells.get('last', '')} {cells.get('second_last', '')}".strip()
    whole = name_words(name)
    if first and last:
        holds_both = set(name_words(f"{first} {last}")) <= set(whole)
        return name if holds_both and "," not in name else f"{first} {last}"
    part = name_words(first or last)
    if not part or (set(part) <= set(whole) and len(whole) > len(part)):
        return name
    return f"{first} {name} {last}".strip()


def whose(cells: Mapping[str, str], roster: Directory, layout: Layout, same: bool | None) -> Person:
    """Return the one person whom a row of punches can mean, or raise `UserError`."""
    code, name = clean_code(cells.get("id", "")), full_name(cells)
    name = "" if is_blank(name) else name
    if not code and (name or "id" not in cells):
        return roster.with_email(cells.get("email", "")) or roster.called(name)
    code = check_id(code)
    # A clock calls someone "User 12" until they are given a name.
    name = "" if re.search(r"\d", name) else name
    person = roster.with_id(code, payroll_first=layout.own_ids)
    twin = roster.with_other_zeros(code)
    if person is None and twin and (layout.padded or (name and is_short_for(name, twin.name))):
        person = twin
    if person is None:
        return _under_another_id(code, name, roster, layout, same)
    if name and person.name != person.id and not (same or is_short_for(name, person.name)):
        message = tr("Conflict: the file calls {id} {new}, but on the roster that is {old}.")
        error = Conflict if same is None else UserError
        raise error(message.format(id=code, new=name, old=person.name))
    return person


def _under_another_id(
    code: str, name: str, roster: Directory, layout: Layout, same: bool | None
) -> Person:
    if (now := roster.once_called(code)) and (same or (name and is_short_for(name, now.name))):
        return now
    if now and same is None:
        message = tr("Conflict: {name} had the ID {old}, but is now {new}.")
        raise Conflict(message.format(name=now.name, old=code, new=now.id))
    if len(namesakes := roster.all_called(name)) == 1 and same is not False:
        if same or (layout.own_ids and not namesakes[0].payroll_id):
            return namesakes[0]
        message = tr("Conflict: nobody has the ID {id}, but {name} is on the roster as {other}.")
        raise Conflict(message.format(id=code, name=namesakes[0].name, other=namesakes[0].id))
    if twin := roster.with_other_zeros(code):
        message = tr("Nobody on the roster has this ID. Is it {}? Zeros count.")
        raise UserError(message.format(twin.id))
    raise UserError(tr("Nobody on the roster has this ID. Import the roster first."))


def _is_vague(table: Table, place: int) -> bool:
    return "id" not in table.layout.columns and key(table.headings[place]) not in words("{id}")


def _holds_codes(cells: Sequence[str], roster: Directory) -> bool:
    codes = [roster.with_id(cell) or re.fullmatch(r"\S*\d\S*", cell) for cell in cells]
    return 2 * sum(map(bool, codes)) > len(cells)


def _question_counter(table: Table, roster: Directory) -> None:
    """Do not take a column for the ID if it may only number the rows."""
    place = table.places["id"]
    cells, plain_id = table.values(place), key(table.headings[place]) == "id"
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20]
    steps = [abs(after - before) for before, after in pairwise(numbers)]
    counts = not plain_id and 4 * steps.count(1) > 3 * len(steps)
    others = [at for at in range(len(table.headings)) if at not in table.places.values()]
    distinct = len(set(cells)) == len(cells)
    if table.kind == "roster":
        doubtful = counts and any(_could_be_ids(table, at) for at in others)
    # Staff come back to a clock, so IDs that never repeat may be the rows' own.
    elif not (counts or distinct):
        return
    elif (agree := _names_agree(table, roster)) is not None:
        if not agree:
            del table.places["id"]
        return
    else:
        rivals = (at for at in others if key(table.headings[at]) not in words("{not_people}"))
        rival = any(_names_people(table.values(at), roster) for at in rivals)
        counts = counts and bool(distinct or others or "name" in table.places)
        doubtful = counts or (rival and len(cells) > 1)
    if doubtful:
        del table.places["id"]
        message = tr('The column "{}" may only count the rows. Which column is the ID?')
        raise UnclearColumns(message.format(table.title(place)), table, "id")


def _names_agree(table: Table, roster: Directory) -> bool | None:
    """Do the rows' names go with their IDs, or belong to others? None if they tell nothing."""
    agree = None
    for row in table.rows[:SAMPLE_ROWS]:
        cells = {name: clean(row[at]) for name, at in table.places.items() if name in WHO}
        name, person = full_name(cells), roster.with_id(clean_code(cells["id"]))
        if name and person and is_short_for(name, person.name):
            agree = True
        elif roster.all_called(name):
            return False
    return agree


def _names_people(cells: Sequence[str], roster: Directory) -> bool:
    known = [cell for cell in cells if roster.with_id(cell) or roster.all_called(cell)]
    return 2 * len(known) > len(cells)


def _could_be_ids(table: Table, place: int) -> bool:
    cells = table.values(place)
    distinct = len(set(cells)) == len(table.rows[:SAMPLE_ROWS])
    return distinct and all(re.fullmatch(r"[A-Za-z_/-]*\d[\dA-Za-z]*", cell) for cell in cells)
