"""Sharing a site through a hub, joining one, removing a desk, and leaving."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

from facedesk.core.records.operator import Role
from facedesk.core.records.text import check_text
from facedesk.core.site import audit, keys
from facedesk.core.site.desks import find_desk
from facedesk.core.site.passphrase import check_passphrase
from facedesk.core.site.roles import require
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store import comparing, conflicts, desks, log, merging
from facedesk.core.store.database import Store
from facedesk.core.store.schema import unlogged, without_triggers
from facedesk.core.sync.charter import Authority, Charter, public_key
from facedesk.core.sync.errors import HubMoved, HubRefused, HubUnreachable
from facedesk.core.sync.exchange import Exchange, Exchanged
from facedesk.core.sync.hub import Hub, open_hub
from facedesk.core.sync.logs import LogDamaged, LogReplaced
from facedesk.core.sync.membership import (
    Membership,
    agree_charter,
    check_site,
    check_version,
    find_membership,
    heading_of,
    load_membership,
    save_charter,
    save_membership,
    saved_charter,
)
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr
from facedesk.core.system.progress import Progress, unwatched

_Result = TypeVar("_Result")


def share_site(
    store: Store, url: str, passphrase: str, door: str = "", progress: Progress = unwatched
) -> Exchanged:
    """Put this site on a hub: its first, or one that replaces a lost or older one."""
    require(store, Role.ADMIN)
    check_passphrase(passphrase)
    with open_hub(url.strip()) as hub:

        def enter() -> None:
            if heading := hub.read_heading():
                check_site(store, heading)
                if heading.version > store.format:
                    check_version(store, heading)
            _enter(store, hub, url.strip(), passphrase, door, "site_shared", progress)

        _until_settled(enter)
        return Exchange(store, hub, progress).run()


def join_site(
    store: Store, url: str, passphrase: str, door: str = "", progress: Progress = unwatched
) -> Exchanged:
    """Become a desk of the hub's site. A desk that holds the same site adds its records to it."""
    require(store, Role.ADMIN)
    with open_hub(url.strip()) as hub:

        def enter() -> int:
            if heading := hub.read_heading():
                check_version(store, heading)
                _check_nothing_is_lost(store, heading.site)
            elif not _own_charter(store):
                message = tr("No site is shared on that hub yet. Share it from the first desk.")
                raise HubRefused(message)
            return _enter(store, hub, url.strip(), passphrase, door, "desk_joined", progress)

        with hub.turn(lambda: progress(0, 0)):
            received = _until_settled(enter)
        return Exchanged(0, received) + Exchange(store, hub, progress).run()


def remove_desk(store: Store, name: str, passphrase: str, progress: Progress = unwatched) -> str:
    """Shut a desk out, and fill the hub again under a key that it never gets. Return its door."""
    require(store, Role.ADMIN)
    with open_hub(load_membership(store).url) as hub:
        authority = Authority.over(agree_charter(store, hub), passphrase)
        exchange = Exchange(store, hub, progress)

        def remove() -> str:
            exchange.run()
            desk = find_desk(store, name)
            if desk.id == store.desk_id:
                raise UserError(tr("A desk cannot remove itself. Do it from another desk."))
            charter = authority.remove(agree_charter(store, hub), desk.id)
            hub.write_heading(heading_of(store, charter), afresh=True)
            with store.transaction():
                save_charter(store, charter)
                desks.forget_progress(store)
                audit.record(store, "desk_removed", details={"door": desk.door})
            return desk.door

        door = _until_settled(remove)
        exchange.run()
    return door


def leave_site(store: Store) -> None:
    """Forget the hub. This desk keeps its records, and carries on by itself."""
    require(store, Role.ADMIN)
    if not desks.has_hub(store):
        raise UserError(tr("This desk has no hub."))
    with store.transaction():
        for fact in ("hub", "hub address", "hub charter"):
            store.set_desk_fact(fact, "")
        desks.forget_desks(store)
        audit.record(store, "hub_left")


