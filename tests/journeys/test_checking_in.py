"""Enrolling and checking in by face."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from facedesk.core.desk import Desk
from facedesk.core.store.settings import change_settings
from facedesk.core.vision.camera import CameraStatus
from facedesk.core.vision.quality import Hint
from support.data import evaluation_data
from support.desk import ADA, BEN, STRANGER, enrolled, pause, punches
from support.qt import answering, words

NAME = "<b>Ada</b> & 李娜"


def test_a_person_enrolls_checks_in_and_is_still_known_after_a_restart(desk, site):
    def monday():
        desk.sees("Enroll the first person")
        desk.step_up(ADA)
        desk.enroll(NAME, "007")
        desk.step_away()
        desk.click("Go to check-in")
        desk.step_up(ADA, 4)
        assert f"Checked in at 09:00\n{NAME}" in desk.card()
        assert punches(site) == [("007", "in", "face")]
        desk.sees(f"{NAME} In 09:00")
        desk.sees("CPU")
        labels = desk.stage.card.findChildren(QLabel)
        assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}

        desk.step_away()
        desk.step_up(STRANGER)
        assert "Not recognised" in desk.card()
        desk.step_away()

    def evening():
        desk.sees(f"{NAME} In 09:00")
        desk.step_up(ADA, 6)
        assert "Checked out at 17:30" in desk.card()
        assert "8 h 30 min today" in desk.card()

    desk.run(monday)
    desk.clock.time += timedelta(hours=8, minutes=30)
    desk.run(evening)
    assert punches(site) == [("007", "in", "face"), ("007", "out", "face")]


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_the_same_story_runs_on_a_real_x_server(pytestconfig):
    story = test_a_person_enrolls_checks_in_and_is_still_known_after_a_restart.__name__
    run = subprocess.run(
        ["xvfb-run", "-a", sys.executable, "-m", "pytest", "-q", f"{__file__}::{story}"],
        env={**os.environ, "QT_QPA_PLATFORM": "xcb"},
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert "1 passed" in run.stdout, run.stdout + run.stderr


def test_a_webcam_visit_enrolls_and_another_days_visit_checks_in(desk, site, recommended_models):
    webcam = evaluation_data("webcam")
    desk.folders = replace(desk.folders, models=recommended_models)
    change_settings(site, liveness=True)

    def story():
        desk.click("Enroll")
        desk.fill("Name", "Lin")
        desk.play(webcam / "live/0004/visit1-plain")
        desk.watch(lambda scene: scene.subject)
        with answering("I agree"):
            desk.click("Guided shots")
        desk.wait_until(lambda: len(desk.window.live.enroll.shots.shots) >= 2)
        desk.click("Save")
        desk.sees("Their ID is 1001")
        desk.step_away()
        desk.click("Go to check-in")
        for visit, expected in (
            (min((webcam / "print/0004").iterdir()), "Could not confirm"),
            (webcam / "live/0007/visit2-plain", "Not recognised"),
            (webcam / "live/0004/visit2-plain", "Lin"),
        ):
            assert punches(site) == []
            desk.play(visit)
            assert expected in desk.card()
            desk.step_away()

    desk.run(story)
    assert punches(site) == [("1001", "in", "face")]


def test_the_camera_is_lost_and_comes_back_by_itself(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    away = desk.camera.with_name("unplugged")

    def story():
        desk.watch(lambda scene: True)
        desk.camera.rename(away)
        desk.sees(CameraStatus.MISSING.text)
        away.rename(desk.camera)
        desk.step_up(ADA, 4)
        assert "Ada" in desk.card()

    desk.run(story)


def test_staying_in_view_through_a_restart_makes_one_punch(desk, site, facedesk, monkeypatch):
    monkeypatch.setattr("facedesk.gui.live.reception._PRESENCE_SECONDS", 0)
    enrolled(facedesk, ADA, "1", "Ada")
    desk.step_up(ADA, 4)

    def six_minutes():
        desk.card()
        for _ in range(2):
            desk.clock.time += timedelta(minutes=3)
            desk.watch(lambda scene: scene.present, frames=3)

    desk.run(six_minutes)
    desk.run(six_minutes)
    assert len(punches(site)) == 1


def test_the_card_can_take_a_punch_back_or_turn_it_round(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    desk.step_up(ADA, 4)

    def story():
        desk.card()
        desk.click("Wrong direction")
        assert "Checked out" in desk.card()
        assert punches(site) == [("1", "out", "face")]
        desk.click("That's not me")
        desk.sees("Enter your ID")
        assert punches(site) == []

    desk.run(story)


def test_people_enrolled_and_erased_by_another_process_count_at_once(desk, site, facedesk):
    def story():
        desk.watch(lambda scene: True)
        enrolled(facedesk, BEN, "2", "Ben")
        desk.step_up(BEN, 4)
        desk.sees("Ben In 09:00")
        desk.step_away()
        assert facedesk("people", "erase", "2", "--yes").status == 0
        desk.step_up(BEN, 4)
        assert "Not recognised" in desk.card()
        assert "Ben" not in words(desk.window)

    desk.run(story)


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


def test_a_still_face_is_asked_to_turn_and_is_not_checked_in(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    change_settings(site, liveness=True)
    desk.step_up(ADA, 4)

    def story():
        desk.sees(Hint.TURN_HEAD.text)
        pause(100)

    desk.run(story)
    assert punches(site) == []


def test_a_fault_in_recognition_is_logged_shown_and_recovered_from(
    desk, site, facedesk, monkeypatch
):
    enrolled(facedesk, ADA, "1", "Ada")
    desk.step_up(ADA, 4)

    def story():
        desk.sees("ZeroDivisionError")
        monkeypatch.setattr(Desk, "see", see)
        assert "Ada" in desk.card()

    see = Desk.see
    monkeypatch.setattr(Desk, "see", lambda *_: 1 / 0)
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
