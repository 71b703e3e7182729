"""This desk's place in a shared site: what it keeps, and whether a hub is the right one."""

from dataclasses import dataclass

from facedesk.core.site.sealing import seal, unseal
from facedesk.core.store import desks
from facedesk.core.store.database import Store
from facedesk.core.sync.charter import Charter
from facedesk.core.sync.connection import address
from facedesk.core.sync.errors import HubRefused
from facedesk.core.sync.hub import Heading, Hub
from facedesk.core.system.language import tr


@dataclass(frozen=True, slots=True)
class Membership:
    url: str
    private_key: bytes


def find_membership(store: Store) -> Membership | None:
    """Return None if this desk has no hub, or has lost the key that sealed its password."""
    private_key, _, url = unseal(store, store.desk_fact("hub")).partition(" ")
    return Membership(url, bytes.fromhex(private_key)) if url else None


def load_membership(store: Store) -> Membership:
    if not desks.has_hub(store):
        raise HubRefused(tr("This desk has no hub. Share its site, or join one, first."))
    if found := find_membership(store):
        return found
    raise HubRefused(tr("This desk can no longer read the hub's password. Join the site again."))


def save_membership(store: Store, membership: Membership, charter: Charter) -> None:
    with store.transaction():
        store.set_desk_fact("hub", seal(store, f"{membership.private_key.hex()} {membership.url}"))
        store.set_desk_fact("hub address", address(membership.url))
        save_charter(store, charter)
        desks.forget_desks(store, kept=[*charter.members, *charter.removed])


def saved_charter(store: Store) -> Charter | None:
    stored = store.desk_fact("hub charter")
    return Charter.read(bytes.fromhex(stored)) if stored else None


def save_charter(store: Store, charter: Charter) -> None:
    store.set_desk_fact("hub charter", charter.to_bytes().hex())


def heading_of(store: Store, charter: Charter) -> Heading:
    return Heading(charter.site, store.format, charter.to_bytes())


def check_site(store: Store, heading: Heading) -> None:
    if heading.site != store.fact("site"):
        raise HubRefused(tr("That hub belongs to another site. Nothing was changed."))


def check_version(store: Store, heading: Heading) -> None:
    if heading.version > store.format:
        raise HubRefused(
            tr("The other desks run a newer FaceDesk. Upgrade this desk, and it will catch up.")
        )
    if heading.version < store.format:
        raise HubRefused(
            tr(
                "The other desks run an older FaceDesk. Upgrade them, then share the site again "
                "from any desk, with the same hub."
            )
        )


def agree_charter(store: Store, hub: Hub) -> Charter:
    """Return the charter that holds, having brought the hub or this desk up to date with it.

    An empty hub gets this desk's charter, which is how a lost hub is refilled.
    """
    ours, heading = saved_charter(store), hub.read_heading()
    if ours is None or ours.site != store.fact("site"):
        raise HubRefused(tr("This desk now holds another site than its hub. Stop sharing it."))
    _check_not_removed(store, ours)
    if heading is None:
        hub.write_heading(heading_of(store, ours), afresh=True)
        return ours
    check_site(store, heading)
    check_version(store, heading)
    theirs = Charter.read(heading.charter)
    is_genuine = theirs.signer == ours.signer
    if is_genuine and ours.rank > theirs.rank:
        hub.write_heading(heading_of(store, ours), afresh=ours.rank[0] > theirs.rank[0])
        return ours
    is_listed = store.desk_id in theirs.removed or (
        theirs.members.get(store.desk_id) == ours.members[store.desk_id]
    )
    if not (is_genuine and is_listed):
        raise HubRefused(tr("The hub no longer knows this desk. Join the site again."))
    if theirs != ours:
        save_charter(store, theirs)
    _check_not_removed(store, theirs)
    return theirs


def _check_not_removed(store: Store, charter: Charter) -> None:
    if store.desk_id in charter.removed:
        raise HubRefused(tr("This desk was removed from the site. An admin can join it again."))