def _until_settled(step: Callable[[], _Result]) -> _Result:
    """Repeat a step while other desks change the charter under it."""
    for _ in range(10):
        with suppress(HubMoved, LogReplaced):
            return step()
    raise HubUnreachable(tr("The hub keeps changing. Try again in a moment."))


def _own_charter(store: Store) -> Charter | None:
    charter = saved_charter(store)
    return charter if charter and charter.site == store.fact("site") else None


def _check_nothing_is_lost(store: Store, site: str) -> None:
    if site != store.fact("site") and not comparing.is_empty(store):
        raise HubRefused(
            tr(
                "That hub belongs to another site, and this desk has records of its own. Nothing "
                "was changed. Export them and import them at that site, then join with an empty "
                "data folder."
            )
        )


def _enter(
    store: Store, hub: Hub, url: str, passphrase: str, door: str, action: str, progress: Progress
) -> int:
    """Put this desk in the charter. Return how many rows it took, if it is new to the site."""
    heading, ours = hub.heading, _own_charter(store)
    theirs = Charter.read(heading.charter) if heading else None
    is_ours_newer = ours and theirs and ours.signer == theirs.signer and ours.rank > theirs.rank
    if charter := ours if is_ours_newer else theirs or ours:
        authority = Authority.over(charter, passphrase)
    else:
        authority = Authority(passphrase)
        charter = authority.start(store.fact("site"))
    old, desk = find_membership(store), store.desk_id
    membership = Membership(url, old.private_key if old else secrets.token_bytes(32))
    if charter.members.get(desk) != public_key(membership.private_key):
        if desk in (*charter.members, *charter.removed):
            desk = str(uuid4())
        charter = authority.admit(charter, desk, membership.private_key)
    numbered = tr("Desk {}").format(len(charter.members) + len(charter.removed))
    door = check_text(door or load_settings(store).door or numbered, later("The desk's name"), 60)

    def save() -> None:
        if desk != store.desk_id:
            store.set_desk_fact("id", desk)
            audit.blank_seal(store.folder)
        change_settings(store, door=door)
        save_membership(store, membership, charter)
        audit.record(store, action, details={"door": door})

    if charter.site != store.fact("site"):
        # All or nothing. With nobody on the roster, no punch can be waiting meanwhile.
        with store.transaction():
            _become(store, charter.site)
            save()
            received = _read_site(store, Exchange(store, hub, progress), charter)
            hub.write_heading(heading_of(store, charter), afresh=False)
        return received
    keys.ensure_face_key(store)
    is_same_key = theirs and theirs.rank[0] == charter.rank[0]
    is_same_version = heading and heading.version == store.format
    hub.write_heading(heading_of(store, charter), afresh=not (is_same_key and is_same_version))
    with store.transaction():
        save()
        desks.forget_progress(store)
    return 0


def _become(store: Store, site: str) -> None:
    """Make a desk with no records one of this site. It keeps only its own history."""
    _check_nothing_is_lost(store, site)
    tables = log.shared_tables(store)
    with unlogged(store):
        log.empty_tables(store, tables.keys() - comparing.HISTORY)
        store.set_fact("site", site)
    for name in comparing.HISTORY:
        log.log_all(store, tables[name])
    desks.started_over(store, desks.must_start_over(store))


def _read_site(store: Store, exchange: Exchange, charter: Charter) -> int:
    store.make_room_for_many()
    with suppress(LogDamaged):
        # Punches come person by person, so that index is quick to keep, and erasures need it.
        with (
            log.indexed_afterwards(store, "punches", kept="punches_by_person"),
            without_triggers(store, "punches"),
        ):
            received = exchange.read_all(charter)
        if store.fact("pin key"):
            merging.touch(store)
            # The desks that took these shots have compared them.
            conflicts.forget_new_faces(store, conflicts.new_faces(store))
            return received
    raise HubRefused(
        tr("The hub does not hold the whole site. Let another desk reach it, then try again.")
    )
