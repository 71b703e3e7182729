"""The Accuracy page, with real faces."""

import shutil
from datetime import UTC, datetime
from threading import Event

import pytest
from PySide6.QtWidgets import QTableView

from facedesk.core.faces import face_data
from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.gallery import template_bytes
from facedesk.core.faces.samples import SAMPLE_PEOPLE
from facedesk.core.lab.adoption import adopt, provisional_encoder
from facedesk.core.people.roster import save_person
from facedesk.core.people.shot_review import take_shot
from facedesk.core.privacy.erasure import erase_person
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.settings import Settings
from facedesk.core.system.folders import Folders
from facedesk.gui.pages.accuracy import page as accuracy
from facedesk.gui.pages.accuracy.views import Chart
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.theme import DARK, LIGHT, apply_theme
from support.qt import answering, button, cells, click, visible, words
from support.scenes import ADA, photo

STAFF = SAMPLE_PEOPLE[:5]


@pytest.fixture(scope="module")
def stored(built_in_models):
    """What the store holds for each sample person's first shots, and the kind of template."""
    engine = Engine(built_in_models, Settings(device="cpu"))
    shots = {(p, n): take_shot(engine, photo(p, n)) for p in SAMPLE_PEOPLE[:7] for n in range(5)}
    return engine.template_kind, {
        key: (shot.to_bytes(), template_bytes(engine.templates([shot])))
        for key, shot in shots.items()
    }


@pytest.fixture
def add(context, store, stored):
    """Store shots with none of enrollment's checks, as an old or a merged site may hold them."""

    def add(name, person, numbers=range(4)):
        kind, shots = stored
        save_person(store, Person(name, name))
        consent = Consent("I agree.", name, datetime.now(UTC))
        face_data.add_shots(store, name, kind, [shots[person, n] for n in numbers], consent)
        context.refresh()

    return add


@pytest.fixture
def staff(add):
    for person in STAFF:
        add(f"s{person}", person)


@pytest.fixture
def page(qtbot, context):
    page = accuracy.AccuracyPage(context)
    qtbot.addWidget(page)
    page.resize(930, 665)
    return page


@pytest.fixture
def measured(qtbot, page, context):
    def measured(view=""):
        page.show()
        context.refresh()
        qtbot.waitUntil(lambda: not context.jobs.busy, timeout=120_000)
        if view:
            click(page, view)
        return words(page)

    return measured


def listed(page):
    return cells(visible(page, QTableView)[0])


def test_an_empty_site_is_sent_to_enroll(qtbot, page, context, measured):
    assert "Enroll at least two people" in measured()
    assert not button(page, "Save report").isEnabled()
    with qtbot.waitSignal(context.enroll_requested):
        click(page, "Enroll someone")


def test_a_sound_gallery_is_said_to_be_sound(page, staff, measured):
    shown = measured()
    assert "20 shots of 5 people" in shown
    assert "tells your people apart" in shown
    assert "Strangers given a name\n0 of 20" in shown
    assert "Nobody needs to enroll again" in measured("Enroll again")
    measured("Look-alikes")
    assert {line[3] for line in listed(page)} == {"Told apart"}


def test_the_charts_are_drawn_in_the_theme(page, staff, measured):
    for view, theme, shades, count in (
        ("Overview", "light", LIGHT, 1),
        ("Curves", "dark", DARK, 2),
    ):
        apply_theme(theme)
        measured(view)
        pictures = [chart.grab().toImage() for chart in visible(page, Chart)]
        assert len(pictures) == count
        for picture in pictures:
            columns, rows = range(0, picture.width(), 9), range(picture.height())
            assert shades.accent in {picture.pixelColor(x, y).name() for x in columns for y in rows}


def test_weak_enrollments_are_listed_with_the_reason(qtbot, page, context, staff, add, measured):
    add("<b>Dee", SAMPLE_PEOPLE[5], [0, 1])
    add("<b>Dee", SAMPLE_PEOPLE[6], [0])
    assert "enroll again: 1" in measured("Enroll again")
    assert listed(page) == [
        ["<b>Dee", "One shot is unlike the others. Check it under People."],
    ]
    visible(page, QTableView)[0].selectRow(0)
    with qtbot.waitSignal(context.enroll_requested) as request:
        click(page, "Take more shots")
    assert request.args == ["<b>Dee"]


def test_one_face_under_two_ids_is_an_alarm_until_it_is_marked(
    page, context, store, staff, add, measured
):
    add("Twin", ADA, [4])
    assert "got another's name" in measured("Look-alikes")
    first, second, _, treatment = listed(page)[0]
    assert (first, second, treatment) == ("Twin", f"s{ADA}", "Could be confused")
    face_data.mark_look_alikes(store, "Twin", f"s{ADA}")
    assert "tells your people apart" in measured()
    assert listed(page)[0][3] == "Both are asked for a PIN"
    erase_person(store, "Twin")
    assert "Twin" not in measured()


def test_a_site_of_badge_photos_is_not_told_to_enroll_again(page, add, measured):
    for person in STAFF:
        add(f"s{person}", person, [0])
    assert "One shot is enough" in measured()
    assert "Nobody needs to enroll again" in measured("Enroll again")


def test_measuring_stops_on_request_and_when_the_page_is_left(
    qtbot, page, context, staff, measured, monkeypatch
):
    review_site, go_on = accuracy.review_site, Event()
    monkeypatch.setattr(accuracy, "review_site", lambda *a: go_on.wait(60) and review_site(*a))
    page.show()
    click(page, "Stop")
    go_on.set()
    assert "It was stopped" in measured()
    click(page, "Measure")
    page.hide()
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=120_000)
    assert "tells your people apart" not in words(page)
    assert "tells your people apart" in measured()


def test_the_report_names_nobody_and_nothing_else_is_written(
    page, context, store, add, measured, tmp_path
):
    for person in STAFF:
        add(f"Employee {person}", person)
    before = set(context.folders.models.rglob("*"))
    measured()
    with answering(tmp_path / "report.html"):
        click(page, "Save report")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "5 people, 20 photos" in report
    assert "Employee" not in report
    assert set(context.folders.models.rglob("*")) == before


class TestAfterAChangeOfModel:
    @pytest.fixture
    def folders(self, tmp_path, built_in_models):
        skip = shutil.ignore_patterns("embeddings")
        return Folders(
            tmp_path / "data", shutil.copytree(built_in_models, tmp_path / "m", ignore=skip)
        )

    def test_going_back_is_one_step(self, page, context, store, staff, measured):
        models = context.folders.models
        measured()
        assert "Go back a model" not in [each.text() for each in visible(page, Button)]
        engine = Engine(models, Settings())
        with provisional_encoder(store, models, "resnet29", {}) as name:
            adopt(store, engine, name, engine.calibration)
        assert "the figures flatter it" in measured()
        click(page, "Go back a model")
        assert "flatter" not in measured()
        assert context.settings.encoder == "auto"
        assert "Go back a model" not in [each.text() for each in visible(page, Button)]
