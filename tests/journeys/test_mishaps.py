"""What the desk does when something around it goes wrong."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.samples import sample_photos
from facedesk.core.people.pins import set_pin
from facedesk.core.site.keys import face_key_folder
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import DATABASE_NAME
from support.desk import ADA, BEN, enrolled, launch, punches
from support.qt import answering, words
from support.site import wreck_table


def test_the_camera_is_lost_and_comes_back_by_itself(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    away = desk.camera.with_name("unplugged")

    def story():
        desk.sees("Look at the camera to check in or out")
        desk.camera.rename(away)
        desk.sees("No camera found")
        desk.sees("Use your ID and PIN, or your badge")
        away.rename(desk.camera)
        desk.step_up(ADA, 4)
        assert "Ada" in desk.card()

    desk.run(story, "--kiosk")


def test_a_punch_that_cannot_be_saved_says_not_recorded(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    site.db.execute(
        "CREATE TRIGGER fault BEFORE INSERT ON punches BEGIN SELECT RAISE(ABORT, 'fault'); END"
    )
    desk.step_up(ADA, 4)

    def story():
        assert "NOT recorded" in desk.card()
        assert "Ada" not in desk.card()
        site.db.execute("DROP TRIGGER fault")
        desk.click("Try again")
        assert "Checked in" in desk.card()

    desk.run(story)
    assert len(punches(site)) == 1


def test_a_fault_in_recognition_is_logged_shown_and_recovered_from(
    desk, site, facedesk, monkeypatch
):
    enrolled(facedesk, ADA, "1", "Ada")
    desk.step_up(ADA, 4)

    def story():
        desk.sees("ZeroDivisionError")
        monkeypatch.setattr(Pipeline, "see", see)
        assert "Ada" in desk.card()

    see = Pipeline.see
    monkeypatch.setattr(Pipeline, "see", lambda *_: 1 / 0)
    desk.run(story)
    assert "ZeroDivisionError" in (site.folder / "logs" / "facedesk.log").read_text()


def test_the_picture_keeps_moving_while_recognition_is_stuck(desk, site):
    def story():
        desk.watch(lambda scene: True)
        stuck, freed = Event(), Event()
        desk.window.recognition.ask(lambda _: (stuck.set(), freed.wait()), id, id)
        try:
            desk.wait_until(stuck.is_set)
            shown = desk.stage.pictures_shown
            desk.wait_until(lambda: desk.stage.pictures_shown > shown + 4)
        finally:
            freed.set()

    desk.run(story)


def test_the_command_line_enrolls_and_erases_while_the_desk_takes_punches(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    ben = (*sample_photos(BEN)[:3], "--id", "2", "--name", "Ben", "--consent", "On file")

    def story():
        with ThreadPoolExecutor() as pool:
            enrolling = pool.submit(launch, desk.folders, "enroll", *ben)
            desk.step_up(ADA, 4)
            desk.sees("Ada In 09:00")
            desk.step_away()
            desk.wait_until(enrolling.done)
        assert enrolling.result().returncode == 0
        desk.step_up(BEN, 4)
        desk.sees("Ben In 09:00")
        desk.step_away()
        assert launch(desk.folders, "people", "erase", "2", "--yes").returncode == 0
        desk.step_up(BEN, 4)
        assert "Not recognised" in desk.card()
        desk.wait_until(lambda: "Ben" not in words(desk.window))

    desk.run(story)
    assert punches(site) == [("1", "in", "face")]


def test_with_the_key_lost_pins_go_on_until_it_is_back(desk, site, facedesk, tmp_path):
    enrolled(facedesk, ADA, "1", "Ada")
    enrolled(facedesk, BEN, "2", "Ben")
    set_pin(site, "1", "2468")
    keys = shutil.move(face_key_folder(), tmp_path / "keys")

    def story():
        desk.sees("In Settings, Backups, take the key from a portable backup")
        desk.sees("Please use your PIN or badge")
        desk.use_pin("1", "2468")
        desk.sees("Ada In 09:00")
        shutil.move(keys, face_key_folder())
        desk.step_up(BEN, 4)
        desk.sees("Ben In 09:00")

    desk.run(story)


def test_damage_is_announced_and_the_next_start_restores_the_backup(desk, site, facedesk):
    data = desk.folders.data
    enrolled(facedesk, ADA, "1", "Ada")
    make_backup(data, "daily")
    site.close()

    def damaged():
        desk.watch(lambda scene: True)
        wreck_table(data / DATABASE_NAME, "punches")
        desk.step_up(ADA, 4)
        assert "NOT recorded" in desk.card()
        assert "Start FaceDesk again" in desk.card()

    desk.run(damaged)
    with answering("Repair", "OK"):
        desk.run(lambda: desk.sees("Ada In 09:00"))
    assert (data / "damaged-1" / DATABASE_NAME).exists()
    with open_store(data) as store:
        assert punches(store) == [("1", "in", "face")]
