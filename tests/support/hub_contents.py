"""What the hub and a desk hold."""

from facedesk.core.store import log
from facedesk.core.sync.entries import Entry, Sealer
from facedesk.core.sync.membership import load_membership, saved_charter
from support.desks import contents
from support.hub import sql


def readable(store, hub):
    """Return what a desk's key opens at the hub, as text."""
    key = saved_charter(store).site_key(store.desk_id, load_membership(store).private_key)
    sealer = Sealer(key, log.shared_tables(store))
    opened = (sealer.rows(Entry(*row)) for row in sql(hub, "SELECT * FROM facedesk_entries"))
    return repr([(table.name, rows) for table, rows in filter(None, opened) if rows])


def punch_ids(store):
    return {row[0] for row in contents(store)["punches"]}
