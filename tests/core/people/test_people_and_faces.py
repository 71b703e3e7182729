import pytest

from facedesk.core.faces import face_data
from facedesk.core.people import pins, roster
from facedesk.core.privacy import consent
from facedesk.core.privacy.erasure import erase_face, remove_shot, withdraw_consent
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.site import keys
from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import UserError
from support.site import (
    MODEL,
    NOW,
    add_face,
    count,
    enrolled,
    files_holding,
    punch,
    shots_for,
)
from support.systems import is_private


def found(store, text="", **filters):
    return [listed.person.id for listed in roster.search_people(store, text, **filters)]


def test_editing_a_person_keeps_their_face_and_punches(store):
    add_face(store, "007")
    punch(store, "007")
    edited = Person("007", "<b>李娜</b>", "=1+1", expected=Expected.parse("Mon-Fri 09:00-17:00"))
    roster.save_person(store, edited)
    assert roster.find_person(store, " 007 ") == edited
    assert roster.find_person(store, "7") is None
    assert (enrolled(store), count(store, "punches")) == ({"007"}, 1)


def test_search_ignores_case_and_accents_and_takes_wildcards_as_text(store):
    for person in (
        Person("1", "José O'Brien", "Sales"),
        Person("2", "Ann 100%", "Ops", active=False),
        Person("3", "Émile Zola", "Sales"),
    ):
        roster.save_person(store, person)
    assert found(store) == ["2", "3", "1"]
    assert found(store, "o'brien JOSE") == ["1"]
    assert found(store, "%") == found(store, active=False) == ["2"]
    assert found(store, department="Sales", limit=1, offset=1) == ["1"]
    assert roster.count_people(store, "sales") == 2
    assert roster.departments(store) == ["Ops", "Sales"]


def test_an_automatic_id_is_never_taken_and_its_digits_do_at_the_keypad(store):
    asked = []
    code = roster.automatic_id(lambda code: asked.append(code) or len(asked) < 3)
    assert (code, code[:3]) == (asked[2], "FD-")
    roster.save_person(store, Person(code, "Ann"))
    assert roster.find_typed(store, code[3:]).name == "Ann"
    roster.save_person(store, Person(code[3:], "From payroll"))
    assert roster.find_typed(store, code[3:]).name == "From payroll"


def test_no_face_is_saved_without_consent_and_withdrawal_ends_it(store):
    roster.save_person(store, Person("1", "Ann"))
    with pytest.raises(UserError, match="has not agreed"):
        face_data.add_shots(store, "1", MODEL, shots_for("1"), None)
    add_face(store, "1", "Ann")
    face_data.add_shots(store, "1", MODEL, shots_for("more"), None)
    pins.set_pin(store, "1", "2468")
    assert withdraw_consent(store, "1", NOW).shots == 4
    with pytest.raises(UserError, match="has not agreed"):
        face_data.add_shots(store, "1", MODEL, shots_for("1"), None)
    assert pins.check_pin(store, "1", "2468", NOW).name == "Ann"
    (line,) = consent.register(store)
    assert (line.ended, line.ended_by) == (NOW, "withdrawal of consent")


def test_each_consent_keeps_the_wording_that_was_agreed_to(store):
    change_settings(store, organisation="Acme $months")
    add_face(store, "1", "Ann")
    consent.set_notice_template(store, "$organisation pays $5 for $months months.")
    add_face(store, "2", "Bob")
    first, second = (line.consent for line in consent.register(store))
    assert first.wording.startswith("Acme $months would like")
    assert second == Consent("Acme $months pays $5 for 12 months.", "Bob", NOW)


def test_face_data_comes_back_whole_but_is_never_on_disk_in_the_clear(store, data):
    add_face(store, "1")
    shots = shots_for("1")
    assert [crop for _, crop in face_data.crops_of(store, "1")] == [crop for crop, _ in shots]
    assert list(face_data.templates(store, MODEL)) == [("1", template) for _, template in shots]
    secrets = [part[:24] for shot in shots for part in shot]
    key = keys.face_key(store)
    assert files_holding(data, [*secrets, key, key.hex().encode()]) == []
    (key_file,) = keys.face_key_folder().iterdir()
    assert is_private(key_file)


def test_a_template_moved_to_another_person_names_nobody(store):
    add_face(store, "1")
    add_face(store, "2")
    store.db.execute("UPDATE shots SET person = (SELECT uuid FROM people WHERE id = '2')")
    assert [template for _, template in face_data.templates(store, MODEL)] == [
        template for _, template in shots_for("2")
    ]


def test_models_coexist_and_a_template_for_an_erased_shot_lands_on_nobody(store):
    add_face(store, "1")
    add_face(store, "2")
    waiting = face_data.shots_without_template(store, "other")
    erase_face(store, "2")
    add_face(store, "3")
    face_data.add_templates(store, "other", [(shot_id, b"new") for shot_id in waiting])
    assert list(face_data.templates(store, "other")) == [("1", b"new")] * 2
    assert face_data.shots_without_template(store, "other") == face_data.shot_ids(store, "3")
    assert {whose for whose, _ in face_data.templates(store, MODEL, ["3", "9"])} == {"3"}


def test_dropping_the_last_shot_is_an_erasure(store):
    add_face(store, "1")
    add_face(store, "2")
    face_data.mark_look_alikes(store, "2", "1")
    first, last = face_data.shot_ids(store, "1")
    remove_shot(store, first)
    assert (face_data.look_alikes(store), count(store, "erasures")) == ({("1", "2")}, 0)
    remove_shot(store, last)
    assert (face_data.look_alikes(store), count(store, "erasures")) == (set(), 1)
