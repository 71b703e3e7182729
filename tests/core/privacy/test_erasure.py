import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from facedesk.core.backup.restore import Exact, restore
from facedesk.core.checkin.visitors import sign_in
from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct
from facedesk.core.people import pins
from facedesk.core.people.roster import find_person, save_person, set_active
from facedesk.core.privacy import erasure
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.privacy.export import export_person
from facedesk.core.privacy.sweeping import sweep
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import backup_folder, list_backups, make_backup
from facedesk.core.store.database import Store
from facedesk.core.store.erasures import Erasure, repeat_erasures
from facedesk.core.system.errors import UserError
from support.site import (
    DAY,
    NOW,
    add_face,
    copy_elsewhere,
    count,
    enrolled,
    files_holding,
    from_release,
    punch,
    run_sql,
    stored_pieces,
)

ID, NAME = "QX-4471", "Zebulon Quarrington"


@pytest.fixture
def pieces(store, data):
    """Zebulon's face data, in a site that has his records and two backups of them."""
    add_face(store, "1")
    add_face(store, ID, NAME)
    punch(store, "1")
    correct(store, punch(store, ID), None, "Admin", f"{NAME} was off sick", NOW)
    sign_in(store, "A visitor", NAME, NOW)
    pins.set_pin(store, ID, "2468")
    face_data.mark_look_alikes(store, "1", ID)
    make_backup(data, "daily")
    make_backup(data, "manual")
    return stored_pieces(store, ID)


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr("facedesk.core.store.rewriting.REWRITTEN_WHOLE", 0)


def test_erasing_a_person_leaves_no_byte_of_them_in_any_file(store, data, pieces, any_size):
    traces = [*pieces, ID.encode(), b"Zebulon", b"zebulon"]
    (backup_folder(data) / ".left-by-a-crash.part").write_bytes(
        list_backups(data)[0].path.read_bytes()
    )
    assert len(files_holding(data, traces)) >= 4
    receipt = erase_person(store, ID, NOW)
    assert files_holding(data, traces) == []
    assert (receipt.name, receipt.shots, receipt.backups, receipt.remaining) == (NAME, 2, 2, ())
    for path in (store.path, *(backup.path for backup in list_backups(data))):
        with Store(path) as copy:
            copy.check()
            assert (count(copy, "people"), count(copy, "shots"), count(copy, "punches")) == (
                1,
                2,
                1,
            )


@pytest.mark.parametrize("erase", [erase_face, lambda store, id_: set_active(store, id_, False)])
def test_erasing_a_face_or_deactivating_keeps_the_time_records(store, data, pieces, erase):
    erase(store, ID)
    assert files_holding(data, pieces) == []
    assert (enrolled(store), count(store, "punches")) == ({"1"}, 2)
    assert pins.has_pin(store, ID)


def test_a_shot_dropped_earlier_goes_from_the_backups_with_the_rest(store, data, pieces):
    erasure.remove_shot(store, face_data.shot_ids(store, ID)[0])
    erase_face(store, ID)
    assert files_holding(data, pieces) == []


def test_no_stale_copy_survives_in_pages_that_were_rebalanced(store, data, any_size):
    random = Random(4)
    people = [
        Person(f"{n}", f"{random.randbytes(random.randrange(8, 90)).hex()}") for n in range(600)
    ]
    random.shuffle(people)
    with store.transaction():
        for person in people:
            save_person(store, person)
    with store.transaction():
        erased = [find_person(store, person.id).uuid for person in people[::3]]
        repeat_erasures(store, [Erasure(uuid, "", "person", "", uuid) for uuid in erased])
    assert sweep(store)
    assert files_holding(data, [person.name[:16].encode() for person in people[::3]]) == []


def test_a_deactivation_that_is_rolled_back_erases_nothing(store, data, pieces):
    def failed_import():
        with store.transaction():
            save_person(store, replace(find_person(store, ID), active=False))
            raise UserError

    with pytest.raises(UserError):
        failed_import()
    assert enrolled(store) == {"1", ID}
    assert len(files_holding(backup_folder(data), pieces)) == 2


