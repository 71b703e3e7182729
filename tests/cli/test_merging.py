"""One person, one record: merging, changing an ID, moving a face, and photos named after people."""

import shutil
from datetime import timedelta

import pytest

from facedesk.core.faces.face_data import crops_of, templates_of
from facedesk.core.faces.samples import sample_photos
from facedesk.core.people.merging import enforce_merges_and_undos, merge_people, move_face
from facedesk.core.people.pins import badge_holder, set_badge
from facedesk.core.people.roster import all_people, get_person, save_person
from facedesk.core.privacy.consent import has_consent
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method, new_punch
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.punches import add_punches
from facedesk.core.system.errors import UserError
from support.site import NOW, add_face, count, enrolled, files_holding, punch, stored_pieces

ADA, BEN = 10, 5


@pytest.fixture
def site(folders):
    with open_store(folders.data) as store:
        yield store


def owners(site):
    sql = "SELECT people.id FROM standing_punches JOIN people ON uuid = person ORDER BY time"
    return [person_id for (person_id,) in site.db.execute(sql)]


def test_a_merge_takes_the_face_the_badge_and_the_history_along(facedesk, site):
    add_face(site, "1001", "Ana P")
    save_person(site, Person("E7", "Ana Patel", "Yard"))
    set_badge(site, "1001", "A77")
    punch(site, "1001")
    crops = [crop for _, crop in crops_of(site, "1001")]
    assert facedesk("people", "merge", "1001", "E7").status == 0
    assert list(all_people(site)) == [Person("E7", "Ana Patel", "Yard")]
    assert [crop for _, crop in crops_of(site, "E7")] == crops
    assert len(templates_of(site, "E7")) == len(crops)
    assert (has_consent(site, "E7"), badge_holder(site, "A77").id) == (True, "E7")
    assert facedesk("people", "change-id", "E7", "8").status == 0
    assert owners(site) == ["8"]
    actions = {entry.action for entry in audit.entries(site, "8")}
    assert actions >= {"enrolled", "people_merged", "id_changed"}
    assert audit.find_tampering(site) is None


@pytest.mark.parametrize(
    "command",
    [("merge", "1", "1"), ("merge", "1", "9"), ("change-id", "1", "2"), ("change-id", "1", " ")],
)
def test_a_mistaken_merge_or_id_changes_nothing(facedesk, site, command):
    people = [save_person(site, Person(one, "Sam")) for one in "12"]
    assert facedesk("people", *command).status == 2
    assert list(all_people(site)) == people


@pytest.mark.parametrize("erase", [erase_face, erase_person])
def test_an_erasure_reaches_every_earlier_identity_in_the_backups(site, erase):
    add_face(site, "1", "First Spelling")
    pieces = stored_pieces(site, "1") + [b"First Spelling"] * (erase is erase_person)
    make_backup(site.folder, "daily")
    for source, target in ("12", "23"):
        save_person(site, Person(target, "Ana"))
        merge_people(site, source, target)
    erase(site, "3")
    assert not files_holding(site.folder, pieces)
    assert audit.find_tampering(site) is None


def test_rows_that_arrive_after_a_merge_go_to_the_one_who_stays(site):
    add_face(site, "1")
    punch(site, "1")
    late = {
        name: site.db.execute(f"SELECT * FROM {name}").fetchall() for name in ("shots", "punches")
    }
    save_person(site, Person("2", "Ana"))
    merge_people(site, "1", "2")
    for name, rows in late.items():
        for key, *rest in rows:
            site.db.execute(f"INSERT INTO {name} VALUES (?{', ?' * len(rest)})", (f"x{key}", *rest))
    for _ in range(2):
        enforce_merges_and_undos(site)
        assert (owners(site), len(crops_of(site, "2")), count(site, "shots")) == (["2", "2"], 4, 4)


def test_a_face_moves_with_its_owners_consent_and_its_punches(site):
    add_face(site, "1", "Bob")
    for hours, method in ((-1, Method.FACE), (1, Method.FACE), (2, Method.PIN)):
        add_punches(site, [new_punch("1", NOW + timedelta(hours=hours), "UTC", None, method)])
    save_person(site, Person("2", "Ana"))
    later = NOW + timedelta(days=1)
    with pytest.raises(UserError, match="has not agreed"):
        move_face(site, "1", "2", "", later)
    assert move_face(site, "1", "2", "HR cabinet", later) == (2, 1)
    assert (enrolled(site), owners(site), has_consent(site, "1")) == ({"2"}, ["1", "2", "1"], False)
    assert get_person(site, "1").name == "Bob"


def test_photos_go_to_the_person_they_are_named_after_and_two_faces_are_not_merged(
    facedesk, site, tmp_path
):
    for one in (("1", "James Smith"), ("2", "José Gil"), ("3", "Sam Lee"), ("4", "Sam Lee")):
        save_person(site, Person(*one))
    names = {
        "James Smith": ADA,
        "james_smith (2)": ADA,
        "gil, jose": BEN,
        "Sam Lee": 6,
        "No One": 22,
    }
    (tmp_path / "photos").mkdir()
    for number, (name, sample) in enumerate(names.items()):
        photo = sample_photos(sample)[number]
        shutil.copy(photo, tmp_path / "photos" / f"{name}{photo.suffix}")
    result = facedesk("enroll", tmp_path / "photos", "--consent", "HR", "--json")
    assert {(row["person"], row["outcome"], row["shots"]) for row in result.records} == {
        ("1", "enrolled", 2),
        ("2", "enrolled", 1),
        ("Sam Lee", "ambiguous", 0),
        ("No One", "unmatched", 0),
    }
    assert (result.status, count(site, "people")) == (1, 4)
    refused = facedesk("people", "merge", "1", "2")
    assert (refused.status, "do not match" in refused.err) == (2, True)
    assert facedesk("people", "merge", "1", "3").status == 0
    assert facedesk("identify", sample_photos(ADA)[0], "--json").records[0]["person"] == "3"


def test_a_roster_that_erases_faces_needs_a_yes(facedesk, site, tmp_path):
    add_face(site, "1", "Ada")
    path = tmp_path / "roster.csv"
    path.write_text("id,name,active\n1,Ada,no", "utf-8")
    refused = facedesk("people", "import", path)
    assert (refused.status, "deactivates 1 person" in refused.err) == (2, True)
    assert enrolled(site) == {"1"}
    assert facedesk("people", "import", path, "--yes").status == 0
    assert enrolled(site) == set()
    assert facedesk("imports", "undo", "1").status == 0
    assert facedesk("imports", "list", "--json").records[0]["undone"]
    assert get_person(site, "1").active
