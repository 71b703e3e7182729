import shutil
from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings, is_set_up
from facedesk.gui.live.preview import Preview
from facedesk.gui.pages.settings.camera import CameraChoice
from facedesk.gui.shell.upgrading import UpgradeDialog
from facedesk.main import main
from support.cameras import plug_in
from support.desk import ADA, punches
from support.qt import answering, click, fill


def test_set_up_leads_straight_to_the_first_check_in(desk, folders, monkeypatch):
    plug_in(monkeypatch, [])
    with open_store(folders.data) as store:
        change_settings(store, liveness=False, sound=False)
    desk.step_up(ADA)

    def set_up(dialog):
        desk.window = dialog.parent()
        fill(dialog, "Organisation", "Harbour Clinic")
        click(dialog, "Next")
        camera = dialog.findChild(CameraChoice)
        camera.setCurrentIndex(camera.findText("A folder", Qt.MatchFlag.MatchStartsWith))
        camera.activated.emit(camera.currentIndex())
        desk.wait_until(lambda: dialog.findChild(Preview).pictures_shown)
        click(dialog, "Next")
        fill(dialog, "New PIN", "2468")
        fill(dialog, "Once more", "2468")
        click(dialog, "Next")
        click(dialog, "Not now")
        QTimer.singleShot(0, first_person)

    def first_person():
        try:
            dialogs.close()
            desk.enroll("Ada", "1")
            desk.click("Check-in")
            desk.card()
        finally:
            QApplication.exit()

    with ExitStack() as dialogs:
        dialogs.enter_context(answering(set_up, desk.camera))
        assert main(["--data", str(folders.data), "--models", str(folders.models)]) == 0
    with open_store(folders.data) as store:
        assert is_set_up(store)
        assert punches(store) == [("1", "in", "face")]


def test_a_site_of_the_last_release_shows_progress_while_it_is_upgraded(desk, folders, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", folders.data)
    ended = []

    def note_and_close(dialog):
        ended.append(dialog.isVisible())
        QDialog.accept(dialog)

    monkeypatch.setattr(UpgradeDialog, "accept", note_and_close)
    for _ in range(2):
        desk.run(lambda: desk.sees("Today"))
    assert ended == [True]
