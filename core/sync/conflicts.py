"""What two desks did differently while they were apart, and the ways to resolve it.

Both sides are kept. The list is worked out from the records, so every desk shows the same one, and
a conflict that is resolved at one desk goes at all.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import count, groupby
from typing import Literal

from facedesk.core.hours.corrections import correct
from facedesk.core.people.merging import change_id, merge_people
from facedesk.core.people.pins import set_badge
from facedesk.core.records.operator import Operator, Role
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Correction
from facedesk.core.records.text import folded
from facedesk.core.site import audit
from facedesk.core.store import arrivals, punches, shots
from facedesk.core.store import conflicts as stored
from facedesk.core.store.conflicts import needs_comparing as needs_comparing
from facedesk.core.store.database import Store
from facedesk.core.store.people import find_person, get_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_moment, tr


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    apply: Callable[[Store], object]


@dataclass(frozen=True, slots=True)
class Conflict:
    """`key` is the same at every desk."""

    key: str
    kind: Literal["id", "face", "badge", "punch"]
    people: Sequence[Person]
    description: str
    choices: Sequence[Choice]


def list_conflicts(store: Store) -> list[Conflict]:
    """Return those that the store's operator can do something about."""
    with store.snapshot():
        accepted = stored.accepted(store)
        found = (*_ids(store), *_faces(store), *_badges(store), *_punches(store))
    return [one for one in found if one.key not in accepted and _is_for(store.operator, one)]


def resolve_conflict(store: Store, key: str, choice: int) -> str:
    """Take one of a conflict's choices, counted from 1, and return its label.

    A choice needs the role that the same change would need anywhere else.
    """
    with store.transaction():
        conflict = next((one for one in list_conflicts(store) if one.key == key.upper()), None)
        if conflict is None:
            raise UserError(tr("There is no conflict {}. It may have been resolved.").format(key))
        if not 1 <= choice <= len(conflict.choices):
            raise UserError(tr("Choose a number from 1 to {}.").format(len(conflict.choices)))
        conflict.choices[choice - 1].apply(store)
        arrivals.settle_ids(store)
        audit.record(store, "conflict_resolved", details={"conflict": conflict.key})
    return conflict.choices[choice - 1].label


def merge_twins(store: Store) -> None:
    """Merge those who have one ID and one name, as when two desks import the same roster.

    One desk would have taken them for one person too, unless each has a face to compare.
    """
    for given in stored.shared_ids(store):
        with store.transaction():
            people = [get_person(store, one) for one in stored.shared_ids(store).get(given, ())]
            people.sort(key=lambda person: folded(person.name))
            for _, group in groupby(people, lambda person: folded(person.name)):
                twins = list(group)
                if sum(bool(shots.shot_ids(store, twin.id)) for twin in twins) < 2:
                    _merge(twins, twins[0], store)
            arrivals.settle_ids(store)


def _is_for(operator: Operator | None, conflict: Conflict) -> bool:
    if operator is None or (conflict.kind != "punch" and operator.may(Role.RECEPTION)):
        return True
    manages = all(operator.may(Role.MANAGER, person.department) for person in conflict.people)
    return manages and conflict.kind != "badge"


def _ids(store: Store) -> Iterator[Conflict]:
    for given, shown in stored.shared_ids(store).items():
        people = [get_person(store, person_id) for person_id in shown]
        keeping = [
            Choice(tr("{} keeps the ID").format(_named(one)), partial(_keep_id, people, one, given))
            for one in people
        ]
        words = tr("The ID {id} was given to {people}. Until you choose, it is nobody's.")
        description = words.format(id=given, people=_listed(people))
        yield Conflict(_key("id", people), "id", people, description, keeping + _merging(people))


