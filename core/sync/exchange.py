"""One desk's exchange with the hub: read the others' logs, then add to its own.

Reading comes first so that a desk which has been away erases what it must before it sends anything.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from facedesk.core.privacy.erasure import Reason, erase_face
from facedesk.core.privacy.sweeping import sweep, unswept_at_second_place
from facedesk.core.store import arrivals, desks, erasures, log
from facedesk.core.store.database import Store
from facedesk.core.store.desks import Position
from facedesk.core.sync.cards import Cards
from facedesk.core.sync.charter import Charter
from facedesk.core.sync.cleaning import clean_hub
from facedesk.core.sync.conflicts import merge_twins
from facedesk.core.sync.entries import Sealer
from facedesk.core.sync.errors import HubMoved, HubUnreachable
from facedesk.core.sync.hub import Hub, View, open_hub
from facedesk.core.sync.logs import Holdings, LogDamaged, LogReplaced, Logs
from facedesk.core.sync.membership import agree_charter, heading_of, load_membership
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

_ATTEMPTS: Final = 20


@dataclass(frozen=True, slots=True)
class Exchanged:
    """How many rows went each way."""

    sent: int
    received: int

    def __add__(self, other: "Exchanged") -> "Exchanged":
        return Exchanged(self.sent + other.sent, self.received + other.received)


class Exchange:
    """It may be cut short at any moment: the next one sends and reads whatever was left."""

    def __init__(
        self,
        store: Store,
        hub: Hub,
        progress: Progress = unwatched,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._store, self._hub, self._progress, self._clock = store, hub, progress, clock
        self._is_open = self._met_damage = False
        self._unfinished: set[str] = set()
        self._logs: list[Logs] = []
        self._people_revision: int | None = None

    def run(self, *, report: bool = True) -> Exchanged:
        """Exchange everything. Without `report`, a desk with nothing to send writes nothing."""
        before = self._totals()
        for _ in range(_ATTEMPTS):
            with suppress(HubMoved):
                self._attempt(report)
                after = self._totals()
                return Exchanged(after.sent - before.sent, after.received - before.received)
            self._is_open = False
        raise HubUnreachable(tr("The hub keeps changing. Try again in a moment."))

    def read_all(self, charter: Charter) -> int:
        """Take in the whole site and its keys, and send nothing. Return how many rows came."""
        self._open(charter)
        self._read(self._hub.view(), {})
        return self._totals().received

    def look(self) -> None:
        """Learn of the desks, their names and their clocks, and move no records."""
        self._open(agree_charter(self._store, self._hub))
        self._cards.read(view := self._hub.view())
        read = desks.positions(self._store)
        if all(seen.head == read.get(desk, Position()) for desk, seen in view.desks.items()):
            self._cards.note_heard(view)

    def _open(self, charter: Charter) -> None:
        store, self._charter = self._store, charter
        key = self._charter.site_key(store.desk_id, load_membership(store).private_key)
        self._sealer = Sealer(key, log.shared_tables(store))
        self._cards = Cards(store, self._sealer, self._charter, self._clock)
        self._logs.append(Logs(store, self._hub, self._sealer, self._progress))
        self._is_open = True

    def _attempt(self, report: bool) -> None:
        store = self._store
        if not self._is_open or desks.must_start_over(store):
            self._open(agree_charter(store, self._hub))
        try:
            if token := desks.must_start_over(store):
                self._compare_everything(token)
            # Positions come first, as another process on this desk may be moving them on.
            positions = desks.positions(store)
            self._read(self._hub.view(), positions)
        except LogReplaced:
            desks.forget_progress(store)
            raise HubMoved from None
        except LogDamaged:
            desks.forget_progress(store)
            # At first it may only be that another desk emptied the hub while this one was reading.
            if self._met_damage:
                self._hub.write_heading(heading_of(store, self._charter), afresh=True)
            self._met_damage = not self._met_damage
            raise HubMoved from None
        self._met_damage = False
        self._report(report)
        self._settle_people()
        self._send()
        clean_hub(store, self._hub, self._sealer)
        if self._confirm_erasures(try_again=report):
            self._send()

    def _read(
        self, view: View, positions: dict[str, Position], held: Holdings | None = None
    ) -> None:
        self._cards.read(view)
        self._logs[-1].read(view, positions, held)
        self._cards.share_keys()
        self._cards.note_heard(view)
        self._head = positions.get(self._store.desk_id, Position())

    def _report(self, even_if_unchanged: bool) -> None:
        if (card := self._cards.own_if_changed()) or even_if_unchanged:
            self._hub.report(self._store.desk_id, card)
            self._cards.note_sent()

    def _send(self) -> None:
        self._head = self._logs[-1].send_changes(self._head)

    def _compare_everything(self, token: str) -> None:
        """Read every log from its start, and send whatever the hub turns out to lack."""
        store, positions = self._store, dict[str, Position]()
        with store.transaction():
            desks.forget_positions(store)
            covered, held = log.newest_change(store), Holdings(store, self._sealer.tables.values())
        self._read(self._hub.view(), positions, held)
        with self._hub.turn(lambda: self._progress(0, 0)):
            self._read(self._hub.view(), positions, held)
            self._report(even_if_unchanged=True)
            self._logs[-1].send_missing(self._head, held)
        with store.transaction():
            log.drop_changes(store, covered)
            if any(position.number for position in positions.values()):
                desks.note_leftovers(store, self._sealer.tables, everywhere=True)
            desks.started_over(store, token)

    def _settle_people(self) -> None:
        store = self._store
        if (revision := store.revision("people")) != self._people_revision:
            arrivals.settle_ids(store)
            merge_twins(store)
            for person_id in arrivals.inactive_with_a_face(store):
                erase_face(store, person_id, Reason.DEACTIVATION)
            self._people_revision = revision

    def _confirm_erasures(self, *, try_again: bool) -> bool:
        store = self._store
        with store.snapshot():
            # One made since the last sending has yet to reach the hub.
            is_early = log.newest_change(store) or desks.leftovers(store)
            due = set() if is_early else set(desks.to_confirm(store))
        waiting = due | erasures.unswept(store)
        if not waiting or (waiting == self._unfinished and not try_again):
            return False
        sweep(store)
        done = set() if unswept_at_second_place(store) else due - erasures.unswept(store)
        self._unfinished = waiting - done if due else set()
        with store.transaction():
            desks.confirm(store, done)
        return bool(done)

    def _totals(self) -> Exchanged:
        return Exchanged(
            sum(logs.sent for logs in self._logs), sum(logs.received for logs in self._logs)
        )


def exchange_once(store: Store, progress: Progress = unwatched) -> Exchanged:
    with open_hub(load_membership(store).url) as hub:
        return Exchange(store, hub, progress).run()


def look_at_desks(store: Store) -> None:
    with open_hub(load_membership(store).url) as hub, suppress(HubMoved):
        Exchange(store, hub).look()
