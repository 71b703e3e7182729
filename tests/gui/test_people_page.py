import pytest
from PySide6.QtWidgets import QLabel

from facedesk.core.people import roster
from facedesk.core.people.pins import check_badge, check_pin, has_badge, has_pin, set_badge
from facedesk.core.people.roster import find_person, save_person
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.site import audit
from facedesk.gui.pages.people.page import PeoplePage
from support.attendance import march, outline, record
from support.qt import answering, cells, click, fill, press_keys, words

STAFF = [
    Person("007", "José Álvarez", "Kitchen"),
    Person("12", "李娜", "Front office"),
    Person("13", "<b>x</b>"),
    Person("14", "O'Brien", "Kitchen"),
    Person("15", "Zed Gone", active=False),
]


@pytest.fixture
def page(qtbot, context, store):
    for person in STAFF:
        save_person(store, person)
    context.refresh()
    page = PeoplePage(context)
    qtbot.addWidget(page)
    page.resize(930, 665)
    page.show()
    return page


def names(page):
    return [row[0] for row in cells(page.table)]


def choose(page, name):
    page.table.selectRow(names(page).index(name))


def more(page, text):
    [action] = [action for action in page.card.menu.actions() if action.text().startswith(text)]
    action.trigger()


def finish(qtbot, context):
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=60_000)


def test_a_new_site_says_what_to_do_next(qtbot, context):
    page = PeoplePage(context)
    qtbot.addWidget(page)
    page.show()
    assert "Add a new person" in words(page)
    with qtbot.waitSignal(context.enroll_requested) as request:
        click(page, "New person")
    assert request.args == [""]


def test_names_are_listed_in_order_and_shown_as_typed(page):
    assert cells(page.table) == [
        ["<b>x</b>", "13", "", "Nothing yet"],
        ["José Álvarez", "007", "Kitchen", "Nothing yet"],
        ["O'Brien", "14", "Kitchen", "Nothing yet"],
        ["李娜", "12", "Front office", "Nothing yet"],
    ]
    [label] = [label for label in page.card.findChildren(QLabel) if label.text() == "<b>x</b>"]
    assert label.textFormat().name == "PlainText"


def test_search_follows_the_typing_and_shows_the_first_person_found(qtbot, page):
    for typed, found in (("alva jos", ["José Álvarez"]), ("李", ["李娜"]), ("%", [])):
        page.search.setText(typed)
        qtbot.waitUntil(lambda found=found: names(page) == found)
        assert (found[0] if found else "Nobody matches") in words(page.card if found else page)
    assert page.card.isHidden()


def test_department_and_status_narrow_the_list(page):
    page.department.setCurrentText("Kitchen")
    page.department.activated.emit(page.department.currentIndex())
    assert names(page) == ["José Álvarez", "O'Brien"]
    assert page.subtitle.text() == "2 of 4 active"
    page.department.setCurrentIndex(0)
    click(page, "Deactivated")
    assert names(page) == ["Zed Gone"]


@pytest.mark.parametrize("in_view", [True, False])
def test_a_change_from_elsewhere_appears_and_the_same_person_stays_chosen(
    page, context, in_view, store
):
    choose(page, "O'Brien")
    page.setVisible(in_view)
    save_person(store, Person("1", "Aaron"))
    context.refresh()
    page.show()
    assert "Aaron" in names(page)
    assert names(page)[page.table.selected_row()] == "O'Brien"
    assert "O'Brien" in words(page.card)


def test_a_long_roster_is_read_only_as_far_as_it_is_seen(qtbot, page, context, monkeypatch, store):
    with store.transaction():
        for number in range(2000):
            save_person(store, Person(f"n{number}", f"龥 {number:04}"))
    read = []

    def counted(*arguments, **options):
        read.extend(found := roster.search_people(*arguments, **options))
        return found

    monkeypatch.setattr("facedesk.gui.pages.people.rows.search_people", counted)
    context.refresh()
    page.table.scrollToBottom()
    page.table.selectRow(2003)
    page.grab()
    assert "龥 1999" in words(page.card)
    assert len(read) <= 400


def test_editing_saves_details_and_hours_that_count_from_today(qtbot, page, context):
    def edit(dialog):
        fill(dialog, "Name", " ")
        click(dialog, "Save")
        qtbot.waitUntil(lambda: "Name is missing" in words(dialog))
        fill(dialog, "Name", "Jo Álvarez")
        fill(dialog, "Department", "Nights")
        dialog.hours.text.setCurrentText("tu-sa 10pm-6:30am")
        assert "Read as: Tue-Sat 22:00-06:30" in words(dialog)
        click(dialog, "Save")

    choose(page, "José Álvarez")
    with answering(edit):
        click(page, "Edit")
    hours = Expected.parse("Tue-Sat 22:00-06:30")
    assert find_person(context.store, "007") == Person("007", "Jo Álvarez", "Nights", True, hours)
    assert "Tue-Sat 22:00-06:30" in words(page.card)


