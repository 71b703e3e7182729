import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facedesk.core.faces.engine import ShotRefused
from facedesk.core.faces.vision.face import Box, Face
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.faces.vision.quality import Hint, measure, nose_offset
from facedesk.core.faces.vision.shot import Shot
from support.data import evaluation_data
from support.photos import portrait_pixels
from support.scenes import ADA, at_desk

SPOILED = {
    None: lambda image: image,
    Hint.TOO_DARK: lambda image: image // 12,
    Hint.TOO_BRIGHT: lambda image: 255 - (255 - image) // 8,
    Hint.HOLD_STILL: lambda image: cv2.GaussianBlur(image, (0, 0), 7),
    Hint.CUT_OFF: lambda image: image[:, :335],
}


@pytest.mark.parametrize("hint", SPOILED)
def test_each_fault_has_its_hint(engine, hint):
    image = at_desk(ADA)
    assert measure(SPOILED[hint](image), engine.examine(image).face).hint is hint


def test_an_upright_face_that_is_a_little_doubtful_is_not_turned_over(engine):
    image = read_photo(evaluation_data("lfw/Mukesh_Ambani/Mukesh_Ambani_0003.jpg"))
    assert np.array_equal(engine.examine(image).image, image)


def test_a_tiny_face_is_told_to_step_closer(engine):
    with pytest.raises(ShotRefused) as refusal:
        engine.examine(cv2.resize(portrait_pixels(), None, fx=0.3, fy=0.3))
    assert refusal.value.hint is Hint.STEP_CLOSER


def test_a_profile_is_told_to_face_the_camera(engine):
    face = engine.examine(image := at_desk(ADA)).face
    marks = face.landmarks.copy()
    marks[2, 0] += 0.4 * face.box.width
    assert measure(image, Face(face.box, marks, 1)).hint is Hint.FACE_CAMERA


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("source", [portrait_pixels, lambda: at_desk(ADA)])
def test_a_photo_on_its_side_is_the_same_person(recogniser, source, turns):
    assert recogniser.compare(source(), np.rot90(source(), turns).copy()).score > 9


@pytest.mark.parametrize("times", [1, 5])
def test_a_stored_shot_gives_the_template_of_its_photo(engine, times):
    main = engine.examine(cv2.resize(portrait_pixels(), None, fx=times, fy=times))
    shot = Shot.from_bytes(Shot.of(main.image, main.face).to_bytes())
    difference = engine.templates([shot])[0] - engine.template(main.image, main.face)
    assert (difference[:-1] ** 2).sum() < 0.01
    assert len(shot.to_bytes()) < 40_000


@given(st.lists(st.floats(-30, 30), min_size=8, max_size=8))
def test_no_tilt_of_a_flat_photo_moves_its_nose(nudges):
    marks = np.float32([(75, 85), (125, 85), (104, 112), (79, 138), (121, 138)])
    corners = np.float32([(0, 0), (200, 0), (0, 200), (200, 200)])
    tilt = cv2.getPerspectiveTransform(corners, corners + np.float32(nudges).reshape(4, 2))
    tilted, box = cv2.perspectiveTransform(marks[None], tilt)[0], Box(0, 0, 200, 200)
    expected = nose_offset(Face(box, marks, 1))
    assert nose_offset(Face(box, tilted, 1)) == pytest.approx(expected, abs=1e-3)