def _faces(store: Store) -> Iterator[Conflict]:
    for pair in stored.same_faces(store):
        people = [get_person(store, person_id) for person_id in pair]
        key = _key("face", people)
        apart = Choice(tr("They are different people"), partial(stored.accept, key=key))
        words = tr("One face seems to be enrolled twice: {}. The desks ask both for a PIN.")
        description = words.format(_listed(people))
        yield Conflict(key, "face", people, description, [*_merging(people), apart])


def _badges(store: Store) -> Iterator[Conflict]:
    for holders in stored.shared_badges(store).values():
        people = [get_person(store, person_id) for person_id in holders]
        choices = [
            Choice(tr("{} keeps the badge").format(_named(one)), partial(_keep_badge, people, one))
            for one in people
        ]
        words = tr("One badge was given to {}. Until you choose, it is nobody's.")
        description = words.format(_listed(people))
        yield Conflict(_key("badge", people), "badge", people, description, choices)


def _punches(store: Store) -> Iterator[Conflict]:
    for punch_id, (person_id, *_) in stored.corrected_twice(store).items():
        rivals = [
            fix
            for fix in punches.corrections_of(store, person_id)
            if fix.voided and fix.voided.id == punch_id
            if fix.added is None or punches.is_standing(store, fix.added)
        ]
        rivals.sort(key=lambda fix: (fix.time, fix.author, fix.added.id if fix.added else ""))
        outcomes = {fix.added and (fix.added.time, fix.added.direction): fix for fix in rivals}
        if len(outcomes) > 1 and (voided := rivals[0].voided):
            person = get_person(store, person_id)
            key = _key(" ".join([punch_id, *(fix.added.id for fix in rivals if fix.added)]), ())
            choices = [
                Choice(_outcome(fix), partial(_keep_correction, rivals, fix, punch_id))
                for fix in outcomes.values()
            ]
            words = tr("The punch of {name} at {time} was corrected at two desks.")
            description = words.format(name=_named(person), time=show_moment(voided.local))
            yield Conflict(key, "punch", [person], description, choices)


def _merging(people: Sequence[Person]) -> list[Choice]:
    label = tr("They are one person: {}")
    return [Choice(label.format(_named(one)), partial(_merge, people, one)) for one in people]


def _merge(people: Sequence[Person], kept: Person, store: Store) -> None:
    for person in people:
        if person != kept:
            merge_people(store, person.id, kept.id)


def _keep_id(people: Sequence[Person], keeper: Person, given: str, store: Store) -> None:
    free = (new for number in count(2) if not find_person(store, new := f"{given}-{number}"))
    for person in people:
        if person != keeper:
            change_id(store, person.id, next(free))


def _keep_badge(people: Sequence[Person], keeper: Person, store: Store) -> None:
    for person in people:
        if person != keeper:
            set_badge(store, person.id, None)


def _keep_correction(
    rivals: Sequence[Correction], kept: Correction, punch_id: str, store: Store
) -> None:
    for fix in rivals:
        if fix.added and fix != kept:
            correct(
                store, fix.added, None, "Admin", tr("Corrected at two desks"), datetime.now(UTC)
            )
    if kept.added:
        stored.accept(store, _key(f"{punch_id} {kept.added.id}", ()))


def _outcome(fix: Correction) -> str:
    if fix.added is None:
        return tr("Void it ({author}: {reason})").format(author=fix.author, reason=fix.reason)
    words = (
        tr("Keep the check-out at {time} ({author}: {reason})")
        if fix.added.direction and fix.added.direction.leaves
        else tr("Keep the check-in at {time} ({author}: {reason})")
    )
    return words.format(time=show_moment(fix.added.local), author=fix.author, reason=fix.reason)


def _named(person: Person) -> str:
    return f"{person.name} ({person.id})"


def _listed(people: Sequence[Person]) -> str:
    return ", ".join(map(_named, people))


def _key(what: str, people: Sequence[Person]) -> str:
    text = " ".join([what, *(person.uuid for person in people)])
    return hashlib.sha256(text.encode()).hexdigest()[:8].upper()