def test_the_form_saves_only_what_was_changed_in_it(page, store):
    def edit(dialog):
        roster.change_person(store, "14", department="Moved meanwhile", language="fr")
        fill(dialog, "Payroll ID", "P-9")
        dialog.last_day.wanted.click()
        click(dialog, "Save")

    choose(page, "O'Brien")
    with answering(edit):
        click(page, "Edit")
    saved = find_person(store, "14")
    assert (saved.department, saved.language, saved.payroll_id) == ("Moved meanwhile", "fr", "P-9")
    assert (saved.first_day, str(saved.last_day)) == (None, "2026-03-02")


def test_an_id_is_changed_and_two_records_are_merged(qtbot, page, context, store):
    def change(dialog):
        fill(dialog, "New ID", "E14")
        click(dialog, "Save")

    def merge(dialog):
        fill(dialog, "Person", "007")
        click(dialog, "Merge")

    for answer, action in ((change, "Change ID"), (merge, "Merge")):
        choose(page, "O'Brien")
        with answering(answer):
            more(page, action)
        finish(qtbot, context)
    assert "O'Brien" not in names(page)
    assert audit.entries(store, "007")[0].description == "Also known as O'Brien, ID E14"


def test_pins_on_slips_work_only_once_the_slips_are_out(qtbot, page, context, store, tmp_path):
    for answers, given in ((["Cancel"], False), (["Save as PDF", tmp_path / "slips.pdf"], True)):
        with answering(*answers):
            page.menu.actions()[0].trigger()
            finish(qtbot, context)
        assert [has_pin(store, person.id) for person in STAFF] == [given] * 4 + [False]
    assert (tmp_path / "slips.pdf").read_bytes().startswith(b"%PDF")


def test_deactivating_someone_on_site_offers_to_check_them_out(qtbot, page, context, store):
    record(store, "02 07:00 in", person_id="14")
    choose(page, "O'Brien")
    with answering("Deactivate", "Check out now"):
        more(page, "Deactivate")
        finish(qtbot, context)
    assert outline(store, march(2, 2)) == [(2, 2, None)]


def test_saving_unchanged_hours_keeps_the_day_that_they_began(page, context, store):
    person = Person("14", "O'Brien", expected=Expected.parse("Mon-Fri 9:00-17:00 from 2025-01-06"))
    save_person(store, person)
    choose(page, "O'Brien")
    with answering("Save"):
        click(page, "Edit")
    assert find_person(context.store, "14") == person


def test_an_open_form_does_not_bring_back_someone_erased_meanwhile(qtbot, page, context, facedesk):
    def erase_then_save(dialog):
        assert facedesk("people", "erase", "14", "--yes").status == 0
        click(dialog, "Save")
        qtbot.waitUntil(lambda: "Nobody has the ID" in words(dialog))
        click(dialog, "Cancel")

    choose(page, "O'Brien")
    with answering(erase_then_save):
        click(page, "Edit")
    assert find_person(context.store, "14") is None


def test_a_pin_and_a_badge_are_given_and_taken_away(qtbot, page, context, store):
    def type_pin(dialog):
        fill(dialog, "New PIN", "0420")
        fill(dialog, "Once more", "0420")
        click(dialog, "Save")

    def scan(dialog):
        press_keys(dialog.focusWidget(), "TAKEN")
        qtbot.waitUntil(lambda: "already belongs to 李娜" in words(dialog))
        press_keys(dialog.focusWidget(), "A-77")

    set_badge(store, "12", "TAKEN")
    choose(page, "O'Brien")
    with answering(type_pin, scan):
        click(page, "Set a PIN")
        click(page, "Give a badge")
    assert check_pin(store, "14", "0420", context.now()).name == "O'Brien"
    assert check_badge(store, "A-77", context.now()).name == "O'Brien"
    assert ["O'Brien", "14", "Kitchen", "PIN, Badge"] in cells(page.table)
    with answering("Remove PIN", "Remove badge"):
        click(page, "Change PIN")
        click(page, "Change badge")
    assert not has_pin(context.store, "14")
    assert not has_badge(context.store, "14")


def test_deactivating_asks_first_and_can_be_undone(qtbot, page, context):
    choose(page, "O'Brien")
    with answering("Cancel", "Deactivate"):
        more(page, "Deactivate")
        assert not context.jobs.busy
        more(page, "Deactivate")
    finish(qtbot, context)
    assert "O'Brien" not in names(page)
    more(page, "Reactivate")
    finish(qtbot, context)
    assert "O'Brien" in names(page)


def test_a_person_is_exported_and_then_erased_with_a_receipt(qtbot, page, context, tmp_path):
    choose(page, "李娜")
    with answering(tmp_path / "her.zip", "Erase person", "Done") as said:
        more(page, "Export")
        finish(qtbot, context)
        more(page, "Erase person")
        finish(qtbot, context)
    assert (tmp_path / "her.zip").stat().st_size
    assert "李娜" in said[2]
    assert "李娜" not in words(page)
    assert find_person(context.store, "12") is None


def test_an_imported_roster_appears(qtbot, page, context, tmp_path):
    (tmp_path / "roster.csv").write_text("ID,Name\n008,Ada Obi\n")
    with answering(tmp_path / "roster.csv", "Import"):
        click(page, "Import roster")
        qtbot.waitUntil(lambda: "Ada Obi" in names(page), timeout=20_000)
