# PyInstaller's recipe for every system. build.py prepares what it needs, and then runs it.

import os
import sys

sys.path.insert(0, SPECPATH)

import contents
import licences
from layout import FILES, ICON, MODELS, NOTICES, VERSION
from PyInstaller.utils.hooks import copy_metadata

from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.system.floors import MACOS

gpu = "--gpu" in sys.argv

found = Analysis(
    ["launch.py"],
    datas=[*contents.data_files(gpu), *copy_metadata("facedesk"), *copy_metadata("holidays")],
    hiddenimports=contents.hidden_imports(),
    # Their licence lets users replace them, so they stay plain files.
    module_collection_mode=dict.fromkeys(("psycopg", "psycopg_binary"), "py"),
    excludes=contents.excluded_modules(gpu),
)
if sys.platform == "linux":
    # Graphics, fonts and TLS must match the system, and get its updates. The store needs a
    # recent SQLite.
    found.exclude_system_libraries(["libsqlite3*"])
binaries = [entry for entry in found.binaries if contents.is_wanted(entry[0])]
datas = [entry for entry in found.datas if contents.is_wanted(entry[0])]

packages = licences.owners(source for _, source, _ in [*found.pure, *binaries, *datas])
models = [m for m in CATALOGUE.values() if m.built_in or (MODELS / m.name).exists()]
NOTICES.write_text(licences.notices(packages, models), "utf-8")
datas.append((NOTICES.name, str(NOTICES), "DATA"))

modules = PYZ(found.pure)


def program(name, **options):
    # In UTF-8 mode, no library's text depends on Windows' code page.
    return EXE(
        modules,
        found.scripts,
        [("X utf8", None, "OPTION")],
        name=name,
        exclude_binaries=True,
        upx=False,
        **options,
    )


if sys.platform == "win32":
    from windows import version_resource

    # Windows decides by the file whether a program has a console, so there are two.
    programs = [
        program(name, console=console, icon=str(ICON), version=version_resource(name))
        for name, console in (("FaceDesk", False), ("facedesk-cli", True))
    ]
elif sys.platform == "darwin":
    programs = [
        program(
            "FaceDesk",
            console=False,
            target_arch="arm64",
            codesign_identity=os.environ.get("CODESIGN_IDENTITY"),
            entitlements_file=str(FILES / "entitlements.plist"),
        )
    ]
else:
    programs = [program("facedesk")]

folder = COLLECT(*programs, binaries, datas, name="FaceDesk", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="FaceDesk.app",
        icon=str(ICON.with_suffix(".icns")),
        bundle_identifier="org.facedesk.FaceDesk",
        version=VERSION,
        info_plist={
            "CFBundleVersion": VERSION,
            "LSMinimumSystemVersion": ".".join(map(str, MACOS)),
            "LSApplicationCategoryType": "public.app-category.business",
            "NSCameraUsageDescription": "FaceDesk uses the camera to enroll people and check "
            "them in. Pictures stay on this Mac.",
            "NSLocalNetworkUsageDescription": "FaceDesk connects to a network camera, a hub or a "
            "backup folder if you name one.",
        },
    )
