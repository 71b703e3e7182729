"""Faults made for real, in real processes. benchmarks/crashes.py runs many more kills."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from facedesk.core.site.opening import open_store
from facedesk.core.store.failures import StorageError
from support.crashes import JOBS, kill_and_check
from support.site import add_face, count, shots_for

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")

PUNCH_UNTIL_REFUSED = """
import resource, signal, sys
from pathlib import Path
from facedesk.core.system.errors import UserError
from facedesk.core.site.opening import open_store
from support.site import DAY, NOW, punch

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
usual = resource.getrlimit(resource.RLIMIT_FSIZE)
with open_store(Path(sys.argv[1])) as store:
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, usual[1]))
    try:
        for day in range(1000):
            punch(store, "1", NOW + day * DAY)
    except UserError as error:
        print(day, error, sep="\\n")
    resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    punch(store, "1", NOW + day * DAY)
"""

PUNCH_WITHOUT_PRIVILEGE = """
import os, sys
from pathlib import Path
from facedesk.core.system.errors import UserError
from facedesk.core.store.database import Store
from support.site import punch

if os.getuid() == 0:
    os.setuid(65534)
try:
    with Store(Path(sys.argv[1])) as store:
        punch(store, "1")
except UserError as error:
    print(error)
"""


def run(script, argument):
    command = [sys.executable, "-c", script, argument]
    return subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)


@pytest.mark.parametrize("job", JOBS)
def test_a_killed_process_loses_nothing_and_leaves_nothing_half_done(job, data):
    assert kill_and_check(job, data, kills=2) >= 2


@posix_only
def test_with_no_room_the_punch_is_refused_and_the_desk_recovers_when_there_is(data):
    with open_store(data) as store:
        add_face(store, "1")
    acknowledged, message = run(PUNCH_UNTIL_REFUSED, data).splitlines()
    assert "NOT recorded" in message
    assert "disk is full" in message
    with open_store(data) as store:
        store.check()
        assert count(store, "punches") == int(acknowledged) + 1


def test_a_database_that_cannot_grow_refuses_the_whole_enrollment(store):
    store.db.execute(f"PRAGMA max_page_count = {store.value('PRAGMA page_count') + 2}")
    with pytest.raises(StorageError, match="The disk is full"):
        add_face(store, "1", shots=shots_for("1", 20))
    assert count(store, "people") == count(store, "consents") == 0


@posix_only
def test_with_a_read_only_database_the_punch_is_refused():
    # Not under pytest's folders, which an unprivileged user cannot enter.
    with TemporaryDirectory() as name:
        with open_store(Path(name)) as store:
            add_face(store, "1")
        store.path.chmod(0o444)
        store.folder.chmod(0o777)
        message = run(PUNCH_WITHOUT_PRIVILEGE, store.path)
        assert "NOT recorded" in message
        assert "read-only" in message
        store.folder.chmod(0o555)
        assert "read-only" in run(PUNCH_WITHOUT_PRIVILEGE, store.path)
