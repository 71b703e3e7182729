"""Enrolling and checking in by face."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from facedesk.core.faces.vision.images import read_photo
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.site.settings import change_settings
from support.data import evaluation_data
from support.desk import ADA, BEN, STRANGER, enrolled, punches
from support.qt import answering
from support.site import id_of
from support.staging import emptied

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
        desk.sees("Recognition is ready")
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
    desk.empty_room = emptied(read_photo(webcam / "live/0004/visit2-plain/029.jpg"))
    desk.show(None)

    def story():
        desk.watch(lambda scene: not scene.faces, frames=20)
        desk.click("Enroll")
        desk.fill("Name", "Lin")
        desk.play(webcam / "live/0004/visit1-plain")
        desk.watch(lambda scene: scene.subject)
        with answering("I agree"):
            desk.click("Guided shots")
        desk.wait_until(lambda: len(desk.window.live.enroll.shots.shots) >= 2)
        desk.click("Save")
        desk.sees("Their ID is FD-")
        desk.step_away()
        desk.click("Go to check-in")
        for visit, expected in (
            (min((webcam / "print/0004").iterdir()), "Could not confirm"),
            (webcam / "live/0007/visit2-plain", "Could not confirm"),  # It shows another room.
            (webcam / "live/0004/visit2-plain", "Lin"),
        ):
            assert punches(site) == []
            desk.play(visit)
            assert expected in desk.card()
            desk.step_away()

    desk.run(story)
    assert punches(site) == [(id_of(site, "Lin"), "in", "face")]


def test_staying_in_view_through_a_restart_makes_one_punch(desk, site, facedesk, monkeypatch):
    monkeypatch.setattr("facedesk.core.checkin.desk._PRESENCE_NOTED_SECONDS", 0)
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
    enrolled(facedesk, BEN, "2", "Ben")
    desk.step_up(ADA, 4)

    def story():
        desk.card()
        desk.click("Wrong direction")
        assert "Checked out" in desk.card()
        assert punches(site) == [("1", "out", "face")]
        desk.click("That's not me")
        desk.sees("Enter your ID")
        assert punches(site) == []

        # The wrong name stays away while the keypad is open, even if the face is seen afresh.
        desk.step_up(BEN, 4)
        desk.watch(lambda scene: scene.present == "2")
        desk.step_up(ADA, 4)
        desk.watch(lambda scene: scene.decision and scene.decision.person == "1")
        desk.wait_until(lambda: not desk.window.context.jobs.busy)
        assert punches(site) == [("2", "in", "face")]

    desk.run(story)


def test_a_still_face_is_asked_to_turn_and_is_not_checked_in(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    change_settings(site, liveness=True)
    desk.step_up(ADA, 4)

    def story():
        desk.sees("Turn your head to your")
        assert "Could not confirm" in desk.card()

    desk.run(story)
    assert punches(site) == []


def test_the_desk_asks_with_large_buttons_laid_out_for_the_persons_language(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    change_settings(site, ask_direction="always")
    desk.step_up(ADA, 4)

    def story():
        assert "Which is it?" in desk.card()
        desk.sees("Ada Seen 09:00")
        desk.click("Arriving")
        desk.sees("Checked in at 09:00")

    def in_arabic():
        assert "Which is it?" not in desk.card()
        assert desk.stage.card.isRightToLeft()

    desk.run(story)
    save_person(site, Person("1", "Ada", language="ar"))
    desk.clock.time += timedelta(hours=3)
    desk.run(in_arabic)
    assert punches(site) == [("1", "in", "face"), ("1", None, "face")]
