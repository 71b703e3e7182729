"""Rows of a damaged database that can be read, but do not say what was written."""

import json
from collections.abc import Mapping
from typing import Final
from zoneinfo import available_timezones

from facedesk.core.records.punch import Basis, Direction, Method
from facedesk.core.store.database import Store
from facedesk.core.store.pages import Pages

_IN: Final = "{0} IN (SELECT value FROM json_each(:{0}))"
_SOUND: Final = {
    "method": _IN.format("method"),
    "basis": _IN.format("basis"),
    "direction": f"direction IS NULL OR {_IN.format('direction')}",
    "zone": f"zone NOT GLOB '*/*' OR {_IN.format('zone')}",
    "value": "json_valid(value)",
    "since": "since IS date(since)",
}
"""What a column of each name must hold, in the tables of `_CHECKED`."""
_CHECKED: Final = ("punches", "corrections", "settings", "desk_settings", "rules", "schedules")


def drop_nonsense(draft: Store) -> set[str]:
    """Delete rows that FaceDesk cannot have written, and return the tables that had any."""
    kinds = {"method": Method, "basis": Basis, "direction": Direction}
    allowed = {name: json.dumps(list(kind)) for name, kind in kinds.items()}
    allowed["zone"] = json.dumps(list(available_timezones()))
    affected = set()
    for table in set(_CHECKED) & set(draft.db.table_names()):
        tests = [f"({_SOUND[c]})" for c in draft.db.table(table).columns_dict if c in _SOUND]
        sql = f"DELETE FROM {table} WHERE NOT ({' AND '.join(tests)})"
        if draft.db.execute(sql, allowed).rowcount:
            affected.add(table)
    return affected


def read_punch_indexes(draft: Store, pages: Pages, roots: Mapping[str, int]) -> None:
    """Copy them into the temporary tables `by_time` and `by_person`. `place` is a punch's rowid."""
    for name, width in (("by_time", 2), ("by_person", 3)):
        draft.db.execute(f"CREATE TEMP TABLE {name} (place INTEGER PRIMARY KEY, time, person)")
        tree = pages.tree(roots.get(f"punches_{name}", 0))
        entries = (entry for page in tree for _, entry in page.rows if len(entry) == width)
        draft.db.conn.executemany(
            f"INSERT OR IGNORE INTO {name} VALUES (?, ?, ?)",
            (
                (e[-1], e[-2], e[0])
                for e in entries
                if type(e[-1]) is type(e[-2]) is int and 0 <= e[-2] < 2**33
            ),
        )


def outvote_punches(draft: Store) -> None:
    """Mend a punch's time if both indexes agree on another, and its owner if that is nobody."""
    person, key = ("person_id", "id") if draft.format == 1 else ("person", "uuid")
    draft.db.executescript(f"""
        UPDATE punches SET time = by_time.time FROM by_time JOIN by_person USING (place, time)
        WHERE place = punches.rowid AND punches.time != by_time.time;
        UPDATE punches SET {person} = by_person.person FROM by_person
        WHERE place = punches.rowid AND punches.{person} NOT IN (SELECT {key} FROM people)
        AND by_person.person IN (SELECT {key} FROM people)""")
