"""Evaluation data that a fresh clone lacks. Tests that need it skip without it."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("FACEDESK_TEST_DATA", ROOT.parent / "shared" / "data"))


def evaluation_data(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs the evaluation data {name}; set FACEDESK_TEST_DATA")
    return path
