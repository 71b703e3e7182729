"""Pages, reports and punches at a site with 1,000 people and 1,000,000 punches."""

import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from zoneinfo import ZoneInfo

from figures import Figure, show
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from facedesk.core.checkin.recording import check_in
from facedesk.core.exchange import exports
from facedesk.core.exchange.exports import Format
from facedesk.core.hours.reading import timesheet
from facedesk.core.people.roster import save_person
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Method, Punch, new_punch
from facedesk.core.records.schedule import Expected
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.store.database import Store
from facedesk.core.store.punches import add_punches
from facedesk.core.system.folders import Folders
from facedesk.gui.services.context import Context
from facedesk.gui.services.pdf import write_pdf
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
        yield from pages(Folders(store.folder, scratch), store, site)
        yield from reports(store, scratch, site)
        taken = [
            seconds(partial(check_in, store, f"{who:04}", Method.FACE, NOW + timedelta(0, who)))
            for who in range(people)
        ]
        yield Figure(f"A punch commits, median ({site})", median(taken) * 1000, "ms", at_most=20)
        slowest = quantiles(taken, n=100)[-1] * 1000
        yield Figure("A punch commits, 99th percentile", slowest, "ms", at_most=20)
    application.processEvents()


def fill(store: Store, people: int, workdays: int) -> None:
    """Everyone has expected hours, and checks in and out on each working day up to `NOW`."""
    change_settings(store, timezone=ZONE.key)
    chance, hours = random.Random(1), Expected.parse("Mon-Fri 09:00-17:00")
    dates = [day for day in Days(date(2000, 1, 1), NOW.date()) if day.weekday() < 5][-workdays:]

    def punches(day: date, hour: int, direction: Direction) -> Iterator[Punch]:
        due = datetime.combine(day, time(hour), ZONE).astimezone(UTC)
        for who in range(people):
            moment = due + timedelta(minutes=chance.gauss(-5, 8))
            yield new_punch(f"{who:04}", moment, ZONE.key, direction, Method.FACE)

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
    taken = median(seconds(lambda: timesheet(store, MONTH, NOW)) for _ in range(3))
    yield Figure(f"A month's report ({site})", taken, "s", at_most=1)
    command = [sys.executable, "-m", "facedesk.main", "--data", str(store.folder), "report"]
    command += ["--from", str(MONTH.first), "--to", str(MONTH.last), "-o", str(scratch / "out.csv")]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    taken = median(seconds(run) for _ in range(3))
    yield Figure(
        "The same through `facedesk report` to CSV, launch included", taken, "s", at_most=1
    )
    sheet = timesheet(store, MONTH, NOW)
    for kind in (Format.XLSX, Format.PDF):
        write = partial(exports.export_file, store, sheet, kind, scratch / "out", write_pdf)
        yield Figure(f"Writing its {len(sheet.lines):,} shifts as {kind.name}", seconds(write), "s")


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


if __name__ == "__main__":
    show(measure())
