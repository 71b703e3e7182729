"""What the benchmarks run on: the evaluation data, the recommended models and the command line."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from facedesk.core.faces.matching.encoder import BUILT_IN, RECOMMENDED

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("FACEDESK_TEST_DATA", ROOT.parent / "shared" / "data"))
FACENET = Path(
    os.environ.get("FACEDESK_TEST_FACENET", Path.home() / ".cache/facedesk-test/facenet-casia.pt")
)
EDGEFACE = DATA.parent / "models" / "edgeface"
MINIFASNET = DATA.parent / "models" / "minifasnet"
COMMAND = [str(Path(sys.executable).with_name("facedesk"))]
ENCODERS = {"Built-in": BUILT_IN, "EdgeFace": RECOMMENDED}

sys.path.append(str(ROOT / "tests"))
staging = import_module("support.staging")


@contextmanager
def scratch() -> Iterator[Path]:
    """A throw-away folder. Keys that are made meanwhile go there too, not into the keyring."""
    with TemporaryDirectory() as folder:
        private = {
            "XDG_CONFIG_HOME": folder,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        with patch.dict(os.environ, private):
            yield Path(folder)


def facedesk(data: Path, models: Path, *arguments: object) -> list[dict]:
    """Run a command as a user would, and return the objects that it printed."""
    folders = ["--data", str(data), "--models", str(models), "--json"]
    done = subprocess.run(
        [*COMMAND, *folders, *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise RuntimeError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def add_recommended(data: Path, models: Path) -> None:
    facedesk(data, models, "models", "add", "edgeface", "--from", EDGEFACE)
    facedesk(data, models, "models", "add", "minifasnet", "--from", MINIFASNET)


def recommended_models(work: Path) -> Path:
    models = work / "recommended"
    if not models.exists():
        add_recommended(work / "unused site", models)
    return models


def linked(folder: Path, photos: list[Path]) -> Path:
    """Make a folder of links to photos, each in a sub-folder named as its own is."""
    for photo in photos:
        link = folder / photo.parent.name / photo.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(photo.resolve())
    return folder
