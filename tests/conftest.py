"""Fixtures for every test. No test touches the user's own folders or keyring."""

import json
import os
from dataclasses import dataclass
from importlib.util import find_spec

import pytest
from hypothesis import settings

from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.faces.networks.weights import install, is_installed
from facedesk.core.system.folders import Folders
from facedesk.core.system.language import use_language
from facedesk.core.system.progress import unwatched
from facedesk.main import main
from support.models import SOURCES, model_source
from support.systems import move_home

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


if find_spec("torch") is None:
    pytest_plugins = ["support.without_torch"]


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """The home of fixtures that outlive one test."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_home(monkeypatch, tmp_path_factory.mktemp("home"))
        for name in ("FACEDESK_DATA", "FACEDESK_MODELS", "FACEDESK_PASSPHRASE"):
            monkeypatch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    return move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def english():
    """Opening a site sets the language for the whole process."""
    use_language("en")


@pytest.fixture(scope="session")
def built_in_models(pytestconfig):
    """A models folder with nothing added. Its conversions are kept between runs."""
    return pytestconfig.cache.mkdir("built-in-models")


@pytest.fixture(scope="session")
def recommended_models(pytestconfig):
    """A models folder with EdgeFace, FaceNet and minifasnet, which tests must leave as it is."""
    models = pytestconfig.cache.mkdir("recommended-models")
    for name in SOURCES:
        if not is_installed(models, name):
            install(models, CATALOGUE[name], model_source(name), unwatched)
    return models


@pytest.fixture
def folders(tmp_path, built_in_models):
    return Folders(tmp_path / "data", built_in_models)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def facedesk(folders, capsys):
    """Run a command through the real entry point, on this test's folders."""

    def run(*arguments):
        status = main(
            ["--data", str(folders.data), "--models", str(folders.models), *map(str, arguments)]
        )
        return Result(status, *capsys.readouterr())

    return run
