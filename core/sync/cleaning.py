"""Taking out of the hub what has been erased or deleted."""

from functools import partial

from facedesk.core.store import desks, log
from facedesk.core.store.database import Store
from facedesk.core.store.schema import Table
from facedesk.core.sync.entries import SUBJECTS, Entry, Sealer
from facedesk.core.sync.errors import HubMoved
from facedesk.core.sync.hub import Hub


def clean_hub(store: Store, hub: Hub, sealer: Sealer) -> None:
    """Bring entries that this desk has read into line with its own rows.

    The entries keep their numbers, so no other desk has to read them again.
    """
    for name, everywhere in desks.leftovers(store).items():
        table = sealer.tables[name]
        with store.snapshot():
            # Since a restore, a row that this desk lacks need not have been erased.
            if desks.must_start_over(store):
                raise HubMoved
            kept = log.distinct_values(store, table, SUBJECTS[name]) if name in SUBJECTS else []
            spared, clean = list(map(sealer.tag, kept)), partial(_cleaned, store, sealer, table)
            for desk, read in desks.positions(store).items():
                if everywhere or desk == store.desk_id:
                    hub.rewrite(desk, read.number, sealer.tag(name), spared, clean)
        with store.transaction():
            desks.clear_leftovers(store, name)


def _cleaned(store: Store, sealer: Sealer, table: Table, entry: Entry) -> Entry:
    if (opened := sealer.rows(entry)) is None or opened[0] != table:
        return entry
    pairs = ((log.our_copy(store, table, row), row) for row in opened[1])
    rows = [log.merged(table, ours, row) for ours, row in pairs if ours]
    return entry if rows == opened[1] else sealer.filled(entry, table, rows)
