"""A scan is a scan on every screen, and under every keyboard layout."""

import shutil

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from facedesk.core.people.pins import set_badge
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from support.desk import punches, with_admin
from support.qt import answering, press_keys, visible


@pytest.fixture(autouse=True)
def bo(desk, site):
    shutil.rmtree(desk.camera)
    save_person(site, Person("5", "Bo"))
    set_badge(site, "5", "a77")


@pytest.mark.parametrize("place", ["Visitor", "ID and PIN", "Enroll", "People"])
def test_a_scan_never_reaches_the_field_that_has_the_focus(desk, site, place):
    def story():
        desk.click(place)
        field = visible(desk.window, QLineEdit)[0]
        field.setFocus()
        seen = []
        field.textChanged.connect(seen.append)
        desk.scan("b88")
        desk.sees("Badge not accepted")
        desk.scan("a77")
        desk.sees("Checked in at 09:00\nBo")
        assert not any(seen)

    desk.run(story)
    assert punches(site) == [("5", "in", "badge")]


def test_what_a_hand_types_arrives_whole_and_in_order(desk):
    def story():
        desk.click("Visitor")
        press_keys(desk.window.windowHandle(), "Jo Li", gap=120)
        press_keys(desk.window.windowHandle(), "Ada", gap=60)
        assert "Jo Li\nHere to see Ada" in desk.card()

    desk.run(story)


def test_a_badge_given_under_one_layout_is_read_under_another(desk, site):
    set_badge(site, "5", "qèè")  # As the release stored a scan of "a77" on a French PC.

    def story():
        desk.click("Enroll")
        desk.fill("Name", "Yan")
        desk.window.live.enroll.form.badge.setFocus()
        desk.scan("w&é", positions="z12")
        desk.click("Save")
        desk.sees("Yan is enrolled")
        desk.click("Go to check-in")
        desk.scan("я12", positions="z12")
        desk.sees("Yan In 09:00")
        desk.scan("qèè", positions="a77")
        desk.sees("Bo In 09:00")

    desk.run(story)


def test_neither_scans_nor_the_keypad_keep_an_operator_signed_in(desk, site):
    pin = with_admin(site)

    def scan_and_then_type_quickly(dialog):
        desk.scan("a77")
        desk.wait_until(lambda: punches(site))
        assert not dialog.problem.text()
        desk.scan(pin)

    def story():
        idle = desk.window.lock.findChild(QTimer)
        with answering(scan_and_then_type_quickly):
            desk.click("Admin")
        idle.start(77_000)
        desk.scan("a77")
        press_keys(desk.window.windowHandle(), "5", gap=200)
        desk.sees("Enter your PIN")
        assert idle.interval() == 77_000
        desk.click("People")
        idle.start(77_000)
        desk.scan("a77")
        desk.sees("Already in")
        assert idle.interval() == 77_000
        press_keys(desk.window.windowHandle(), "B", gap=200)
        assert idle.interval() != 77_000

    desk.run(story, "--kiosk")
