import cv2
import pytest

from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.people.roster import set_active
from facedesk.core.site.settings import change_settings
from support.coverings import with_mask
from support.photos import portrait_pixels
from support.scenes import ADA, BEN, STRANGER, at_desk, filmed, photo, room


@pytest.fixture
def pipeline(recogniser, add):
    add("ada", photo(ADA), photo(ADA, 1))
    add("ben", photo(BEN), photo(BEN, 1))
    return Pipeline(recogniser, liveness=False)


def decisions(pipeline, images):
    return [(verdict.outcome, verdict.person) for _, verdict in pipeline.replay(filmed(images))]


def scenes(pipeline, images):
    return [pipeline.see(frame.image, frame.time) for frame in filmed(images)]


def test_a_match_comes_on_the_third_frame_and_only_once(pipeline):
    said = list(pipeline.replay(filmed([at_desk(ADA)] * 60)))
    assert [(frame, verdict.person) for frame, verdict in said] == [(2, "ada")]


def test_looking_away_is_the_same_visit_and_coming_back_later_is_not(pipeline):
    stay = [at_desk(ADA)] * 5
    frames = stay + [room()] * 25 + stay + [room()] * 60 + stay
    assert decisions(pipeline, frames) == [("match", "ada")] * 2


def test_a_stranger_is_told_once(pipeline):
    assert decisions(pipeline, [at_desk(STRANGER)] * 45) == [("unknown", None)]


def test_a_lucky_frame_gives_a_stranger_no_name(pipeline):
    frames = ([at_desk(STRANGER)] * 4 + [at_desk(ADA)]) * 5
    assert not any(person for _, person in decisions(pipeline, frames))


@pytest.mark.parametrize(("after", "name"), [(BEN, "ben"), (STRANGER, None)])
def test_whoever_takes_a_persons_place_does_not_take_their_name(pipeline, after, name):
    later = scenes(pipeline, [at_desk(ADA)] * 5 + [at_desk(after)] * 20)[5:]
    assert "ada" not in {scene.present for scene in later}
    assert [scene.decision.person for scene in later if scene.decision] == [name]


def test_someone_behind_is_boxed_but_never_recognised(pipeline):
    behind = (photo(BEN, 3), 480, 0.9)
    frames = [room((photo(STRANGER), 280, 2.2), behind)] * 20 + [room(behind)] * 10
    seen = scenes(pipeline, frames)
    assert len(seen[0].faces) == 2
    assert [scene.decision.person for scene in seen if scene.decision] == [None]


@pytest.mark.parametrize(
    ("faces", "hint"),
    [
        ([(ADA, 200, 2), (BEN, 440, 2)], Hint.ONE_AT_A_TIME),
        ([(ADA, 50, 1)], Hint.STEP_INTO_ZONE),
    ],
)
def test_only_one_face_in_the_zone_is_judged(pipeline, faces, hint):
    frame = room(*((photo(person), x, times) for person, x, times in faces))
    assert {(scene.hint, scene.decision) for scene in scenes(pipeline, [frame] * 6)} == {
        (hint, None)
    }


def test_id_then_face_judges_only_the_person_who_was_named(pipeline, store):
    change_settings(store, recognition="id-then-face")
    assert not any(scene.decision for scene in scenes(pipeline, [at_desk(ADA)] * 20))
    pipeline.expect("ben")
    assert decisions(pipeline, [at_desk(ADA)] * 20) == [("unknown", None)]
    pipeline.expect("ada")
    assert decisions(pipeline, [at_desk(ADA)] * 5) == [("match", "ada")]


def test_a_face_erased_after_its_id_was_typed_is_unknown(pipeline, store):
    pipeline.expect("ada")
    set_active(store, "ada", False)
    assert decisions(pipeline, [at_desk(ADA)] * 20) == [("unknown", None)]


def test_a_recording_of_two_people_at_once_says_so(pipeline):
    both = room((photo(ADA), 200, 2), (photo(BEN), 440, 2))
    ((_, verdict),) = pipeline.replay(filmed([both] * 4))
    assert (verdict.outcome, verdict.reason) == ("poor_quality", Hint.ONE_AT_A_TIME.cause)


def test_a_recording_with_nobody_says_so(pipeline):
    assert decisions(pipeline, [room()] * 3) == [("no_face", None)]


def test_not_recognised_holds_for_as_long_as_the_stranger_stays(pipeline):
    seen = scenes(pipeline, [at_desk(STRANGER)] * 90 + [room()])
    assert {scene.verdict.outcome for scene in seen[16:90]} == {"unknown"}
    assert seen[-1].verdict is None


def test_a_masked_face_that_is_not_known_is_told_why(pipeline):
    frame = portrait_pixels()
    (face,) = pipeline.recogniser.engine.detector.detect(frame, 60)
    last = scenes(pipeline, [with_mask(frame, face)] * 20)[-1]
    assert (last.verdict.outcome, last.hint) == ("unknown", Hint.LOWER_MASK)
    assert Hint.LOWER_MASK.cause in last.verdict.reason


def test_frames_that_a_stream_repeats_are_no_evidence(pipeline):
    assert not any(pipeline.see(at_desk(ADA), step / 15, step > 0).decision for step in range(9))


def test_verify_names_whoever_is_in_view_and_decides_nothing(pipeline, store):
    change_settings(store, recognition="id-then-face")
    careful, frames = Pipeline(pipeline.recogniser), filmed([at_desk(ADA)] * 5 + [at_desk(BEN)] * 5)
    seen = [careful.verify(frame.image, frame.time) for frame in frames]
    assert [scene.present for scene in seen] == [None, None, *["ada"] * 3, None, None, *["ben"] * 3]
    assert not any(scene.decision for scene in seen)


def test_a_face_of_110_pixels_is_found_in_a_4k_frame(pipeline):
    frame = cv2.copyMakeBorder(room((photo(ADA, 3), 320, 1.4)), 840, 840, 1600, 1600, 1)
    assert decisions(pipeline, [frame] * 4) == [("match", "ada")]
