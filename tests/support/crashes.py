"""Killing a real process in the middle of its writes, and checking what it leaves.

Each job writes for ever, and prints a line after each write that it was told is done. A job is
started again on the site that the last kill left, so recovery is tested as well.
"""

import os
import subprocess
import sys
import time
from itertools import count as counting
from pathlib import Path
from random import Random

from facedesk.core.backup.restore import Exact, restore
from facedesk.core.exchange import imports
from facedesk.core.faces import face_data
from facedesk.core.privacy.erasure import erase_person
from facedesk.core.privacy.sweeping import sweep
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.store import migrations
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store
from support.site import DAY, NOW, add_face, count, enrolled, punch

ROSTER_ROWS = 200
PEOPLE = [f"p{number}" for number in range(20)]


class Punching:
    def work(self, store):
        for day in counting(count(store, "punches")):
            yield punch(store, PEOPLE[day % len(PEOPLE)], NOW + day * DAY).id

    def check(self, store, done):
        assert set(done) <= column(store, "SELECT id FROM punches")


class Enrolling:
    def work(self, store):
        for number in counting(count(store, "people")):
            add_face(store, str(number))
            yield number

    def check(self, store, done):
        everyone = column(store, "SELECT id FROM people")
        assert set(done) <= everyone == enrolled(store)
        assert count(store, "shots") == count(store, "templates") == 2 * len(everyone)
        assert count(store, "consents") == count(store, "audit") == len(everyone)


class Importing:
    def work(self, store):
        file = store.folder.with_suffix(".csv")
        for first in counting(count(store, "people"), ROSTER_ROWS):
            rows = (f"{number},Name {number}" for number in range(first, first + ROSTER_ROWS))
            file.write_text("\n".join(["id,name", *rows]))
            imports.apply(store, imports.preview(store, "roster", file, NOW), NOW)
            yield first

    def check(self, store, done):
        assert set(done) <= column(store, "SELECT id FROM people")
        whole_files = len(audit.entries(store, search="imported"))
        assert count(store, "people") == len(PEOPLE) + whole_files * ROSTER_ROWS


class ReEncoding:
    def work(self, store):
        for number in counting(count(store, "templates")):
            waiting = face_data.shots_without_template(store, f"m{number}")
            made = [(shot, face_data.read_crop(store, shot)[:512]) for shot in waiting]
            face_data.add_templates(store, f"m{number}", made)
            yield f"m{number}"

    def check(self, store, done):
        assert set(done) <= column(store, "SELECT model FROM templates")
        assert column(store, "SELECT count(*) FROM templates GROUP BY model") == {2 * len(PEOPLE)}


class Migrating:
    released = migrations.newest_format()

    def work(self, store):
        def step(store, progress):
            store.db["shots"].transform()
            store.db.execute(f"CREATE TABLE step_{store.format} (id INTEGER) STRICT")

        for target in counting(store.format + 1):
            migrations.MIGRATIONS += [step] * (target - migrations.newest_format())
            open_store(store.folder).close()
            yield target

    def check(self, store, done):
        steps = [name for name in store.db.table_names() if name.startswith("step_")]
        assert store.format == self.released + len(steps) >= max(map(int, done), default=0)
        assert enrolled(store) == set(PEOPLE)


class BackingUp:
    def work(self, store):
        while True:
            yield make_backup(store.folder, "daily").number

    def check(self, store, done):
        backups = list_backups(store.folder)
        assert not done or backups[0].number >= int(done[-1])
        for backup in backups:
            with Store(backup.path) as copy:
                assert count(copy, "shots") == 2 * len(PEOPLE)


class Erasing:
    def work(self, store):
        while True:
            add_face(store, person_id := os.urandom(8).hex())
            make_backup(store.folder, "daily")
            yield f"enrolled {person_id}"
            erase_person(store, person_id)

    def check(self, store, done):
        assert sweep(store)
        gone = {line.split()[1] for line in done} - enrolled(store)
        assert len(gone) == count(store, "erasures")
        for backup in list_backups(store.folder):
            with Store(backup.path) as copy:
                assert not gone & column(copy, "SELECT id FROM people")


class Restoring:
    def work(self, store):
        files = [store.folder.with_suffix(f".{name}") for name in ("without", "with")]
        for file in files:
            if not file.exists():
                if file == files[1]:
                    add_face(store, "extra")
                make_backup(store.folder, "manual").path.rename(file)
        for turn in counting():
            yield restore(store.folder, files[turn % 2], exact=None if turn % 3 else Exact()).people

    def check(self, store, done):
        assert enrolled(store) == column(store, "SELECT id FROM people") >= set(PEOPLE)
        assert "audit_keeps_entries" in store.db.triggers_dict


JOBS = {
    "punches": Punching(),
    "enrollment": Enrolling(),
    "import": Importing(),
    "re-encoding": ReEncoding(),
    "migration": Migrating(),
    "backup": BackingUp(),
    "erasure": Erasing(),
    "restore": Restoring(),
}


def column(store, sql):
    return {value for (value,) in store.db.execute(sql)}


def kill_and_check(job, data, kills, seed=0):
    """Kill a job this many times, checking the site after each. Return its acknowledged writes."""
    with open_store(data) as store, store.transaction():
        for person_id in PEOPLE:
            add_face(store, person_id)
    random, done = Random(f"{job} {seed}"), []
    for _ in range(kills):
        done += _run_until_killed(job, data, random.uniform(0, 0.1))
        with Store(data / DATABASE_NAME) as store:
            store.check()
            assert not store.value("PRAGMA foreign_key_check")
            assert audit.find_tampering(store) is None
            JOBS[job].check(store, done)
        for backup in list_backups(data):
            with Store(backup.path) as copy:
                copy.check()
    return len(done)


def _run_until_killed(job, data, seconds):
    command = [sys.executable, "-m", "support.crashes", job, data]
    tests = Path(__file__).parents[1]
    with subprocess.Popen(command, cwd=tests, stdout=subprocess.PIPE, text=True) as child:
        first = child.stdout.readline()
        time.sleep(seconds)
        assert first, f"the {job} job did not start"
        assert child.poll() is None, f"the {job} job failed"
        child.kill()
        return (first + child.stdout.read()).split("\n")[:-1]


if __name__ == "__main__":
    with Store(Path(sys.argv[2]) / DATABASE_NAME) as site:
        for line in JOBS[sys.argv[1]].work(site):
            print(line, flush=True)