def test_a_reader_that_pins_the_log_is_on_the_receipt_until_a_later_sweep(
    store, data, pieces, monkeypatch
):
    monkeypatch.setattr("facedesk.core.store.rewriting.READER_WAIT", 0.01)
    with closing(sqlite3.connect(store.path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM people").fetchall()
        assert "keep trying" in erase_face(store, ID).remaining[0]
        assert enrolled(store) == {"1"}
    assert sweep(store)
    assert files_holding(data, pieces) == []


def test_a_damaged_backup_cannot_be_cleaned_so_it_goes(store, data, pieces):
    damaged = list_backups(data)[0].path
    damaged.write_bytes(b"\0" * 100 + damaged.read_bytes()[100:])
    assert erase_face(store, ID).backups == 1
    assert files_holding(data, pieces) == []


def test_a_name_goes_from_other_peoples_records_however_it_was_typed(store, data, tmp_path):
    add_face(store, "1", "Zoe Other")
    save_person(store, Person(ID, "Zo\u00eb Maiden"))
    make_backup(data, "daily")
    save_person(store, Person(ID, "Zo\u00eb Qu\u00e1rrington"))
    hosts = [
        "ZO\u00cb QU\u00c1RRINGTON",
        "quarrington, zoe",
        "Dr Zoe Quarrington (IT)",
        "Quarrington",
    ]
    for number, host in enumerate([*hosts, "zoe maiden", ID.lower(), "Zoe", "Zoe Other"]):
        sign_in(store, f"Guest {number}", host, NOW)
    correct(store, punch(store, "1"), None, "zoe quarrington", "Off sick", NOW)
    correct(store, punch(store, "1", NOW + DAY), None, "Admin", "Zoe Quarrington says so", NOW)
    old = copy_elsewhere(data, tmp_path / "old.db")
    make_backup(data, "daily")
    assert erase_person(store, ID).remaining == ()
    restore(data, old, exact=Exact())
    left = [host for (host,) in store.db.execute("SELECT host FROM visits WHERE host != ''")]
    assert left == ["Dr *** (IT)", "Zoe", "Zoe Other"]
    assert (count(store, "corrections"), audit.find_tampering(store)) == (2, None)
    assert files_holding(data, [b"rrington", b"RRINGTON", b"aiden", ID.lower().encode()]) == []


@pytest.mark.parametrize("added_again", [False, True])
def test_someone_whom_a_restore_dropped_is_erased_from_the_backup_made_before_it(
    store, data, added_again
):
    add_face(store, "1")
    old = make_backup(data, "manual")
    add_face(store, ID, NAME)
    traces = [*stored_pieces(store, ID), NAME.encode(), ID.encode()]
    restore(data, old.path, exact=Exact())
    if added_again:
        save_person(store, Person(ID, NAME))
    receipt = erase_person(store, ID)
    assert (receipt.name, receipt.shots, audit.find_tampering(store)) == (NAME, 2, None)
    assert files_holding(data, traces) == []


def test_someone_who_is_only_in_a_backup_of_format_1_is_erased_and_a_typo_changes_nothing(data):
    stranger = "INSERT INTO people VALUES ('QX', 'Zebulon', '', TRUE, '', 'zebulon')"
    old = make_backup(from_release(data), "before-restore").path
    run_sql(old, stranger)
    with open_store(data) as store:
        before = old.read_bytes()
        with pytest.raises(UserError, match="Nobody has the ID"):
            erase_person(store, "QY")
        assert old.read_bytes() == before
        assert erase_person(store, "QX").name == "Zebulon"
    assert files_holding(data, [b"ebulon"]) == []


def test_an_export_holds_a_persons_rows_from_every_table(store, pieces, tmp_path):
    uuid = find_person(store, ID).uuid
    store.db.execute("INSERT INTO leave VALUES (?, '2026-03-03', 'sick', 3600)", (uuid,))
    store.db.execute("INSERT INTO aliases VALUES ('old ID', ?)", (uuid,))
    records = export_person(store, ID, tmp_path / "all.zip").records
    assert records["aliases"] == [{"alias": "old ID"}]
    assert records["leave"] == [{"day": "2026-03-03", "kind": "sick", "hours": 1.0}]
    assert len(records["visits_hosted"]) == 1
    assert "digest" not in str(records)
