"""The recommended models, which a fresh clone lacks. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

from support.data import DATA

FACENET = Path(
    os.environ.get("FACEDESK_TEST_FACENET", Path.home() / ".cache/facedesk-test/facenet-casia.pt")
)
MINIFASNET = DATA.parent / "models" / "minifasnet"
EDGEFACE = DATA.parent / "models" / "edgeface"
SOURCES = {"edgeface": EDGEFACE, "facenet-casia": FACENET, "minifasnet": MINIFASNET}


def model_source(name):
    if not SOURCES[name].exists():
        pytest.skip(f"needs the weights of {name}")
    return SOURCES[name]
