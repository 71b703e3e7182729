"""The imports that were made, and taking one back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Final

from facedesk.core.exchange.saving import tidy_up
from facedesk.core.people.roster import all_people, find_person, save_person
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.store import imports as stored
from facedesk.core.store import people
from facedesk.core.store.database import Store
from facedesk.core.store.imports import Import
from facedesk.core.store.shots import shot_ids
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

__all__ = [
    "KIND_WORDS",
    "Import",
    "Undone",
    "clear_away_unfinished",
    "history",
    "one_at_a_time",
    "undo",
]

KIND_WORDS: Final = {"roster": later("Roster"), "punches": later("Punches")}


@dataclass(frozen=True, slots=True)
class Undone:
    """`kept` says what stays, because someone has built on it since."""

    what: Import
    kept: tuple[str, ...]


def history(store: Store) -> list[Import]:
    """Return the imports that were finished, undone or not, oldest first."""
    return [one for one in stored.all_imports(store) if one.state in ("done", "undone")]


@contextmanager
def one_at_a_time(store: Store, wait: float = -1) -> Iterator[None]:
    """Wait for any other import at this desk, and clear away what a killed one left."""
    from filelock import FileLock

    with FileLock(store.folder / "import.lock", timeout=wait):
        tidy_up(store)
        yield


def clear_away_unfinished(store: Store) -> None:
    """Delete what a killed import left, unless an import is running."""
    if any(one.state == "writing" for one in stored.all_imports(store)):
        with suppress(TimeoutError), one_at_a_time(store, wait=0):
            pass


def undo(store: Store, number: int) -> Undone:
    """Take back a whole import. What was recorded or changed since is never lost with it."""
    with one_at_a_time(store):
        with store.transaction():
            found = next((one for one in history(store) if one.number == number), None)
            if found is None:
                raise UserError(tr("There is no import {}.").format(number))
            require(store, Role.RECEPTION if found.kind == "roster" else Role.MANAGER)
            if found.state == "undone":
                raise UserError(tr("Import {} has already been undone.").format(number))
            stored.set_state(store, found.id, "undone")
            kept = tuple((_undo_roster if found.kind == "roster" else _undo_punches)(store, found))
            audit.record(store, "import_undone", details={"number": number, "rows": found.rows})
        tidy_up(store)
    return Undone(found, kept)


def _undo_punches(store: Store, done: Import) -> Iterator[str]:
    stored.delete_replacements(store, done.id)
    if count := stored.corrected_by_hand(store, done.id):
        yield tr("Punches that were since corrected by hand stay: {}.").format(count)


def _undo_roster(store: Store, done: Import) -> Iterator[str]:
    roster = {person.uuid: person for person in all_people(store)}
    edits = [edit for edit in stored.edits(store, done.id) if edit[0] in roster]
    added, in_use = [uuid for uuid, old, _ in edits if old is None], stored.with_records(store)
    stored.delete_people(store, [uuid for uuid in added if uuid not in in_use])
    for person in (roster[uuid] for uuid in added if uuid in in_use):
        message = tr("{name} ({id}) stays, having a face or time records by now.")
        yield message.format(name=person.name, id=person.id)
    for uuid, old, new in edits:
        if old is not None:
            yield from _put_back(store, roster[uuid], old, new)


def _put_back(
    store: Store, person: Person, old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[str]:
    now = stored.details(store, person.uuid)
    wanted = {name: value for name, value in old.items() if now[name] == new[name]}
    if "id" in wanted and find_person(store, wanted["id"]):
        del wanted["id"]
    # Deactivating again would erase a face that was enrolled since.
    if wanted.get("active") == 0 and shot_ids(store, person.id):
        del wanted["active"]
    if len(wanted) < len(old):
        yield tr("{name} ({id}) keeps what was changed since.").format(
            name=person.name, id=person.id
        )
    if "active" in wanted:
        person = save_person(store, replace(person, active=bool(wanted.pop("active"))))
    stored.put_belongings(store, person.uuid, wanted)
    fields: dict[str, Any] = {
        name: date.fromisoformat(value) if value and name.endswith("_day") else value
        for name, value in wanted.items()
        if not isinstance(value, list)
    }
    people.put_person(store, replace(person, **fields))
