import numpy as np
import pytest

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.embedding import Embedder
from facedesk.core.lab.evaluation import template_scorer
from facedesk.core.lab.open_set import open_set
from facedesk.core.records.settings import Settings

PEOPLE = np.array([f"s{person}" for person in SAMPLE_PEOPLE[:10]]).repeat(5)
GOOD = np.ones(50, bool)


@pytest.fixture(scope="module")
def faces(built_in_models):
    engine = Engine(built_in_models, Settings(device="cpu"))
    photos = [photo for person in SAMPLE_PEOPLE[:10] for photo in sample_photos(person)[:5]]
    embedder = Embedder(built_in_models, engine.detector, engine.encoder)
    found = embedder.embed(Dataset("samples", PEOPLE, photos))
    return engine.calibration, engine.calibration.templates(found.embeddings)


def test_pairs_are_scored_as_the_desk_scores_them(faces):
    _, templates = faces
    left, right = np.random.default_rng(0).integers(50, size=(2, 200))
    expected = likeness(templates, templates)[left, right]
    assert template_scorer(templates)(left, right) == pytest.approx(expected, abs=1e-5)


def test_every_photo_is_tried_once_as_a_stranger_and_never_against_itself(faces):
    table = open_set(*faces, PEOPLE, GOOD)
    assert [(x.shots, x.strictness, x.enrolled, x.tries, x.stranger_tries) for x in table] == [
        (shots, level, 8, 50 - 10 * shots, 50) for shots in (1, 3) for level in (100, 1000, 10000)
    ]
    assert all(x.right_name > 0.7 * x.tries and not x.wrong_name for x in table)
    assert [x.strangers_named for x in table if x.strictness > 100] == [0] * 4


def test_wrong_labels_show_as_wrong_names_and_named_strangers(faces):
    line = open_set(*faces, np.random.default_rng(0).permutation(PEOPLE), GOOD)[0]
    assert line.wrong_name > line.right_name
    assert line.strangers_named > 5


def test_a_poor_photo_is_a_miss_and_is_never_enrolled(faces):
    table = open_set(*faces, PEOPLE, np.arange(50) % 5 == 0)
    assert {(x.shots, x.tries, x.right_name) for x in table} == {(1, 40, 0)}
