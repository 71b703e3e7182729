import shutil
from pathlib import Path

import pytest

from facedesk.core.backup import second
from facedesk.core.backup.portable import open_for_backup, recover_keys, write_portable
from facedesk.core.backup.restore import restore
from facedesk.core.faces import face_data
from facedesk.core.health.upkeep import daily_upkeep
from facedesk.core.people import operators, pins
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.site import archive, audit
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import load_settings
from facedesk.core.store.backups import backup_folder
from facedesk.core.system.errors import Cancelled, UserError
from support.operators import check_admin_pin
from support.site import (
    DAY,
    NOW,
    PASSPHRASE,
    add_face,
    copy_elsewhere,
    count,
    enrolled,
    files_holding,
    from_release,
    move_to_new_computer,
    punch,
    run_sql,
    stored_pieces,
)

FIRST_RELEASE = Path(__file__).parents[2] / "fixtures" / "format-1.facedesk"


def test_a_portable_backup_restores_everything_on_a_new_computer(site, tmp_path, monkeypatch):
    file = tmp_path / "site.facedesk"
    with open_store(site) as store:
        pins.set_pin(store, "1", "2468")
        pins.set_badge(store, "2", "B-2")
        operators.set_admin_pin(store, "1357")
        assert write_portable(store, file, "Caf\u00e9 au lait") == []
    assert b"Zebulon" not in file.read_bytes()
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    assert restore(tmp_path / "new", file, "Cafe\u0301 au lait").warnings == ()
    with open_store(tmp_path / "new") as store:
        assert (enrolled(store), count(store, "punches")) == ({"1", "2"}, 2)
        assert pins.check_pin(store, "1", "2468", NOW).id == "1"
        assert pins.check_badge(store, "B-2", NOW).id == "2"
        check_admin_pin(store, "1357", NOW)
        assert load_settings(store).organisation == "Acme"
        assert audit.find_tampering(store) is None
        assert len(audit.entries(store, search="enrolled")) == 2


def test_a_lost_key_comes_back_from_a_backup_without_losing_newer_records(
    site, tmp_path, monkeypatch
):
    with open_store(site) as store:
        write_portable(store, tmp_path / "good", PASSPHRASE)
        add_face(store, "3")
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    with open_store(site) as store:
        (warning,) = write_portable(store, tmp_path / "keyless", PASSPHRASE)
        assert "faces" in warning
        with pytest.raises(UserError, match="does not hold this site's face key"):
            recover_keys(store, tmp_path / "keyless", PASSPHRASE)
        recover_keys(store, tmp_path / "good", PASSPHRASE)
        assert enrolled(store) == {"1", "2", "3"}


