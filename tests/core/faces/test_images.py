import os
import struct
import sys
import zlib
from contextlib import suppress

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.samples import sample_photos
from facedesk.core.faces.vision.camera import read_recording
from facedesk.core.faces.vision.images import (
    LONGEST_SIDE,
    MOST_MEGABYTES,
    UnreadablePhoto,
    find_photos,
    read_photo,
)
from facedesk.core.people.photos import enroll_photos
from facedesk.core.site.opening import open_store
from support.photos import SAVED_AS, portrait, portrait_pixels

# As in the product. Otherwise Pillow's remarks would become errors inside the decoder.
pytestmark = pytest.mark.filterwarnings(r"ignore:::PIL\..*")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("José 李")
    for name, save in SAVED_AS.items():
        save(folder / name)
    return folder


def cause_of_refusal(path):
    with pytest.raises(UnreadablePhoto) as refusal:
        read_photo(path)
    assert str(refusal.value).startswith(f"{path}: ")
    return refusal.value.cause


def difference(image, expected):
    assert image.shape[0] * expected.shape[1] == image.shape[1] * expected.shape[0]
    image = cv2.resize(image, expected.shape[1::-1], interpolation=cv2.INTER_AREA)
    # Blurring forgives dithering, but not a turn, a mirror or swapped colours.
    return cv2.absdiff(cv2.blur(image, (3, 3)), cv2.blur(expected, (3, 3))).mean()


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_upright_picture(saved, name):
    expected = portrait_pixels()
    if name.startswith("grey"):
        expected = np.dstack([portrait().convert("L")] * 3)
    image = read_photo(saved / name)
    assert image.dtype == np.uint8
    assert image.flags.c_contiguous
    assert image.flags.writeable
    assert difference(image, expected) < 4


@pytest.fixture
def recogniser(folders, tmp_path):
    portrait().save(tmp_path / "enrolled.png")
    with open_store(folders.data) as store:
        recogniser = Recogniser(store, folders.models)
        photos = {"eileen": [tmp_path / "enrolled.png"], "other": sample_photos(5)[:1]}
        list(enroll_photos(recogniser, photos, "Room 2"))
        yield recogniser


def test_every_way_of_saving_gives_the_same_person(saved, recogniser):
    found = {name: recogniser.identify(read_photo(saved / name)).person for name in SAVED_AS}
    assert found == dict.fromkeys(SAVED_AS, "eileen")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_photo_on_its_side_with_no_exif_is_the_same_person(tmp_path, recogniser, degrees):
    portrait().rotate(degrees, expand=True).save(tmp_path / "a.jpg")
    assert recogniser.identify(read_photo(tmp_path / "a.jpg")).person == "eileen"


def test_the_same_frame_by_file_and_by_camera_gets_the_same_score(saved, recogniser):
    frame = next(read_recording(saved / "animated.gif"))
    by_file = recogniser.identify(read_photo(saved / "animated.gif"))
    assert recogniser.identify(frame.image).score == by_file.score > by_file.threshold


def test_a_batch_goes_on_past_bad_photos(saved, tmp_path, facedesk):
    (tmp_path / "1-empty.jpg").touch()
    (tmp_path / "2-text.jpg").write_text("hello")
    (tmp_path / "3-cut.jpg").write_bytes((saved / "CAPITALS.JPG").read_bytes()[:4000])
    portrait().save(tmp_path / "4-good.jpg")
    result = facedesk("identify", "--json", *sorted(tmp_path.glob("*.jpg")))
    assert [record["outcome"] for record in result.records] == ["unreadable"] * 3 + ["unknown"]
    assert result.status == 1
    assert "2-text.jpg: this is not a photo" in result.out + result.err


def test_lossless_pixels_come_back_exactly_and_blue_first(tmp_path):
    portrait().save(tmp_path / "a.png")
    assert np.array_equal(read_photo(tmp_path / "a.png"), portrait_pixels())


def test_sixteen_bit_colour_keeps_its_brightness(tmp_path):
    _, file = cv2.imencode(".png", portrait_pixels().astype(np.uint16) * 257)
    (tmp_path / "a.png").write_bytes(file)
    assert np.array_equal(read_photo(tmp_path / "a.png"), portrait_pixels())


