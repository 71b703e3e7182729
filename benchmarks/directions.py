"""How rightly punches without directions are paid, when one day in ten lacks a punch."""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, show

from facedesk.core.hours.reading import report
from facedesk.core.records.days import Days
from facedesk.core.site.opening import open_store


def measure(each: int = 50, days: int = 28) -> Iterator[Figure]:
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    workforce = import_module("support.workforce")
    month = Days(workforce.FIRST, workforce.FIRST + timedelta(days)).widened(1)
    for name, patterns in (("checked on", workforce.CHECKED_ON), ("tuned on", workforce.TUNED_ON)):
        shifts = workforce.simulate(patterns, each, days, seed=2026)
        with TemporaryDirectory() as folder, open_store(Path(folder) / "data") as store:
            workforce.record(store, shifts)
            counts = workforce.score(shifts, report(store, month, datetime.now(UTC)).lines)
        count: Counter[str] = sum(counts.values(), Counter())
        which = f"{len(patterns)} patterns {name}"
        unworked = 100 * count["unworked"] / count["paid"]
        yield Figure(f"Paid hours that were not worked, {which}", unworked, "%", at_most=0.1)
        right = 100 * count["right"] / count["complete"]
        yield Figure(f"Complete days right and unflagged, {which}", right, "%", at_least=99)


if __name__ == "__main__":
    show(measure())
