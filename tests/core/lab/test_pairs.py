from pathlib import Path

import pytest

from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.pairs import read_pairs
from facedesk.core.system.errors import UserError

NAMES = ("Ada_L", "José", "Cal_2")
PHOTOS = [Path(name, f"{name}_{number:04}.jpg") for name in NAMES for number in (1, 2, 10)]
DATASET = Dataset("lfw", [photo.parent.name for photo in PHOTOS], PHOTOS)
LINES = "Ada_L\t1\t2\nAda_L\t1\tJosé\t10\nCal_2\t2\t10\nJosé\t1\tCal_2\t2\n"
CLEAN = f"2\t1\n{LINES}"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "pairs.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_pairs(path, DATASET)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        LINES,
        f"2\n{LINES}",
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\t", "  ").replace("\n", " \n\n"),
        CLEAN.replace("\t", " ", 4),
        CLEAN.replace("é", "e\u0301"),
        "name,imagenum1,imagenum2,\n" + LINES.replace("\t", ",").replace("\n", ",\n"),
    ],
)
def test_the_file_reads_the_same_however_it_was_saved(read, content):
    pairs = read(content)
    assert [[pairs.dataset.photos[row].stem for row in pair] for pair in pairs.rows] == [
        ["Ada_L_0001", "Ada_L_0002"],
        ["Ada_L_0001", "José_0010"],
        ["Cal_2_0002", "Cal_2_0010"],
        ["José_0001", "Cal_2_0002"],
    ]
    assert pairs.same.tolist() == [True, False, True, False]
    assert (pairs.folds.tolist(), pairs.notes) == ([0, 0, 1, 1], ())


@pytest.mark.parametrize("header", ["10\t3\n", ""])
def test_the_ten_folds_are_the_blocks_of_the_file(read, header):
    block = "Ada_L 1 2\n" * 3 + "Ada_L 1 Cal_2 2\n" * 3
    assert read(header + block * 10).folds.tolist() == [line // 6 for line in range(60)]


def test_a_file_that_was_cut_short_is_remarked_on(read):
    assert "says 6,000 pairs, but it has 4" in read(f"10\t300\n{LINES}").notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "Ada_L\t1\t3\n", "no photo 3 of Ada_L, which line 6"),
        (CLEAN + "Dee\t1\t2\n", "no folder of photos for Dee.*in all: 2"),
        (CLEAN + "Ada_L\t1\n", "Line 6 .* A pair is"),
        (CLEAN + "Ada_L\tone\ttwo\n", "Line 6 .* A pair is"),
        ("Ada_L\t1\t2\n" * 9, "9 pairs of one person and 0 of two"),
        ("", "0 pairs"),
        (bytes(range(256)) * 9, "not plain text"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)
