"""A Windows Python with FaceDesk's locked wheels, under Debian 12's Wine 8.

Wine 8 lacks a few of Windows' own libraries. Each `_supply_` function fills one gap.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from layout import ROOT, run

HOME: Final = Path(os.environ.get("FACEDESK_WINE", ROOT / "build" / "wine"))
TOOLS: Final = ("wine", "Xvfb", "uv", "micromamba", "objdump", "ld", "apt-get")
GET_TOOLS: Final = "Install uv and micromamba, and run: sudo apt install binutils wine wine64 xvfb"
DRIVE: Final = HOME / "prefix" / "drive_c"
_PYTHON: Final = DRIVE / "python"
_PACKAGES: Final = _PYTHON / "Lib" / "site-packages"
_SYSTEM32: Final = DRIVE / "windows" / "system32"
_PYTHON_VERSION: Final = "3.11"
"""Later ones call propsys.VariantToString, which Wine 8 lacks."""


def wine(display: str, *command: str | Path, cwd: Path = DRIVE, **variables: str) -> int:
    """Run a Windows program, and return its exit status."""
    environment = {
        "DISPLAY": display,
        "HOME": str(HOME),
        "LC_ALL": "C.UTF-8",
        "PATH": os.environ["PATH"],
        "WINEDEBUG": "-all",
        # No prompt to fetch Mono or Gecko, no menu entries, and no debugger that waits for ever.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "WINEPATH": r"C:\python;C:\python\Library\bin",
        "WINEPREFIX": str(DRIVE.parent),
    }
    # Windows' Python does not start if its output is a plain file, so it always gets a pipe.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as output:
        return subprocess.call(
            ["wine", *command],
            cwd=cwd,
            env=environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=output.stdin,
            stderr=subprocess.STDOUT,
        )


def prepare(display: str) -> None:
    """Make the system once, and bring its wheels up to date with uv.lock every time."""
    if (ready := HOME / "ready").exists():
        _install_wheels()
        return
    shutil.rmtree(DRIVE.parent, ignore_errors=True)
    DRIVE.mkdir(parents=True)
    wine(display, "winecfg", "-v", "win10")
    _install_python()
    _install_wheels()
    _supply_c_runtime(display)
    _supply_random_numbers()
    _supply_icu()
    # With a colour profile to read, Qt calls a function of mscms.dll that Wine 8 lacks.
    shutil.rmtree(_SYSTEM32 / "spool" / "drivers" / "color")
    ready.touch()


def install(*requirements: str | Path) -> None:
    run(
        *("uv", "pip", "install", "--quiet", "--no-deps", "--target", _PACKAGES),
        *("--python-platform", "windows", "--python-version", _PYTHON_VERSION, *requirements),
    )


def _install_python() -> None:
    run(
        *("micromamba", "create", "--quiet", "--yes", "--root-prefix", HOME / "conda"),
        *("--prefix", _PYTHON, "--platform", "win-64", "--channel", "conda-forge"),
        *(f"python={_PYTHON_VERSION}", "icu"),
    )
    # To Wine, this folder of Linux's would hide Windows' Lib.
    shutil.rmtree(_PYTHON / "lib", ignore_errors=True)
    shutil.copy(_PYTHON / "LICENSE_PYTHON.txt", _PYTHON / "LICENSE.txt")


def _install_wheels() -> None:
    wheels = HOME / "requirements.txt"
    run(
        *("uv", "export", "--quiet", "--frozen", "--all-groups", "--no-emit-project"),
        *("--prune", "torch", "--prune", "torchvision", "--output-file", wheels),
        cwd=ROOT,
    )
    install("--requirements", wheels)


def _supply_c_runtime(display: str) -> None:
    """numpy needs more of it than Wine has. Microsoft's own comes with Python."""
    (_SYSTEM32 / "ucrtbase.dll").unlink()
    shutil.copy(_PYTHON / "ucrtbase.dll", _SYSTEM32)
    overrides = r"HKCU\Software\Wine\DllOverrides"
    wine(display, "reg", "add", overrides, "/v", "ucrtbase", "/d", "native,builtin", "/f")


def _supply_random_numbers() -> None:
    """Wheels written in Rust need bcryptprimitives.dll, which Debian 13's Wine has."""
    ask = ("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    mirror = subprocess.check_output(ask, text=True).split()[0]
    with TemporaryDirectory() as folder:
        (apt := Path(folder)).chmod(0o755)
        keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
        (apt / "trixie.list").write_text(f"deb [signed-by={keys}] {mirror} trixie main\n")
        (apt / "lists" / "partial").mkdir(parents=True)
        places = {
            "Etc::SourceList": os.devnull,
            "Etc::SourceParts": apt,
            "State::Lists": apt / "lists",
            "Cache": apt,
        }
        private = [f"-oDir::{name}={place}" for name, place in places.items()]
        run("apt-get", "-qq", *private, "update")
        run("apt-get", "-qq", *private, "download", "libwine/trixie", cwd=apt)
        run("dpkg-deb", "--extract", next(apt.glob("libwine*.deb")), apt / "wine")
        shutil.copy(next(apt.rglob("x86_64-windows/bcryptprimitives.dll")), _SYSTEM32)


def _supply_icu() -> None:
    """Qt needs Windows' icuuc.dll. Make one that forwards to the numbered one from conda-forge."""
    libraries = _PYTHON / "Library" / "bin"
    numbered = next(libraries.glob("icuuc[0-9]*.dll")).stem
    version = numbered.removeprefix("icuuc")
    qt = subprocess.check_output(["objdump", "-p", _PACKAGES / "PySide6" / "Qt6Core.dll"])
    wanted = sorted(set(re.findall(r"(?i)\bucnv_\w+", qt.decode())))
    exports = "".join(f"{name} = {numbered}.{name}_{version}\n" for name in wanted)
    (definition := HOME / "icuuc.def").write_text(f"LIBRARY icuuc.dll\nEXPORTS\n{exports}")
    run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", _SYSTEM32 / "icuuc.dll", definition)
    for path in list(libraries.glob("icu*.dll")):
        # Left beside Python, they would be found first, and be bundled as if they were ours.
        if version in path.name:
            shutil.copy(path, _SYSTEM32)
        path.unlink()
