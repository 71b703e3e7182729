"""The whole roster in memory, to find the people whom a file or a photo names."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from typing import TypeVar

from facedesk.core.people.roster import all_people, automatic_id
from facedesk.core.records.names import name_words
from facedesk.core.records.person import Person
from facedesk.core.store import imports, merges
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_Key = TypeVar("_Key")


def email_alias(address: str) -> str:
    """An email address only serves to know someone again, so a digest of it is enough."""
    return "@" + sha256(address.casefold().encode()).hexdigest()[:32] if "@" in address else ""


class Directory:
    """Where a search fits several people, it finds none of them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_id = {person.id: person for person in all_people(store)}
        self._by_payroll = self._index(lambda person: person.payroll_id)
        self._by_number = self._index(lambda person: person.id.lstrip("0"))
        self._by_alias: defaultdict[str, list[Person]] = defaultdict(list)
        for alias, person_id in merges.aliases(store):
            if person_id in self.by_id:
                self._by_alias[alias].append(self.by_id[person_id])
        self._handed_out: set[str] = set()

    def with_id(self, code: str, *, payroll_first: bool = False) -> Person | None:
        """Return the person with this staff ID or payroll ID."""
        staff, payroll = self.by_id.get(code), _only(self._by_payroll.get(code, []))
        return payroll or staff if payroll_first else staff or payroll

    def with_other_zeros(self, code: str) -> Person | None:
        return _only(self._by_number.get(code.lstrip("0"), []))

    def with_email(self, address: str) -> Person | None:
        return _only(self._by_alias.get(email_alias(address), []))

    def once_called(self, code: str) -> Person | None:
        """Return the person who had this ID before a change of ID or a merge."""
        return _only(self._by_alias.get(code, []))

    def all_called(self, name: str) -> list[Person]:
        """Case and accents do not count. Nor does the order of words, if nobody has this one."""
        words = name_words(name)
        return self._by_name.get(words) or self._by_words.get(tuple(sorted(words)), [])

    def called(self, name: str) -> Person:
        """Return the one person of this name, or raise `UserError`."""
        found = self.all_called(name)
        if len(found) > 1:
            message = tr("Several people are called {name}: {ids}. Use the ID instead.")
            raise UserError(message.format(name=name, ids=", ".join(one.id for one in found)))
        if not found:
            raise UserError(tr('Nobody on the roster is called "{}".').format(name[:80]))
        return found[0]

    def has_email(self, person: Person) -> bool:
        return person.uuid in self._with_email

    def is_in_use(self, person: Person) -> bool:
        """Has the person a face, a PIN, a badge or any record, which a new name would take over?"""
        return person.uuid in self._in_use

    def new_id(self) -> str:
        new = automatic_id(lambda code: code in self.by_id or code in self._handed_out)
        self._handed_out.add(new)
        return new

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], list[Person]]:
        return self._index(_words)

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[Person]]:
        return self._index(lambda person: tuple(sorted(_words(person))))

    @cached_property
    def _with_email(self) -> set[str]:
        emails = (people for alias, people in self._by_alias.items() if alias.startswith("@"))
        return {person.uuid for people in emails for person in people}

    @cached_property
    def _in_use(self) -> set[str]:
        return imports.with_records(self._store, or_credentials=True)

    def _index(self, key: Callable[[Person], _Key]) -> dict[_Key, list[Person]]:
        index = defaultdict(list)
        for person in self.by_id.values():
            index[key(person)].append(person)
        return {name: people for name, people in index.items() if name}


def _words(person: Person) -> tuple[str, ...]:
    """Someone who has only an ID such as "A-1" for a name is not to be found as "a_1"."""
    nameless = person.name == person.id and any(map(str.isdigit, person.id))
    return () if nameless else name_words(person.name)


def _only(people: Sequence[Person]) -> Person | None:
    return people[0] if len(people) == 1 else None
