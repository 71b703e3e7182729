"""Importing a roster or past punches: a preview that changes nothing, then all of it or none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeVar

from facedesk.core.exchange.reading.changes import Change, Outcome
from facedesk.core.exchange.reading.punchfile import (
    PUNCHES,
    Recorded,
    read_punches,
    settle,
    written_time,
)
from facedesk.core.exchange.reading.roster import ROSTER, roster_changes
from facedesk.core.exchange.reading.tables import read_table
from facedesk.core.exchange.reading.times import DateOrder, date_order
from facedesk.core.hours.corrections import correct
from facedesk.core.people.roster import all_people, save_person
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Punch
from facedesk.core.site import audit
from facedesk.core.site.settings import load_settings
from facedesk.core.store import punches
from facedesk.core.store.database import Store
from facedesk.core.system.progress import Progress, unwatched

_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Preview:
    """A report on each row, in the file's order, and `notes` on the file as a whole.

    It holds while the store is at `revisions`; otherwise `redo` works it out again.
    """

    kind: Literal["roster", "punches"]
    changes: Sequence[Change]
    notes: Sequence[str]
    revisions: tuple[int, ...]
    redo: Callable[[Store, Progress], "Preview"]

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(change.outcome for change in self.changes)

    @property
    def summary(self) -> str:
        counts = self.counts
        return ", ".join(f"{counts[key]} {key}" for key in Outcome if counts[key]) or "no rows"


def preview_roster(store: Store, path: Path, progress: Progress = unwatched) -> Preview:
    table = read_table(path, ROSTER)

    def plan(store: Store, progress: Progress) -> Preview:
        revisions = _revisions(store)
        roster = {person.id: person for person in all_people(store)}
        changes = list(roster_changes(_watched(table.rows, progress), roster))
        return Preview("roster", changes, table.notes, revisions, plan)

    return plan(store, progress)


def preview_punches(
    store: Store,
    path: Path,
    now: datetime,
    order: DateOrder | None = None,
    progress: Progress = unwatched,
) -> Preview:
    """Raise `UnclearDates` if `order` is needed and the file does not prove it."""
    table = read_table(path, PUNCHES)
    order = order or date_order((row.number, written_time(row)) for row in table.rows)
    timezone = load_settings(store).timezone
    ids = {person.id for person in all_people(store)}
    read = list(read_punches(_watched(table.rows, progress), ids, timezone, order))
    notes = [*table.notes, f"Times without an offset were read in {timezone}."]
    if order:
        notes.append(f"Dates were read {order}.")
    by_person: defaultdict[str, list[tuple[Change, Punch]]] = defaultdict(list)
    for change in read:
        if isinstance(change.value, Punch):
            by_person[change.person_id].append((change, change.value))
    if ahead := sum(punch.time > now for rows in by_person.values() for _, punch in rows):
        notes.append(f"Punches that lie in the future: {ahead}. Check their dates.")
    refused = [change for change in read if change.value is None]

    def plan(store: Store, progress: Progress) -> Preview:
        revisions, changes = _revisions(store), list(refused)
        for rows in _watched(list(by_person.values()), progress):
            changes += settle(rows, _recorded(store, [punch for _, punch in rows]))
        changes.sort(key=lambda change: change.row)
        return Preview("punches", changes, notes, revisions, plan)

    return plan(store, progress)


def apply(store: Store, preview: Preview, now: datetime, progress: Progress = unwatched) -> Preview:
    """Save every row that was not refused, in one transaction, and return what was done."""
    with store.transaction():
        if preview.revisions != _revisions(store):
            preview = preview.redo(store, progress)
        wanted = [change for change in preview.changes if change.value]
        added: list[Punch] = []
        for change in _watched(wanted, progress):
            if isinstance(change.value, Person):
                save_person(store, change.value)
            elif change.replaces:
                correct(store, change.replaces, change.value, "Import", "New direction", now)
            elif change.value:
                added.append(change.value)
        store.make_room_for_many()
        punches.add_punches(store, _watched(added, progress))
        if wanted:
            audit.record(store, f"{preview.kind}_imported", details={"rows": len(wanted)})
    return preview


def _recorded(store: Store, new: Sequence[Punch]) -> dict[datetime, list[Recorded]]:
    times, person_id = [punch.time for punch in new], new[0].person_id
    voided = {fix.voided.id for fix in punches.corrections_of(store, person_id) if fix.voided}
    recorded = defaultdict(list)
    for punch in punches.punches_ever(store, person_id, min(times), max(times)):
        recorded[punch.time].append(Recorded(punch, punch.id in voided))
    return recorded


def _revisions(store: Store) -> tuple[int, ...]:
    return store.revision("people"), store.revision("punches")


def _watched(items: Sequence[_Item], progress: Progress) -> Iterator[_Item]:
    for done, item in enumerate(items):
        if done % 100 == 0:
            progress(done, len(items))
        yield item
