import cv2
import numpy as np
import pytest

from facedesk.core.faces.vision.room import Room
from facedesk.core.faces.vision.surroundings import Surroundings
from facedesk.core.faces.vision.zone import Zone
from support.scenes import ADA, BEN, held_up, lobby, photo, room, standing_in

LOBBY, ELSEWHERE = lobby(), lobby(1)
RATE = 4


@pytest.fixture
def last_seen(engine):
    """Show each (picture, seconds) in turn, and say what surrounds the face in the last."""

    def last_seen(*shown):
        known, step = Room(), 0
        for image, seconds in shown:
            view = Zone(engine.detector).look(image, 0)
            for _ in range(round(seconds * RATE)):
                known.watch(image, step / RATE, view)
                step += 1
        return known.around(image, view.subject.face.box)

    return last_seen


def shifted(image, pixels):
    return cv2.warpAffine(image, np.float32([[1, 0, pixels], [0, 1, 0]]), (640, 480), None, 1, 1)


LIGHTS = {
    "as it was": lambda image: image,
    "darker": lambda image: cv2.convertScaleAbs(image, alpha=0.6),
    "warmer": lambda image: cv2.multiply(image, (0.85, 1, 1.15, 0)),
    "trembling": lambda image: shifted(image, 6),
}


@pytest.mark.parametrize("change", LIGHTS.values(), ids=LIGHTS)
def test_a_person_leaves_the_room_in_sight_and_a_picture_does_not(last_seen, change):
    def seen(image):
        return last_seen((LOBBY, 1), (change(image), 1))

    assert seen(standing_in(LOBBY, ADA)) is Surroundings.ROOM
    assert seen(standing_in(ELSEWHERE, ADA)) is Surroundings.COVERED
    assert seen(held_up(LOBBY, ADA)) is Surroundings.FRAMED


@pytest.mark.parametrize(("tilt", "margin"), [(12, 10), (-20, 10), (5, 25), (0, 70)])
def test_a_picture_is_found_at_any_tilt_and_size(last_seen, tilt, margin):
    assert last_seen((LOBBY, 1), (held_up(LOBBY, ADA, tilt, margin), 1)) is Surroundings.FRAMED


def test_a_picture_so_tall_that_only_its_sides_show_is_not_taken_for_long_hair(last_seen):
    close = cv2.resize(held_up(LOBBY, ADA)[130:350, 213:427], (466, 480))
    frame = np.hstack([LOBBY[:, :87], close, LOBBY[:, 553:]])
    assert last_seen((LOBBY, 1), (frame, 1)) is not Surroundings.ROOM


@pytest.mark.parametrize("tilt", [0, 12, -20])
def test_a_picture_cut_close_to_the_face_is_not_taken_for_a_head(last_seen, tilt):
    assert last_seen((LOBBY, 1), (held_up(LOBBY, ADA, tilt, 0), 1)) is not Surroundings.ROOM


@pytest.mark.parametrize(
    "shown",
    [
        [(standing_in(LOBBY, ADA), 30)],
        [(LOBBY, 0.5), (standing_in(LOBBY, ADA), 1)],
        [(room(), 2), (standing_in(room(), ADA), 1)],
        [(LOBBY, 2), (shifted(standing_in(LOBBY, ADA), 40), 1)],
        [(LOBBY, 2), (ELSEWHERE, 15), (standing_in(ELSEWHERE, ADA), 1)],
        [(standing_in(LOBBY, ADA), 1), (LOBBY, 2), (standing_in(LOBBY, ADA), 1)],
        [(LOBBY, 2), *[(ELSEWHERE, 8), (lobby(2), 1)] * 4, (standing_in(ELSEWHERE, ADA), 1)],
    ],
    ids=[
        "there from the start",
        "barely seen",
        "a blank wall",
        "the camera is knocked",
        "changed lately",
        "a picture whose face was covered",
        "never still",
    ],
)
def test_the_room_is_not_known(last_seen, shown):
    assert last_seen(*shown) is Surroundings.UNKNOWN


def test_a_changed_room_is_learned_once_it_has_stood_empty_and_still(last_seen):
    shown = [(LOBBY, 2), (ELSEWHERE, 21), (standing_in(ELSEWHERE, ADA), 1)]
    assert last_seen(*shown) is Surroundings.ROOM


def test_a_picture_is_never_learned_however_long_it_is_held(last_seen):
    assert last_seen((LOBBY, 2), (standing_in(ELSEWHERE, ADA), 90)) is Surroundings.COVERED


def with_colleague(background, x):
    small, frame = cv2.resize(photo(BEN, 3), None, fx=0.9, fy=0.9), background.copy()
    frame[150 : 150 + len(small), x : x + small.shape[1]] = small
    return frame


def test_a_colleague_who_sits_behind_is_part_of_the_room(last_seen):
    office = with_colleague(LOBBY, 100)
    assert last_seen((office, 1), (standing_in(office, ADA), 1)) is Surroundings.ROOM


def test_a_small_face_in_a_video_from_the_first_frame_gains_nothing_by_moving(last_seen):
    def far(x):
        small = cv2.resize(standing_in(LOBBY * 0, ADA), None, fx=0.5, fy=0.5)
        layer = cv2.copyMakeBorder(small, 240, 0, x, 320 - x, cv2.BORDER_CONSTANT)
        return np.where(layer.any(2, keepdims=True), layer, LOBBY)

    assert last_seen((LOBBY, 3), (far(250), 1)) is Surroundings.ROOM
    assert last_seen((far(50), 3), (far(250), 1)) is Surroundings.UNKNOWN


def test_black_first_frames_are_not_taken_for_the_room(last_seen):
    assert last_seen((LOBBY * 0, 3), (LOBBY, 2), (standing_in(LOBBY, ADA), 1)) is Surroundings.ROOM


def test_a_face_that_was_missed_and_learned_with_the_room_is_a_poster(engine):
    poster, known = standing_in(LOBBY, ADA), Room()
    for step in range(20):
        known.watch(poster, step / 10, Zone(engine.detector).look(LOBBY, 0))
    (face,) = engine.detector.detect(poster, 80)
    assert known.around(poster, face.box) is Surroundings.UNKNOWN
