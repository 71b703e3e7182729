"""Pages, reports and punches at a site with 1,000 people and 1,000,000 punches."""

import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from zoneinfo import ZoneInfo

import psutil
from figures import Figure, show
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from facedesk.core.checkin.recording import check_in
from facedesk.core.hours import periods
from facedesk.core.hours.pairing import likely_direction
from facedesk.core.hours.pay import PRESETS
from facedesk.core.hours.terms import Terms
from facedesk.core.people.roster import all_people, save_person
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Direction, Method, Punch, new_punch
from facedesk.core.records.schedule import Expected
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.store.database import Store
from facedesk.core.store.punches import add_punches
from facedesk.core.system.folders import Folders
from facedesk.gui.services.context import Context
from facedesk.gui.shell.window import Window
from facedesk.gui.widgets.theme import apply_theme

ZONE = ZoneInfo("America/Chicago")
MONTH = Days.month_of(date(2026, 3, 1))
NOW = datetime(2026, 4, 1, 19, tzinfo=ZONE)


def measure(people: int = 1000, workdays: int = 500) -> Iterator[Figure]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    with TemporaryDirectory() as name, open_store(Path(name) / "data") as store:
        scratch = Path(name)
        fill(store, people, workdays)
        site = f"{people:,} people, {2 * people * workdays:,} punches"
        with open_store(store.folder) as shown:
            yield from pages(Folders(store.folder, scratch), shown, site)
        yield from reports(store, scratch, site)
        roster = list(all_people(store))
        taken = [seconds(partial(direction_of, store, person)) for person in roster[:200]]
        yield Figure("A direction at the desk, median", median(taken) * 1000, "ms", at_most=10)
        taken = [
            seconds(partial(check_in, store, f"{who:04}", Method.FACE, NOW + timedelta(0, who)))
            for who in range(people)
        ]
        yield Figure(f"A punch commits, median ({site})", median(taken) * 1000, "ms", at_most=20)
        slowest = quantiles(taken, n=100)[-1] * 1000
        yield Figure("A punch commits, 99th percentile", slowest, "ms", at_most=20)
    yield from a_year(3 * people, min(workdays, 262))
    application.processEvents()


def fill(store: Store, people: int, workdays: int) -> None:
    """Everyone has expected hours, and the desk has inferred two punches on each working day."""
    change_settings(store, timezone=ZONE.key, **PRESETS["US federal"])
    chance, hours = random.Random(1), Expected.parse("Mon-Fri 09:00-17:00")
    dates = [day for day in Days(date(2000, 1, 1), NOW.date()) if day.weekday() < 5][-workdays:]

    def punches(day: date, hour: int, direction: Direction) -> Iterator[Punch]:
        due = datetime.combine(day, time(hour), ZONE).astimezone(UTC)
        for who in range(people):
            moment = due + timedelta(minutes=chance.gauss(-5, 8))
            yield new_punch(f"{who:04}", moment, ZONE.key, direction, Method.FACE, Basis.INFERRED)

    with store.transaction():
        for who in range(people):
            save_person(
                store, Person(f"{who:04}", f"Person {who}", f"Team {who % 20}", True, hours)
            )
        for day in dates:
            add_punches(store, [*punches(day, 9, Direction.IN), *punches(day, 17, Direction.OUT)])


def pages(folders: Folders, store: Store, site: str) -> Iterator[Figure]:
    """Time each page's first opening, imports included, until it is drawn."""
    apply_theme("light")
    context = Context(folders, store, lambda: NOW)
    window = Window(context, "")
    window.show()
    QApplication.processEvents()
    jobs_ended: list[float] = []
    context.jobs.ended.connect(lambda: jobs_ended.append(perf_counter()))
    for place in ("people", "settings", "attendance", "accuracy"):
        start = perf_counter()
        jobs_ended.clear()
        window.go(place)
        window.repaint()
        yield Figure(f"The {place} page opens ({site})", perf_counter() - start, "s", at_most=0.3)
        while context.jobs.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        if place == "attendance":
            yield Figure("It shows today's figures", jobs_ended[0] - start, "s", at_most=0.3)
    context.close()
    window.stop()


def reports(store: Store, scratch: Path, site: str) -> Iterator[Figure]:
    """Each goes through the command, launch included."""

    def timed(name: str, file: str, times: int = 1) -> float:
        arguments = command(store, name, MONTH, scratch / file)
        run = partial(subprocess.run, arguments, check=True, capture_output=True)
        return median(seconds(run) for _ in range(times))

    yield Figure(f"A month's timesheet ({site})", timed("timesheet", "a.csv", 3), "s", at_most=1)
    yield Figure("Its time cards", timed("timesheet", "a.pdf"), "s", at_most=5)
    yield Figure("Its stays as CSV", timed("report", "b.csv", 3), "s")
    yield Figure("Its stays as XLSX", timed("report", "b.xlsx"), "s")

    def close() -> None:
        periods.close(store, periods.prepare(store, MONTH, NOW), "Benchmark", NOW)

    yield Figure("Closing it", seconds(close), "s")
    yield Figure("Its timesheet once closed", timed("timesheet", "a.csv", 3), "s", at_most=1)


def a_year(people: int, workdays: int) -> Iterator[Figure]:
    year = Days(MONTH.last - timedelta(364), MONTH.last)
    with TemporaryDirectory() as folder, open_store(Path(folder) / "data") as store:
        store.make_room_for_many()
        fill(store, people, workdays)
        for name in ("timesheet", "report"):
            arguments, peak = command(store, name, year, Path(folder) / "year.csv"), 0
            with psutil.Popen(arguments, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None:
                    with suppress(psutil.Error):
                        peak = max(peak, process.memory_info().rss)
                    sleep(0.01)
            assert process.returncode == 0
            what = f"Peak memory of a year's `{name}` for {people:,} people"
            yield Figure(what, peak / 1e6, "MB", at_most=400)


def command(store: Store, name: str, days: Days, file: Path) -> list[str]:
    start = [sys.executable, "-m", "facedesk.main", "--data", str(store.folder), name]
    return [*start, "--from", str(days.first), "--to", str(days.last), "-o", str(file)]


def direction_of(store: Store, person: Person) -> None:
    likely_direction(store, Terms(store, person), person, NOW)


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


if __name__ == "__main__":
    show(measure())