def test_a_bad_backup_is_named_and_changes_nothing(site, tmp_path):
    with open_store(site) as store:
        write_portable(store, tmp_path / "good", PASSPHRASE)
        add_face(store, "3")
    good, plain = (tmp_path / "good").read_bytes(), copy_elsewhere(site, tmp_path / "plain")
    sound = plain.read_bytes()
    run_sql(plain, "PRAGMA user_version = 99")
    for content, passphrase, cause in [
        (good, "another passphrase", "not the passphrase"),
        (good[:-20], PASSPHRASE, "damaged or incomplete"),
        (good[:9000] + bytes([good[9000] ^ 1]) + good[9001:], PASSPHRASE, "damaged or incomplete"),
        (b"", "", "not a FaceDesk backup"),
        (b"id,name\n" * 200, "", "not a FaceDesk backup"),
        (sound[:50_000], "", "damaged"),
        (plain.read_bytes(), "", "newer FaceDesk"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(UserError, match=cause):
            restore(site, tmp_path / "bad", passphrase)
    with open_store(site) as store:
        assert enrolled(store) == {"1", "2", "3"}
    assert not any(backup_folder(site).iterdir())


def test_a_portable_backup_overwrites_nothing_else_and_leaves_nothing_if_cancelled(site, tmp_path):
    def cancel(done, total):
        raise Cancelled

    (tmp_path / "payroll.xlsx").write_text("precious")
    with open_store(site) as store:
        for path in (tmp_path / "payroll.xlsx", store.path, tmp_path, tmp_path / "no" / "folder"):
            with pytest.raises(UserError):
                write_portable(store, path, PASSPHRASE)
        with pytest.raises(Cancelled):
            write_portable(store, tmp_path / "out", PASSPHRASE, progress=cancel)
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["payroll.xlsx"]
    assert not any(backup_folder(site).iterdir())


def test_a_backup_is_never_replaced_by_another_sites_or_by_one_with_fewer_keys(
    site, tmp_path, monkeypatch
):
    with open_store(site) as store:
        write_portable(store, file := tmp_path / "site.facedesk", PASSPHRASE)
        write_portable(store, file, "a new passphrase")
    good = file.read_bytes()
    with open_store(tmp_path / "typo") as store, pytest.raises(UserError, match="another site"):
        write_portable(store, file, PASSPHRASE)
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    with open_store(site) as store, pytest.raises(UserError, match="holds a key"):
        write_portable(store, file, PASSPHRASE)
    assert file.read_bytes() == good


@pytest.mark.parametrize("command", ["backup", "report", "timesheet"])
def test_where_there_is_no_site_none_is_made(facedesk, folders, tmp_path, monkeypatch, command):
    monkeypatch.setenv("FACEDESK_PASSPHRASE", PASSPHRASE)
    days = ("--from", "2026-03-01", "--to", "2026-03-02")
    result = facedesk(command, *([tmp_path / "out"] if command == "backup" else days))
    assert (result.status, "no FaceDesk site" in result.err) == (2, True)
    assert not folders.data.exists()


def test_a_backup_needs_no_room_on_the_data_disk(site, tmp_path):
    # A file in the way of the scratch copy fails as a full disk does.
    backup_folder(site).touch()
    with open_for_backup(site) as store:
        store.refuse_writes()
        assert write_portable(store, tmp_path / "usb.facedesk", PASSPHRASE) == []
    assert restore(tmp_path / "new", tmp_path / "usb.facedesk", PASSPHRASE).people == 2


def test_a_site_with_no_room_for_its_upgrade_is_backed_up_as_it_is(data, tmp_path):
    backup_folder(from_release(data)).touch()
    with open_for_backup(data) as store:
        assert (store.format, write_portable(store, tmp_path / "usb", PASSPHRASE)) == (1, [])
    assert restore(tmp_path / "new", tmp_path / "usb", PASSPHRASE).people > 5


def test_a_portable_backup_of_the_first_release_restores_whole(site, tmp_path):
    file = shutil.copy(FIRST_RELEASE, tmp_path)
    with open_store(site) as store, pytest.raises(UserError, match="another site"):
        write_portable(store, Path(file), PASSPHRASE)
    assert restore(tmp_path / "new", Path(file), PASSPHRASE).warnings == ()
    with open_store(tmp_path / "new") as store:
        assert dict(face_data.templates(store, "test")) == {"1": b"template"}
        assert pins.check_pin(store, "1", "2468", NOW) == pins.check_badge(store, "B-1", NOW)
        assert (count(store, "punches"), count(store, "consents")) == (2, 1)
        assert (len(audit.entries(store, "1")), audit.find_tampering(store)) == (3, None)


def test_the_second_place_gets_a_backup_each_day_and_its_silence_is_reported(
    site, tmp_path, monkeypatch
):
    monkeypatch.setattr(second, "KEPT", 2)
    (usb := tmp_path / "usb").mkdir()
    with open_store(site) as store:
        second.choose_second_place(store, usb, PASSPHRASE, NOW)
        punch(store, "1", NOW + DAY)
        for day in (1, 1, 2):
            assert daily_upkeep(store, NOW + day * DAY) == []
        assert [path.name.split("-")[2] for path in sorted(usb.glob("*.facedesk"))] == [
            "00002",
            "00003",
        ]
        usb.rename(away := tmp_path / "away")
        usb.mkdir()  # As a mount point stays when its disk is unplugged.
        assert daily_upkeep(store, NOW + 4 * DAY) == []
        assert "No backup has reached" in daily_upkeep(store, NOW + 5 * DAY)[0]
    assert not any(usb.iterdir())
    assert files_holding(site, [PASSPHRASE.encode()]) == []
    restore(tmp_path / "new", second.newest_in(away), PASSPHRASE)
    with open_store(tmp_path / "new") as store:
        assert (enrolled(store), count(store, "punches")) == ({"1", "2"}, 3)


def test_an_erasure_reaches_the_second_place_at_once_or_when_it_is_back(site, tmp_path):
    def holds(pieces):
        (file,) = usb.glob("*.facedesk")
        archive.unpack(file, PASSPHRASE, tmp_path / "opened")
        return any(piece in (tmp_path / "opened").read_bytes() for piece in pieces)

    (usb := tmp_path / "usb").mkdir()
    with open_store(site) as store:
        second.choose_second_place(store, usb, PASSPHRASE, NOW)
        face = stored_pieces(store, "1")
        assert erase_face(store, "1").remaining == ()
        assert not holds(face)
        usb.rename(tmp_path / "away")
        assert str(usb) in erase_person(store, "2").remaining[0]
        (tmp_path / "away").rename(usb)
        assert holds([b"Zebulon 2"])
        daily_upkeep(store, NOW)
        assert not holds([b"Zebulon 2"])
