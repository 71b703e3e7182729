import pytest
from PySide6.QtWidgets import QWidget

from facedesk.core.people.pins import set_pin
from facedesk.core.people.roster import all_people, save_person
from facedesk.core.records.person import Person
from facedesk.gui.pages.importing.dialog import import_punches, import_roster
from facedesk.gui.pages.importing.history import HistoryDialog
from support.attendance import march, outline
from support.qt import answering, button, click, words
from support.site import add_face, enrolled


@pytest.fixture
def importing(qtbot, context, tmp_path):
    parent = QWidget()
    qtbot.addWidget(parent)

    def run(flow, content, *answers):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with answering(path, *answers) as said:
            flow(parent, context)
            qtbot.waitUntil(lambda: not context.jobs.busy, timeout=30_000)
        return said[1:]

    run.parent = parent
    return run


@pytest.fixture
def pick(qtbot, context):
    def choose(box, text):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        qtbot.waitUntil(lambda: not context.jobs.busy, timeout=30_000)

    return choose


def roster(store):
    return [(person.id, person.name) for person in all_people(store)]


def test_unclear_dates_are_asked_and_the_import_can_be_undone(
    importing, pick, qtbot, context, store
):
    def day_first(dialog):
        assert not button(dialog, "Import").isEnabled()
        pick(dialog.dates, "Day first")
        assert "Refused: 1\nTo add: 2" in words(dialog)
        click(dialog, "Import")

    def undo(dialog):
        click(dialog, "Undo this import")
        qtbot.waitUntil(lambda: "The import is undone" in words(dialog), timeout=30_000)
        assert not button(dialog, "Undo this import").isEnabled()
        click(dialog, "Done")

    save_person(store, Person("8", "Bo"))
    rows = "id;time\n8;01/03/2026 09:00\n8;01/03/2026 11:00\n404;01/03/2026 09:00"
    assert "could be" in importing(import_punches, rows, day_first)[0]
    assert outline(store, march(1, 1)) == [(1, 2, None)]
    with answering(undo, "Undo"):
        HistoryDialog(importing.parent, context).ask()
    assert outline(store, march(1, 1)) == []


def test_columns_are_chosen_once_and_passwords_never_shown(importing, pick, store):
    def choose(dialog):
        pick(dialog.columns.boxes[0], "ID")
        pick(dialog.columns.boxes[1], "Name")
        assert "hunter2" not in words(dialog)
        click(dialog, "Import")

    said = importing(import_roster, "Sicil,Adi,Password\n7,Ece,hunter2", choose)
    assert "Ece" in said[0]
    importing(import_roster, "Sicil,Adi,Password\n8,Can,x", "Import")
    assert roster(store) == [("7", "Ece"), ("8", "Can")]


def test_the_encoding_is_chosen_in_the_preview(importing, pick, store, monkeypatch):
    def choose(dialog):
        pick(dialog.encoding, "Central European")
        click(dialog, "Import")

    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    importing(import_roster, "id,name\n7,Paweł".encode("cp1250"), choose)
    assert roster(store) == [("7", "Paweł")]


def test_a_conflict_is_settled_with_one_press(importing, qtbot, store):
    def settle(dialog):
        click(dialog, "Two people")
        qtbot.waitUntil(button(dialog, "Import").isEnabled, timeout=30_000)
        click(dialog, "Import")

    save_person(store, Person("1001", "Ana Patel"))
    set_pin(store, "1001", "2468")
    importing(import_roster, "id,name\n1001,Bob Stone", settle)
    bob, ana = roster(store)
    assert (bob, ana[0][:3], ana[1]) == (("1001", "Bob Stone"), "FD-", "Ana Patel")


def test_erasing_faces_is_asked_with_the_count(importing, store):
    add_face(store, "1", "Ada")
    said = importing(import_roster, "id,name,active\n1,Ada,no", "Import", "Import")
    assert "deactivates 1 person" in said[1]
    assert enrolled(store) == set()
