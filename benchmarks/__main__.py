"""Prints the tables of docs/performance.md. Name some of the parts, or get all.

If dist/ holds a built executable, the window and the commands are timed on it too.
"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
EXECUTABLE = HERE.parent / "dist" / "FaceDesk" / "facedesk"
PARTS = {
    "faces": "Recognition",
    "liveness": "Liveness",
    "window": "The window",
    "commands": "Commands",
    "attendance": "Attendance",
    "directions": "Arriving or leaving",
    "importing": "Importing",
    "people": "The People page",
    "inputs": "Photos and cameras",
    "storage": "Storage",
    "migration": "Upgrading",
    "desks": "Several desks",
    "crashes": "Crashes",
    "soak": "Soak",
}


def run(title: str, part: str, *arguments: Path) -> None:
    print(f"\n## {title}\n", flush=True)
    # A process each, so that no part inherits another's threads or memory.
    subprocess.run([sys.executable, HERE / f"{part}.py", *arguments], check=True)


for part in sys.argv[1:] or PARTS:
    run(PARTS[part], part)
    if part in ("window", "commands") and EXECUTABLE.exists():
        run(f"{PARTS[part]}, in the executable", part, EXECUTABLE)
