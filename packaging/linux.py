"""The Linux downloads: a .deb and a tar.gz."""

import os
import platform
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from layout import DIST, FILES, NOTICES, SUMMARY, VERSION, WORK, BuildFailed, Programs, run

from facedesk.cli.console import tell
from facedesk.core.system.floors import numbers
from facedesk.resources import RESOURCES

BUILDING_TOOLS: Final = ("objdump", "Xvfb", "xdotool")
PACKING_TOOLS: Final = ("dpkg-deb", "dpkg-shlibdeps")
GET_TOOLS: Final = "On Debian or Ubuntu, run: sudo apt install dpkg-dev xdotool xvfb"
APP: Final = DIST / "FaceDesk"
INSTALLED: Final = Programs(Path("/usr/bin/facedesk"), Path("/usr/bin/facedesk"))
LARGEST_DOWNLOAD: Final = 250_000_000
RELEASE_GLIBC: Final = (2, 35)

_CONTROL: Final = """\
Package: facedesk
Version: {version}
Architecture: {architecture}
Maintainer: FaceDesk contributors
Installed-Size: {kilobytes}
Depends: {depends}
Section: misc
Priority: optional
Description: {summary}
 People enroll once in front of a webcam, then check in and out by looking at
 it. Records stay in the user's home folder, and outlive this package.
"""


def programs(app: Path) -> Programs:
    return Programs(app / "facedesk", app / "facedesk")


def check_glibc(release: bool) -> None:
    """The bundled Python needs the builder's glibc, so a release is built on the oldest system."""
    binaries = [
        path for path in APP.rglob("*") if ".so" in path.suffixes or path == programs(APP).command
    ]
    headers = subprocess.run(["objdump", "-p", *binaries], capture_output=True, text=True).stdout
    needed = max(re.findall(r"\bGLIBC_([\d.]+)", headers), key=numbers)
    tell(f"The bundle needs glibc {needed}.")
    if release and numbers(needed) > RELEASE_GLIBC:
        raise BuildFailed("That is too new for a release. Build it on Ubuntu 22.04.")


def package() -> list[Path]:
    """Return the downloads, the installer first."""
    downloads = [_deb(), _tarball()]
    for path in downloads:
        if (size := path.stat().st_size) > LARGEST_DOWNLOAD:
            raise BuildFailed(f"{path.name} has {size:,} bytes; the limit is {LARGEST_DOWNLOAD:,}.")
    return downloads


def install(installer: Path) -> None:
    _apt("install", "--reinstall", installer)


def remove() -> None:
    _apt("purge", "facedesk")


def _apt(*arguments: str | Path) -> None:
    run(
        *(["sudo"] if os.geteuid() else []),
        "apt-get",
        "--yes",
        "-qq",
        "-oDpkg::Use-Pty=0",
        *arguments,
    )


def _tarball() -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
        return member

    path = DIST / f"facedesk-{VERSION}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(APP, APP.name, filter=anonymous)
    return path


def _deb() -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    tree = WORK / "deb"
    shutil.copytree(APP, tree / "opt" / "facedesk", symlinks=True)
    for source, place in (
        (FILES / "facedesk.desktop", "applications/facedesk.desktop"),
        (RESOURCES / "icon.svg", "icons/hicolor/scalable/apps/facedesk.svg"),
        (NOTICES, "doc/facedesk/copyright"),
    ):
        target = tree / "usr" / "share" / place
        target.parent.mkdir(parents=True)
        shutil.copyfile(source, target)
    (tree / "usr" / "bin").mkdir()
    (tree / "usr" / "bin" / "facedesk").symlink_to("/opt/facedesk/facedesk")
    files = [path for path in APP.rglob("*") if path.is_file() and not path.is_symlink()]
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN" / "control").write_text(
        _CONTROL.format(
            version=VERSION,
            architecture=architecture,
            kilobytes=sum(path.stat().st_size for path in files) // 1024,
            depends=_system_libraries(files),
            summary=SUMMARY,
        )
    )
    run("chmod", "-R", "u=rwX,go=rX", tree)
    path = DIST / f"facedesk_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", tree, path)
    return path


def _system_libraries(files: list[Path]) -> str:
    """Return the packages that the bundle links to. One that is missing here fails the build."""
    libraries = [path for path in files if ".so" in path.suffixes]
    with TemporaryDirectory() as folder:
        # dpkg-shlibdeps works only inside a source package, though an empty one will do.
        Path(folder, "debian").mkdir()
        Path(folder, "debian", "control").touch()
        answer = subprocess.run(
            [
                *("dpkg-shlibdeps", "-O", "--ignore-missing-info", "--warnings=0"),
                *{f"-l{path.parent}" for path in libraries},
                programs(APP).command,
                *libraries,
            ],
            cwd=folder,
            capture_output=True,
            text=True,
        )
    if answer.returncode:
        raise BuildFailed(f"The bundle needs libraries that this system lacks:\n{answer.stderr}")
    return answer.stdout.strip().removeprefix("shlibs:Depends=")
