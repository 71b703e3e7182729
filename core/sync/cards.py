"""The desks' cards: their doors' names, their clocks, and the site's keys."""

import time
from collections.abc import Callable
from contextlib import suppress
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
        self, store: Store, sealer: Sealer, charter: Charter, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._sealer, self._charter, self._clock = store, sealer, charter, clock
        self._cards: dict[str, Card] = {}
        self._drift = 0
        self._keys: dict[str, bytes] = {}
        self._tried: object = None

    def read(self, view: View) -> None:
        """Open the cards, and give each desk a row in which to note how far its log is read."""
        opened = {desk: self._sealer.card(desk, seen.card) for desk, seen in view.desks.items()}
        self._cards = {desk: card for desk, card in opened.items() if card}
        drift, old = round(self._clock()) - view.time, self._cards.get(self._store.desk_id)
        self._drift = old.drift if old and abs(old.drift - drift) < _NOISE else drift
        self._save({})

    def note_heard(self, view: View) -> None:
        """Call it once all in `view` has been read: what the desks had by then is now here."""
        heard = {desk: seen.heard for desk, seen in view.desks.items() if seen.heard}
        self._save(heard | {self._store.desk_id: view.time})

    def own_if_changed(self) -> bytes | None:
        """Return this desk's sealed card, unless the hub has it already."""
        store, old = self._store, self._cards.get(self._store.desk_id)
        card = Card(load_settings(store).door, self._drift, self._keys)
        return None if card == old else self._sealer.seal_card(store.desk_id, card)

    def share_keys(self) -> None:
        """Take from the other desks any of the site's keys that this one lacks."""
        store = self._store
        wanted = {kind: store.fact(kind) for kind in keys.KEYS}
        offered = {keys.key_name(k): k for card in self._cards.values() for k in card.keys.values()}
        if (wanted, offered) == self._tried:
            return
        for kind in keys.key_problems(store):
            if key := offered.get(wanted[kind]):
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

    def _save(self, heard: dict[str, int]) -> None:
        known, charter, rows = desks.known_desks(self._store), self._charter, []
        for desk in (*charter.members, *charter.removed):
            row = known.get(desk) or DeskRow(desk, desk[:8], False, None, 0)
            if card := self._cards.get(desk):
                row = row._replace(door=card.door or row.door, drift=card.drift)
            if desk == self._store.desk_id:
                row = row._replace(
                    door=load_settings(self._store).door or row.door, drift=self._drift
                )
            if desk in heard and abs(heard[desk] - (row.heard or 0)) >= _NOISE:
                row = row._replace(heard=heard[desk])
            row = row._replace(removed=desk in charter.removed)
            if row != known.get(desk):
                rows.append(row)
        if rows:
            with self._store.transaction():
                desks.put_desks(self._store, rows)
