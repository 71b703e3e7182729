"""The macOS download: the app in a disk image."""

import shutil
from pathlib import Path
from typing import Final

from layout import DIST, VERSION, WORK, Programs, run

BUILDING_TOOLS: Final = ("codesign", "lipo")
PACKING_TOOLS: Final = ("ditto", "hdiutil")
GET_TOOLS: Final = "Run: xcode-select --install"
APP: Final = DIST / "FaceDesk.app"
_HOME: Final = Path("/Applications", APP.name)


def programs(app: Path) -> Programs:
    program = app / "Contents" / "MacOS" / "FaceDesk"
    return Programs(program, program)


INSTALLED: Final = programs(_HOME)


def package() -> list[Path]:
    # PyInstaller only warns when signing fails, and macOS would then call the app damaged.
    run("codesign", "--verify", "--deep", "--strict", APP)
    volume, image = WORK / "volume", DIST / f"facedesk-{VERSION}-macos-arm64.dmg"
    run("ditto", APP, volume / APP.name)
    (volume / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "FaceDesk", "-srcfolder", volume, image)
    return [image]


def install(installer: Path) -> None:
    mounted = WORK / "mounted"
    run("hdiutil", "attach", "-nobrowse", "-readonly", "-mountpoint", mounted, installer)
    try:
        shutil.rmtree(_HOME, ignore_errors=True)
        run("ditto", mounted / APP.name, _HOME)
    finally:
        run("hdiutil", "detach", mounted)


def remove() -> None:
    shutil.rmtree(_HOME)
