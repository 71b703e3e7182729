"""The smoke test: a desk's first day, played on a built executable from the outside.

PyInstaller only warns of what it could not find, so this touches each thing that the bundle must
carry. To try an installed copy: `uv run packaging/smoke.py /usr/bin/facedesk`.
"""

import csv
import sys
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import Popen
from typing import Final

import smoke_records
import xlsxwriter
from layout import VERSION, Programs
from smoke_desk import Desk, expect
from visitor import Visitor, new_visitor

from facedesk.core.faces.matching.encoder import WITH_FACENET
from facedesk.core.faces.samples import SAMPLE_PEOPLE

_STAFF: Final = {"007": ("José 李", 5), "008": ("Ada O'Brien", 12)}
"""By ID: a name, and which of the sample people lends the face."""
_STRANGER: Final = 22
_PAGES: Final = 7
_RAIL: Final = (0, 0, 90, 700)
_PATIENCE_SECONDS: Final = 120


def prove(
    visitor: Visitor,
    programs: Programs,
    models: Sequence[str],
    gpu: bool,
    between_starts: Callable[[], None] = lambda: None,
) -> None:
    """Raise `BuildFailed` unless this copy does the whole job, with these recommended models."""
    desk = Desk(visitor, programs)
    expect(desk.command("--version").strip() == VERSION, "the version is wrong")
    installed = {model["name"] for model in desk.records("models", "list") if model["installed"]}
    expect(installed.issuperset(models), f"the only models are {installed}")
    desk.command("config", "set", "timezone", "Europe/Berlin")
    _enroll(desk)
    _identify(desk)
    # Stills cannot turn their heads.
    desk.command("config", "set", "liveness", "off")
    first, second = _STAFF
    _check_in(desk, first)
    between_starts()
    _check_in(desk, second, tour=sys.platform == "linux")
    _export(desk)
    desk.command("config", "set", "detector", "haar")
    _identify(desk)
    if "facenet-casia" in models:
        desk.command("models", "use", WITH_FACENET)
        _identify(desk)
    smoke_records.prove(desk, first)
    desk.command("doctor")
    _use_the_lab(desk, gpu)
    desk.command("demo", "--screenshot", "demo.png", DISPLAY="", QT_QPA_PLATFORM="")
    expect((visitor.home / "demo.png").exists(), "the demo took no screenshot")
    expect("Recognition is ready" in desk.log(), "the window kept no log")


def _enroll(desk: Desk) -> None:
    with xlsxwriter.Workbook(desk.visitor.home / "roster.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("id", "name"), *((i, n) for i, (n, _) in _STAFF.items())]):
            sheet.write_row(row, 0, cells)
    desk.command("people", "import", "roster.xlsx")
    for person_id, (_, person) in _STAFF.items():
        photos = [desk.photo(person, number) for number in range(3)]
        desk.command("enroll", *photos, "--id", person_id, "--consent", "on paper")


def _identify(desk: Desk) -> None:
    photos = [desk.photo(person, 3) for _, person in _STAFF.values()]
    named = [
        found["person"] for found in desk.records("identify", *photos, desk.photo(_STRANGER, 0))
    ]
    expect(named == [*_STAFF, None], f"the photos were taken for {named}")
    if sys.platform == "win32":
        expect(len(desk.records("identify", f"photos/{_STRANGER}/*")) == 1, "no wildcards")
    # With liveness on, this loads minifasnet, and would say if that failed.
    decisions = desk.records("replay", desk.camera(_STRANGER))
    expect(not any(found["person"] for found in decisions), f"a stranger gave {decisions}")


def _check_in(desk: Desk, person_id: str, tour: bool = False) -> None:
    camera = desk.camera(_STAFF[person_id][1])
    with desk.visitor.double_click(desk.programs.window, "--camera", camera) as window:
        _wait(desk, window, lambda: bool(desk.records(*_report(), "--person", person_id)), "punch")
        if tour:
            _visit_every_page(desk, window)
        expect(window.poll() is None, f"the window ended with status {window.returncode}")
    # Windows has no polite way to end a process.
    expect(sys.platform == "win32" or window.returncode == 0, "the window did not close cleanly")


def _visit_every_page(desk: Desk, window: Popen[bytes]) -> None:
    """Pages are built when first shown, and log a fault if something of theirs is missing."""

    def rail() -> bytes:
        return desk.visitor.screen().crop(_RAIL).tobytes()

    def visit(page: int) -> None:
        before = rail()
        desk.visitor.xdotool("key", f"ctrl+{page}")
        _wait(desk, window, lambda: rail() != before, f"page {page}")

    find = ("search", "--sync", "--onlyvisible", "--name", "^FaceDesk$")
    desk.visitor.xdotool(*find, "windowmove", "0", "0", "windowfocus", "--sync", "sleep", "1")
    for page in range(_PAGES, 0, -1):
        visit(page)


def _wait(desk: Desk, window: Popen[bytes], arrived: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not arrived():
        hope = window.poll() is None and time.monotonic() < deadline
        expect(hope, f"the window gave no {what}. The log says: {desk.log()}")
        time.sleep(0.5)


def _use_the_lab(desk: Desk, gpu: bool) -> None:
    for person in SAMPLE_PEOPLE:
        for number in range(4):
            desk.photo(person, number)
    (found,) = desk.records("evaluate", "photos", "-o", "report.html")
    expect(found["auc"] > 0.9, f"the sample faces were evaluated as {found}")
    briefly = ("--recipe", "triplet", "--triplets", "2", "--epochs", "1")
    trained = desk.visitor.run(desk.programs.command, "train", "photos", *briefly)
    refused = trained.returncode == 2 and "GPU edition" in trained.stderr
    expect(trained.returncode == 0 if gpu else refused, f"`train` said: {trained.stderr}")


def _export(desk: Desk) -> None:
    home = desk.visitor.home
    for name, opening in (("hours.csv", b""), ("hours.xlsx", b"PK"), ("hours.pdf", b"%PDF")):
        desk.command(*_report(), "-o", name)
        expect((home / name).read_bytes().startswith(opening), f"{name} is not what it says")
    cells = [
        cell
        for row in csv.reader((home / "hours.csv").read_text("utf-8-sig").splitlines())
        for cell in row
    ]
    expect(all(cells.count(name) == 1 for name, _ in _STAFF.values()), f"the export has {cells}")


def _report() -> list[str]:
    today, day = datetime.now(UTC).date(), timedelta(days=1)
    return ["report", "--from", str(today - day), "--to", str(today + day)]


if __name__ == "__main__":
    with new_visitor() as newcomer:
        copy = Programs(Path(sys.argv[1]).absolute(), Path(sys.argv[-1]).absolute())
        prove(newcomer, copy, models=[], gpu=False)
    print("The smoke test passed.")
