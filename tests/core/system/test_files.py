import logging
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from facedesk.cli.app import expand_wildcards
from facedesk.core.site.keys import face_key_folder
from facedesk.core.system import logs
from facedesk.core.system.files import scratch_folder, sqlite_uri, whole_file
from facedesk.core.system.folders import Folders
from support.systems import AWKWARD_NAME, WINDOWS, open_elsewhere


def test_no_test_can_reach_the_users_own_folders(private_home):
    usual = Folders.choose()
    for folder in (usual.data, usual.models, face_key_folder(), Path.home()):
        assert folder.is_relative_to(private_home)


def test_an_export_over_an_open_file_says_so_and_leaves_it_whole(facedesk, tmp_path):
    (export := tmp_path / "out" / "hours.csv").parent.mkdir()
    export.write_text("last month")
    facedesk("config", "set", "organisation", "Clinic")
    with open_elsewhere(export):
        result = facedesk("report", "--from", "2026-03-01", "--to", "2026-03-02", "-o", export)
    assert result.status == 2
    assert "hours.csv is open in another program" in result.err
    assert [path.read_text() for path in export.parent.iterdir()] == ["last month"]


def test_a_forbidden_folder_is_refused_at_the_first_try(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *options):
        tries.append(path)
        raise PermissionError(13, "Access is denied", path)

    with monkeypatch.context() as forbidden:
        forbidden.setattr(Path, "touch", lambda path, *options, **more: refuse(path))
        forbidden.setattr(Path, "mkdir", refuse)
        with (
            pytest.raises(PermissionError, match=r"hours\.csv"),
            whole_file(tmp_path / "hours.csv"),
        ):
            pass
        with pytest.raises(PermissionError), scratch_folder(tmp_path):
            pass
    assert len(tries) == 2


def test_a_log_that_is_open_elsewhere_loses_no_line_and_rotates_later(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "_LARGEST", 200)
    log, path = logging.getLogger("facedesk"), logs.log_path(tmp_path)

    def write(numbers):
        for number in numbers:
            log.info("line %d", number)

    def kept():
        lines = (line for file in path.parent.iterdir() for line in file.read_text().splitlines())
        return sorted(int(line.split()[-1]) for line in lines)

    with logs.logging_to(tmp_path):
        write(range(10))
        with open_elsewhere(path):
            write(range(10, 50))
        assert kept() == list(range(50))
        write(range(50, 100))
    assert len(list(path.parent.iterdir())) == 4
    assert kept() == list(range(kept()[0], 100))


def test_sqlite_opens_awkward_names_and_paths_that_begin_like_a_network_share(tmp_path):
    (path := tmp_path / AWKWARD_NAME).touch()
    doubled = Path(rf"\\?\{path}" if WINDOWS else f"/{path}")
    for number, name in enumerate((path, doubled)):
        with closing(sqlite3.connect(f"{sqlite_uri(name)}?mode=rw", uri=True)) as database:
            database.execute(f"CREATE TABLE t{number} (a)")
            assert database.execute("SELECT count(*) FROM sqlite_master").fetchone() == (
                number + 1,
            )


def test_wildcards_become_files_and_other_text_stays_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("[new]").mkdir()
    for name in ("b.jpg", "a.jpg", "[new]/c.jpg"):
        Path(name).touch()
    text = ["~", "%PATH%", "$HOME", "[ab].jpg", "*.png", "rtsp://door/?user=a"]
    found = ["a.jpg", "b.jpg", str(Path("[new]/c.jpg"))]
    assert expand_wildcards(["*.jpg", "[new]/?.jpg", *text]) == [*found, *text]


def test_piped_output_is_utf_8_whatever_the_code_page(tmp_path):
    command = [sys.executable, "-m", "facedesk.main", "--data", tmp_path / "data", "config", "set"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for arguments in (("organisation", "José 李"), ("José 李", "unknown")):
        done = subprocess.run([*command, *arguments], env=environment, capture_output=True)
        assert "José 李".encode() in done.stdout + done.stderr
