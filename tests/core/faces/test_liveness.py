import shutil
from random import Random

import pytest

from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import read_recording
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.system.folders import Folders
from support.data import evaluation_data
from support.scenes import ADA, at_desk, filmed, held_up, lobby, photo, standing_in
from support.staging import emptied, sheet, turning_as_asked

LOBBY = lobby()


def decisions(recogniser, images):
    said = Pipeline(recogniser).replay(filmed(images))
    return [(verdict.outcome, verdict.person) for _, verdict in said]


@pytest.fixture
def ada(add):
    add("ada", photo(ADA), photo(ADA, 1))


def test_a_still_is_asked_to_turn_and_then_refused(recogniser, ada):
    pipeline = Pipeline(recogniser)
    seen = [pipeline.see(at_desk(ADA), step / 5) for step in range(30)]
    asked = [scene for scene in seen if scene.turn_seconds is not None]
    assert {scene.hint for scene in asked} in ({Hint.TURN_LEFT}, {Hint.TURN_RIGHT})
    assert asked[0].turn_seconds > 2 > asked[-1].turn_seconds
    assert [scene.decision.outcome for scene in seen if scene.decision] == ["unconfirmed"]
    assert seen[-1].verdict.outcome == "unconfirmed"


@pytest.mark.parametrize(
    ("shown", "outcome"),
    [
        (standing_in(LOBBY, ADA), "unconfirmed"),
        (standing_in(lobby(1), ADA), "spoof"),
        (held_up(LOBBY, ADA), "spoof"),
    ],
    ids=["in the room", "filling the frame", "held up"],
)
def test_without_minifasnet_the_room_refuses_but_never_passes(recogniser, ada, shown, outcome):
    assert decisions(recogniser, [LOBBY] * 15 + [shown] * 5) == [(outcome, None)]


def test_someone_who_leaves_without_turning_is_reported_as_such(recogniser, ada):
    assert decisions(recogniser, [at_desk(ADA)] * 8 + [LOBBY] * 20) == [("unconfirmed", None)]


def test_the_room_outlasts_a_change_of_panel_or_gallery(recogniser, ada):
    pipeline = Pipeline(recogniser)
    frames = filmed([LOBBY] * 15 + [held_up(LOBBY, ADA)] * 5)
    for frame in frames[:15]:
        pipeline.watch(frame.image, frame.time)
    pipeline.reset()
    assert [verdict.outcome for _, verdict in pipeline.replay(frames[15:])] == ["spoof"]


class TestARealHead:
    @pytest.fixture
    def clip(self, add):
        clip = [frame.image for frame in read_recording(evaluation_data("clips/head-turn.gif"))]
        add("her", clip[9])
        return clip

    def test_turning_as_asked_passes(self, recogniser, clip):
        pipeline = Pipeline(recogniser, random=Random(0))
        assert turning_as_asked(pipeline, clip).present == "her"

    def test_a_video_of_her_turning_does_not(self, recogniser, clip):
        video = [clip[9]] * 20 + clip[9:] + clip[::-1] + clip
        assert not any(person for _, person in decisions(recogniser, video))


class TestWithTheRecommendedModels:
    @pytest.fixture
    def folders(self, tmp_path, recommended_models):
        return Folders(tmp_path / "data", recommended_models)

    @pytest.fixture
    def visit(self, add):
        live = evaluation_data("webcam/live/0005")
        add("5", *map(read_photo, find_photos(live / "visit1-glasses")[::10]))
        frames = [read_photo(path) for path in find_photos(live / "visit2-glasses")]
        return [emptied(frames[-1])] * 15, frames[:5]

    def test_a_person_in_the_room_passes_at_once(self, recogniser, visit):
        empty, frames = visit
        ((frame, verdict),) = Pipeline(recogniser).replay(filmed(empty + frames))
        assert (frame, verdict.person) == (17, "5")

    def test_the_texture_alone_is_never_enough(self, recogniser, visit):
        assert decisions(recogniser, visit[1]) == [("unconfirmed", None)]
        assert decisions(recogniser, [LOBBY] * 15 + visit[1]) == [("spoof", None)]

    def test_a_real_print_is_refused_with_no_room_known(self, recogniser, visit):
        clip = read_recording(evaluation_data("webcam/print/0005/held"))
        assert {verdict.outcome for _, verdict in Pipeline(recogniser).replay(clip)} == {"spoof"}

    @pytest.mark.parametrize("kind", ["print", "phone", "tablet"])
    def test_a_picture_is_refused_whether_held_up_or_filling_the_frame(self, recogniser, add, kind):
        live, shown = (read_photo(evaluation_data(f"spoof/07/{n}.jpg")) for n in ("live", kind))
        add("him", live)
        empty = emptied(live)
        for frame in (shown, sheet(empty, shown)):
            assert decisions(recogniser, [empty] * 15 + [frame] * 4) == [("spoof", None)]

    def test_a_check_that_throws_passes_nobody(self, recogniser, visit, notices):
        recogniser.engine.passive_check = lambda image, face: 1 / 0
        assert decisions(recogniser, visit[0] + visit[1]) == [("unconfirmed", None)]
        assert "turn their head" in notices[0]


def test_a_check_that_cannot_load_passes_nobody(store, ada, folders, tmp_path, recommended_models):
    conversions = shutil.ignore_patterns("minifasnet*")
    models, notices = shutil.copytree(folders.models, tmp_path / "models", ignore=conversions), []
    copy = shutil.copytree(recommended_models / "minifasnet", models / "minifasnet")
    for weights in copy.glob("*.pth"):
        weights.write_bytes(b"damaged")
    frames = [LOBBY] * 15 + [standing_in(LOBBY, ADA)] * 5
    assert decisions(Recogniser(store, models, notices.append), frames) == [("unconfirmed", None)]
    assert "Add the model again" in notices[0]
