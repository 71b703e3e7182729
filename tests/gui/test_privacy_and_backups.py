import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QPushButton, QStackedWidget

from facedesk.core.backup.portable import write_portable
from facedesk.core.people.operators import set_admin_pin
from facedesk.core.people.roster import get_person
from facedesk.core.privacy import consent
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import DATABASE_NAME
from facedesk.core.system.language import show_date
from facedesk.gui.pages.backups.recovery import open_or_recover
from facedesk.gui.pages.backups.section import BackupsSection
from facedesk.gui.pages.privacy import actions
from facedesk.gui.pages.privacy.section import PrivacySection
from facedesk.gui.shell.setup import SetupDialog
from support.qt import answering, click, fill, visible, words
from support.site import (
    DAY,
    NOW,
    PASSPHRASE,
    add_face,
    count,
    enrolled,
    move_to_new_computer,
    punch,
    run_sql,
    wreck_table,
)


@pytest.fixture
def settle(qtbot, context):
    return lambda: qtbot.waitUntil(lambda: not context.jobs.busy, timeout=60_000)


@pytest.fixture
def show(qtbot, context, store, settle):
    def show(kind):
        section = kind(context)
        qtbot.addWidget(section)
        section.show()
        settle()
        return section

    add_face(store, "1", "<b>Ann</b>")
    return show


def unlock(dialog):
    fill(dialog, "Passphrase", PASSPHRASE)
    click(dialog, "Unlock")


