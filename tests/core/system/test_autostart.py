import plistlib
import re
import subprocess
import sys
from configparser import RawConfigParser
from contextlib import nullcontext
from pathlib import Path

import pytest

from facedesk.core.system.autostart import kiosk_command, start_at_login, starts_at_login
from facedesk.core.system.errors import UserError
from facedesk.core.system.folders import Folders

AWKWARD = Folders(Path('/srv/José 李/100% "$HOME" `id` \\x'), Path("/srv/models"))


class Registry:
    """The few calls of winreg that are used, over a dictionary."""

    HKEY_CURRENT_USER, REG_SZ = "HKCU", 1

    def __init__(self):
        self.values = {}

    def OpenKey(self, root, path):
        return nullcontext(f"{root}\\{path}")

    CreateKey = OpenKey

    def SetValueEx(self, key, name, reserved, kind, value):
        self.values[key, name] = value

    def QueryValueEx(self, key, name):
        if (key, name) not in self.values:
            raise FileNotFoundError

    def DeleteValue(self, key, name):
        self.QueryValueEx(key, name)
        del self.values[key, name]


@pytest.fixture(autouse=True)
def registry(monkeypatch, private_home):
    monkeypatch.setattr(Path, "home", lambda: private_home)
    monkeypatch.setitem(sys.modules, "winreg", Registry())
    return sys.modules["winreg"]


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_start_at_login_turns_on_and_off_and_twice_does_no_harm(platform):
    assert not starts_at_login(platform)
    for wanted in (True, True, False, False):
        start_at_login(wanted, AWKWARD, platform)
        assert starts_at_login(platform) is wanted


def test_linux_entry_keeps_an_awkward_folder_as_one_literal_argument(private_home):
    start_at_login(True, AWKWARD, "linux")
    entry = RawConfigParser()
    entry.read(private_home / "config/autostart/facedesk.desktop", encoding="utf-8")
    line = entry["Desktop Entry"]["Exec"].replace("%%", "%").replace("\\\\", "\\")
    quoted = re.findall(r'"((?:\\.|[^"`$\\])*)"(?: |$)', line)
    assert [re.sub(r"\\(.)", r"\1", part) for part in quoted] == kiosk_command(AWKWARD)


def test_mac_agent_opens_this_site_as_a_kiosk(private_home):
    start_at_login(True, AWKWARD, "darwin")
    [file] = (private_home / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert agent["RunAtLoad"]
    assert agent["ProgramArguments"][-5:] == [
        *("--data", str(AWKWARD.data), "--models", str(AWKWARD.models), "--kiosk")
    ]


def test_windows_value_quotes_the_executable(monkeypatch, registry):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", r"C:\Program Files\FaceDesk\FaceDesk.exe")
    start_at_login(True, Folders.choose(), "win32")
    assert registry.values == {
        (r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run", "FaceDesk"): (
            r'"C:\Program Files\FaceDesk\FaceDesk.exe" --kiosk'
        )
    }


def test_a_command_that_windows_would_ignore_is_refused():
    with pytest.raises(UserError, match="too long"):
        start_at_login(True, Folders(Path("/" + "x" * 260), Path("/m")), "win32")
    assert not starts_at_login("win32")


def test_the_command_really_starts_facedesk_from_another_folder(tmp_path):
    (tmp_path / "typer.py").write_text("raise SystemExit(9)")
    command = [*kiosk_command(Folders.choose()), "--help"]
    assert b"--kiosk" in subprocess.check_output(command, cwd=tmp_path)


def test_an_entry_that_cannot_be_written_gives_a_message(private_home):
    (private_home / "config").write_text("a file where the folder should be")
    with pytest.raises(UserError, match="could not be changed"):
        start_at_login(True, AWKWARD, "linux")
