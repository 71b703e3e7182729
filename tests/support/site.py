"""Sites for the storage tests. To the store a face is only bytes, so these need no networks."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import keyring.backend
import keyring.errors

from facedesk.core.checkin.recording import check_in
from facedesk.core.faces import face_data
from facedesk.core.people.roster import save_person
from facedesk.core.privacy.consent import notice_text
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method
from facedesk.core.site import keys
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import DATABASE_NAME
from support.systems import move_keys

NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
DAY = timedelta(days=1)
MODEL = "resnet29"
PASSPHRASE = "correct horse battery"


def shots_for(person_id, count=2):
    random = Random(person_id)
    return [(random.randbytes(6000), random.randbytes(520)) for _ in range(count)]


def add_face(store, person_id, name=None, now=NOW, shots=None):
    name = name or f"Person {person_id}"
    with store.transaction():
        save_person(store, Person(person_id, name))
        consent = Consent(notice_text(store), name, now)
        face_data.add_shots(store, person_id, MODEL, shots or shots_for(person_id), consent, now)


def punch(store, person_id, now=NOW):
    return check_in(store, person_id, Method.PIN, now).punch


def id_of(store, name):
    return store.value("SELECT id FROM people WHERE name = ?", name)


def enrolled(store):
    return {person_id for person_id, _ in face_data.templates(store, MODEL)}


def count(store, table):
    return store.value(f"SELECT count(*) FROM {table}")


def stored_pieces(store, person_id):
    """Short runs from all along a person's encrypted face data, which may span several pages."""
    rows = store.db.execute(
        "SELECT crop, template FROM shots JOIN templates ON shot = shots.uuid "
        "WHERE person = (SELECT uuid FROM people WHERE id = ?)",
        (person_id,),
    )
    blobs = [blob for row in rows for blob in row]
    return [blob[at : at + 16] for blob in blobs for at in range(0, len(blob) - 16, 200)]


def files_holding(folder, pieces, but=None):
    """Search every byte of every file. Closing a file drops this process's locks on it."""
    paths = (path for path in folder.rglob("*") if not (but and path.parent.name.startswith(but)))
    contents = {path.name: path.read_bytes() for path in paths if path.is_file()}
    return sorted(name for name, data in contents.items() if any(p in data for p in pieces))


def run_sql(path, script):
    """Change a database as someone with a standard tool would."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def wreck_table(path, table):
    """Overwrite the first page of one table or index in a closed database."""
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = connection.execute(query, (table,)).fetchone()
    with path.open("rb+") as file:
        file.seek((page - 1) * size)
        file.write(b"\xee" * size)


def wreck_page_holding(path, piece):
    """Overwrite each page of a closed database that holds these bytes."""
    content = bytearray(path.read_bytes())
    while (start := content.find(piece) // 4096 * 4096) >= 0:
        content[start : start + 4096] = b"\xee" * 4096
    path.write_bytes(content)


def crash_with_a_bad_log(data, person_id, punches, now=NOW):
    """Confirm some punches, then leave the files as a crash would, with one bad byte in the log."""
    files = [data / DATABASE_NAME, data / f"{DATABASE_NAME}-wal"]
    database = files[0].read_bytes()
    with open_store(data) as store:
        for day in range(punches):
            punch(store, person_id, now + day * DAY)
        log = bytearray(files[1].read_bytes())
    log[100] ^= 1
    for file, content in zip(files, (database, log), strict=True):
        file.write_bytes(content)


def copy_elsewhere(data, path):
    """Return a backup that the site's erasures cannot reach."""
    return make_backup(data, "manual").path.rename(path)


def from_release(data):
    """Put the lived-in site of format 1 in `data`, with its face key on this computer."""
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1-lived-in", data)
    keys.keep_face_key(bytes.fromhex((data / "face-key.hex").read_text("ascii")))
    return data


def move_to_new_computer(monkeypatch, home):
    """Leave behind the key files of the computer that a test has used so far."""
    move_keys(monkeypatch, home)


class Keyring(keyring.backend.KeyringBackend):
    """A system keyring that can be locked. Not being viable, it is never picked by itself."""

    priority, viable = 0, False

    def __init__(self):
        self.secrets, self.locked = {}, False

    def get_password(self, service, name):
        return self._unlocked().get((service, name))

    def set_password(self, service, name, secret):
        self._unlocked()[service, name] = secret

    def delete_password(self, service, name):
        del self._unlocked()[service, name]

    def _unlocked(self):
        if self.locked:
            raise keyring.errors.KeyringLocked
        return self.secrets
