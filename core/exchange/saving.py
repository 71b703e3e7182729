"""Writing an import, so that it counts whole or not at all."""

import time
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from typing import Final

from facedesk.core.exchange.reading.holding import Found
from facedesk.core.exchange.reading.recorded import PunchPlan
from facedesk.core.exchange.reading.roster import Edit
from facedesk.core.people import pins
from facedesk.core.people.merging import change_id
from facedesk.core.people.roster import find_person, next_free_id, save_person
from facedesk.core.records.punch import Basis, Direction
from facedesk.core.site import audit
from facedesk.core.store import imports as stored
from facedesk.core.store import merges
from facedesk.core.store.database import LOCK_POLL_SECONDS, Store
from facedesk.core.store.failures import StorageError
from facedesk.core.store.imports import Run
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress

ROWS_A_TRANSACTION: Final = 4000
_ROWS_A_STRETCH: Final = 40_000
_TIME: Final = itemgetter(0)


def let_others_write() -> None:
    time.sleep(2 * LOCK_POLL_SECONDS)


def save_punches(
    store: Store, plan: PunchPlan, file: str, rows: int, now: datetime, progress: Progress
) -> str:
    """Write in short transactions, between which the desk's own punches get in.

    None of it counts until the last transaction. Return the import's ID.
    """
    key, total = stored.begin(store, "punches", file, rows, now), _count(plan)
    new = [
        Run(who, way, Basis.STATED, n, [at])
        for n, (who, (at, _, way), _) in enumerate(plan.replacing)
    ]
    try:
        with stored.writing_many(store):
            for batch in _batches([*new, *_runs(plan, len(new))]):
                progress(batch[0].first, total)
                stored.add_punches(store, key, str(plan.zone), batch)
                let_others_write()
        with store.transaction():
            if not all(merges.is_on_roster(store, person) for person in plan.added):
                raise UserError(tr("The roster changed meanwhile. Import the file again."))
            pairs = [(old, stored.row_id(key, n)) for n, (*_, old) in enumerate(plan.replacing)]
            stored.add_replacements(store, key, pairs, tr("New direction"), now)
            stored.set_state(store, key, "done")
            audit.record(store, "punches_imported", details={"rows": rows})
    except (Exception, KeyboardInterrupt):
        with suppress(StorageError):
            tidy_up(store)
        raise
    return key


def tidy_up(store: Store) -> None:
    """Delete the punches that do not count. No import may be running at this desk."""
    for one in stored.all_imports(store):
        if one.state == "writing" and one.desk == store.desk_id:
            stored.set_state(store, one.id, "abandoned")
    with stored.writing_many(store):
        for key in stored.withdrawn(store):
            while stored.delete_punches(store, key, ROWS_A_TRANSACTION):
                let_others_write()


def save_roster(
    store: Store, edits: Sequence[Edit], file: str, now: datetime, progress: Progress
) -> str:
    """Save the people in one transaction, with what it takes to undo it. Return the import's ID."""
    version, digests = store.revision("people"), {}
    # A PIN's digest is slow on purpose, so it is made before the write lock is taken.
    for done, edit in enumerate(edits):
        if "pin" in edit.secrets:
            progress(done, len(edits))
            digests[done] = pins.new_digest(store, edit.secrets["pin"])
    with store.transaction():
        if version != store.revision("people"):
            raise UserError(tr("The roster changed meanwhile. Import the file again."))
        key = stored.begin(store, "roster", file, len(edits), now)
        touched = {p.uuid for edit in edits for p in (edit.old, edit.displaced) if p}
        before = {person: stored.details(store, person) for person in touched}
        for edit in edits:
            if edit.displaced:
                change_id(store, edit.displaced.id, next_free_id(store))
        for done, edit in enumerate(edits):
            progress(done, len(edits))
            _save(store, key, edit, digests.get(done))
        for person, old in before.items():
            new = stored.details(store, person)
            differing = [name for name in new if old[name] != new[name]]
            stored.add_edit(
                store, key, person, *({n: one[n] for n in differing} for one in (old, new))
            )
        stored.set_state(store, key, "done")
        audit.record(store, "roster_imported", details={"rows": len(edits)})
    return key


def count_between(plan: PunchPlan, start: float, end: float) -> int:
    return sum(len(_between(found, start, end)) for found in plan.added.values())


def _save(store: Store, key: str, edit: Edit, pin_digest: str | None) -> None:
    if edit.old and edit.old.id != edit.new.id and find_person(store, edit.old.id):
        change_id(store, edit.old.id, edit.new.id)
    person = save_person(store, replace(edit.new, uuid=""))
    if edit.old is None:
        stored.add_edit(store, key, person.uuid, None, {"id": person.id})
    if edit.alias:
        merges.add_alias(store, edit.alias, person.uuid)
    if pin_digest:
        pins.set_pin_digest(store, person.id, pin_digest)
    if "badge" in edit.secrets:
        pins.set_badge(store, person.id, edit.secrets["badge"])


def _count(plan: PunchPlan) -> int:
    return len(plan.replacing) + sum(map(len, plan.added.values()))


def _between(found: Sequence[Found], start: float, end: float) -> Sequence[Found]:
    return found[bisect_left(found, start, key=_TIME) : bisect_left(found, end, key=_TIME)]


def _runs(plan: PunchPlan, number: int) -> Iterator[Run]:
    """Go person by person through one stretch of time after another.

    Each transaction then touches few pages of the index by time, and few of the index by person.
    """
    times = sorted(punch[0] for found in plan.added.values() for punch in found[::50])
    cuts = times[_ROWS_A_STRETCH // 50 :: _ROWS_A_STRETCH // 50]
    for start, end in zip([float("-inf"), *cuts], [*cuts, float("inf")], strict=True):
        for person, found in sorted(plan.added.items()):
            stretch, estimated = _between(found, start, end), plan.estimated.get(person, ())
            for direction, basis, own in _by_kind(stretch, estimated):
                for first in range(0, len(own), ROWS_A_TRANSACTION):
                    some = own[first:][:ROWS_A_TRANSACTION]
                    yield Run(person, direction, basis, number + first, some)
                number += len(own)


def _by_kind(
    found: Sequence[Found], estimated: Collection[int]
) -> Iterator[tuple[Direction | None, Basis, list[int]]]:
    for direction in dict.fromkeys(map(itemgetter(2), found)):
        own = [at for at, _, way in found if way is direction]
        if estimated:
            yield direction, Basis.ESTIMATED, [at for at in own if direction and at in estimated]
            own = [at for at in own if not (direction and at in estimated)]
        yield direction, Basis.STATED if direction else Basis.UNKNOWN, own


def _batches(runs: Iterable[Run]) -> Iterator[list[Run]]:
    batch: list[Run] = []
    for run in runs:
        if batch and run.first + len(run.times) - batch[0].first > ROWS_A_TRANSACTION:
            yield batch
            batch = []
        batch.append(run)
    if batch:
        yield batch
