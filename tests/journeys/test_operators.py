"""Several people run one desk, each under their own name."""

import shutil

from facedesk.core.people import operators
from facedesk.core.people.pins import new_digest
from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.store.credentials import put_operator
from support.qt import answering, click, fill, words


def signing_in(desk, name, pin):
    def answer(dialog):
        dialog.names.setCurrentText(name)
        assert dialog.names.currentText() == name
        desk.tap(pin)

    return answer


def test_an_admin_adds_a_receptionist_who_can_enroll_but_not_change_settings(desk, site):
    operators.set_admin_pin(site, "9274")

    def add_rita(dialog):
        fill(dialog, "Name", "Rita")
        fill(dialog, "New PIN", "4826")
        fill(dialog, "Once more", "4826")
        click(dialog, "Save")

    def story():
        with answering(signing_in(desk, "Admin", "9274")):
            desk.click("Settings")
        with answering(add_rita):
            desk.click("Add an operator")
        desk.sees("Rita Reception")
        desk.click("Sign out Admin")
        with answering(signing_in(desk, "Rita", "4826")):
            desk.click("People")
        with answering("Cancel") as said:
            desk.click("Settings")
        assert "PIN of Admin" in said[0]
        assert "Who can sign in" not in words(desk.window)

        operators.remove_operator(site, operators.get_operator(site, "Rita"))
        desk.wait_until(lambda: desk.window.context.operator is None)

    desk.run(story)
    (added,) = audit.entries(site, search="operator saved")
    assert (added.operator, added.description) == ("Admin", "Rita")


def test_a_trivial_pin_from_an_earlier_version_opens_once_more_and_is_then_replaced(desk, site):
    admin = operators.save_operator(site, "Admin", Role.ADMIN, pin="9274")
    with site.transaction():
        put_operator(site, admin, new_digest(site, "0000"))

    def choose(dialog):
        fill(dialog, "New PIN", "4826")
        fill(dialog, "Once more", "4826")
        click(dialog, "Set PIN")

    def story():
        with answering(signing_in(desk, "Admin", "0000"), choose):
            desk.click("People")

    desk.run(story)
    assert operators.sign_in(site, admin, "4826", desk.clock()) == admin


def test_with_the_pin_key_lost_no_public_screen_names_the_command_that_resets_it(desk, site):
    operators.set_admin_pin(site, "9274")
    shutil.rmtree(site.folder / "keys")

    def try_admin(dialog):
        desk.tap("9274")
        desk.wait_until(lambda: "PINs cannot be checked" in words(dialog))
        assert "reset" not in words(dialog)
        click(dialog, "Cancel")

    def story():
        with answering(try_admin):
            desk.click("Admin")
        desk.click("ID and PIN")
        desk.tap("1")
        desk.tap("7391")
        desk.sees("NOT recorded")
        assert "reset" not in words(desk.window)

    desk.run(story, "--kiosk")
