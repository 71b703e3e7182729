"""PINs, badges, visitors, and the PIN as a second factor."""

import shutil

import pytest

from facedesk.core.faces.face_data import count_faces, mark_look_alikes
from facedesk.core.people.pins import set_badge, set_pin
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.site.settings import change_settings
from facedesk.core.store.visitors import visitors_on_site
from support.desk import ADA, BEN, STRANGER, enrolled, punches
from support.qt import press_keys, words
from support.site import id_of


@pytest.fixture
def ada(site, facedesk):
    enrolled(facedesk, ADA, "1", "Ada")
    set_pin(site, "1", "2468")


def test_pin_and_badge_are_given_and_used_with_no_camera(desk, site):
    shutil.rmtree(desk.camera)

    def story():
        desk.sees("No camera found")
        for name, field, secret in (
            ("Pia", "PIN (optional)", "2468"),
            ("Bo", "Badge (scan it)", "a77"),
        ):
            desk.click("Enroll")
            desk.click("PIN or badge only")
            desk.fill("Name", name)
            desk.fill(field, secret)
            desk.click("Save")
            desk.sees(f"{name} is enrolled")
            desk.click("Go to check-in")
        desk.use_pin(id_of(site, "Pia").removeprefix("FD-"), "2468")
        assert "Pia" in desk.card()
        desk.scan("a77")
        desk.sees("Bo In 09:00")
        desk.scan("b88")
        desk.sees("Badge not accepted")

    desk.run(story)
    assert set(punches(site)) == {
        (id_of(site, "Pia"), "in", "pin"),
        (id_of(site, "Bo"), "in", "badge"),
    }
    assert count_faces(site) == 0


def test_wrong_pins_are_slowed(desk, site):
    save_person(site, Person("5", "Pia"))
    set_pin(site, "5", "2468")

    def story():
        desk.click("ID and PIN")
        for pin, answer in (*[("1111", "do not match")] * 3, ("2468", "Too many wrong tries")):
            desk.tap("5")
            desk.tap(pin)
            desk.sees(answer)

    desk.run(story)
    assert punches(site) == []


def test_a_badges_number_typed_by_hand_is_taken_for_an_id(desk, site):
    save_person(site, Person("5", "Bo"))
    set_badge(site, "5", "9071")

    def story():
        desk.watch(lambda scene: True)
        press_keys(desk.window.windowHandle(), "9071", gap=90)
        desk.sees("Enter your PIN")

    desk.run(story)
    assert punches(site) == []


def test_look_alikes_are_asked_for_a_pin_and_never_guessed(desk, site, ada, facedesk):
    enrolled(facedesk, BEN, "2", "Ben")
    mark_look_alikes(site, "1", "2")
    desk.step_up(ADA, 4)

    def story():
        desk.sees("we need your ID and PIN")
        assert "Ada" not in words(desk.window)
        assert punches(site) == []
        desk.tap("1")
        desk.tap("2468")
        assert "Ada" in desk.card()

    desk.run(story)
    assert punches(site) == [("1", "in", "face+pin")]


def test_id_then_face_checks_only_the_person_claimed(desk, site, ada, facedesk):
    enrolled(facedesk, BEN, "2", "Ben")
    change_settings(site, recognition="id-then-face")
    desk.step_up(ADA, 4)

    def story():
        desk.sees("Enter your ID first")
        desk.watch(lambda scene: scene.subject, frames=5)
        desk.click("ID and PIN")
        desk.tap("2")
        assert "Not recognised" in desk.card()
        desk.click("Cancel")
        desk.click("ID and PIN")
        desk.tap("99")
        desk.watch(lambda scene: scene.subject, frames=3)
        desk.click("Cancel")
        assert punches(site) == []
        desk.click("ID and PIN")
        desk.tap("1")
        desk.sees("Ada In 09:00")

    desk.run(story)
    assert punches(site) == [("1", "in", "id+face")]


def test_a_visitor_signs_in_by_touch_and_out_again_and_leaves_no_face(desk, site):
    desk.step_up(STRANGER)

    def story():
        desk.click("Visitor")
        for key in ("J", "o", "space", "L", "i"):
            desk.click(key)
        desk.click("Sign in")
        desk.sees("Host's name is missing")
        desk.fill("Who are you visiting?", "Ada")
        desk.click("Sign in")
        assert "Jo Li\nHere to see Ada" in desk.card()
        assert len(visitors_on_site(site, desk.clock())) == 1
        desk.click("Visitor")
        desk.fill("Your name", " jo  li")
        desk.click("Sign out")
        assert "Signed out" in desk.card()

    desk.run(story)
    assert visitors_on_site(site, desk.clock()) == []
    assert count_faces(site) == 0
