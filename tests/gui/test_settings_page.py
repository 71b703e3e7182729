from dataclasses import fields

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from facedesk.core.people.operators import has_admin_pin
from facedesk.core.records.settings import Settings
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.system.autostart import starts_at_login
from facedesk.gui.pages.settings.page import SettingsPage
from facedesk.gui.pages.settings.pay import PayRulesDialog
from support.cameras import Webcam, plug_in
from support.operators import check_admin_pin
from support.qt import answering, click, fill, wait_until_saved, words

GENERAL, CHECK_IN, SHIFTS, MODELS, PRIVACY, BACKUPS = range(6)


@pytest.fixture
def webcams(monkeypatch):
    plugged = [Webcam("Integrated", 0), Webcam("Lobby", 2)]
    plug_in(monkeypatch, plugged)
    return plugged


@pytest.fixture
def page(qtbot, context, webcams):
    page = SettingsPage(context)
    qtbot.addWidget(page)
    page.show()
    return page


def control(page, tab, name):
    page.tabs.setCurrentIndex(tab)
    return page.findChild(QWidget, name)


def pick(choice, text):
    choice.setCurrentIndex(choice.findText(text, Qt.MatchFlag.MatchStartsWith))
    assert choice.currentIndex() >= 0, text
    choice.activated.emit(choice.currentIndex())
    wait_until_saved(choice)


def enter(field, text):
    field.setText(text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    wait_until_saved(field)


def test_every_setting_has_a_control_and_opening_the_tabs_changes_nothing(page, context):
    before = context.store.revision("settings")
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
    in_a_dialog = PayRulesDialog(page, context)._values().keys()
    names = {field.name for field in fields(Settings)} - in_a_dialog
    assert {name for name in names if not page.findChild(QWidget, name)} == set()
    assert context.store.revision("settings") == before


def test_each_kind_of_control_saves_at_once(page, context):
    enter(control(page, GENERAL, "organisation"), "<b>José 李</b> & Co")
    enter(control(page, GENERAL, "timezone").lineEdit(), "america/new york")
    pick(control(page, CHECK_IN, "strictness"), "Strict")
    control(page, CHECK_IN, "sound").click()
    control(page, SHIFTS, "longest_shift_hours").stepDown()
    pick(control(page, SHIFTS, "desk_mode"), "Arrivals")
    pick(control(page, MODELS, "device"), "The processor")
    assert load_settings(context.store) == Settings(
        organisation="<b>José 李</b> & Co",
        timezone="America/New_York",
        strictness=10000,
        sound=False,
        longest_shift_hours=15,
        desk_mode="arrival-only",
        device="cpu",
    )


def test_a_change_from_the_command_line_shows_in_the_open_page(page, context, store):
    strictness = control(page, CHECK_IN, "strictness")
    change_settings(store, strictness=100, relock_seconds=30)
    context.refresh()
    assert strictness.currentText().startswith("Relaxed")
    assert control(page, GENERAL, "relock_seconds").value() == 30


def test_a_mistyped_time_zone_is_explained_once_and_put_back(page, context):
    zone = control(page, GENERAL, "timezone")
    with answering("OK") as said:
        enter(zone.lineEdit(), "Atlantis")
    assert "not a time zone" in said[0]
    assert zone.currentText() == context.settings.timezone == "UTC"


@pytest.mark.parametrize(("tab", "name"), [(CHECK_IN, "strictness"), (SHIFTS, "repeat_minutes")])
def test_scrolling_past_a_control_leaves_it_alone(page, context, tab, name):
    at, none = QPointF(5, 5), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 120), *none, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(control(page, tab, name), wheel)
    assert context.settings == Settings()


def test_turning_off_the_photo_check_needs_a_confirmation(page, context):
    switch = control(page, CHECK_IN, "liveness")
    with answering("Cancel"):
        switch.click()
        wait_until_saved(page)
    assert context.settings.liveness
    assert switch.isChecked()
    with answering("Stop checking"):
        switch.click()
        wait_until_saved(page)
    assert not context.settings.liveness
    switch.click()
    wait_until_saved(page)
    assert context.settings.liveness


def test_only_encoders_that_are_ready_are_offered_and_one_is_put_to_use(qtbot, page, context):
    encoder = control(page, MODELS, "encoder")
    assert [encoder.itemData(place) for place in range(encoder.count())] == ["auto", "resnet29"]
    pick(encoder, "Built-in")
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=120_000)
    assert context.settings.encoder == "resnet29"


def test_a_webcam_is_saved_by_name_and_stays_chosen_while_unplugged(page, context, webcams):
    camera = control(page, CHECK_IN, "camera")
    pick(camera, "Lobby")
    assert context.settings.camera == "Lobby"
    webcams[1].behaviour = "unplugged"
    camera.showPopup()
    camera.hidePopup()
    assert camera.currentText() == "Lobby (not connected)"


def test_a_network_camera_is_saved_with_its_password_but_shown_without(page, context):
    def log_in(dialog):
        fill(dialog, "Address", "127.0.0.1:554/main")
        click(dialog, "Use this camera")
        assert "begins with rtsp://" in words(dialog)
        fill(dialog, "Address", "rtsp://127.0.0.1:554/main")
        fill(dialog, "User name", "admin")
        fill(dialog, "Password", "se@cr/et")
        click(dialog, "Use this camera")

    camera = control(page, CHECK_IN, "camera")
    with answering(log_in):
        pick(camera, "A network camera")
    assert context.settings.camera == "rtsp://admin:se%40cr%2Fet@127.0.0.1:554/main"
    assert camera.currentText() == "rtsp://127.0.0.1:554"


def test_a_folder_can_stand_in_for_a_camera_and_cancelling_keeps_it(page, context, tmp_path):
    camera = control(page, CHECK_IN, "camera")
    with answering(tmp_path):
        pick(camera, "A folder")
    with answering("Cancel"):
        pick(camera, "A network camera")
    assert (context.settings.camera, camera.currentText()) == (str(tmp_path), tmp_path.name)


def test_the_admin_pin_has_to_be_typed_the_same_twice(page, context, store):
    def type_twice(dialog):
        for first, again, problem in (("12", "12", "4 to 12 digits"), ("2468", "2469", "differ")):
            fill(dialog, "New PIN", first)
            fill(dialog, "Once more", again)
            click(dialog, "Set PIN")
            assert problem in words(dialog)
        assert not has_admin_pin(context.store)
        fill(dialog, "Once more", "2468")
        click(dialog, "Set PIN")

    with answering(type_twice):
        click(page, "Set an admin PIN")
    check_admin_pin(store, "2468", context.now())


@pytest.mark.skipif("sys.platform != 'linux'", reason="would change this user's real login items")
def test_start_at_login_follows_its_switch_or_says_why_not(page, private_home):
    click(page, "Start at login")
    assert starts_at_login()
    click(page, "Start at login")
    assert not starts_at_login()
    (private_home / "config/autostart").rmdir()
    (private_home / "config/autostart").touch()
    with answering("OK") as said:
        click(page, "Start at login")
    assert "could not be changed" in said[0]
