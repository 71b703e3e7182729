import re
import sqlite3

import pytest

from facedesk.core.privacy.erasure import erase_person
from facedesk.core.site import audit
from facedesk.core.site.settings import change_settings
from support.site import add_face, files_holding, run_sql

UNGUARDED = "DROP TRIGGER audit_keeps_entries; DROP TRIGGER audit_keeps_chain;"


@pytest.fixture(autouse=True)
def three_entries(store):
    for person_id in "123":
        add_face(store, person_id)


@pytest.mark.parametrize("sql", ["DELETE FROM audit", "UPDATE audit SET action = 'x'"])
def test_the_log_refuses_changes(store, sql):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        run_sql(store.path, sql)


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        ("UPDATE audit SET action = 'x' WHERE number = 2", "Entry 2 .* changed"),
        ("UPDATE audit SET person_id = '3' WHERE number = 1", "Entry 1 .* changed"),
        ("UPDATE audit SET detail = NULL WHERE number = 3", "Entry 3 .* changed"),
        ("UPDATE audit SET person_id = NULL, detail = NULL, salt = NULL", "without an erasure"),
        ("DELETE FROM audit WHERE number = 2", "Entry 2 .* removed"),
        ("DELETE FROM audit WHERE number = 3", "cut short"),
        ("DELETE FROM audit", "cut short"),
    ],
)
def test_tampering_shows_and_later_entries_do_not_hide_it(store, sql, finding):
    assert audit.find_tampering(store) is None
    run_sql(store.path, UNGUARDED + sql)
    for _ in range(4):
        audit.record(store, "something_else")
    assert re.search(finding, audit.find_tampering(store))


def test_a_missing_seal_shows_and_renewing_it_is_itself_logged(store, data):
    (data / "audit.seal").unlink()
    assert "seal" in audit.find_tampering(store)
    audit.renew_seal(store)
    assert audit.find_tampering(store) is None
    assert audit.entries(store)[0].details == {"was_intact": False}


def test_the_log_survives_an_erasure_without_the_persons_details(store):
    audit.record(store, "punch_changed", "2", {"reason": "Bob was at the dentist"})
    erase_person(store, "2")
    assert audit.find_tampering(store) is None
    log = audit.entries(store)[::-1]
    assert [entry.action for entry in log] == [*["enrolled"] * 3, "punch_changed", "person_erased"]
    assert [entry.person_id for entry in log] == ["1", None, "3", None, None]
    assert files_holding(store.folder, [b"dentist"]) == []


def test_a_streams_password_stays_out_of_the_log(store):
    change_settings(store, camera="rtsp://admin:secret@192.0.2.1/password=secret?token=secret")
    assert audit.entries(store)[0].description == 'camera: "" to "rtsp://192.0.2.1"'
