"""Running the executable as a newcomer would: an ordinary user with an empty home and no Python."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

import PIL.Image
import PIL.ImageGrab

_NOBODY: Final = 65534
_AS_ROOT: Final = sys.platform == "linux" and os.geteuid() == 0
_USER: Final[dict[str, Any]] = (
    {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if _AS_ROOT else {}
)
_PATIENCE_SECONDS: Final = 300


@dataclass(frozen=True, slots=True)
class Visitor:
    home: Path
    environment: dict[str, str]

    def run(self, *command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.home,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=_PATIENCE_SECONDS,
            **_USER,
        )

    @contextmanager
    def double_click(self, *command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
        """Start a program with no streams at all, and end it afterwards as a log-off would."""
        closed = [] if sys.platform == "win32" else ["/bin/sh", "-c", 'exec "$@" <&- >&- 2>&-', "-"]
        with subprocess.Popen(
            [*closed, *command], cwd=self.home, env=self.environment, **_USER
        ) as process:
            try:
                yield process
                process.terminate()
                process.wait(_PATIENCE_SECONDS)
            finally:
                process.kill()

    def xdotool(self, *arguments: str) -> None:
        environment = os.environ | {"DISPLAY": self.environment["DISPLAY"]}
        subprocess.run(
            ["xdotool", *arguments], env=environment, check=True, timeout=_PATIENCE_SECONDS
        )

    def screen(self) -> PIL.Image.Image:
        return PIL.ImageGrab.grab(xdisplay=self.environment["DISPLAY"])

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.home.rglob("*") if path.is_file()}


@contextmanager
def new_visitor() -> Iterator[Visitor]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="facedesk-")))
        # What the build puts in this home must be readable by the visitor.
        stack.callback(os.umask, os.umask(0o022))
        environment = {"HOME": str(home), "PATH": str(home / "nothing"), "LANG": "C.UTF-8"}
        if sys.platform == "linux":
            display = stack.enter_context(virtual_screen())
            environment |= {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
            if _AS_ROOT:
                os.chown(home, _NOBODY, _NOBODY)
        else:
            # The keyring there belongs to whoever builds, whatever the home folder is.
            environment["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        if sys.platform == "win32":
            environment |= {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP", "USERNAME")}
            environment |= dict.fromkeys(
                ("USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home)
            )
        yield Visitor(home, environment)


@contextmanager
def virtual_screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(
        [*command, "-screen", "0", "1280x800x24"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
