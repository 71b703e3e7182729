"""Each command from launch to exit, at a site of 250 people and at one of 2,500.

Give the path of a built executable to time that instead of the Python package.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from time import perf_counter

from material import COMMAND, DATA, linked, recommended_models, scratch

from facedesk.core.faces.vision.images import find_photos

SIZES = (250, 2500)
DAYS = 60


def errands(work: Path, size: int) -> Iterator[tuple[str, list[object]]]:
    people = [find_photos(folder) for folder in sorted((DATA / "lfw").iterdir())[:size]]
    ids = [photos[0].parent.name for photos in people]
    twice = next(photos for photos in people if len(photos) > 2)
    roster, punches, backup = work / "roster.csv", work / "punches.csv", work / "site.facedesk"
    roster.write_text("id,name\n" + "".join(f"{id_},{id_}\n" for id_ in ids))
    days = [date(2026, 3, 1) + timedelta(day) for day in range(DAYS)]
    times = [f"{day} {time}" for day in days for time in ("09:00,in", "17:00,out")]
    punches.write_text("id,time,direction\n" + "".join(f"{i},{t}\n" for i in ids for t in times))
    folder = linked(work / "photos", [photos[0] for photos in people])
    march = ["report", "--from", "2026-03-01", "--to", "2026-03-31"]
    yield "`people import`", ["people", "import", roster]
    yield f"`punches import`, {DAYS} days", ["punches", "import", punches]
    yield "`enroll`, a photo each", ["enroll", folder, "--consent", "benchmark"]
    yield "`people list`", ["people", "list"]
    yield "`identify`, one photo", ["identify", twice[1]]
    yield "`compare`", ["compare", *twice[:2]]
    yield "`replay`, one visit", ["replay", DATA / "webcam/live/0004/visit1-plain"]
    yield "`report`, a month as CSV", [*march, "-o", work / "march.csv"]
    yield "`report`, a month as XLSX", [*march, "-o", work / "march.xlsx"]
    yield "`backup`", ["backup", backup]
    yield "`people erase`", ["people", "erase", ids[0], "--yes"]
    yield "`restore`", ["restore", backup]
    yield "`doctor`", ["doctor"]


def main(executable: str = "") -> None:
    seconds: dict[str, list[str]] = {}
    with scratch() as work:
        models = recommended_models(work)
        os.environ.update(
            FACEDESK_PASSPHRASE="only for this benchmark",
            PYTHONDONTWRITEBYTECODE="",
            PYTHONPYCACHEPREFIX=str(work / "bytecode"),
        )
        # The first, tiny site only fills the caches.
        for size in (20, *SIZES):
            (site := work / str(size)).mkdir()
            command = [executable or COMMAND[0], "--data", site / "data", "--models", models]
            for title, arguments in errands(site, size):
                began = perf_counter()
                done = subprocess.run([*command, *arguments], capture_output=True, text=True)
                if done.returncode > 1:
                    raise RuntimeError(done.stderr)
                seconds.setdefault(title, []).append(f"{perf_counter() - began:.2f} s")
    print("| Command |", *(f"{size:,} people |" for size in SIZES), "\n|---|---|---|")
    for title, (_, *times) in seconds.items():
        print(f"| {title} |", *(f"{time} |" for time in times))


if __name__ == "__main__":
    main(*sys.argv[1:])
