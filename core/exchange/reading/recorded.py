"""A person's punches in a file, held against those that are already recorded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import lru_cache
from operator import itemgetter
from typing import Any, Final

from facedesk.core.exchange.reading.changes import Change, RowOutcome
from facedesk.core.exchange.reading.holding import Found
from facedesk.core.records.punch import Direction
from facedesk.core.system.language import tr

_MINUTES_AND_SECONDS: Final = [f"{m:02}:{s:02}" for m in range(60) for s in range(60)]
_WAYS: Final = {way: f" {way}" if way else "" for way in (None, *Direction)}


@dataclass(slots=True)
class PunchPlan:
    """By person's UUID: the punches to add, and those that take the place of a recorded one."""

    zone: tzinfo
    changes: list[Change] = field(default_factory=list)
    added: dict[str, list[Found]] = field(default_factory=dict)
    replacing: list[tuple[str, Found, str]] = field(default_factory=list)
    estimated: dict[str, set[int]] = field(default_factory=dict)
    """The times that the import chose for breaks that had only a length."""

    def settle(
        self,
        person: tuple[str, str],
        found: Sequence[Found],
        held: Mapping[int, int],
        recorded: Iterable[Sequence[Any]],
    ) -> None:
        """Decide what becomes of each punch of the person with this ID and UUID.

        A voided punch still counts as recorded, or importing again would bring it back.
        """
        (person_id, uuid), known = person, defaultdict(list)
        for time, *old in recorded:
            known[time].append(old)
        added, report, zone = self.added.setdefault(uuid, []), self.changes.append, self.zone
        if not (known or held) and len(set(map(itemgetter(0), found))) == len(found):
            new = RowOutcome.ADDED
            added += found
            self.changes += [
                Change(n, person_id, new, _written(at, way, zone)) for at, n, way in found
            ]
            return
        first_row: dict[tuple[int, Direction | None], int] = {}
        in_file = {(time, direction) for time, _, direction in found} if known else set()
        replaced: set[str] = set()
        for punch in found:
            time, row, direction = punch
            outcome, detail = RowOutcome.ADDED, _written(time, direction, zone)
            olds = known.get(time)
            same = olds and [voided for way, _, _, voided in olds if direction in (None, way)]
            if (first := first_row.setdefault((time, direction), row)) != row:
                outcome, detail = RowOutcome.REPEATED, tr("The same as row {}.").format(first)
            elif olds and (same or all(voided for *_, voided in olds)):
                outcome = RowOutcome.UNCHANGED
                if all(same or ()):
                    detail = tr("{}, which has since been corrected").format(detail)
            elif row in held:
                message = tr("Held back with the rest of its day, because row {} was refused.")
                outcome, detail = RowOutcome.REFUSED, message.format(held[row])
            elif olds and (
                outdated := [
                    (key, way)
                    for way, key, imported, voided in olds
                    if imported and not (voided or key in replaced or (time, way) in in_file)
                ]
            ):
                key, way = outdated[0]
                replaced.add(key)
                self.replacing.append((uuid, punch, key))
                outcome = RowOutcome.UPDATED
                message = tr("{}, which was {}") if way else tr("{}, which had no direction")
                detail = message.format(detail, way)
            else:
                added.append(punch)
            report(Change(row, person_id, outcome, detail))


def by_row(changes: Sequence[Change]) -> list[Change]:
    """Make one report of those on the punches of each row. The weightiest outcome stands."""
    rows: defaultdict[int, list[Change]] = defaultdict(list)
    for change in changes:
        rows[change.row].append(change)
    joined = []
    for parts in rows.values():
        main = min(parts, key=lambda change: _WEIGHT[change.outcome])
        main.detail = "; ".join(dict.fromkeys(change.detail for change in parts))
        joined.append(main)
    return joined


_WEIGHT: Final = {outcome: place for place, outcome in enumerate(RowOutcome)}


def _written(time: int, direction: Direction | None, zone: tzinfo) -> str:
    hour, minutes, offset = _quarter_hour(time // 900, zone)
    return f"{hour}{_MINUTES_AND_SECONDS[minutes + time % 900]}{offset}{_WAYS[direction]}"


@lru_cache(maxsize=2**16)
def _quarter_hour(number: int, zone: tzinfo) -> tuple[str, int, str]:
    """Offsets from UTC are whole quarters of an hour, so a quarter's times share all the rest."""
    start = datetime.fromtimestamp(number * 900, zone)
    text = start.isoformat(" ")
    return text[:14], start.minute // 15 * 900, text[19:]
