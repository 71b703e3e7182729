"""The kiosk, the admin PIN, and starting up."""

import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from facedesk.core.people.operators import set_admin_pin
from facedesk.core.site.keys import face_key_folder
from facedesk.gui.live.preview import Preview
from facedesk.gui.services.display import NO_DISPLAY
from facedesk.gui.shell.lock import Lock
from support.desk import ADA, enrolled, launch
from support.qt import answering, click, fill, words

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux can lack a display")


def test_the_kiosk_shows_no_roster_until_the_admin_pin_and_relocks(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    set_admin_pin(site, "9274")
    desk.step_up(ADA, 4)

    def wrong_then_right(dialog):
        desk.tap("1111")
        desk.wait_until(lambda: "not the PIN of Admin" in words(dialog))
        desk.tap("9274")

    def story():
        window = desk.window
        assert "Ada" in desk.card()
        desk.step_away()
        assert window.isFullScreen()
        assert "Ada" not in words(window)
        with pytest.raises(AssertionError, match="no button"):
            desk.click("People")
        with answering("Cancel"):
            assert not window.close()

        with answering(wrong_then_right):
            desk.click("Admin")
        desk.sees("Ada In 09:00")
        desk.click("Enroll")
        desk.fill("Name", "Half typed")
        desk.click("People")
        window.lock.findChild(QTimer).start(0)
        desk.wait_until(lambda: "Welcome" in words(window))
        assert "Ada" not in words(window)
        assert window.live.enroll.form.name.text() == ""

    desk.run(story, "--kiosk")


def test_relocking_closes_a_dialog_that_was_left_open(desk, site):
    set_admin_pin(site, "9274")

    def story():
        with answering("Cancel"):
            desk.click("Attendance")
        assert "Arrivals" not in words(desk.window)
        with answering(lambda dialog: desk.tap("9274")):
            desk.click("Enroll")
        desk.fill("Name", "Ada")
        idle = desk.window.findChild(Lock).findChild(QTimer)
        assert idle.interval() == 1000 * desk.window.context.settings.relock_seconds
        with answering(lambda dialog: idle.start(0)):
            desk.click("One shot")
        assert QApplication.activeModalWidget() is None
        desk.sees("Today")

    desk.run(story)


def test_a_kiosk_with_no_admin_pin_lets_nobody_in(desk, site):
    def story():
        with answering("OK") as said:
            desk.click("Admin")
        assert "no admin PIN" in said[0]
        assert "Today" not in words(desk.window)

    desk.run(story, "--kiosk")


def test_a_second_launch_raises_the_first_and_ends(desk, site, folders):
    def story():
        desk.window.showMinimized()
        assert launch(folders, QT_QPA_PLATFORM="offscreen").returncode == 0
        desk.wait_until(lambda: not desk.window.isMinimized())

    desk.run(story)


def test_set_up_shows_the_camera_given_for_one_run_and_does_not_keep_it(desk):
    def story():
        setup = QApplication.activeModalWidget()
        assert setup.windowTitle() == "Set up FaceDesk"
        fill(setup, "Organisation", "Harbour Clinic")
        click(setup, "Next")
        desk.wait_until(lambda: setup.findChild(Preview).pictures_shown)
        click(setup, "Next")
        assert "Choose an admin PIN" in words(setup)
        assert desk.window.context.settings.camera == ""
        setup.reject()

    desk.run(story)


def test_a_site_enrolled_from_the_command_line_goes_straight_to_checking_in(
    desk, facedesk, folders, monkeypatch
):
    monkeypatch.setattr("facedesk.gui.shell.lifetime._FIRST_UPKEEP_MS", 0)
    enrolled(facedesk, ADA, "1", "Ada")
    facedesk("config", "set", "liveness", "false")
    desk.step_up(ADA, 4)

    def story():
        assert QApplication.activeModalWidget() is None
        assert "Ada" in desk.card()
        desk.wait_until(lambda: list(folders.data.glob("backups/*.db")))

    desk.run(story)


@only_linux
def test_with_no_display_one_line_says_what_to_do(folders):
    run = launch(folders)
    assert (run.returncode, run.stderr) == (2, f"facedesk: {NO_DISPLAY}\n")


@only_linux
@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-icccm.so.4"])
def test_a_library_that_will_not_load_is_named_in_one_line(folders, tmp_path, library):
    (tmp_path / library).touch()
    run = launch(folders, LD_LIBRARY_PATH=str(tmp_path), DISPLAY="none")
    assert run.returncode == 2
    assert run.stderr.count("\n") == 1
    assert f"{library} is missing or damaged" in run.stderr


@only_linux
def test_the_demo_runs_to_its_end_with_no_display_and_leaves_nothing(folders, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    run = launch(folders, "demo", "--screenshot", tmp_path / "demo.png", TMPDIR=str(scratch))
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.count("checked in at") == 5
    assert run.stdout.count("A stranger steps up. Not recognised") == 2
    assert "Maya Lindqvist: checked out at 17:31" in run.stdout
    assert "Daniel Okafor: checked out at 12:30" in run.stdout
    assert "The period is closed" in run.stdout
    assert QImage(tmp_path / "demo.png").width() >= 1000
    assert not [
        *scratch.glob("facedesk*"),
        *face_key_folder().glob("*"),
        *folders.data.glob("*.db"),
    ]
