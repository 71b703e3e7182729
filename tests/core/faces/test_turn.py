from math import pi, sin
from random import Random

import pytest

from facedesk.core.faces.turn import Turns
from facedesk.core.faces.vision.quality import Hint

WANTED = {Hint.TURN_LEFT: 0.55, Hint.TURN_RIGHT: -0.55, Hint.FACE_CAMERA: 0}
RATE = 15


def answered(turn, yaw_at, recognised=True):
    for step in range(60 * RATE):
        turn.follow(yaw_at(step / RATE), step / RATE, recognised)
        if turn.passed or turn.failed:
            return turn.passed
    raise AssertionError("the request never ended")


def person(turn, reach=1, delay=0.6, speed=1.2, offset=0):
    """Someone who does as they are asked, after reading it."""
    asked, yaws = [0] * round(delay * RATE), [0]

    def yaw_at(time):
        asked.append(WANTED[turn.hint] * reach)
        yaws.append(yaws[-1] + max(-speed / RATE, min(speed / RATE, asked.pop(0) - yaws[-1])))
        return yaws[-1] + offset

    return yaw_at


def requests(short=False, count=50):
    return [Turns(Random(seed)).ask("ada", 0, short) for seed in range(count)]


@pytest.mark.parametrize("short", [True, False])
@pytest.mark.parametrize(
    "manner", [{}, {"delay": 1.5, "speed": 0.5}, {"delay": 0.2, "speed": 4}, {"offset": 0.25}]
)
def test_whoever_does_as_they_are_asked_passes(short, manner):
    assert all(answered(turn, person(turn, **manner)) for turn in requests(short))


@pytest.mark.parametrize(
    "manner",
    [{"reach": -1}, {"reach": 0.5}, {"delay": 3.5}, {"speed": 99}],
    ids=["the wrong way", "a bent print", "too late", "photos swapped"],
)
def test_these_do_not_pass(manner):
    assert not any(answered(turn, person(turn, **manner)) for turn in requests())


def test_another_face_cannot_make_the_turn():
    assert not any(answered(turn, person(turn), recognised=False) for turn in requests())


@pytest.mark.parametrize("period", [2, 4, 7, 12])
@pytest.mark.parametrize("dwell", [1, 3, 9])
def test_a_video_of_a_head_going_to_and_fro_never_passes(period, dwell):
    def video(time):
        return 0.6 * sin(2 * pi * time / period) ** dwell

    assert not any(answered(turn, video) for turn in requests())


def test_a_video_made_for_one_request_passes_few_others():
    def video(time):
        side = (1, 1, -1, 1)[int(time // 3) % 4]
        return side * 0.6 * sin(pi * max(time % 3 - 2, 0))

    assert 0 < sum(answered(turn, video) for turn in requests(count=300)) < 40


def test_a_person_has_three_tries_in_ten_minutes():
    turns = Turns(Random(0))
    assert [turns.ask("ada", time, False).failed for time in range(4)] == [False] * 3 + [True]
    assert not turns.ask("ben", 5, False).failed
    assert not turns.ask("ada", 601, False).failed
