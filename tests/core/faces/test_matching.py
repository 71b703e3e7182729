import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.calibration import Calibration
from facedesk.core.faces.matching.fitting import fit_calibration
from facedesk.core.faces.matching.gallery import Gallery, template_bytes
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.matching.threshold import site_shift, threshold
from facedesk.core.faces.matching.verdict import Outcome
from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.faces.samples import SAMPLE_PEOPLE
from facedesk.core.records.settings import Settings
from facedesk.core.system.errors import UserError
from support.scenes import ADA, BEN, CAL, photo

strictnesses, sizes = st.sampled_from([100, 1000, 10000]), st.integers(0, 200_000)


@pytest.fixture(scope="module", params=["built_in_models", "recommended_models"])
def engine(request):
    """One encoder that is scored by distance and a cohort, and one by cosine."""
    return Engine(request.getfixturevalue(request.param), Settings(device="cpu"))


@pytest.fixture(scope="module")
def faces(engine):
    """Ten templates of each sample person."""
    mains = {str(p): [engine.examine(photo(p, n)) for n in range(10)] for p in SAMPLE_PEOPLE}
    return {
        p: np.stack([engine.template(m.image, m.face) for m in own]) for p, own in mains.items()
    }


def gallery_of(engine, people, **options):
    rows = [(person, template_bytes(t)) for person, own in people.items() for t in own]
    return Gallery(engine.calibration, rows, **options)


@given(strictnesses, sizes, st.floats(-5, 15))
def test_neither_a_small_gallery_nor_the_site_lowers_the_bar(strictness, people, shift):
    assert threshold(strictness, people, shift) >= threshold(strictness, people)
    assert threshold(strictness, people) >= threshold(strictness, 100)


@given(strictnesses, sizes, sizes, st.floats(0, 3))
def test_more_people_never_lower_the_bar(strictness, people, more, shift):
    assert threshold(strictness, people + more, shift) >= threshold(strictness, people, shift)


@pytest.mark.parametrize("shift", [0, 2])
def test_the_site_shift_is_what_strangers_score_above_the_usual(shift):
    draws = np.random.default_rng(0).exponential(1 / np.log(10), (400, 50)) + shift
    assert np.mean([site_shift(scores) for scores in draws]) == pytest.approx(shift, abs=0.05)


@pytest.mark.parametrize("shots", [1, 3, 7])
def test_the_enrolled_are_named_and_strangers_are_not(engine, faces, shots):
    everyone = {person: own[:shots] for person, own in faces.items()}
    gallery, right, strangers_named = gallery_of(engine, everyone), [], 0
    for person, own in faces.items():
        names = [gallery.judge(probe).person for probe in own[shots:]]
        assert set(names) <= {person, None}
        right += [name == person for name in names]
        without = gallery_of(engine, {p: t for p, t in everyone.items() if p != person})
        strangers_named += sum(without.judge(probe).person is not None for probe in own)
    assert np.mean(right) > 0.9
    assert strangers_named == 0


def test_one_face_under_two_ids_is_never_guessed_at(engine, faces):
    own = faces[str(ADA)]
    gallery = gallery_of(engine, {"a": own[:2], "b": own[2:4], "c": faces[str(BEN)]})
    verdicts = [gallery.judge(probe) for probe in own[4:]]
    assert {verdict.outcome for verdict in verdicts} == {Outcome.AMBIGUOUS}
    assert gallery.judge(own[5], claimed="a").person is None


def test_a_claim_is_judged_against_the_claimed_person(engine, faces):
    gallery = gallery_of(engine, {person: own[:3] for person, own in faces.items()})
    assert gallery.judge(faces[str(ADA)][5], str(ADA)).person == str(ADA)
    assert gallery.judge(faces[str(ADA)][5], str(BEN)).outcome is Outcome.UNKNOWN


def test_one_shot_of_a_second_look_works_beside_many_of_the_first(engine, faces):
    first, second = faces[str(ADA)], faces[str(CAL)]
    gallery = gallery_of(engine, {"a": [*first, *first, second[0]]})
    assert gallery.judge(first[3]).person == gallery.judge(second[1]).person == "a"


def test_repeating_one_shot_brings_nobody_nearer(engine, faces):
    gallery, shot = Gallery(engine.calibration), faces[str(ADA)][:1]
    for own in faces.values():
        once, often = (gallery.score(own[9], shot.repeat(times, axis=0)) for times in (1, 20))
        assert often == pytest.approx(once, abs=0.01)


def test_a_gallery_grown_shot_by_shot_equals_one_loaded_whole(engine, faces):
    grown = Gallery(engine.calibration)
    for shot in range(3):
        for person, own in faces.items():
            grown.add(person, own[shot : shot + 1])
    loaded = gallery_of(engine, {person: own[:3] for person, own in faces.items()})
    for own in faces.values():
        a, b = grown.judge(own[9]), loaded.judge(own[9])
        assert (a.person, a.score, a.threshold) == pytest.approx((b.person, b.score, b.threshold))


@pytest.mark.parametrize("strictness", [100, 1000, 10000])
def test_every_strictness_holds_in_one_room(engine, faces, strictness):
    for stranger, own in faces.items():
        others = {person: shots[:2] for person, shots in faces.items() if person != stranger}
        gallery = gallery_of(engine, others, strictness=strictness)
        assert [gallery.judge(probe).person for probe in own] == [None] * 10


def test_a_broken_embedding_matches_nobody(engine, faces):
    gallery = gallery_of(engine, faces)
    assert gallery.judge(np.full(engine.calibration.width, np.nan, np.float32)).person is None


SHAPE = ([np.ones(40, np.float32)], CATALOGUE["resnet29"])


def invented(people, seed):
    """Two embeddings a person, from a population with a known shape."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(people, 40)).repeat(2, axis=0)
    rows = centres + random.normal(scale=0.4, size=centres.shape)
    return rows.astype(np.float32), np.arange(people).repeat(2)


@pytest.mark.parametrize("model", ["resnet29", "edgeface"])
def test_a_score_means_the_same_on_people_who_were_not_fitted(tmp_path, model):
    fit_calibration(*invented(600, 1), SHAPE[0], CATALOGUE[model]).save(tmp_path / "c.npz")
    calibration, (rows, people) = Calibration.load(tmp_path / "c.npz"), invented(700, 2)
    templates = calibration.templates(rows)
    scores = calibration.score(likeness(templates, templates)[people[:, None] < people])
    for score in (1, 2, 3):
        assert 0.6 < np.mean(scores >= score) * 10**score < 1.4


def test_a_few_people_under_two_names_hardly_move_the_scale():
    rows, people = invented(1000, 1)
    renamed = people.copy()
    renamed[:6:2] += 1000
    clean, faulty = (fit_calibration(rows, p, *SHAPE) for p in (people, renamed))
    assert faulty.score(clean.levels[11:12]) == pytest.approx(5.5, abs=0.3)


def test_a_calibration_is_reproducible_and_holds_no_one_person():
    rows, people = invented(200, 1)
    rows[:2] += 30
    first, second = (fit_calibration(rows, people, *SHAPE) for _ in range(2))
    assert first.digest == second.digest
    points = first.templates(rows)[:, :-1]
    assert np.linalg.norm(first.cohort.centres - points[0], axis=1).min() > 1


def test_too_few_people_make_no_calibration():
    with pytest.raises(UserError, match="at least 30 people"):
        fit_calibration(*invented(12, 1), *SHAPE)
