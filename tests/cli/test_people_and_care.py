import io
import json
import logging
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from PIL import Image

from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.people import operators
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import DATABASE_NAME
from facedesk.core.system.logs import log_path, logging_to
from support.operators import check_admin_pin
from support.site import (
    NOW,
    PASSPHRASE,
    add_face,
    count,
    files_holding,
    move_to_new_computer,
    punch,
    run_sql,
    stored_pieces,
    wreck_table,
)

NAME = "<b>José 李</b>"
PHOTOS = sample_photos(5)


@pytest.fixture
def enrolled(facedesk, folders):
    result = facedesk("enroll", *PHOTOS[:3], "--id", "007", "--name", NAME, "--consent", "Folder 3")
    assert result.status == 0
    with open_store(folders.data) as store:
        punch(store, "007")


def identified(facedesk):
    return facedesk("identify", PHOTOS[3], "--json").records[0]["person"]


def problems(facedesk):
    result = facedesk("doctor", "--json")
    found = {line["check"]: line["detail"] for line in result.records if not line["ok"]}
    assert result.status == bool(found)
    return found


def test_an_export_holds_all_about_one_person_and_nobody_else(
    facedesk, enrolled, folders, tmp_path
):
    with open_store(folders.data) as store:
        add_face(store, "8", "Somebody Else")
    assert facedesk("people", "export", "007", "-o", tmp_path / "me.zip").status == 0
    with ZipFile(tmp_path / "me.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    records = json.loads(files["records.json"])
    assert (records["details"][0]["name"], len(records["punches"])) == (NAME, 1)
    assert records["consents"][0]["kept_at"] == "Folder 3"
    pictures = [Image.open(io.BytesIO(files[name])) for name in files if name.endswith(".jpg")]
    assert len(pictures) == sum(name.endswith(".bin") for name in files) == 3
    assert "&lt;b&gt;José" in files["records.html"].decode()
    assert not any(b"Somebody Else" in content for content in files.values())


def test_an_erased_face_is_unknown_even_after_restoring_an_older_backup(
    facedesk, enrolled, folders, tmp_path, monkeypatch
):
    monkeypatch.setenv("FACEDESK_PASSPHRASE", PASSPHRASE)
    assert facedesk("backup", tmp_path / "old").status == 0
    with open_store(folders.data) as store:
        pieces = stored_pieces(store, "007")
    refused = facedesk("people", "erase", "007", "--face-only")
    assert (refused.status, "--yes" in refused.err, identified(facedesk)) == (2, True, "007")

    receipt = facedesk("people", "erase", "007", "--face-only", "--yes").out
    assert "Portable backups made earlier" in receipt
    assert facedesk("restore", tmp_path / "old", "--json").records[0]["erased_again"] == 1
    assert (identified(facedesk), files_holding(folders.data, pieces)) == (None, [])
    (listed,) = facedesk("people", "list", "--json").records
    assert listed.items() >= {"id": "007", "name": NAME, "department": "", "shots": 0}.items()

    assert facedesk("people", "erase", "007", "--yes", "--json").records[0]["remaining"] == []
    assert facedesk("people", "list", "--json").records == []


def test_a_site_moves_to_a_new_computer(facedesk, enrolled, folders, tmp_path, monkeypatch):
    assert "FACEDESK_PASSPHRASE" in facedesk("backup", tmp_path / "site").err
    monkeypatch.setenv("FACEDESK_PASSPHRASE", PASSPHRASE)
    facedesk("backup", tmp_path / "site")
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    assert list(problems(facedesk)) == ["keys"]
    assert facedesk("identify", PHOTOS[3]).status == 2
    assert facedesk("report", "--from", "2026-03-01", "--to", "2026-03-03", "--json").records
    assert facedesk("people", "export", "007", "-o", tmp_path / "partial.zip").status == 1
    shutil.rmtree(folders.data)
    assert facedesk("restore", tmp_path / "site").status == 0
    assert (identified(facedesk), problems(facedesk)) == ("007", {})


def test_doctor_finds_damage_and_the_newest_backup_mends_it(facedesk, enrolled, folders):
    make_backup(folders.data, "daily")
    wreck_table(folders.data / DATABASE_NAME, "people")
    assert "restore --newest" in problems(facedesk)["data"]
    broken = facedesk("people", "list")
    assert (broken.status, "is damaged" in broken.err) == (2, True)
    assert facedesk("restore", "--newest").status == 0
    assert (identified(facedesk), problems(facedesk)) == ("007", {})
    run_sql(folders.data / DATABASE_NAME, "UPDATE audit SET detail = 'nothing happened'")
    assert list(problems(facedesk)) == ["audit"]


def test_settings_are_set_read_and_listed_without_a_streams_password(facedesk):
    for key, value in (
        ("timezone", "australia/brisbane"),
        ("liveness", "off"),
        ("strictness", 100),
    ):
        assert facedesk("config", "set", key, value).status == 0
    assert facedesk("config", "get", "timezone").out == "Australia/Brisbane\n"
    said = facedesk("config", "set", "camera", "rtsp://me:hunter2@192.0.2.1/live").out
    listed = facedesk("config", "list", "--json")
    values = {record["key"]: record["value"] for record in listed.records}
    assert (values["liveness"], values["strictness"]) == (False, 100)
    assert "hunter2" not in said + listed.out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("config get colour", "no setting"),
        ("config set store 1", "no setting"),
        ("config set timezone ../../etc/passwd", "not a time zone"),
        ("config set timezone Europe", "not a time zone"),
        ("config set repeat_minutes -1", "from 0 to"),
        ("config set face_retention_months 0", "from 1 to 36"),
        ("config set strictness 5", "100, 1000, 10000"),
        ("config set encoder nonesuch", "not ready"),
        ("people export nobody", "Nobody has the ID"),
        ("people erase nobody --yes", "Nobody has the ID"),
        ("restore", "either"),
        ("restore --newest", "no good automatic backup"),
        ("restore no-such-file", "no file"),
        ("reset faces --yes", "not lost"),
        ("reset pins --yes", "not lost"),
    ],
)
def test_a_mistake_is_named(facedesk, command, cause):
    result = facedesk(*command.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_forgotten_admin_pin_is_replaced_and_the_log_shows_it(facedesk, folders, monkeypatch):
    with open_store(folders.data) as store:
        operators.set_admin_pin(store, "1739")
        monkeypatch.setenv("FACEDESK_ADMIN_PIN", "2846")
        assert facedesk("reset", "admin-pin").status == 0
        check_admin_pin(store, "2846", NOW)
        assert audit.entries(store)[0].action == "admin_pin_reset_without_the_old_one"


def test_killing_a_bulk_enrollment_keeps_everyone_it_reported(facedesk, folders, tmp_path):
    for person in SAMPLE_PEOPLE:
        (folder := tmp_path / "photos" / str(person)).mkdir(parents=True)
        for photo in sample_photos(person)[:3]:
            shutil.copy(photo, folder)
    command = [sys.executable, "-m", "facedesk.main", "--data", folders.data]
    command += ["--models", folders.models, "--json", "enroll", folder.parent, "--consent", "HR"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        lines = [child.stdout.readline() for _ in range(3)]
        child.kill()
    reported = {(line["person"], line["shots"]) for line in map(json.loads, lines)}
    listed = facedesk("people", "list", "--json").records
    assert reported <= {(line["id"], line["shots"]) for line in listed}
    with open_store(folders.data) as store:
        store.check()
        assert count(store, "consents") == len(listed)
        assert count(store, "shots") == count(store, "templates")


def test_the_log_rotates_and_drops_stream_addresses(tmp_path):
    log = logging.getLogger("facedesk.test")
    with logging_to(tmp_path):
        for _ in range(60):
            log.info("x" * 100_000)
        log.error("Failed", exc_info=OSError("rtsp://me:hunter2@192.0.2.1/live refused"))
    sizes = [path.stat().st_size for path in log_path(tmp_path).parent.iterdir()]
    assert (len(sizes), max(sizes) <= 1_000_000) == (4, True)
    assert log_path(tmp_path).read_text("utf-8").endswith("OSError: rtsp://… refused\n")
