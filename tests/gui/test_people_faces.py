"""The People page with real faces."""

import shutil
from threading import Event

import pytest
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from facedesk.core.faces.face_data import count_faces, mark_look_alikes, shot_ids
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.people import photos
from facedesk.core.people.roster import find_person, save_person
from facedesk.core.privacy.consent import register
from facedesk.core.records.person import Person
from facedesk.gui.pages.people.page import PeoplePage
from facedesk.gui.widgets.pictures import avatar
from support.qt import answering, cells, click, fill, words

QUESTION = "Where are their signed consent forms kept?"


@pytest.fixture
def page(qtbot, context):
    page = PeoplePage(context)
    qtbot.addWidget(page)
    page.resize(930, 665)
    page.show()
    return page


@pytest.fixture
def ada(page, context, store):
    save_person(store, Person("1", "Ada"))
    recogniser = Recogniser(store, context.folders.models)
    list(photos.enroll_photos(recogniser, {"1": sample_photos(5)[:2]}, "Room 2"))
    context.refresh()
    return shot_ids(context.store, "1")


def finish(qtbot, context):
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=120_000)


def shows_initials(page):
    thumbnail = page.table.model().columns[0].picture(page.table.model().rows[0])
    return thumbnail.pixmap(64).toImage() == QIcon(avatar("Ada", None, 32)).pixmap(64).toImage()


def consent(dialog):
    click(dialog, "Enroll")
    assert "is missing" in words(dialog)
    fill(dialog, QUESTION, "Room 2")
    click(dialog, "Enroll")


def test_an_enrolled_person_has_a_thumbnail_and_can_add_a_look(qtbot, page, context, ada):
    assert cells(page.table) == [["Ada", "1", "", "Face"]]
    assert not shows_initials(page)
    assert page.card.shots.count() == 2
    with qtbot.waitSignal(context.enroll_requested) as request:
        click(page, "Add a look")
    assert request.args == ["1"]


def test_a_look_alike_is_pointed_out(page, context, store, ada):
    assert "Looks like" not in words(page.card)
    save_person(store, Person("2", "Twin"))
    mark_look_alikes(store, "1", "2")
    context.refresh()
    assert "Looks like someone else" in words(page.card)


def test_the_chosen_shot_is_removed_and_the_last_one_erases_the_face(qtbot, page, context, ada):
    for answers, left in ((["Remove"], ada[1:]), (["Erase face", "Done"], [])):
        page.card.shots.setCurrentRow(0)
        with answering(*answers):
            click(page, "Remove this shot")
            finish(qtbot, context)
        assert shot_ids(context.store, "1") == left
    assert shows_initials(page)


@pytest.mark.parametrize("action", ["Withdraw consent", "Erase face"])
def test_a_face_goes_with_a_receipt_and_the_person_stays(qtbot, page, context, ada, action):
    [item] = [item for item in page.card.menu.actions() if item.text().startswith(action)]
    with answering(action, "Done") as said:
        item.trigger()
        finish(qtbot, context)
    assert "Ada" in said[1]
    assert cells(page.table) == [["Ada", "1", "", "Nothing yet"]]
    assert (page.card.shots.count(), shows_initials(page)) == (0, True)


def test_with_the_key_lost_the_roster_still_works(qtbot, page, context, store, ada, private_home):
    for folder in private_home.iterdir():
        shutil.rmtree(folder)
    context.store.keys.clear()
    save_person(store, Person("1", "Ada", "Lab"))
    context.refresh()
    qtbot.waitUntil(lambda: "key" in words(page))
    assert cells(page.table) == [["Ada", "1", "Lab", "Face"]]
    assert shows_initials(page)


def test_a_folder_is_enrolled_and_the_report_puts_problems_first(
    qtbot, page, context, store, tmp_path
):
    staff = tmp_path / "José 李"
    for name, photo in {
        "007/a.pgm": sample_photos(5)[0],
        "007/b.pgm": sample_photos(5)[1],
        "008.pgm": sample_photos(10)[0],
        "009/a.pgm": sample_photos(16)[0],
    }.items():
        (staff / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, staff / name)
    for name in ("009/cut.jpg", "010.jpg", "Thumbs.db"):
        (staff / name).touch()
    save_person(store, Person("007", "Ada"))
    with answering(staff, consent, "Done") as said:
        click(page, "Enroll from photos")
        finish(qtbot, context)
    assert "People: 4\nPhotos: 6" in said[1]
    rows = said[2].replace("\\", "/").splitlines()[-4:]
    assert [row.strip() for row in rows] == [
        "010 Not enrolled 0 010.jpg: the file is empty.",
        "009 With a note 1 009/cut.jpg: the file is empty.",
        "Ada (007) Enrolled 2",
        "008 Enrolled 1",
    ]
    assert [row[1] for row in cells(page.table)] == ["008", "009", "007"]
    assert {line.consent.kept_at for line in register(context.store)} == {"Room 2"}
    assert find_person(context.store, "010") is None


def test_a_cancelled_run_reports_those_who_were_enrolled(
    qtbot, page, context, tmp_path, monkeypatch
):
    (tmp_path / "staff").mkdir()
    for person in SAMPLE_PEOPLE[:3]:
        shutil.copy(sample_photos(person)[0], tmp_path / f"staff/{person}.pgm")
    real, cancelled = photos.enroll_photos, Event()

    def held_after_the_first(*arguments):
        for result in real(*arguments):
            yield result
            cancelled.wait(60)

    monkeypatch.setattr(photos, "enroll_photos", held_after_the_first)
    with answering(tmp_path / "staff", consent, "Done") as said:
        click(page, "Enroll from photos")
        qtbot.waitUntil(lambda: count_faces(context.store) == 1, timeout=120_000)
        click(QApplication.activeModalWidget(), "Cancel")
        cancelled.set()
        finish(qtbot, context)
    assert "Stopped after 1 of 3" in said[2]
    assert count_faces(context.store) == 1


def test_a_folder_with_no_photos_says_so(qtbot, page, context, tmp_path):
    (tmp_path / "empty").mkdir()
    with answering(tmp_path / "empty", "OK") as said:
        click(page, "Enroll from photos")
        finish(qtbot, context)
    assert "no photos" in said[1]
