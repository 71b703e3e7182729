import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from facedesk.core.checkin.visitors import sign_in
from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct
from facedesk.core.people import pins
from facedesk.core.people.roster import find_person, save_person, set_active
from facedesk.core.privacy import erasure
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.privacy.sweeping import sweep
from facedesk.core.records.person import Person
from facedesk.core.store.backups import backup_folder, list_backups, make_backup
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from support.site import NOW, add_face, count, enrolled, files_holding, punch, stored_pieces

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


def test_erasing_a_person_leaves_no_byte_of_them_in_any_file(store, data, pieces):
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


def test_no_stale_copy_survives_in_pages_that_were_rebalanced(store, data):
    random = Random(4)
    people = [
        Person(f"{n}", f"{random.randbytes(random.randrange(8, 90)).hex()}") for n in range(900)
    ]
    random.shuffle(people)
    with store.transaction():
        for person in people:
            save_person(store, person)
    with store.transaction():
        for person in people[::3]:
            erase_person(store, person.id)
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
