"""Build FaceDesk's executable and its downloads into dist/, and prove that they work."""

import argparse
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import assets
import licences
import smoke
from layout import DIST, MODELS, ROOT, WORK, BuildFailed, run
from visitor import new_visitor

from facedesk.cli.console import tell
from facedesk.core.system.errors import UserError
from facedesk.gui.services.display import check_display

if sys.platform == "win32":
    import windows as system
elif sys.platform == "darwin":
    import macos as system
else:
    import linux as system


def build(options: argparse.Namespace) -> None:
    packing = not (options.no_installer or options.gpu)
    tools = (*system.BUILDING_TOOLS, *(system.PACKING_TOOLS if packing else ()))
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        raise BuildFailed(f"It needs {', '.join(missing)}. {system.GET_TOOLS}")
    check_display()
    if options.install and system.INSTALLED.command.exists():
        raise BuildFailed("FaceDesk is installed here, and --install would remove it.")
    # What is built must be readable by every user, whoever builds it.
    os.umask(0o022)
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)

    if options.converted:
        shutil.copytree(options.converted, MODELS)
    else:
        tell("Converting the models")
        assets.prepare_models(options, WORK / "added", MODELS)
    added = [name for name in assets.BUNDLED if (MODELS / name).exists()]
    if options.release and added != assets.BUNDLED:
        raise BuildFailed(f"A release needs all of these: {', '.join(assets.BUNDLED)}.")
    assets.draw_icons()

    tell("Bundling")
    run(
        *(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"),
        *("--distpath", DIST, "--workpath", WORK, ROOT / "packaging" / "facedesk.spec"),
        *(["--", "--gpu"] if options.gpu else []),
        cwd=WORK,
    )
    licences.refuse_gpl(system.APP)
    if sys.platform == "linux":
        system.check_glibc(options.release)

    tell("Trying a moved copy")
    with new_visitor() as visitor:
        moved = visitor.home / "José 李" / system.APP.name
        shutil.copytree(system.APP, moved, symlinks=True)
        smoke.prove(visitor, system.programs(moved), added, options.gpu)
    print(system.APP)
    if not packing:
        return

    tell("Packing")
    downloads = system.package()
    if options.install:
        tell("Trying the installer")
        _try_installer(downloads[0], added)
    for path in downloads:
        print(f"{path}  {path.stat().st_size / 1e6:.0f} MB")


def _try_installer(installer: Path, models: list[str]) -> None:
    with new_visitor() as visitor:
        system.install(installer)
        try:
            upgrade = partial(system.install, installer)
            smoke.prove(visitor, system.INSTALLED, models, gpu=False, between_starts=upgrade)
            before = visitor.files()
        finally:
            system.remove()
        smoke.expect(not system.INSTALLED.command.exists(), "removal left the program behind")
        smoke.expect(visitor.files() == before, "removal changed the user's files")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    flag = partial(parser.add_argument, action="store_true")
    assets.add_options(parser)
    parser.add_argument(
        "--converted", type=Path, metavar="FOLDER", help="take an earlier build's converted models"
    )
    flag("--release", help="fail unless every model goes in, and it runs on the oldest systems")
    ending = partial(parser.add_mutually_exclusive_group().add_argument, action="store_true")
    ending("--no-installer", help="make the folder only")
    ending("--gpu", help="make the folder only, with torch for graphics cards and training")
    ending("--install", help="also install it on this computer, try it, upgrade it and remove it")
    try:
        build(parser.parse_args())
    except (BuildFailed, UserError, subprocess.SubprocessError) as error:
        tell(f"The build failed. {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
