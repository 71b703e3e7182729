"""The wheel holds all of FaceDesk and nothing else, and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from zipfile import ZipFile

import pytest

from facedesk.core.faces.samples import sample_photos
from support.scenes import ADA, BEN, STRANGER

SHIPPED = ("cli", "core", "gui", "resources")


@pytest.fixture(scope="module")
def source(pytestconfig, tmp_path_factory):
    """A copy of the checkout, because building writes beside the source."""
    ignore = shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "venv")
    copy = tmp_path_factory.mktemp("checkout") / "source"
    return shutil.copytree(pytestconfig.rootpath, copy, ignore=ignore)


@pytest.fixture(scope="module")
def unpacked(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=source, check=True)
    with ZipFile(*source.glob("dist/*.whl")) as wheel:
        wheel.extractall(folder)
    return folder


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_every_module_and_resource_and_nothing_else(source, unpacked):
    shipped = {f"{top}/{name}" for top in SHIPPED for name in files(source / top)} | {"main.py"}
    packed = {name for name in files(unpacked) if ".dist-info/" not in name}
    assert packed == {f"facedesk/{name}" for name in shipped if "__pycache__" not in name}


def test_the_wheels_command_enrolls_and_identifies_outside_the_checkout(
    unpacked, folders, tmp_path
):
    (wheel,) = distributions(path=[str(unpacked)])
    entry = wheel.entry_points["facedesk"]
    script = f"from {entry.module} import {entry.attr} as main; raise SystemExit(main())"
    path = os.pathsep.join([str(unpacked), *map(sysconfig.get_path, ("purelib", "platlib"))])

    def facedesk(*arguments):
        # -S leaves out the .pth files, through which the checkout would fill any gap.
        command = [sys.executable, "-S", "-B", "-c", script, "--json", "--models", folders.models]
        printed = subprocess.check_output(
            [*command, "--data", folders.data, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": path},
        )
        return [json.loads(line)["person"] for line in printed.splitlines()]

    for name, person in (("ada", ADA), ("ben", BEN)):
        shutil.copy(sample_photos(person)[0], tmp_path / f"{name}.pgm")
    assert facedesk("enroll", ".", "--consent", "on paper") == ["ada", "ben"]
    photos = [sample_photos(person)[3] for person in (BEN, STRANGER, ADA)]
    assert facedesk("identify", *photos) == ["ben", None, "ada"]