def test_the_notice_is_edited_and_saved_as_a_pdf(show, context, settle, tmp_path):
    def rewrite(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("We keep it $months months.")
        click(dialog, "Save")

    section = show(PrivacySection)
    with answering(rewrite, tmp_path / "notice.pdf"):
        click(section, "Edit…")
        click(section, "Save PDF…")
        settle()
    assert consent.notice_text(context.store) == "We keep it 12 months."
    assert (tmp_path / "notice.pdf").read_bytes().startswith(b"%PDF")


def test_the_audit_log_is_searched_and_says_whether_it_is_intact(show, context):
    section = show(PrivacySection)
    assert {"Intact", "Enrolled"} <= set(words(section).split())
    fill(section, "Search the log", "timezone")
    assert "Enrolled" not in words(section)
    run_sql(context.store.path, "UPDATE audit SET person_id = '2' WHERE person_id = '1'")
    assert "of the audit log was changed" in words(show(PrivacySection))


def test_an_unused_face_is_listed_and_can_be_erased_with_a_receipt(show, context, clock, settle):
    clock.time += 400 * DAY
    section = show(PrivacySection)
    assert f"<b>Ann</b> {show_date(NOW)}" in words(section)
    with answering("Erase face", "Done") as said:
        click(section, "Erase face now…")
        settle()
    assert "The face data of <b>Ann</b> (1) was erased, on inactivity." in said[1]
    assert enrolled(context.store) == set()


def test_cancelling_an_erasure_erases_nothing(show, context, settle):
    section, ann = show(PrivacySection), get_person(context.store, "1")
    with answering("Cancel"):
        actions.erase_person(section, context, ann)
        settle()
    assert enrolled(context.store) == {"1"}


def test_a_portable_backup_is_saved_and_restored(qtbot, show, context, store, settle, tmp_path):
    def lock(dialog):
        fill(dialog, "Passphrase", PASSPHRASE)
        click(dialog, "Save")
        assert "differ" in words(dialog)
        fill(dialog, "Once more", PASSPHRASE)
        click(dialog, "Save")

    section, file = show(BackupsSection), tmp_path / "site.facedesk"
    with answering(file, lock):
        click(section, "Save a backup…")
        settle()
    assert f"Last saved on {show_date(NOW)}" in words(section)
    add_face(store, "2")
    with answering(file, unlock, "Restore", "OK") as said:
        click(section, "Restore from a file…")
        settle()
    assert "Kept from after the backup: people: 1" in said[-1]
    assert "Before a restore" in words(section)
    with answering(file, unlock, go_back_exactly, "Go back", "OK") as said:
        click(section, "Restore from a file…")
        qtbot.waitUntil(lambda: len(said) == 5 and not context.jobs.busy, timeout=60_000)
    assert "drops these: people: 1, punches: 0" in said[3]
    assert enrolled(store) == {"1"}
    privacy = show(PrivacySection)
    with answering("Erase person", "Done") as said:
        click(privacy, "Erase person…")
        settle()
    assert "Everything about Person 2 (2) was erased" in said[1]
    assert "Person 2" not in words(privacy)


def go_back_exactly(dialog):
    dialog.findChild(QCheckBox).click()
    click(dialog, "Restore")


def test_a_second_place_is_chosen_and_its_silence_is_shown(show, clock, settle, tmp_path):
    def lock(dialog):
        fill(dialog, "Passphrase", PASSPHRASE)
        fill(dialog, "Once more", PASSPHRASE)
        click(dialog, "Save")

    (usb := tmp_path / "usb").mkdir()
    section = show(BackupsSection)
    with answering(usb, lock):
        click(section, "Choose a folder…")
        settle()
    assert f"{usb}, last saved on" in words(section)
    assert len(list(usb.glob("*.facedesk"))) == 1
    clock.time += 3 * DAY
    assert "No backup has reached the second place" in words(show(BackupsSection))


def test_a_new_install_restores_from_its_first_screen(qtbot, context, settle, tmp_path):
    with open_store(tmp_path / "old") as old:
        add_face(old, "1")
        set_admin_pin(old, "9274")
        write_portable(old, tmp_path / "site.facedesk", PASSPHRASE)
    setup = SetupDialog(None, context, str(tmp_path))
    qtbot.addWidget(setup)
    with answering(tmp_path / "site.facedesk", unlock, "OK"):
        click(setup, "Restore a backup…")
        settle()
    assert enrolled(context.store) == {"1"}
    click(setup, "Next")
    assert "PIN" not in words(setup.findChild(QStackedWidget).currentWidget())


def test_a_lost_key_is_shown_and_taken_from_a_backup(show, store, settle, tmp_path, monkeypatch):
    write_portable(store, tmp_path / "site.facedesk", PASSPHRASE)
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    section = show(BackupsSection)
    assert "cannot be found" in words(section)
    with answering(tmp_path / "site.facedesk", unlock):
        click(section, "Take the key from a backup…")
        settle()
    assert "cannot be found" not in words(section)


@pytest.fixture
def damage(folders):
    def damage(backed_up):
        with open_store(folders.data) as store:
            add_face(store, "1")
            set_admin_pin(store, "9274")
            if backed_up:
                make_backup(folders.data, "daily")
            punch(store, "1", NOW)
        wreck_table(folders.data / DATABASE_NAME, "shots")
        return (folders.data / DATABASE_NAME).read_bytes()

    return damage


def test_at_start_a_damaged_database_is_left_alone_or_restored(folders, damage):
    wreck = damage(backed_up=True)
    with answering("Quit") as said:
        assert open_or_recover(folders) is None
    assert "The newest good backup is from" in said[0]
    assert (folders.data / DATABASE_NAME).read_bytes() == wreck
    with answering("Repair", "OK"), open_or_recover(folders) as store:
        assert (enrolled(store), count(store, "punches")) == ({"1"}, 1)


@pytest.mark.parametrize("backed_up", [True, False])
def test_a_kiosk_offers_nothing_until_the_admin_gives_their_pin(qtbot, folders, damage, backed_up):
    def come_by(screen):
        assert {key.text() for key in visible(screen, QPushButton)} <= {*"0123456789", "", "OK"}
        qtbot.keyClick(screen, Qt.Key.Key_Escape)
        screen.close()
        screen.keypad.entered.emit("0000")
        assert screen.isVisible()
        assert "facedesk " not in words(screen)
        screen.keypad.entered.emit("9274")

    damage(backed_up)
    with answering(come_by, "Repair", "OK"), open_or_recover(folders, kiosk=True) as store:
        assert (enrolled(store), count(store, "punches")) == ({"1"}, 1)


def test_with_no_backup_the_desk_can_start_empty_beside_the_damaged_file(folders, damage):
    wreck = damage(backed_up=False)
    with answering("Start empty…", "Start empty"), open_or_recover(folders) as store:
        assert count(store, "people") == 0
    assert (folders.data / "damaged-1" / DATABASE_NAME).read_bytes() == wreck


def test_at_start_a_newer_database_is_explained(folders):
    open_store(folders.data).close()
    run_sql(folders.data / DATABASE_NAME, "PRAGMA user_version = 99")
    with answering("OK") as said:
        assert open_or_recover(folders) is None
    assert "newer FaceDesk" in said[0]
