"""The directions that format 1 gave to punches without one, so that past hours stay the same.

It took them to be in and out by turns, starting afresh after the longest shift.
"""

import json
from itertools import groupby

from facedesk.core.store.database import Store

_STANDING = """SELECT person_id, rowid, time, direction, clock_set_back FROM old_punches
WHERE person_id IN (SELECT person_id FROM old_punches WHERE direction IS NULL)
    AND id NOT IN (SELECT voided FROM old_corrections WHERE voided IS NOT NULL)
ORDER BY person_id, time, direction IS NOT 'out', id"""


def alternated(store: Store) -> dict[int, str]:
    """Return the direction of each such punch by its row. A repeat gets none."""
    settings = {n: json.loads(value) for n, value in store.db.execute("SELECT * FROM old_settings")}
    repeat = settings.get("repeat_minutes", 5) * 60
    longest = settings.get("longest_shift_hours", 16) * 3600
    usual = "arrival" if settings.get("desk_mode") == "arrival-only" else "in"
    found = {}
    for _, punches in groupby(store.db.execute(_STANDING), lambda row: row[0]):
        start = previous = heading = None
        for _, row, time, direction, set_back in punches:
            close = previous is not None and time - previous < max(repeat, 1) and not set_back
            previous = time
            if not (close and direction in (None, heading)):
                on_site = start is not None and time - start <= longest
                heading = direction or ("out" if on_site else usual)
                start = time if heading == "in" else None
                if direction is None:
                    found[row] = heading
    return found
