"""A kiosk on a second screen, a PC that is only an office, and logging out."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from facedesk.core.people.pins import set_pin
from support.desk import ADA, BEN, enrolled, punches, with_admin
from support.qt import answering, button, click, words


def touch(window, text):
    """Press a button through its window, as a finger does, so that a modal dialog can block it."""
    found = button(window, text)
    place = found.mapTo(window, found.rect().center())
    QTest.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)


def test_the_kiosk_stays_up_on_a_second_screen(desk, site, facedesk, request):
    if len(QApplication.screens()) < 2:
        assert "two_screens" not in os.environ["QT_QPA_PLATFORM"]
        return run_with_two_screens(request)
    enrolled(facedesk, ADA, "1", "Ada")
    enrolled(facedesk, BEN, "2", "Ben")
    set_pin(site, "2", "2468")
    pin = with_admin(site)

    def by_pin_while_a_dialog_is_open(dialog):
        kiosk = desk.window.second_screen.kiosk
        for key in ("ID and PIN", "2", "OK", *"2468", "OK"):
            touch(kiosk, key)
            QApplication.processEvents()
        desk.wait_until(lambda: "Ben" in words(kiosk))
        click(dialog, "I do not agree")

    def monday():
        assert desk.window.frameGeometry().height() <= 768
        with answering(lambda dialog: desk.tap(pin), "The other screen"):
            desk.click("Kiosk")
        kiosk = desk.window.second_screen.kiosk
        assert (kiosk.screen().name(), kiosk.isFullScreen()) == ("lobby", True)
        desk.click("People")
        desk.step_up(ADA, 4)
        desk.wait_until(lambda: "Checked in at 09:00\nAda" in words(kiosk))
        assert kiosk.panel.y() > kiosk.stage.geometry().bottom()
        assert "Today" not in words(kiosk)
        assert desk.window.wake_lock.is_held

        desk.click("Enroll")
        desk.step_up(BEN, 4)
        desk.watch(lambda scene: scene.subject, frames=8)
        assert "Use your ID and PIN" in words(kiosk)
        desk.fill("Name", "Cy")
        with answering(by_pin_while_a_dialog_is_open):
            desk.click("One shot")
        desk.show(None)

    def after_a_restart():
        desk.wait_until(lambda: desk.window.second_screen.is_up)
        with answering(lambda dialog: desk.tap(pin), "Close the kiosk"):
            desk.click("Kiosk")
        assert not desk.window.second_screen.is_up
        assert not desk.window.wake_lock.is_held

    desk.run(monday)
    desk.run(after_a_restart)
    assert sorted(punches(site)) == [("1", "in", "face"), ("2", "in", "pin")]
    return None


def run_with_two_screens(request):
    """Qt learns its screens once, so the test runs again in a process that has two."""
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-n0", "-q", f"{__file__}::{request.node.name}"],
        env={**os.environ, "QT_QPA_PLATFORM": "offscreen:configfile=two_screens.json"},
        cwd=Path(__file__).parent,
        capture_output=True,
        encoding="utf-8",
    )
    assert "1 passed" in run.stdout, run.stdout + run.stderr


def test_an_office_loads_no_camera_and_no_networks_until_enroll_needs_them(desk, site):
    desk.camera = desk.camera.with_name("no camera")

    def first_start():
        desk.sees("No camera found")
        desk.click("Use this PC as an office")
        desk.sees("This PC is an office")

    def later():
        desk.sees("This PC is an office")
        with pytest.raises(AssertionError, match="no button"):
            desk.click("Kiosk")
        desk.click("Open Attendance")
        assert "camera" not in words(desk.window)
        assert not desk.window.recognition.isRunning()
        desk.click("Enroll")
        desk.sees("Recognition is ready")
        desk.window.lock.close()
        desk.click("Use it as a desk")
        desk.sees("Today")

    desk.run(first_start)
    desk.run(later)


def test_a_kiosk_stays_awake_and_needs_the_pin_to_close_except_at_logout(desk, site):
    with_admin(site)

    def story():
        desk.wait_until(lambda: desk.window.wake_lock.is_held)
        with answering("Cancel"):
            assert not desk.window.close()
        desk.window.logout.begin()
        with answering():
            assert desk.window.close()

    desk.run(story, "--kiosk")
