"""Run the tests that need no torch, and build and smoke-test the executable, under Wine.

Arguments that are not listed here go to pytest. What is installed is kept in build/wine, or in
the folder FACEDESK_WINE, for the next run.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Final

import assets
import wine_system
from layout import ROOT
from visitor import virtual_screen
from wine_system import DRIVE, HOME, wine

from facedesk.cli.console import tell

_SOURCE: Final = DRIVE / "source"
_CONVERTED: Final = DRIVE / "converted"
_FONTS: Final = "/usr/share/fonts/truetype/dejavu"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", choices=("tests", "executable"))
    assets.add_options(parser)
    options, for_pytest = parser.parse_known_args()
    if missing := [tool for tool in wine_system.TOOLS if not shutil.which(tool)]:
        tell(f"It needs {', '.join(missing)}. {wine_system.GET_TOOLS}")
        return 2
    with virtual_screen() as display:
        tell("Preparing Windows")
        wine_system.prepare(display)
        _install_checkout()
        # Converting takes torch, so Linux does it.
        assets.prepare_models(options, HOME / "models", _CONVERTED)
        statuses = {
            "tests": options.only != "executable" and _test(display, for_pytest),
            "executable": options.only != "tests" and _build(display),
        }
    failed = [name for name, status in statuses.items() if status]
    tell(f"Failed under Wine: {', '.join(failed)}." if failed else "All passed under Wine.")
    return 1 if failed else 0


def _install_checkout() -> None:
    shutil.rmtree(_SOURCE, ignore_errors=True)
    listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (_SOURCE / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, _SOURCE / name)
    wine_system.install("--reinstall-package", "facedesk", _SOURCE)


def _test(display: str, arguments: list[str]) -> int:
    for fixture in ("built-in-models", "recommended-models"):
        shutil.copytree(_CONVERTED, _SOURCE / ".pytest_cache" / "d" / fixture / "converted")
    places = {"FACEDESK_TEST_DATA": str(ROOT.parent / "shared" / "data")} | {
        name: path for name, path in os.environ.items() if name.startswith("FACEDESK_TEST_")
    }
    variables = {name: f"Z:{path}" for name, path in places.items() if Path(path).exists()}
    # Wine hides Qt's variables from Windows programs unless they have this prefix.
    variables["WINEQT_QPA_FONTDIR"] = f"Z:{_FONTS}"
    return wine(display, "python", "-P", "-m", "pytest", *arguments, cwd=_SOURCE, **variables)


def _build(display: str) -> int:
    build = ("packaging/build.py", "--no-installer", "--converted", r"C:\converted")
    return wine(display, "python", *build, cwd=_SOURCE)


if __name__ == "__main__":
    sys.exit(main())
