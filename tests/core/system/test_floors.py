import re
import sys
import tomllib
from types import SimpleNamespace

import pytest

from facedesk.core.system import floors
from facedesk.core.system.errors import UserError
from support.data import ROOT

LOCKED = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]


@pytest.mark.parametrize(
    ("tag", "floor"),
    [
        (r"manylinux_(\d+)_(\d+)_x86_64", floors.GLIBC),
        (r"macosx_(\d+)_(\d+)_(?:arm64|universal2)", floors.MACOS),
    ],
)
def test_every_locked_wheel_runs_on_the_oldest_system(tag, floor):
    for package in LOCKED:
        needs = [tuple(map(int, found)) for found in re.findall(tag, str(package.get("wheels")))]
        assert min(needs, default=floor) <= floor, package["name"]


def test_the_locked_torch_is_for_the_stated_cuda():
    runtime = next(package for package in LOCKED if package["name"] == "nvidia-cuda-runtime")
    assert floors.numbers(runtime["version"])[0] == floors.CUDA


@pytest.mark.parametrize(
    ("system", "version", "cause"),
    [
        ("linux", "2.31", "needs glibc 2.34"),
        ("darwin", "14.7.1", "needs macOS 15"),
        ("win32", "10.0.14393", "needs Windows 10"),
        ("win32", "10.0.26100", "Media Feature Pack"),
    ],
)
def test_a_system_below_the_floor_is_told_what_it_lacks(monkeypatch, system, version, cause):
    versions = SimpleNamespace(
        version=lambda: version, mac_ver=lambda: [version], libc_ver=lambda: ("glibc", version)
    )
    monkeypatch.setattr(floors, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(floors, "platform", versions)
    monkeypatch.setattr(floors, "_library", lambda name: None)
    with pytest.raises(UserError, match=cause):
        floors.check_system()


def test_a_library_that_an_old_system_cannot_load_gives_one_line(facedesk, monkeypatch):
    for floor in ("GLIBC", "MACOS", "WINDOWS"):
        monkeypatch.setattr(floors, floor, (99, 0))
    monkeypatch.setitem(sys.modules, "facedesk.core.health.doctor", None)
    result = facedesk("doctor")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "99.0 or later" in result.err
