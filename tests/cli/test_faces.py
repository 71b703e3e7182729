import shutil

import cv2
import pytest

from facedesk.core.faces.samples import sample_photos
from support.scenes import ADA, BEN, STRANGER, at_desk, room


@pytest.fixture
def staff(tmp_path):
    """One person in a sub-folder, and one as a photo named by their ID."""
    folder = tmp_path / "staff"
    (folder / "José 李").mkdir(parents=True)
    for photo in sample_photos(ADA)[:3]:
        shutil.copy(photo, folder / "José 李")
    shutil.copy(sample_photos(BEN)[0], folder / "007.PGM")
    (folder / "Thumbs.db").write_text("junk")
    return folder


@pytest.fixture
def enrolled(facedesk, staff):
    done = facedesk("enroll", staff, "--consent", "Cabinet 2", "--json")
    assert done.status == 0
    return done


def summary(done, *keys):
    return [tuple(record[key] for key in keys) for record in done.records]


def test_a_folder_enrolls_each_person_and_again_changes_nothing(facedesk, staff, enrolled):
    expected = [("007", 1, "enrolled"), ("José 李", 3, "enrolled")]
    assert summary(enrolled, "person", "shots", "outcome") == expected
    assert facedesk("enroll", staff, "--consent", "Cabinet 2", "--json").records == enrolled.records
    assert summary(facedesk("people", "list", "--json"), "shots") == [(1,), (3,)]


def test_bad_photos_are_named_and_the_rest_are_enrolled(facedesk, staff):
    (staff / "008.jpg").write_text("not a photo")
    cv2.imwrite(str(staff / "009.png"), room())
    shutil.copy(sample_photos(STRANGER)[0], staff / "José 李" / "other.pgm")
    done = facedesk("enroll", staff, "--consent", "Cabinet 2", "--json")
    assert done.status == 1
    outcomes = [(1, "enrolled"), (0, "unreadable"), (0, "no_face"), (3, "enrolled")]
    assert summary(done, "shots", "outcome") == outcomes
    assert all(name in done.err for name in ("008.jpg", "009.png", "other.pgm"))
    assert len(facedesk("people", "list", "--json").records) == 2


def test_a_face_enrolled_twice_gets_a_warning_and_no_name(facedesk, enrolled):
    done = facedesk("enroll", sample_photos(BEN)[1], "--id", "twin", "--consent", "Cabinet 2")
    assert "looks like 007" in done.err
    said = facedesk("identify", sample_photos(BEN)[0], "--json")
    assert summary(said, "person", "outcome") == [(None, "ambiguous")]


def test_more_photos_keep_a_persons_name(facedesk):
    first, second = sample_photos(ADA)[:2]
    facedesk("enroll", first, "--id", "1", "--name", "O'Brien", "--consent", "Cabinet 2")
    facedesk("enroll", second, "--id", "1", "--consent", "Cabinet 2")
    assert summary(facedesk("people", "list", "--json"), "name", "shots") == [("O'Brien", 2)]


def test_identify_names_the_enrolled_and_goes_on_after_a_bad_file(facedesk, enrolled, tmp_path):
    (tmp_path / "empty.jpg").touch()
    photos = [tmp_path / "empty.jpg", sample_photos(ADA)[5], sample_photos(STRANGER)[0]]
    done = facedesk("--json", "identify", *photos)
    expected = [(None, "unreadable"), ("José 李", "match"), (None, "unknown")]
    assert (done.status, summary(done, "person", "outcome")) == (1, expected)
    match = done.records[1]
    assert match["candidates"][0]["score"] == match["score"] > match["threshold"]
    assert facedesk("identify", *photos[1:]).status == 0


def test_verify_and_compare_answer_by_exit_status(facedesk, enrolled):
    ada, ben = sample_photos(ADA), sample_photos(BEN)
    assert facedesk("verify", "007", ben[3]).status == 0
    assert facedesk("verify", "007", ben[3], ada[3]).status == 1
    same, different = (facedesk("compare", ada[0], b, "--json") for b in (ada[3], ben[0]))
    assert (same.status, same.records[0]["same"]) == (0, True)
    assert (different.status, different.records[0]["same"]) == (1, False)


def test_replay_needs_liveness_unless_told_and_records_nothing(facedesk, enrolled, tmp_path):
    (clip := tmp_path / "clip").mkdir()
    for number in range(6):
        cv2.imwrite(str(clip / f"{number}.png"), at_desk(BEN))
    assert summary(facedesk("replay", clip, "--json"), "outcome") == [("unconfirmed",)]
    said = facedesk("replay", clip, "--no-liveness", "--json")
    assert summary(said, "frame", "person") == [(2, "007")]
    assert facedesk("report", "--from", "2020-01-01", "--to", "2029-01-01", "--json").out == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "nobody", sample_photos(ADA)[0]], "Nobody has the ID"),
        (["identify", "missing.jpg"], "does not exist"),
        (["compare", "missing.jpg", "missing.jpg"], "missing.jpg"),
        (["enroll", sample_photos(ADA)[0], "--consent", "x"], "--id"),
        (["enroll", sample_photos(ADA)[0], "--id", "1", "--consent", " "], "consent"),
        (["enroll", sample_photos(ADA)[0], "--id", "1"], "--consent"),
        (["replay", "missing.mp4"], "missing.mp4"),
        (["models", "add", "unheard-of"], "no model named"),
        (["models", "add", "minifasnet", "--from", "missing"], "does not exist"),
    ],
)
def test_a_mistake_is_named_with_exit_status_2(facedesk, arguments, cause):
    done = facedesk(*arguments)
    assert done.status == 2
    assert cause in done.err
