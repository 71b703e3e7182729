"""A clock's states, in words or numbers, as directions."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from operator import itemgetter

from facedesk.core.exchange.reading.columns import SAMPLE_ROWS, Table
from facedesk.core.exchange.reading.identity import WHO
from facedesk.core.exchange.reading.layouts import key, meanings
from facedesk.core.exchange.reading.tables import clean_code
from facedesk.core.exchange.reading.times import Times, written_time
from facedesk.core.records.punch import Direction
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


def read_states(table: Table, times: Times) -> dict[str, Direction | None]:
    """Return the direction for each cell that has one, or None. Other cells are not understood.

    A column that cannot be trusted gives no directions at all, and a note says why.
    """
    place = table.places["direction"]
    cells = {cell: key(clean_code(cell)) for cell in set(map(itemgetter(place), table.rows))}
    known = meanings("direction") | meanings("state_number") | {"": "none"}
    states = {
        cell: None if meaning == "none" else Direction(meaning)
        for cell, word in cells.items()
        if (meaning := known.get(str(int(word[:9])) if word.isdecimal() else word))
    }
    said = set(states.values()) - {None}
    numbered = any(word.isdecimal() and word != "255" for word in cells.values())
    long_days = [day for day in _days(table, times) if day[-1][0] - day[0][0] > 3600]
    # Other clocks count the other way round, so the usual numbers must fit the times.
    begun = [states.get(day[0][1]) for day in long_days]
    fit = 4 * begun.count(Direction.IN) > 3 * len(begun)
    certain = table.layout.numbers and any(set(word) == {"0"} for word in cells.values())
    returning = len(set(map(itemgetter(_who(table)), table.rows))) < len(table.rows)
    if len(said) == 1 and (numbered or table.layout.keyed) and returning:
        note = tr('"{}" is the same all through, so in and out are worked out from the times.')
    elif numbered and not (certain or fit):
        note = tr('The numbers in "{}" are unclear, so in and out are worked out from the times.')
    else:
        return states
    table.notes.append(note.format(table.title(place)))
    return dict.fromkeys(cells)


def _who(table: Table) -> int:
    places = [table.places[name] for name in WHO if name in table.places]
    return next(filter(table.values, places), places[0])


def _days(table: Table, times: Times) -> list[list[tuple[int, str]]]:
    """Return the times and states of the first rows, in order, for each person and date."""
    places, who, days = table.places, _who(table), defaultdict(list)
    for row in table.rows[:SAMPLE_ROWS]:
        with suppress(UserError):
            time = times.read(*written_time(row, places))
            day = datetime.fromtimestamp(time, times.zone).date()
            days[row[who], day].append((time, row[places["direction"]]))
    return list(map(sorted, days.values()))
