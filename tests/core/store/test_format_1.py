"""A site that version 0.1.0 used for a fortnight, with its hours as that version paid them.

Its faces are short texts. The ID 3 was erased and given to someone else, 4 withdrew and enrolled
again, and 6 missed a first check-in. before-erasures.db is a backup from its first day.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from facedesk.core.faces import face_data
from facedesk.core.people import pins
from facedesk.core.people.roster import all_people, get_person
from facedesk.core.privacy.consent import notice_text, register
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.site import audit, keys
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import load_settings
from facedesk.core.store.backups import list_backups
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.erasures import erasures_in, repeat_erasures
from facedesk.core.store.ledger import read_ledger
from facedesk.core.store.migrations import migrate
from support.operators import check_admin_pin
from support.site import NOW, count

SITE = Path(__file__).parents[2] / "fixtures" / "format-1-lived-in"
TEMPLATES = {
    "007": b"template Ann Day",
    "2": b"template Bo Night",
    "3": b"template Second Holder",
    "4": b"template Dee Again anew",
    "5": b"template Eve Twin",
}
KILLED = """
import os, sys
from pathlib import Path
from facedesk.core.site.opening import open_store
from facedesk.core.store import database

left, connect = int(sys.argv[2]), database.Store.__init__

def count_down(statement):
    global left
    if (left := left - 1) == 0:
        os._exit(9)

def watched(self, *arguments, **options):
    connect(self, *arguments, **options)
    self.db.conn.set_trace_callback(count_down)

database.Store.__init__ = watched
open_store(Path(sys.argv[1]))
print(int(sys.argv[2]) - left)
"""


@pytest.fixture
def old(folders):
    shutil.copytree(SITE, folders.data)
    keys.keep_face_key(bytes.fromhex((SITE / "face-key.hex").read_text("ascii")))
    return folders.data


def test_faces_pins_consent_settings_and_the_audit_log_come_through(old):
    with Store(old / DATABASE_NAME) as before:
        counts = {name: count(before, name) for name in ("punches", "corrections", "audit")}
    with open_store(old) as store:
        assert counts == {name: count(store, name) for name in counts}
        assert dict(face_data.templates(store, "test")) == TEMPLATES
        assert [crop for _, crop in face_data.crops_of(store, "3")] == [b"crop Second Holder"]
        assert face_data.look_alikes(store) == {("007", "5")}
        assert pins.check_pin(store, "2", "2468", NOW) == pins.check_badge(store, "B-0002", NOW)
        assert check_admin_pin(store, "1357", NOW).role == "admin"
        assert [line.ended_by for line in register(store, "4")] == ["withdrawal of consent", None]
        assert notice_text(store) == "Our own notice, from Harbour Dental."
        settings = load_settings(store)
        assert (settings.theme, settings.strictness) == ("dark", 10000)
        assert (settings.timezone, settings.longest_shift_hours) == ("America/Chicago", 18)
        assert audit.find_tampering(store) is None
        assert "by Admin: Forgot" in audit.entries(store, "5")[0].description
    assert [backup.kind for backup in list_backups(old)] == ["before-upgrade"]


def test_every_past_hour_is_as_it_was_paid(old, facedesk):
    rows = facedesk("report", "--from", "2026-03-01", "--to", "2026-03-31", "--json").records
    paid = [(row["person"], row["date"], row["hours"]) for row in rows if row["hours"]]
    before = json.loads((SITE / "seconds-worked.json").read_bytes())
    assert paid == [(who, day, pytest.approx(time / 3600, abs=0.006)) for who, day, time in before]


def test_new_erasures_spare_the_rest_and_keep_the_old_log_intact(old):
    with open_store(old) as store:
        erase_person(store, "5")
        erase_face(store, "2")
        assert dict(face_data.templates(store, "test")).keys() == {"007", "3", "4"}
        assert face_data.marked_as_look_alikes(store) == {"007"}
        assert audit.find_tampering(store) is None


def test_an_old_backup_agrees_on_who_is_who_and_old_erasures_find_the_right_people(old):
    with open_store(old) as store, Store(old / "before-erasures.db") as copy:
        migrate(copy)
        assert get_person(copy, "007").uuid == get_person(store, "007").uuid
        assert get_person(copy, "3").uuid != get_person(store, "3").uuid
        assert read_ledger(old) == erasures_in(store)
        repeat_erasures(copy, read_ledger(old))
        assert "3" not in {person.id for person in all_people(copy)}
        assert count(copy, "shots") == 3


def test_a_kill_at_any_point_of_the_migration_loses_nothing(old, tmp_path):
    def killed_after(statements):
        data = shutil.copytree(old, tmp_path / f"killed-{statements}")
        command = [sys.executable, "-c", KILLED, data, str(statements)]
        return data, subprocess.run(command, capture_output=True, check=False)

    whole, finished = killed_after(10**9)
    statements = int(finished.stdout)
    with open_store(whole) as store:
        expected = list(store.db.iterdump())
    for point in {*range(1, statements, statements // 8), statements - 2}:
        data, ended = killed_after(point)
        assert ended.returncode == 9
        with open_store(data) as store:
            assert list(store.db.iterdump()) == expected
            assert audit.find_tampering(store) is None
