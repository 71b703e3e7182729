"""The Linux downloads: a .deb and a tar.gz."""

import os
import platform
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from layout import DIST, FILES, NOTICES, SUMMARY, VERSION, WORK, BuildFailed, Programs, run

from facedesk.resources import RESOURCES

TOOLS: Final = ("dpkg-deb", "dpkg-shlibdeps", "objdump", "unshare", "Xvfb", "xdotool")
APP: Final = DIST / "FaceDesk"
INSTALLED: Final = Programs(Path("/usr/bin/facedesk"), Path("/usr/bin/facedesk"))
LARGEST_DOWNLOAD: Final = 250_000_000

_CONTROL: Final = """\
Package: {name}
Version: {version}
Architecture: {architecture}
Maintainer: FaceDesk contributors
Installed-Size: {kilobytes}
Depends: {depends}
Conflicts: {other}
Replaces: {other}
Section: misc
Priority: optional
Description: {summary}
 People enroll once in front of a webcam, then check in and out by looking at
 it. Records stay in the user's home folder, and outlive this package.
"""


def programs(app: Path) -> Programs:
    return Programs(app / "facedesk", app / "facedesk")


def package(name: str) -> list[Path]:
    """Return the downloads, the installer first."""
    # The models were written owner-only, and here they will belong to root.
    run("chmod", "-R", "u=rwX,go=rX", APP)
    downloads = [_deb(name), _tarball(name)]
    for path in downloads:
        if name == "facedesk" and (size := path.stat().st_size) > LARGEST_DOWNLOAD:
            raise BuildFailed(f"{path.name} has {size:,} bytes; the limit is {LARGEST_DOWNLOAD:,}.")
    return downloads


def install(installer: Path) -> None:
    _apt("install", "--reinstall", installer)


def remove(name: str) -> None:
    _apt("purge", name)


def _apt(*arguments: str | Path) -> None:
    run(*(["sudo"] if os.geteuid() else []), "apt-get", "--yes", "-qq", *arguments)


def _tarball(name: str) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
        return member

    path = DIST / f"{name}-{VERSION}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(APP, APP.name, filter=anonymous)
    return path


def _deb(name: str) -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    tree = WORK / "deb"
    shutil.copytree(APP, tree / "opt" / "facedesk", symlinks=True)
    for source, place in (
        (FILES / "facedesk.desktop", "applications/facedesk.desktop"),
        (RESOURCES / "icon.svg", "icons/hicolor/scalable/apps/facedesk.svg"),
        (NOTICES, f"doc/{name}/copyright"),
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
            name=name,
            version=VERSION,
            architecture=architecture,
            kilobytes=sum(path.stat().st_size for path in files) // 1024,
            depends=_system_libraries(files),
            other="facedesk-gpu" if name == "facedesk" else "facedesk",
            summary=SUMMARY,
        )
    )
    run("chmod", "-R", "u=rwX,go=rX", tree)
    path = DIST / f"{name}_{VERSION}_{architecture}.deb"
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
