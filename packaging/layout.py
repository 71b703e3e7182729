"""Names and places that every step of the build shares."""

import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Final

VERSION: Final = metadata.version("facedesk")
SUMMARY: Final = metadata.metadata("facedesk")["Summary"]

ROOT: Final = Path(__file__).resolve().parents[1]
FILES: Final = ROOT / "packaging" / "files"
DIST: Final = ROOT / "dist"
WORK: Final = ROOT / "build" / "executable"
MODELS: Final = WORK / "models"
NOTICES: Final = WORK / "THIRD-PARTY-NOTICES.txt"
ICON: Final = WORK / "icon.ico"


class BuildFailed(Exception):
    """The message says why, and is all that is shown."""


@dataclass(frozen=True, slots=True)
class Programs:
    """One copy of FaceDesk. Only on Windows are these two different files."""

    window: Path
    command: Path


def run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True)
