"""How the site's desks stand, as far as this one knows. Nothing here needs the hub."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Final

from facedesk.core.store import desks, log
from facedesk.core.store.database import LOCK_POLL_SECONDS, Store
from facedesk.core.store.desks import has_hub as has_hub
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_moment, show_number, tr

MOST_DRIFT: Final = timedelta(minutes=2)
LONG_SILENCE: Final = timedelta(days=7)
_SHORTEST_PREFIX: Final = 8


@dataclass(frozen=True, slots=True)
class Desk:
    """`heard` is by this desk's clock. `drift` is how far that desk's runs ahead of most others."""

    id: str
    door: str
    is_this_one: bool
    removed: bool
    heard: datetime | None
    drift: timedelta

    @property
    def clock_is_wrong(self) -> bool:
        return abs(self.drift) > MOST_DRIFT and not self.removed

    def shown_heard(self, zone: tzinfo | None) -> str:
        return show_moment(self.heard.astimezone(zone)) if self.heard else tr("never")


@dataclass(frozen=True, slots=True)
class SiteStatus:
    hub: str
    """Its address, with no password. Blank for a desk on its own."""
    desks: Sequence[Desk]
    waiting: int
    """How many changes this desk has yet to send."""
    unconfirmed: dict[str, list[str]]
    """The doors that have yet to confirm an erasure, by its receipt."""


def site_status(store: Store) -> SiteStatus:
    if not has_hub(store):
        return SiteStatus("", (), 0, {})
    with store.snapshot():
        unconfirmed = {
            receipt: doors
            for receipt, rows in desks.unconfirmed(store).items()
            if "/" not in receipt and (doors := [row.door for row in rows if not row.removed])
        }
        return SiteStatus(
            store.desk_fact("hub address"), list_desks(store), count_waiting(store), unconfirmed
        )


def count_waiting(store: Store) -> int:
    return log.count_changes(store)


def drop_unneeded_changes(store: Store) -> None:
    """Empty the log of a desk on its own. Sharing starts from the records, not from the log."""
    while not has_hub(store) and (oldest := log.oldest_change(store)):
        with store.transaction():
            if not has_hub(store):
                log.drop_changes(store, oldest + 20_000)
        time.sleep(3 * LOCK_POLL_SECONDS)


def list_desks(store: Store) -> list[Desk]:
    """Return the site's desks in order of their doors' names, or none for a desk on its own."""
    rows, own = desks.known_desks(store), store.desk_id
    # The hub's clock may be the wrong one, so it has just one vote.
    drifts = sorted([0, *(row.drift for row in rows.values() if not row.removed)])
    usual = min(drifts[(len(drifts) - 1) // 2], drifts[len(drifts) // 2], key=abs)
    ahead = rows[own].drift if own in rows else 0
    return [
        Desk(
            *(row.desk, row.door, row.desk == own, bool(row.removed)),
            datetime.fromtimestamp(row.heard + ahead, UTC) if row.heard else None,
            timedelta(seconds=row.drift - usual),
        )
        for row in rows.values()
    ]


def desk_problems(store: Store, now: datetime) -> list[str]:
    """Return a sentence for each desk whose clock is wrong, or that has long been silent."""
    problems = []
    for desk in list_desks(store):
        if desk.clock_is_wrong:
            words = (
                tr("The clock at {door} is {minutes} minutes fast. Put it right.")
                if desk.drift > timedelta()
                else tr("The clock at {door} is {minutes} minutes slow. Put it right.")
            )
            minutes = show_number(round(abs(desk.drift) / timedelta(minutes=1)))
            problems.append(words.format(door=desk.door, minutes=minutes))
        if not desk.removed and desk.heard and now - desk.heard > LONG_SILENCE:
            words = tr(
                "{door} has not reached the hub for {days} days. Unused faces cannot expire until "
                "it does, or is removed."
            )
            problems.append(words.format(door=desk.door, days=(now - desk.heard).days))
    return problems


def find_desk(store: Store, name: str) -> Desk:
    """Return the desk that has this door's name or this ID. The ID's first part is enough."""
    members = [desk for desk in list_desks(store) if not desk.removed]
    found = [
        desk
        for desk in members
        if desk.door.casefold() == name.casefold()
        or (len(name) >= _SHORTEST_PREFIX and desk.id.startswith(name.lower()))
    ]
    if len(found) != 1:
        listed = ", ".join(f"{desk.door} ({desk.id[:_SHORTEST_PREFIX]})" for desk in members)
        words = tr('"{name}" does not name one desk. The desks are: {desks}.')
        raise UserError(words.format(name=name, desks=listed))
    return found[0]
