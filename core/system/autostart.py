"""Starting the kiosk when this user logs in. The system's own entry is the only record of it."""

import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Final

from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.folders import Folders
from facedesk.core.system.language import tr

_NAME: Final = "FaceDesk"
_AGENT: Final = "org.facedesk.kiosk"
_RUN_KEY: Final = r"Software\Microsoft\Windows\CurrentVersion\Run"
_LONGEST_RUN_COMMAND: Final = 260


def starts_at_login(platform: str = sys.platform) -> bool:
    if platform != "win32":
        return _entry(platform).is_file()
    registry = import_module("winreg")
    try:
        with registry.OpenKey(registry.HKEY_CURRENT_USER, _RUN_KEY) as key:
            registry.QueryValueEx(key, _NAME)
    except FileNotFoundError:
        return False
    return True


def start_at_login(wanted: bool, folders: Folders, platform: str = sys.platform) -> None:
    """Add or remove the entry that opens these folders' site as a locked kiosk."""
    try:
        if platform == "win32":
            _set_run_value(kiosk_command(folders) if wanted else None)
        elif wanted:
            write = _launch_agent if platform == "darwin" else _desktop_entry
            _entry(platform).parent.mkdir(parents=True, exist_ok=True)
            with whole_file(_entry(platform)) as draft:
                draft.write_bytes(write(kiosk_command(folders)))
        else:
            _entry(platform).unlink(missing_ok=True)
    except OSError as error:
        message = tr("Start at login could not be changed: {}.")
        raise UserError(message.format(error.strerror)) from error


def kiosk_command(folders: Folders) -> list[str]:
    """Return the command that starts this very installation, from any working folder."""
    command = [sys.executable]
    if not getattr(sys, "frozen", False):
        windowless = Path(sys.executable).with_name("pythonw.exe")
        command = [str(windowless) if windowless.exists() else sys.executable]
        # -P keeps a stray Python file in the home folder from being imported.
        command += ["-P", "-m", "facedesk.main"]
    usual = Folders.choose()
    if folders.data != usual.data:
        command += ["--data", str(folders.data)]
    if folders.models != usual.models:
        command += ["--models", str(folders.models)]
    return [*command, "--kiosk"]


def _entry(platform: str) -> Path:
    if platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{_AGENT}.plist"
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(config) / "autostart" / "facedesk.desktop"


def _launch_agent(command: Sequence[str]) -> bytes:
    agent = {"Label": _AGENT, "ProgramArguments": command, "RunAtLoad": True}
    # macOS throttles the processor and the disk for any other kind of agent.
    return plistlib.dumps(agent | {"ProcessType": "Interactive"})


def _desktop_entry(command: Sequence[str]) -> bytes:
    # The specification escapes twice: once for the argument, and again for the whole value.
    arguments = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", part) + '"' for part in command)
    value = arguments.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName={_NAME}\nExec={value}\n")


def _set_run_value(command: Sequence[str] | None) -> None:
    registry = import_module("winreg")
    with registry.CreateKey(registry.HKEY_CURRENT_USER, _RUN_KEY) as key:
        if command is None:
            with suppress(FileNotFoundError):
                registry.DeleteValue(key, _NAME)
            return
        line = subprocess.list2cmdline(command)
        if len(line) > _LONGEST_RUN_COMMAND:
            raise UserError(
                tr("Windows cannot start FaceDesk at login: its folders' paths are too long.")
            )
        registry.SetValueEx(key, _NAME, 0, registry.REG_SZ, line)
