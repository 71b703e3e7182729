"""The Windows download: an NSIS installer."""

import os
import subprocess
from pathlib import Path
from typing import Final

from layout import DIST, FILES, ICON, ROOT, VERSION, Programs, run

from facedesk.core.system.floors import WINDOWS

BUILDING_TOOLS: Final = ()
PACKING_TOOLS: Final = ("makensis",)
GET_TOOLS: Final = "Install NSIS 3, and add its folder to PATH."
APP: Final = DIST / "FaceDesk"
_HOME: Final = Path(os.environ.get("PROGRAMFILES", ""), "FaceDesk")
_NUMBERS: Final = (*map(int, VERSION.split(".")[:3]), 0)


def programs(app: Path) -> Programs:
    return Programs(app / "FaceDesk.exe", app / "facedesk-cli.exe")


INSTALLED: Final = programs(_HOME)


def version_resource(name: str) -> object:
    """Return what Explorer shows under a program's properties."""
    from PyInstaller.utils.win32 import versioninfo as info  # type: ignore[import-untyped]

    facts = {
        "FileDescription": "FaceDesk",
        "FileVersion": VERSION,
        "OriginalFilename": f"{name}.exe",
        "ProductName": "FaceDesk",
        "ProductVersion": VERSION,
    }
    english = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=_NUMBERS, prodvers=_NUMBERS),
        [
            info.StringFileInfo([english]),
            info.VarFileInfo([info.VarStruct("Translation", [0x409, 0x4B0])]),
        ],
    )


def package() -> list[Path]:
    installer = DIST / f"facedesk-{VERSION}-setup.exe"
    values = {
        "APP": APP,
        "ICON": ICON,
        "INSTALLER": installer,
        "LICENCE": ROOT / "LICENSE",
        "OLDEST_BUILD": WINDOWS[2],
        "VERSION": VERSION,
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    run("makensis", "-V2", "-WX", *definitions, FILES / "installer.nsi")
    return [installer]


def install(installer: Path) -> None:
    run(installer, "/S")


def remove() -> None:
    # Without _?= it returns at once, and NSIS wants that argument unquoted.
    subprocess.run(f'"{_HOME / "uninstall.exe"}" /S _?={_HOME}', check=True)
