import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlite_utils.db import NoTable

from facedesk.core.backup.restore import restore
from facedesk.core.people.roster import count_people, find_person, save_person, set_active
from facedesk.core.privacy.erasure import erase_face
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.store import migrations
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.system.errors import UserError
from support.site import add_face, count, enrolled, punch, run_sql
from support.systems import is_private


def test_a_new_site_is_durable_strict_and_private(store, data):
    wanted = {"journal_mode": "wal", "synchronous": 2, "secure_delete": 1, "foreign_keys": 1}
    assert {name: store.value(f"PRAGMA {name}") for name in wanted} == wanted
    assert all(table.strict for table in store.db.tables if not table.name.startswith("sqlite_"))
    add_face(store, "1")
    make_backup(data, "daily")
    for path in (data, *data.rglob("*")):
        assert path.suffix == ".lock" or is_private(path), path


def test_a_mistyped_table_name_makes_no_table(store):
    with pytest.raises(NoTable):
        store.db["peple"].insert({"id": "1"})


def test_a_failed_inner_block_undoes_only_itself(store):
    ran = []

    def fail():
        with store.transaction():
            save_person(store, Person("2", "Undone"))
            store.after_commit(lambda _: ran.append("undone"))
            raise UserError

    with store.transaction():
        save_person(store, Person("1", "Kept"))
        store.after_commit(lambda _: ran.append("kept"))
        with pytest.raises(UserError):
            fail()
        assert not ran
    assert (ran, count_people(store), find_person(store, "2")) == (["kept"], 1, None)


def test_writers_that_read_first_wait_for_each_other_from_the_very_first_open(data):
    def add_people(_):
        with open_store(data) as store:
            for _ in range(15):
                with store.transaction():
                    save_person(store, Person(str(count_people(store)), "Someone"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_people, range(4)))
    with open_store(data) as store:
        assert count_people(store) == 60


@pytest.mark.parametrize(
    ("change", "topics"),
    [
        (lambda store: save_person(store, Person("2", "New")), {"people"}),
        (lambda store: add_face(store, "1"), {"people", "faces"}),
        (lambda store: set_active(store, "1", False), {"people", "faces"}),
        (lambda store: change_settings(store, sound=False), {"settings"}),
        (lambda store: punch(store, "1"), {"punches"}),
    ],
)
def test_another_connection_sees_which_topics_changed(store, data, change, topics):
    add_face(store, "1")
    before = {topic: store.revision(topic) for topic in ("people", "faces", "settings", "punches")}
    with open_store(data) as other:
        change(other)
    assert {topic for topic in before if store.revision(topic) != before[topic]} == topics


def test_a_newer_format_is_refused_untouched(data):
    open_store(data).close()
    run_sql(data / DATABASE_NAME, "PRAGMA user_version = 99")
    before = (data / DATABASE_NAME).read_bytes()
    with pytest.raises(UserError, match="newer FaceDesk"):
        open_store(data)
    assert (data / DATABASE_NAME).read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"not a database" * 500])
def test_a_wrecked_file_is_refused_untouched(data, content):
    open_store(data).close()
    (data / DATABASE_NAME).write_bytes(content)
    with pytest.raises(DatabaseDamaged):
        open_store(data)
    assert (data / DATABASE_NAME).read_bytes() == content


def test_a_garbled_schema_is_damage(data):
    open_store(data).close()
    path = data / DATABASE_NAME
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE shots", b"CREATE T\xeaBLE shots"))
    with pytest.raises(DatabaseDamaged):
        open_store(data)


def test_a_vanished_database_is_not_mistaken_for_a_new_site(data):
    open_store(data).close()
    make_backup(data, "daily")
    (data / DATABASE_NAME).unlink()
    with pytest.raises(DatabaseDamaged, match="missing"):
        open_store(data)


def test_a_file_in_place_of_the_data_folder_is_explained(tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(UserError, match="cannot be used"):
        open_store(tmp_path / "data")


def rebuild_parents(store, progress):
    store.db["people"].add_column("nickname", str)
    store.db["shots"].transform(column_order=["uuid", "time"])


@pytest.fixture
def old_site(data):
    with open_store(data) as store:
        add_face(store, "1")
        add_face(store, "2")
        return store.format


def test_a_migration_is_backed_up_first_and_keeps_the_children_of_a_rebuilt_table(
    data, old_site, monkeypatch
):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, rebuild_parents])
    with open_store(data) as store:
        assert (store.format, enrolled(store)) == (old_site + 1, {"1", "2"})
        (backup,) = list_backups(data)
        with Store(backup.path) as copy:
            assert (backup.kind, copy.format) == ("before-upgrade", old_site)
        restore(data, backup.path)
        erase_face(store, "1")
        with Store(backup.path) as copy:
            assert count(copy, "shots") == 2
        assert enrolled(store) == {"2"}


def test_a_failed_migration_changes_nothing(data, old_site, monkeypatch):
    def broken(store, progress):
        store.db.execute("DELETE FROM templates")
        store.db.execute("SELECT * FROM nowhere")

    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, broken])
        with pytest.raises(sqlite3.OperationalError):
            open_store(data)
    with open_store(data) as store:
        assert (store.format, enrolled(store)) == (old_site, {"1", "2"})


def test_an_old_sqlite_is_refused_in_one_line(facedesk, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    result = facedesk("people", "list")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "SQLite 3.37" in result.err


def test_checkpoints_run_only_beside_a_reader_and_keep_the_log_short(store, monkeypatch):
    """See `Store.checkpoint`: SQLite's own could race with a writer."""
    beside_reader, value = [], Store.value

    def watched(self, sql, *parameters):
        if "wal_checkpoint" in sql:
            beside_reader.append(store.db.conn.in_transaction)
        return value(self, sql, *parameters)

    monkeypatch.setattr(Store, "value", watched)
    for number in range(12):
        add_face(store, str(number), shots=[(bytes(1_000_000), b"template")])
    assert store.value("PRAGMA wal_autocheckpoint") == 0
    assert beside_reader
    assert all(beside_reader)
    assert store.log.stat().st_size < 6_000_000
