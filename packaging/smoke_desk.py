"""A built copy of FaceDesk, as the smoke test drives it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import PIL.Image
from layout import BuildFailed, Programs
from visitor import Visitor

from facedesk.core.faces.samples import sample_photos
from facedesk.gui.demo.camera import in_the_room


@dataclass(frozen=True, slots=True)
class Desk:
    visitor: Visitor
    programs: Programs

    def command(self, *arguments: str | Path, **variables: str) -> str:
        """Return what a command prints. One that may fall back to other models must not say so."""
        done = self.visitor.run(self.programs.command, *arguments, **variables)
        quiet = not done.stderr or arguments[0] not in ("enroll", "identify", "replay")
        what = " ".join(map(str, arguments))
        expect(done.returncode == 0 and quiet, f"`{what}` said: {done.stdout}{done.stderr}")
        return done.stdout

    def records(self, *arguments: str | Path) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.command(*arguments, "--json").splitlines()]

    def refusal(self, *arguments: str | Path, **variables: str) -> str:
        """Return why a command could not run."""
        done = self.visitor.run(self.programs.command, *arguments, **variables)
        plain = done.returncode == 2 and "Traceback" not in done.stderr
        expect(plain, f"`{arguments[0]}` was not refused, but said: {done.stdout}{done.stderr}")
        return done.stderr

    def photo(self, person: int, number: int) -> Path:
        return Path(shutil.copy(sample_photos(person)[number], self.folder(f"photos/{person}")))

    def camera(self, person: int) -> Path:
        """Return a folder of frames in which the person stands at the desk."""
        folder = self.folder(f"camera/{person}")
        frame = PIL.Image.fromarray(in_the_room(sample_photos(person)[3])[..., ::-1])
        for number in range(15):
            frame.save(folder / f"{number}.jpg", quality=90)
        return folder

    def log(self) -> str:
        """Return the log, unless it tells of a fault."""
        log = "".join(path.read_text("utf-8") for path in self.visitor.home.rglob("facedesk.log"))
        expect("Traceback" not in log and " ERROR " not in log, f"the log says: {log}")
        return log

    def folder(self, name: str) -> Path:
        (folder := self.visitor.home / name).mkdir(parents=True, exist_ok=True)
        return folder


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BuildFailed(f"In the smoke test, {otherwise}")
