import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.faces.networks.weights import is_installed
from facedesk.core.people.operators import set_admin_pin
from facedesk.core.site.settings import is_set_up
from facedesk.core.system.folders import Folders
from facedesk.gui.live.preview import Preview
from facedesk.gui.pages.common.fields import ZoneChoice
from facedesk.gui.pages.settings.model_list import ModelList
from facedesk.gui.shell.setup import SetupDialog, run_setup
from support.cameras import Webcam, plug_in
from support.data import evaluation_data
from support.makers import makers_site
from support.operators import check_admin_pin
from support.qt import answering, click, fill, visible, wait_until_saved, words
from support.systems import needs_torch

PHOTO_CHECK = CATALOGUE["minifasnet"]


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path / "data", tmp_path / "models")


@pytest.fixture(autouse=True)
def webcams(monkeypatch):
    plugged = []
    plug_in(monkeypatch, plugged)
    return plugged


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    (tmp_path / "served").mkdir()
    with makers_site(monkeypatch, tmp_path / "served") as site:
        yield site


@pytest.fixture
def weights():
    return evaluation_data("../models/minifasnet").resolve()


@pytest.fixture
def setup(qtbot, context, webcams):
    dialog = SetupDialog(None, context)
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def name_site(dialog):
    fill(dialog, "Organisation", "José 李 & Co")
    click(dialog, "Next")


def reach_models(dialog):
    name_site(dialog)
    click(dialog, "Next")
    fill(dialog, "New PIN", "2468")
    fill(dialog, "Once more", "2468")
    click(dialog, "Next")


def finish(qtbot, context):
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=120_000)


def test_a_site_is_set_up_by_keyboard_alone_and_without_the_network(
    qtbot, context, store, webcams, site
):
    webcams.append(Webcam("Lobby", 0))

    def type_and_go(dialog, *entries):
        for number, entry in enumerate(entries):
            if number:
                QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
            QTest.keyClicks(dialog.focusWidget(), entry)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
        wait_until_saved(dialog)

    def follow(dialog):
        type_and_go(dialog, "Harbour Clinic", "australia/brisbane")
        qtbot.waitUntil(lambda: dialog.findChild(Preview).pictures_shown > 2)
        type_and_go(dialog)
        type_and_go(dialog, "2468", "2468")
        assert webcams[0].released == webcams[0].opened
        click(dialog, "Not now")

    with answering(follow):
        assert run_setup(None, context)
    settings = context.settings
    assert (settings.organisation, settings.camera) == ("Harbour Clinic", "Lobby")
    assert settings.timezone == "Australia/Brisbane"
    check_admin_pin(store, "2468", context.now())
    assert is_set_up(context.store)
    assert site.requests == []


def test_the_time_zone_is_offered_with_its_time_and_a_wrong_one_stops_the_step(setup):
    [zone] = visible(setup, ZoneChoice)
    assert zone.currentText() == "UTC"
    zone.setEditText("Asia/Kolkata")
    assert "It is 14:30 there now." in words(setup)
    click(setup, "Next")
    assert "name is missing" in words(setup)
    zone.setEditText("Atlantis")
    name_site(setup)
    assert "not a time zone" in words(setup)


def test_with_no_camera_set_up_says_so_and_goes_on(qtbot, setup):
    name_site(setup)
    qtbot.waitUntil(lambda: "No camera found" in words(setup))
    click(setup, "Next")
    assert "Choose an admin PIN" in words(setup)


def test_closing_early_keeps_what_was_entered_and_frees_the_camera(qtbot, context, webcams):
    webcams.append(Webcam("Lobby", 0))

    def leave(dialog):
        name_site(dialog)
        qtbot.waitUntil(lambda: webcams[0].opened == 1)
        dialog.close()

    with answering(leave):
        assert not run_setup(None, context)
    assert context.settings.organisation == "José 李 & Co"
    assert not is_set_up(context.store)
    assert webcams[0].released == 1


def test_set_up_never_lets_a_passer_by_replace_the_admin_pin(qtbot, context, store):
    set_admin_pin(store, "2468")
    with answering():
        run_setup(None, context)
    finish(qtbot, context)
    assert is_set_up(context.store)


@needs_torch
def test_offline_it_says_so_plainly_and_offers_to_finish(qtbot, setup, context, site):
    site.online = False
    reach_models(setup)
    click(setup, "Download all (7 MB)")
    finish(qtbot, context)
    assert "FaceDesk works without it" in words(setup)
    click(setup, "Finish")
    assert setup.result() == setup.DialogCode.Accepted


@needs_torch
def test_a_cancelled_download_leaves_nothing_behind(qtbot, setup, context, site, tmp_path):
    (tmp_path / "served" / CATALOGUE["edgeface"].files[0].name).write_bytes(bytes(10**6))
    site.open.clear()
    reach_models(setup)
    click(setup, "Download all (7 MB)")
    qtbot.waitUntil(lambda: bool(site.requests), timeout=60_000)
    click(QApplication.activeModalWidget(), "Cancel")
    site.open.set()
    finish(qtbot, context)
    assert "Stopped" in words(setup)
    assert len(site.requests) == 1
    assert not list(context.folders.models.rglob("*.p*"))


def test_a_file_that_is_no_model_is_refused(qtbot, setup, context, tmp_path):
    (tmp_path / "notes.pt").write_text("not a model")
    reach_models(setup)
    with answering(tmp_path / "notes.pt"):
        click(setup, "Add the EdgeFace encoder from a file")
    finish(qtbot, context)
    assert not is_installed(context.folders.models, "edgeface")
    assert setup.findChild(ModelList).news.property("tone") == "warn"


@needs_torch
@pytest.mark.parametrize("way", ["download", "file"])
def test_a_model_is_added(qtbot, setup, context, site, weights, tmp_path, way):
    for file in PHOTO_CHECK.files:
        shutil.copyfile(weights / file.name, tmp_path / "served" / file.name)
    reach_models(setup)
    if way == "download":
        click(setup, "Download the Photo-attack check")
    else:
        with answering(tmp_path / "served" / PHOTO_CHECK.files[0].name):
            click(setup, "Add the Photo-attack check from a file")
    finish(qtbot, context)
    assert is_installed(context.folders.models, "minifasnet")
    qtbot.waitUntil(lambda: "Installed" in words(setup))
    assert len(site.requests) == (2 if way == "download" else 0)
