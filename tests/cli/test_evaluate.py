import shutil
from xml.etree import ElementTree

import cv2
import pytest

from facedesk.core.faces.matching.calibration import Calibration, find_calibration
from facedesk.core.faces.networks.weights import last_change
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.lab.embedding import Embedder
from facedesk.core.system.folders import Folders
from support.data import evaluation_data
from support.scenes import room

PEOPLE = SAMPLE_PEOPLE[:6]


@pytest.fixture
def labelled(tmp_path):
    """Six people with four photos each, named as LFW names them."""
    folder = tmp_path / "R&D"
    for person in PEOPLE:
        (folder / f"s{person}").mkdir(parents=True)
        for number, photo in enumerate(sample_photos(person)[:4], start=1):
            shutil.copy(photo, folder / f"s{person}" / f"s{person}_{number:04}.pgm")
    return folder


def test_a_folder_is_measured_and_the_same_seed_gives_the_same_figures(facedesk, labelled):
    done = facedesk("evaluate", labelled, "--json")
    (found,) = done.records
    assert (done.status, found["encoder"], found["people"]) == (0, "resnet29", 6)
    assert (found["same_pairs"], found["different_pairs"]) == (36, 240)
    assert found["auc"] > 0.99 > 0.03 > found["eer"]
    assert min(found["pair_accuracy"], *found["one_shot"].values()) > 0.95
    assert list(found["one_shot"]) == [str(ways) for ways in range(2, 22)]
    assert list(found["true_accepts"]) == ["0.1", "0.01"]
    assert len(found["open_set"]) == 6
    assert facedesk("evaluate", labelled, "--json").records == done.records


def test_mixed_up_labels_score_as_chance(facedesk, labelled, tmp_path):
    for photo in labelled.glob("*/*"):
        (tmp_path / "mixed" / photo.stem[-1]).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, tmp_path / "mixed" / photo.stem[-1])
    (found,) = facedesk("evaluate", tmp_path / "mixed", "--json").records
    assert found["auc"] < 0.6
    assert found["one_shot"]["5"] < 0.3


def test_the_report_is_one_page_and_names_stay_text(facedesk, labelled, tmp_path):
    cv2.imwrite(str(labelled / "s5" / "&lt;wall.png"), room())
    done = facedesk("evaluate", labelled, "-o", tmp_path / "report.html")
    assert done.status == 0
    assert "25 photos (1 with no face)" in done.out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    body = ElementTree.fromstring(page[page.index("<body>") : page.index("</html>")])
    assert body.findtext(".//h1") == "R&D"
    assert "&lt;wall.png: no face" in body.findtext(".//li")
    assert len(body.findall(".//{*}svg")) == 3
    assert not any(word in page for word in ("src=", "href=", "url(", "<script"))


def test_a_damaged_photo_is_named_and_the_rest_are_measured(facedesk, labelled):
    (labelled / "s5" / "empty.jpg").touch()
    done = facedesk("evaluate", labelled, "--json")
    assert (done.status, done.records[0]["photos_without_face"]) == (1, 1)
    assert "empty.jpg: the file is empty" in done.err


def test_listed_pairs_are_all_judged_even_without_a_face(facedesk, labelled, tmp_path):
    cv2.imwrite(str(labelled / "s5" / "s5_0005.png"), room())
    lines = [f"s{person} 1 {number}" for person in PEOPLE[:5] for number in (2, 3)]
    lines[0] = "s5 1 5"
    lines += [f"s{person} {number} s16 1" for person in PEOPLE[:5] for number in (1, 2)]
    (tmp_path / "pairs.txt").write_text("\n".join(["10 1", *lines]))
    (found,) = facedesk("evaluate", labelled, "--pairs", tmp_path / "pairs.txt", "--json").records
    assert (found["same_pairs"], found["different_pairs"], found["photos"]) == (10, 10, 17)
    assert (found["pair_accuracy"], found["auc"]) == pytest.approx((0.95, 0.9))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate nowhere", "does not exist"),
        ("evaluate R&D/s5", "too little to measure"),
        ("evaluate R&D/s5/s5_0001.pgm", "neither a folder"),
        ("evaluate R&D --pairs pairs.txt", "not a file"),
        ("evaluate R&D --encoder resnet29+facenet-casia", "Choose from: resnet29."),
        ("evaluate R&D -o nowhere/report.html", "cannot be saved"),
        ("calibrate R&D", "at least 30 people"),
    ],
)
def test_what_cannot_run_is_refused_before_any_encoding(
    facedesk, labelled, monkeypatch, arguments, cause
):
    monkeypatch.chdir(labelled.parent)
    monkeypatch.delattr(Embedder, "embed")
    done = facedesk(*arguments.split())
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_the_built_in_encoder_reaches_its_targets_on_olivetti(facedesk):
    (found,) = facedesk("evaluate", evaluation_data("olivettifaces.mat"), "--json").records
    assert (found["people"], found["photos"]) == (40, 400)
    assert found["one_shot"]["5"] >= 0.995
    assert found["one_shot"]["20"] >= 0.99


class TestCalibrating:
    @pytest.fixture
    def folders(self, tmp_path, built_in_models):
        skip = shutil.ignore_patterns("embeddings")
        models = shutil.copytree(built_in_models, tmp_path / "models", ignore=skip)
        return Folders(tmp_path / "data", models)

    @pytest.fixture
    def crowd(self, tmp_path):
        for person in range(1, 35):
            (tmp_path / "crowd" / f"s{person}").mkdir(parents=True)
            for name in ("1.pgm", "2.pgm"):
                shutil.copy(evaluation_data(f"orl/s{person}/{name}"), tmp_path / f"crowd/s{person}")
        return tmp_path / "crowd"

    def test_a_calibration_is_put_to_use_unless_a_file_is_named(self, facedesk, folders, crowd):
        def digest():
            return find_calibration(folders.models, "resnet29").digest

        shipped, before, file = digest(), last_change(folders.models), crowd.parent / "own.npz"
        first, second, *_ = sample_photos(40)
        assert facedesk("enroll", first, "--id", "ada", "--consent", "Cabinet 2").status == 0
        assert facedesk("calibrate", crowd, "--encoder", "resnet29", "-o", file).status == 0
        assert (digest(), last_change(folders.models)) == (shipped, before)
        assert "It is in use" in facedesk("calibrate", crowd).out
        assert digest() == Calibration.load(file).digest != shipped
        assert last_change(folders.models) != before
        (seen,) = facedesk("identify", second, "--json").records
        assert seen["candidates"][0]["person"] == "ada"
        assert "You calibrated this encoder" in facedesk("evaluate", crowd).out