def test_what_is_hidden_under_transparency_stays_hidden(tmp_path):
    cut_out = portrait().convert("RGBA")
    cut_out.putalpha(0)
    cut_out.save(tmp_path / "a.png")
    assert read_photo(tmp_path / "a.png").min() == 255


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp"])
@pytest.mark.parametrize("width", [LONGEST_SIDE, LONGEST_SIDE + 1, 2 * LONGEST_SIDE + 3])
def test_a_large_photo_is_halved_until_it_fits_and_no_further(tmp_path, name, width):
    portrait().resize((width, 300)).save(tmp_path / name)
    assert LONGEST_SIDE / 2 < read_photo(tmp_path / name).shape[1] <= LONGEST_SIDE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear all,\nplease find my photo attached.\n", "not a photo"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 99 99\n", "not a photo"),
    ],
)
def test_a_file_that_is_no_photo_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.jpg").write_bytes(content)
    assert cause in cause_of_refusal(tmp_path / "a.jpg")


@pytest.mark.parametrize("name", sorted(set(SAVED_AS) - {"animated.gif"}))
def test_a_truncated_photo_is_refused_rather_than_half_read(saved, tmp_path, name):
    whole = (saved / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    assert "damaged" in cause_of_refusal(tmp_path / name)


@pytest.mark.parametrize("size", [(1, 1), (4000, 2), (3, 500), (9000, 40)])
def test_a_very_thin_picture_is_refused_with_its_size(tmp_path, size):
    portrait().resize(size).save(tmp_path / "a.png")
    assert f"{size[0]} x {size[1]} pixels" in cause_of_refusal(tmp_path / "a.png")


@pytest.mark.parametrize("side", [9_000, 12_000, 100_000])
def test_a_decompression_bomb_is_refused_from_its_header(tmp_path, side):
    PIL.Image.new("L", (30, 30)).save(tmp_path / "a.png")
    file = bytearray((tmp_path / "a.png").read_bytes())
    file[16:24] = struct.pack(">II", side, side)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    (tmp_path / "a.png").write_bytes(file)
    assert "80 megapixels" in cause_of_refusal(tmp_path / "a.png")


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    portrait().save(tmp_path / "a.jpg")
    os.truncate(tmp_path / "a.jpg", MOST_MEGABYTES * 10**6 + 1)
    assert "200 MB" in cause_of_refusal(tmp_path / "a.jpg")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    assert "cannot be opened" in cause_of_refusal(tmp_path / "gone.jpg")
    assert "cannot be opened" in cause_of_refusal(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_a_pipe_does_not_hang_the_batch(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    assert "not a photo" in cause_of_refusal(tmp_path / "a.jpg")


def test_without_the_heic_library_the_message_says_how_to_convert(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert "save it as JPEG" in cause_of_refusal(saved / "plain.heic")
    assert "save it as JPEG" in cause_of_refusal(saved / "really-heic.jpg")
    assert read_photo(saved / "orientation-6.avif").shape == (300, 400, 3)


@given(
    name=st.sampled_from(["orientation-6.jpg", "palette.png", "animated.gif", "plain.webp"]),
    damage=st.dictionaries(st.integers(0, 300), st.integers(0, 255), min_size=1, max_size=4),
)
def test_damage_anywhere_in_a_header_gives_a_picture_or_a_message(saved, name, damage):
    file = bytearray((saved / name).read_bytes())
    for position, byte in damage.items():
        file[position] = byte
    (saved / ".damaged").write_bytes(file)
    with suppress(UnreadablePhoto):
        assert read_photo(saved / ".damaged").shape[2] == 3


def test_photos_are_found_at_any_depth_in_natural_order_without_the_junk(tmp_path):
    photos = ["2.jpg", "10.JPG", "ann/1.heic", "ann/old/1.png", "Bob/1.webp", "José 李/1.jpeg"]
    junk = ["Thumbs.db", ".DS_Store", "._2.jpg", "notes.txt", "__MACOSX/2.jpg", ".trash/3.jpg"]
    for name in sorted(photos + junk):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_photos(tmp_path) == [tmp_path / name for name in photos]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_linked_folders_are_followed_but_not_round_a_loop(tmp_path):
    for name in ("staff", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/1.jpg").touch()
    (tmp_path / "staff/ann").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "staff")
    assert find_photos(tmp_path / "staff") == [tmp_path / "staff/ann/1.jpg"]


def test_a_folder_that_cannot_be_listed_is_reported_rather_than_passed_over(tmp_path):
    [stand_in] = find_photos(tmp_path / "unmounted")
    assert "cannot be opened" in cause_of_refusal(stand_in)
