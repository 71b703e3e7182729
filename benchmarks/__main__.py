"""Prints the tables of docs/performance.md. Name some of the parts, or get all."""

import subprocess
import sys
from pathlib import Path

PARTS = {
    "faces": "Recognition",
    "window": "The window",
    "commands": "Commands",
    "attendance": "Attendance",
    "people": "The People page",
    "inputs": "Photos and cameras",
    "storage": "Storage",
    "crashes": "Crashes",
    "soak": "Soak",
}

for part in sys.argv[1:] or PARTS:
    print(f"\n### {PARTS[part]}\n", flush=True)
    # A process each, so that no part inherits another's threads or memory.
    subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py")], check=True)
