import shutil

import pytest

from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import read_recording
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.people.roster import set_active
from facedesk.core.site.settings import change_settings
from facedesk.core.system.folders import Folders
from support.data import evaluation_data
from support.scenes import ADA, BEN, STRANGER, at_desk, filmed, photo, room


@pytest.fixture
def desk(recogniser, add):
    add("ada", photo(ADA), photo(ADA, 1))
    add("ben", photo(BEN), photo(BEN, 1))
    return Pipeline(recogniser, liveness=False)


def decisions(desk, images):
    return [(verdict.outcome, verdict.person) for _, verdict in desk.replay(filmed(images))]


def scenes(desk, images):
    return [desk.see(frame.image, frame.time) for frame in filmed(images)]


def test_a_match_comes_on_the_third_frame_and_only_once(desk):
    said = list(desk.replay(filmed([at_desk(ADA)] * 60)))
    assert [(frame, verdict.person) for frame, verdict in said] == [(2, "ada")]


def test_looking_away_is_the_same_visit_and_coming_back_later_is_not(desk):
    stay = [at_desk(ADA)] * 5
    frames = stay + [room()] * 25 + stay + [room()] * 60 + stay
    assert decisions(desk, frames) == [("match", "ada")] * 2


def test_a_stranger_is_told_once(desk):
    assert decisions(desk, [at_desk(STRANGER)] * 45) == [("unknown", None)]


def test_a_lucky_frame_gives_a_stranger_no_name(desk):
    frames = ([at_desk(STRANGER)] * 4 + [at_desk(ADA)]) * 5
    assert not any(person for _, person in decisions(desk, frames))


@pytest.mark.parametrize(("after", "name"), [(BEN, "ben"), (STRANGER, None)])
def test_whoever_takes_a_persons_place_does_not_take_their_name(desk, after, name):
    later = scenes(desk, [at_desk(ADA)] * 5 + [at_desk(after)] * 20)[5:]
    assert "ada" not in {scene.present for scene in later}
    assert [scene.decision.person for scene in later if scene.decision] == [name]


def test_someone_behind_is_boxed_but_never_recognised(desk):
    behind = (photo(BEN, 3), 480, 0.9)
    frames = [room((photo(STRANGER), 280, 2.2), behind)] * 20 + [room(behind)] * 10
    seen = scenes(desk, frames)
    assert len(seen[0].faces) == 2
    assert [scene.decision.person for scene in seen if scene.decision] == [None]


@pytest.mark.parametrize(
    ("faces", "hint"),
    [
        ([(ADA, 200, 2), (BEN, 440, 2)], Hint.ONE_AT_A_TIME),
        ([(ADA, 50, 1)], Hint.STEP_INTO_ZONE),
    ],
)
def test_only_one_face_in_the_zone_is_judged(desk, faces, hint):
    frame = room(*((photo(person), x, times) for person, x, times in faces))
    assert {(scene.hint, scene.decision) for scene in scenes(desk, [frame] * 6)} == {(hint, None)}


def test_id_then_face_judges_only_the_person_who_was_named(desk, store):
    change_settings(store, recognition="id-then-face")
    assert not any(scene.decision for scene in scenes(desk, [at_desk(ADA)] * 20))
    desk.expect("ben")
    assert decisions(desk, [at_desk(ADA)] * 20) == [("unknown", None)]
    desk.expect("ada")
    assert decisions(desk, [at_desk(ADA)] * 5) == [("match", "ada")]


def test_a_face_erased_after_its_id_was_typed_is_unknown(desk, store):
    desk.expect("ada")
    set_active(store, "ada", False)
    assert decisions(desk, [at_desk(ADA)] * 20) == [("unknown", None)]


def test_by_default_a_still_is_asked_to_turn_and_never_matched(desk):
    careful = Pipeline(desk.recogniser)
    seen = scenes(careful, [at_desk(ADA)] * 5)
    assert seen[-1].hint is Hint.TURN_HEAD
    assert decisions(careful, [at_desk(ADA)] * 5) == [("unconfirmed", None)]


def test_a_recording_with_nobody_says_so(desk):
    assert decisions(desk, [room()] * 3) == [("no_face", None)]


def test_a_turn_of_the_head_passes_and_does_not_pass_to_the_next_face(desk, add):
    clip = [frame.image for frame in read_recording(evaluation_data("clips/head-turn.gif"))]
    add("her", clip[9])
    careful = Pipeline(desk.recogniser)
    then_a_photo = clip + [room((photo(ADA), 320, 3))[105:375, 80:560]] * 10
    assert decisions(careful, then_a_photo) == [("match", "her"), ("unconfirmed", None)]


def test_no_print_is_matched_without_the_passive_check(recogniser, add):
    add("4", read_photo(evaluation_data("webcam/live/0004/visit2-plain/000.jpg")))
    for clip in evaluation_data("webcam/print/0004").iterdir():
        assert not any(v.person for _, v in Pipeline(recogniser).replay(read_recording(clip)))


class TestWithTheRecommendedModels:
    @pytest.fixture
    def folders(self, tmp_path, recommended_models):
        return Folders(tmp_path / "data", recommended_models)

    @pytest.fixture
    def replayed(self, recogniser, add):
        webcam = evaluation_data("webcam")
        add("5", *map(read_photo, find_photos(webcam / "live/0005/visit1-glasses")[::10]))
        return lambda clip: [
            (verdict.outcome, verdict.person)
            for _, verdict in Pipeline(recogniser).replay(read_recording(webcam / clip))
        ]

    def test_the_person_is_matched_but_not_their_print_nor_a_stranger(self, replayed):
        assert replayed("live/0005/visit2-glasses") == [("match", "5")]
        assert set(replayed("print/0005/held")) == {("spoof", None)}
        assert replayed("live/0007/visit2-plain") == [("unknown", None)]

    def test_a_check_that_throws_passes_nobody(self, recogniser, replayed, notices):
        recogniser.engine.passive_check = lambda image, face: 1 / 0
        assert replayed("live/0005/visit2-glasses") == [("unconfirmed", None)]
        assert "turn their head" in notices[0]


def test_a_check_that_cannot_load_passes_nobody(desk, folders, tmp_path, recommended_models):
    models, notices = shutil.copytree(folders.models, tmp_path / "models"), []
    for weights in shutil.copytree(recommended_models / "minifasnet", models / "minifasnet").glob(
        "*.pth"
    ):
        weights.write_bytes(b"damaged")
    careful = Pipeline(Recogniser(desk.recogniser.store, models, notices.append))
    assert decisions(careful, [at_desk(ADA)] * 5) == [("unconfirmed", None)]
    assert "Add the model again" in notices[0]
