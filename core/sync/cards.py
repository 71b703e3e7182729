"""The desks' cards: their doors' names, their clocks, and the site's keys."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Final

from facedesk.core.site import keys
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.site.settings import load_settings
from facedesk.core.store import desks, merging
from facedesk.core.store.database import Store
from facedesk.core.store.desks import DeskRow
from facedesk.core.sync.charter import Charter
from facedesk.core.sync.entries import Card, Sealer
from facedesk.core.sync.hub import View

_NOISE: Final = 20
"""Times that move by fewer seconds than this are not written again."""


class Cards:
    def __init__(
        self, store: Store, sealer: Sealer, charter: Charter, clock: Callable[[], float]
    ) -> None:
        self._store, self._sealer, self._charter, self._clock = store, sealer, charter, clock
        self._open = lru_cache(2 * len(charter.members))(sealer.card)
        self._id = store.desk_id
        self._cards: dict[str, Card] = {}
        self._own: Card | None = None
        self._known: dict[str, DeskRow] = {}
        self._door, self._drift = "", 0
        self._keys: dict[str, bytes] = {}
        self._tried: object = None

    def read(self, view: View) -> None:
        """Open the cards, and give each desk a row in which to note how far its log is read."""
        opened = {desk: self._open(desk, seen.card) for desk, seen in view.desks.items()}
        self._cards = {desk: card for desk, card in opened.items() if card}
        # Going by what it last sent, a desk and a copy of it do not overwrite each other for ever.
        old = self._own = (card := self._cards.get(self._id)) and (self._own or card)
        drift = round(self._clock()) - view.time
        self._drift = old.drift if old and abs(old.drift - drift) < _NOISE else drift
        self._door = load_settings(self._store).door
        cards = self._cards | {self._id: Card(self._door, self._drift, {})}
        known, rows = desks.known_desks(self._store), []
        for desk in (*self._charter.members, *self._charter.removed):
            last = known.get(desk) or DeskRow(desk, desk[:8], False, None, 0)
            said = cards.get(desk) or last
            removed = desk in self._charter.removed
            rows.append(DeskRow(desk, said.door or last.door, removed, last.heard, said.drift))
        self._known = {row.desk: row for row in rows}
        self._save([row for row in rows if row != known.get(row.desk)])

    def note_heard(self, view: View) -> None:
        """Call it once all in `view` has been read: what the desks had by then is now here."""
        times = {desk: seen.heard for desk, seen in view.desks.items()} | {self._id: view.time}
        self._save(
            [
                row._replace(heard=time)
                for desk, row in self._known.items()
                if (time := times.get(desk)) and abs(time - (row.heard or 0)) >= _NOISE
            ]
        )

    def own_if_changed(self) -> bytes | None:
        """Return this desk's sealed card, unless the hub has it already."""
        card = Card(self._door, self._drift, self._keys)
        return None if card == self._own else self._sealer.seal_card(self._id, card)

    def note_sent(self) -> None:
        self._own = Card(self._door, self._drift, self._keys)

    def share_keys(self) -> None:
        """Take from the other desks any of the site's keys that this one lacks."""
        store = self._store
        wanted = {kind: store.fact(kind) for kind in keys.KEYS}
        offered = {key for card in self._cards.values() for key in card.keys.values()}
        if (wanted, offered) == self._tried:
            return
        by_name = {keys.key_name(key): key for key in offered}
        for kind in keys.key_problems(store):
            if key := by_name.get(wanted[kind]):
                if kind == "face key":
                    keys.keep_face_key(key)
                else:
                    keys.keep_pin_key(store.folder, key)
                with store.transaction():
                    merging.touch(store)
        keys.note_face_key(store)
        self._keys, self._tried = {}, (wanted, offered)
        for kind, fetch in keys.KEYS.items():
            with suppress(KeyUnavailable):
                if wanted[kind]:
                    self._keys[kind] = fetch(store)

    def _save(self, rows: list[DeskRow]) -> None:
        if rows:
            with self._store.transaction():
                desks.put_desks(self._store, rows)
