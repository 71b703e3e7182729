"""What differs between Linux, macOS and Windows, for tests that run on all three."""

import stat
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
AWKWARD_NAME = "José 李 #1 %41" + ("" if WINDOWS else "?")
"""A folder name with whatever this system allows that means something in a URL."""
not_on_windows = pytest.mark.skipif(WINDOWS, reason="needs POSIX")
needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="needs torch")


def move_home(monkeypatch, home):
    """Point every folder in which a system keeps a user's files into `home`."""
    move_keys(monkeypatch, home / "config")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for kind in ("DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    return home


def move_keys(monkeypatch, folder):
    for name in ("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA"):
        monkeypatch.setenv(name, str(folder))


def is_private(path):
    """Windows has no modes. There, a file takes the permissions of the user's folder."""
    return WINDOWS or stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def once_free(change, *arguments, **options):
    """Replace or delete a file that another thread keeps reading, which Windows may refuse."""
    for _ in range(200):
        with suppress(PermissionError):
            return change(*arguments, **options)
        time.sleep(0.007)
    return change(*arguments, **options)


@contextmanager
def open_elsewhere(path):
    """Hold a file as Excel does. Where that stops nothing, refuse as Windows would."""

    def refusing(real):
        def call(*paths, **options):
            if path in map(Path, paths):
                raise PermissionError(13, "Access is denied")
            return real(*paths, **options)

        return call

    with path.open("rb"), pytest.MonkeyPatch.context() as monkeypatch:
        for name in () if WINDOWS else ("rename", "replace", "unlink"):
            monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
        yield
