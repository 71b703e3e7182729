"""The commands, with each desk's keys in a home folder of its own."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from facedesk.core.faces.samples import sample_photos
from facedesk.core.site import audit, keys
from facedesk.core.site.opening import open_store
from facedesk.core.store.people import all_people
from facedesk.core.sync import connection
from facedesk.core.sync.errors import HubUnreachable
from facedesk.core.sync.exchange import Exchange, exchange_once
from facedesk.core.sync.hub import open_hub
from facedesk.core.sync.sharing import join_site
from facedesk.core.system.errors import Cancelled
from support.data import ROOT
from support.desks import add, contents, punch, settle
from support.hub import PASSPHRASE, PASSWORD, Server, free_port, sql

ADA, BEN = 10, 5
FORMAT_1 = ROOT / "tests/fixtures/format-1"


@pytest.fixture
def at(facedesk, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEDESK_PASSPHRASE", PASSPHRASE)

    def run(desk, *arguments):
        monkeypatch.setattr(keys, "face_key_folder", lambda: tmp_path / "keys" / desk)
        return facedesk("--data", tmp_path / desk, "--json", *arguments)

    return run


def enroll(at, desk, photos, person_id, name):
    done = at(desk, "enroll", *photos, "--id", person_id, "--name", name, "--consent", "On file")
    assert done.status == 0, done.err


def test_a_face_enrolled_at_one_desk_is_known_at_another_and_enrolled_at_both_asks_for_a_pin(
    at, hub
):
    ada, ben = sample_photos(ADA), sample_photos(BEN)
    enroll(at, "front", ada[:3], "1", "Ada")
    assert at("front", "site", "share", hub).status == 0
    assert at("side", "site", "join", hub, "--name", "Side door").records[0]["received"]
    assert at("side", "identify", ada[3]).records[0]["person"] == "1"

    enroll(at, "front", ben[:2], "2", "Ben")
    enroll(at, "side", ben[2:4], "3", "Benjamin")
    assert [at(desk, "sync").records[0]["conflicts"] for desk in ("front", "side")] == [0, 1]
    at("front", "sync")
    (conflict,) = at("front", "conflicts", "list").records
    assert at("side", "site", "status").records[0]["conflicts"] == [conflict]
    for desk in ("front", "side"):
        assert at(desk, "identify", ben[0]).records[0]["outcome"] == "ambiguous"

    choice = conflict["choices"].index("They are one person: Ben (2)") + 1
    assert at("front", "conflicts", "resolve", conflict["conflict"], choice).status == 0
    for desk in ("front", "side"):
        assert at(desk, "sync").records[0]["conflicts"] == 0
        assert at(desk, "identify", ben[0]).records[0]["person"] == "2"

    (receipt,) = at("front", "people", "erase", "1", "--yes").records
    assert receipt["unconfirmed_desks"] == ["Side door"]
    assert at("front", "site", "remove", "side door").status == 0
    assert at("side", "sync").status == 2
    desks = at("front", "site", "status").records[0]["desks"]
    assert [(desk["name"], desk["removed"]) for desk in desks] == [
        ("Desk 1", False),
        ("Side door", True),
    ]


def test_a_wrong_address_password_passphrase_or_site_is_named_and_changes_nothing(
    at, hub, server, tmp_path, monkeypatch
):
    at("front", "site", "share", hub)
    with open_store(tmp_path / "other") as other:
        add(other, "1", "Ana Patel")
    down = Server(tmp_path, free_port()).url("hub")

    def state():
        with open_store(tmp_path / "new") as new, open_store(tmp_path / "other") as other:
            held = [(contents(store), list(store.db["desk"].rows)) for store in (new, other)]
        return held, sql(hub, "SELECT * FROM facedesk_site, facedesk_desks")

    before = state()
    for desk, command, url, passphrase, cause in [
        ("new", "join", "hub.example/facedesk", PASSPHRASE, "looks like postgresql://"),
        ("new", "join", hub.replace(PASSWORD, f"x@{PASSWORD}"), PASSPHRASE, "write @ as %40"),
        ("new", "join", hub.replace(PASSWORD, f"%zz{PASSWORD}"), PASSPHRASE, "% as %25"),
        ("new", "join", down, PASSPHRASE, "cannot be reached"),
        ("new", "join", hub.replace(PASSWORD, "wrong"), PASSPHRASE, "password authentication"),
        ("new", "join", server.url("mistyped"), PASSPHRASE, '"mistyped" does not exist'),
        ("new", "join", server.url("postgres"), PASSPHRASE, "No site is shared"),
        ("new", "join", hub, "a wrong guess", "not the site's passphrase"),
        ("other", "share", hub, "short", "at least 8"),
        ("other", "share", hub, PASSPHRASE, "another site"),
        ("other", "join", hub, PASSPHRASE, "records of its own"),
    ]:
        monkeypatch.setenv("FACEDESK_PASSPHRASE", passphrase)
        done = at(desk, "site", command, url)
        assert (done.status, cause in done.err, PASSWORD in done.err) == (2, True, False), done.err
    assert state() == before
    assert at("other", "sync").status == 2


def test_with_the_hub_down_sync_fails_and_status_says_what_waits(at, hub, server, tmp_path):
    at("front", "site", "share", hub)
    at("front", "config", "set", "organisation", "Clinic")
    server.stop()
    try:
        assert at("front", "sync").status == 2
        (status,) = at("front", "site", "status").records
    finally:
        server.start()
    assert (status["connected"], status["waiting"]) == (False, 2)
    assert at("front", "sync").records[0]["sent"] == 2


def test_a_backup_restored_on_a_new_pc_joins_with_its_records(at, hub, tmp_path):
    with open_store(tmp_path / "front") as front:
        add(front, "1", "Ana Patel")
        at("front", "site", "share", hub)
        at("front", "backup", tmp_path / "site.facedesk")
        assert at("new", "restore", tmp_path / "site.facedesk").status == 0
        with open_store(tmp_path / "new") as new:
            punch(new, "1")
            assert at("new", "site", "join", hub).status == 0
            at("front", "sync")
            at("new", "sync")
            assert contents(front) == contents(new)
            assert len(contents(front)["punches"]) == 1


def test_a_desk_that_lost_its_keys_gets_them_back_and_erases_no_face(at, hub, tmp_path):
    photos = sample_photos(ADA)
    enroll(at, "front", photos[:2], "1", "Ada")
    at("front", "site", "share", hub)
    at("side", "site", "join", hub)
    for folder in ("keys/side", "side/keys"):
        shutil.rmtree(tmp_path / folder)
    for command in (["reset", "faces", "--yes"], ["sync"]):
        done = at("side", *command)
        assert (done.status, "oin the site again" in done.err) == (2, True)
    assert at("side", "site", "join", hub).status == 0
    assert at("side", "identify", photos[3]).records[0]["person"] == "1"


def test_two_copies_of_a_site_from_the_first_release_become_one(at, hub, tmp_path):
    for desk in ("front", "side"):
        shutil.copytree(FORMAT_1, tmp_path / desk)
    key = bytes.fromhex((FORMAT_1 / "face-key.hex").read_text("ascii"))
    at("front", "people", "list")
    keys.keep_face_key(key)
    with open_store(tmp_path / "front") as front, open_store(tmp_path / "side") as side:
        before, someone = contents(front), next(all_people(front)).id
        punch(side, someone)
        assert at("front", "site", "share", hub).status == 0
        assert at("side", "site", "join", hub).status == 0
        for desk in ("front", "side", "front", "side"):
            assert at(desk, "sync").records[0]["conflicts"] == 0
        after = contents(side)
        assert after == contents(front)
        assert (after["people"], after["shots"]) == (before["people"], before["shots"])
        assert (after["consents"], len(after["punches"])) == (
            before["consents"],
            len(before["punches"]) + 1,
        )
        assert front.desk_id != side.desk_id
        assert audit.find_tampering(side) is None


def test_two_exchanges_at_once_on_one_desk_lose_nothing(doors):
    front, side = doors

    def punch_and_send(person_id):
        with open_store(front.folder) as store:
            for hours in range(12):
                punch(store, person_id, hours)
                exchange_once(store)

    with ThreadPoolExecutor() as pool:
        list(pool.map(punch_and_send, "12"))
    settle(front, side)
    assert len(contents(side)["punches"]) == 24


def test_a_cancelled_join_leaves_the_desk_and_the_hub_as_they_were(doors, hub, new_desk):
    def cancel(done, total):
        if done > 3:
            raise Cancelled

    new = new_desk("new")
    before = contents(new), sql(hub, "SELECT * FROM facedesk_site")
    with pytest.raises(Cancelled):
        join_site(new, hub, PASSPHRASE, progress=cancel)
    assert (contents(new), sql(hub, "SELECT * FROM facedesk_site")) == before


def test_a_hub_that_stops_answering_is_given_up_on(doors, hub, monkeypatch):
    with psycopg.connect(hub) as blocker:
        blocker.execute("LOCK facedesk_site")
        monkeypatch.setattr(connection, "PATIENCE", 0.3)
        with pytest.raises(HubUnreachable, match="does not answer"), open_hub(hub) as silent:
            Exchange(doors[0], silent).run()
