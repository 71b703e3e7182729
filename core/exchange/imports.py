"""Importing a roster or past punches: a preview that changes nothing, then all of it or none."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from operator import attrgetter, itemgetter
from pathlib import Path
from zoneinfo import ZoneInfo

from facedesk.core.exchange import import_history, saving
from facedesk.core.exchange.reading.changes import OUTCOME_WORDS, Change, Choices, RowOutcome
from facedesk.core.exchange.reading.columns import Table
from facedesk.core.exchange.reading.holding import held_back
from facedesk.core.exchange.reading.layouts import Kind
from facedesk.core.exchange.reading.opening import open_table
from facedesk.core.exchange.reading.punchfile import PunchFile
from facedesk.core.exchange.reading.recorded import PunchPlan, by_row
from facedesk.core.exchange.reading.roster import Edit, RosterReader
from facedesk.core.people import pins
from facedesk.core.people.directory import Directory
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person
from facedesk.core.site.roles import require
from facedesk.core.site.settings import load_settings
from facedesk.core.store import imports as stored
from facedesk.core.store.database import Store
from facedesk.core.store.periods import closed_periods
from facedesk.core.store.shots import shot_ids
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, tr
from facedesk.core.system.progress import Progress, unwatched


@dataclass(frozen=True)
class Preview:
    """A report on each row, in the file's order, and `notes` on the file as a whole.

    It holds while the store is at `version`; otherwise `redo` works it out again.
    """

    file: str
    table: Table
    choices: Choices
    changes: Sequence[Change]
    notes: Sequence[str]
    plan: PunchPlan | Sequence[Edit]
    version: object
    redo: Callable[[Store, Progress], "Preview"]
    faces_to_erase: int = 0
    number: int | None = None
    """Its place in the history, once it has been saved."""

    @cached_property
    def counts(self) -> Counter[RowOutcome]:
        return Counter(map(attrgetter("outcome"), self.changes))

    @property
    def summary(self) -> str:
        counts = self.counts
        parts = (f"{show_number(counts[k])} {tr(w)}" for k, w in OUTCOME_WORDS.items() if counts[k])
        return ", ".join(parts) or tr("no rows")

    @property
    def leaving(self) -> list[Person]:
        """Those whom it deactivates."""
        edits = () if isinstance(self.plan, PunchPlan) else self.plan
        return [edit.old for edit in edits if edit.old and edit.old.active and not edit.new.active]


def preview(
    store: Store,
    kind: Kind,
    path: Path,
    now: datetime,
    choices: Choices | None = None,
    progress: Progress = unwatched,
) -> Preview:
    """Raise `UnclearColumns`, `UnclearDates` or `UnclearEncoding` where `choices` must say more."""
    choices = choices or Choices()
    with _naming(path):
        remembered = partial(stored.chosen_columns, store)
        table = open_table(path, kind, choices, remembered, Directory(store))
    plan = _plan_roster if kind == "roster" else _plan_punches

    def redo(store: Store, progress: Progress) -> Preview:
        own = replace(table, notes=list(table.notes))
        blank = Preview(path.name, own, choices, (), own.notes, (), _version(store), redo)
        return plan(store, blank, now, progress)

    return redo(store, progress)


def apply(store: Store, preview: Preview, now: datetime, progress: Progress = unwatched) -> Preview:
    """Save every row that was not refused, all or none, and return what was done."""
    require(store, Role.RECEPTION if preview.table.kind == "roster" else Role.MANAGER)
    with import_history.one_at_a_time(store):
        if preview.version != _version(store):
            preview = preview.redo(store, progress)
        plan, counts, key = preview.plan, preview.counts, None
        rows = counts[RowOutcome.ADDED] + counts[RowOutcome.UPDATED]
        if rows and isinstance(plan, PunchPlan):
            key = saving.save_punches(store, plan, preview.file, rows, now, progress)
        elif rows and not isinstance(plan, PunchPlan):
            key = saving.save_roster(store, plan, preview.file, now, progress)
        if preview.table.chosen and counts[RowOutcome.REFUSED] < len(preview.changes):
            stored.remember_columns(store, preview.table.signature, preview.table.chosen)
    numbers = {one.id: one.number for one in stored.all_imports(store)}
    return replace(preview, number=numbers.get(key or ""))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = tr("{} cannot be read. {}.")
        raise UserError(message.format(path.name, error.strerror or error)) from error
    except UserError as error:
        error.args = (tr("{} cannot be imported. {}").format(path.name, error),)
        raise


def _version(store: Store) -> object:
    return store.revision("people"), [(one.id, one.state) for one in stored.all_imports(store)]


def _plan_roster(store: Store, blank: Preview, now: datetime, progress: Progress) -> Preview:
    today = now.astimezone(ZoneInfo(load_settings(store).timezone)).date()
    badges: dict[str, Person] = {}

    def is_new_secret(person: Person, kind: str, text: str) -> bool:
        if kind == "pin":
            pins.check_pin_form(text)
            return not (person.uuid and pins.is_pin_of(store, person, text))
        holder = pins.badge_holder(store, text)
        other = badges.setdefault(text.casefold(), holder or person)
        if (other.uuid or other.id) != (person.uuid or person.id):
            raise UserError(tr("That badge already belongs to {}.").format(other.name))
        return holder is None

    changes: list[Change] = []
    edits = []
    reader = RosterReader(blank.table, Directory(store), blank.choices, today, is_new_secret)
    for change, edit in reader.rows():
        progress(len(changes), len(blank.table.rows))
        changes.append(change)
        edits += [edit] if edit else []
    planned = replace(blank, changes=changes, plan=edits)
    faces = sum(bool(shot_ids(store, person.id)) for person in planned.leaving)
    return replace(planned, faces_to_erase=faces)


def _plan_punches(store: Store, blank: Preview, now: datetime, progress: Progress) -> Preview:
    table, roster, zone = blank.table, Directory(store), ZoneInfo(load_settings(store).timezone)
    file = PunchFile(table, roster, zone, blank.choices)
    file.read(progress)
    plan = PunchPlan(zone)
    for done, (person_id, found) in enumerate(file.found.items()):
        progress(done, len(file.found))
        found.sort(key=itemgetter(0))
        refused, uuid = file.refused.get(person_id), roster.by_id[person_id].uuid
        held: Mapping[int, int] = held_back(found, refused, zone) if refused else {}
        recorded = stored.recorded(store, uuid, found[0][0], found[-1][0]) if found else ()
        plan.estimated[uuid] = file.estimated[person_id]
        plan.settle((person_id, uuid), found, held, recorded)
    changes = by_row(plan.changes) if file.several_a_row else plan.changes
    table.notes += _warnings(store, plan, now)
    return replace(blank, changes=sorted(file.changes + changes, key=attrgetter("row")), plan=plan)


def _warnings(store: Store, plan: PunchPlan, now: datetime) -> Iterator[str]:
    if count := saving.count_between(plan, now.timestamp(), float("inf")):
        yield tr("Punches that lie in the future: {}. Check their dates.").format(count)
    bounds = (period.days.bounds(plan.zone) for period in closed_periods(store))
    if count := sum(saving.count_between(plan, a.timestamp(), b.timestamp()) for a, b in bounds):
        note = tr("Punches in a closed period: {}. They count as adjustments to the next.")
        yield note.format(count)
