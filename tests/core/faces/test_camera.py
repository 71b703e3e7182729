import logging
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest

from facedesk.core.faces.vision.camera import CameraStatus, Capture, Patience
from support.cameras import NetworkCamera, Webcam, moving, plug_in, wait_until

QUICK = Patience(first_frame=10, stale=0.25, reopen=0.4, retry=0.02)


def camera_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("camera")]


class Watcher:
    def __init__(self, source, patience, on_frame):
        self.frames, self.statuses = [], []
        self.capture = Capture(
            str(source), on_frame or self.frames.append, self.statuses.append, patience
        )

    def wait_for(self, status):
        wait_until(lambda: self.statuses[-1:] == [status])

    def wait_for_frames(self, count=3):
        goal = len(self.frames) + count
        wait_until(lambda: len(self.frames) >= goal)


@contextmanager
def watching(source, patience=QUICK, on_frame=None):
    watcher = Watcher(source, patience, on_frame)
    watcher.capture.start()
    try:
        yield watcher
    finally:
        watcher.capture.stop()


@pytest.fixture
def webcams(monkeypatch):
    plugged = [Webcam("Lobby", 0)]
    plug_in(monkeypatch, plugged)
    yield plugged
    for webcam in plugged:
        webcam.woken.set()
    wait_until(lambda: not camera_threads())


@pytest.fixture
def webcam(webcams):
    return webcams[0]


def test_frames_are_numbered_and_stop_releases_the_camera(webcam):
    with watching("Lobby", Patience()) as watcher:
        watcher.wait_for_frames()
        assert watcher.capture.newest().number >= 2
    wait_until(lambda: not camera_threads())
    assert watcher.statuses == [CameraStatus.OPENING, CameraStatus.LIVE]
    assert [frame.number for frame in watcher.frames] == list(range(len(watcher.frames)))
    assert (webcam.opened, webcam.released) == (1, 1)
    assert watcher.capture.newest() is None


def test_a_slow_listener_gets_the_newest_frame_and_not_a_backlog(webcam):
    seen = []

    def slow(frame):
        seen.append(frame)
        if len(seen) == 1:
            wait_until(lambda: webcam.number > 20)
            webcam.behaviour = "frozen"
            time.sleep(0.1)

    with watching("Lobby", Patience(stale=20), slow):
        wait_until(lambda: len(seen) == 2)
    assert np.array_equal(seen[1].image, moving(webcam.number))


def test_a_listener_that_fails_does_not_end_the_capture(webcam, caplog):
    with watching("Lobby", on_frame=lambda frame: 1 / 0):
        wait_until(lambda: caplog.text.count("ZeroDivisionError") > 1)


@pytest.mark.parametrize(
    ("behaviour", "status"),
    [
        ("black", CameraStatus.DARK),
        ("frozen", CameraStatus.FROZEN),
        ("busy", CameraStatus.BUSY),
        ("unplugged", CameraStatus.MISSING),
    ],
)
def test_a_fault_gives_its_status_and_no_frames_and_then_heals(webcam, behaviour, status):
    with watching("Lobby") as watcher:
        for _ in ("from the start", "midway"):
            webcam.behaviour = behaviour
            watcher.wait_for(status)
            assert watcher.capture.newest() is None
            webcam.behaviour = "live"
            watcher.wait_for(CameraStatus.LIVE)
            watcher.wait_for_frames()
    assert all(frame.image.any() for frame in watcher.frames)


def test_a_face_frozen_in_the_driver_is_not_shown_again_after_reopening(webcam):
    with watching("Lobby") as watcher:
        watcher.wait_for_frames()
        webcam.behaviour = "frozen"
        watcher.wait_for(CameraStatus.FROZEN)
        shown, opened = len(watcher.frames), webcam.opened
        wait_until(lambda: webcam.opened >= opened + 2)
        assert len(watcher.frames) == shown


def test_the_first_camera_is_not_swapped_for_another_when_it_is_unplugged(webcams):
    lobby, laptop = webcams[0], Webcam("Integrated", 1)
    webcams.append(laptop)
    with watching("") as watcher:
        watcher.wait_for_frames()
        lobby.behaviour = "unplugged"
        watcher.wait_for(CameraStatus.MISSING)
        laptop.index, lobby.index, lobby.behaviour = 0, 1, "live"
        watcher.wait_for_frames()
    assert laptop.opened == 0


def test_the_first_camera_is_the_first_in_colour_and_the_others_are_let_go(webcams):
    kinds = ("raw", "busy", "grey", "black", "live", "live")
    webcams[:] = [Webcam(f"{n} {kind}", n, behaviour=kind) for n, kind in enumerate(kinds)]
    webcams[4].failing = 2
    with watching("") as watcher:
        watcher.wait_for_frames()
        assert watcher.capture.source == "4 live"
        assert [webcam.opened - webcam.released for webcam in webcams] == [0, 0, 0, 0, 1, 0]


def test_an_infrared_camera_is_not_chosen_because_the_room_was_unlit(webcams):
    webcams[:] = [Webcam("Infrared", 0, behaviour="grey"), Webcam("Lobby", 1, behaviour="black")]
    with watching("") as watcher:
        watcher.wait_for(CameraStatus.DARK)
        webcams[1].behaviour = "live"
        watcher.wait_for_frames()
        assert watcher.capture.source == "Lobby"


@pytest.mark.parametrize("kinds", [("raw", "grey"), ("hung", "live")])
def test_a_grey_camera_is_better_than_none_and_a_hung_one_is_passed_over(webcams, kinds):
    webcams[:] = [Webcam(kind, number, behaviour=kind) for number, kind in enumerate(kinds)]
    with watching("", replace(QUICK, first_frame=1.5)) as watcher:
        watcher.wait_for_frames()
        assert watcher.capture.source == kinds[1]


def test_failed_reads_at_the_start_and_midway_need_no_reopening(webcams, monkeypatch):
    plug_in(monkeypatch, webcams, warm_up=20)
    webcams[0].failing = 5
    with watching("Lobby", Patience(stale=20)) as watcher:
        watcher.wait_for_frames()
        webcams[0].failing = 5
        wait_until(lambda: not webcams[0].failing)
        watcher.wait_for_frames()
    assert (webcams[0].opened, watcher.statuses) == (1, [CameraStatus.OPENING, CameraStatus.LIVE])


def test_a_camera_that_opens_after_the_time_limit_is_still_used(webcam):
    webcam.behaviour = "hung"
    with watching("Lobby", replace(QUICK, first_frame=0.01, stale=2)) as watcher:
        wait_until(lambda: webcam.opened == 3)
        webcam.behaviour = "live"
        webcam.woken.set()
        watcher.wait_for_frames()
        wait_until(lambda: webcam.released == 2)
        assert webcam.opened == 3


def test_opencvs_settings_are_made_before_it_is_loaded():
    program = """if True:
        import os, sys
        def watch(event, arguments):
            if event == "import" and arguments[0] == "cv2":
                print(os.environ["OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"], flush=True)
                os._exit(0)
        os.environ.pop("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", None)
        sys.addaudithook(watch)
        import facedesk.core.faces.vision.alignment
    """
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"0"


def test_a_still_room_from_a_video_codec_is_live_and_marked_as_repeated(tmp_path):
    path = tmp_path / "still.ts"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 25, (400, 300))
    for _ in range(1500):
        writer.write(np.full((300, 400, 3), 128, np.uint8))
    writer.release()
    with (
        NetworkCamera(video=path.read_bytes()) as camera,
        watching(f"http://{camera.address}/video", Patience(stale=20)) as watcher,
    ):
        watcher.wait_for_frames(10)
        assert watcher.statuses == [CameraStatus.OPENING, CameraStatus.LIVE]
    assert all(frame.repeated for frame in watcher.frames[-5:])


def test_a_slow_open_is_waited_for(webcam):
    webcam.behaviour = "hung"
    with watching("Lobby") as watcher:
        time.sleep(2 * QUICK.reopen)
        assert (watcher.statuses, webcam.opened) == ([CameraStatus.OPENING], 1)
        webcam.behaviour = "live"
        webcam.woken.set()
        watcher.wait_for_frames()


def test_a_read_that_hangs_is_given_up_and_the_camera_opened_again(webcam):
    with watching("Lobby") as watcher:
        watcher.wait_for_frames()
        webcam.behaviour = "hung"
        watcher.wait_for(CameraStatus.LOST)
        webcam.behaviour = "live"
        watcher.wait_for_frames()
        assert webcam.opened > 1


def test_a_driver_that_hangs_for_ever_neither_piles_up_threads_nor_holds_up_stop(webcam):
    webcam.behaviour = "hung"
    with watching("Lobby", replace(QUICK, first_frame=0.01, stale=0.04)) as watcher:
        wait_until(lambda: webcam.opened == 3)
        time.sleep(0.3)
    assert webcam.opened == 3
    heard = list(watcher.statuses)
    webcam.behaviour = "live"
    webcam.woken.set()
    wait_until(lambda: webcam.released == 3)
    assert (watcher.statuses, watcher.frames) == (heard, [])


def test_a_recording_may_repeat_a_frame_and_plays_over_at_its_own_speed(tmp_path):
    for name in "ab":
        cv2.imwrite(str(tmp_path / f"{name}.png"), moving(0))
    began = time.monotonic()
    with watching(tmp_path, Patience()) as watcher:
        watcher.wait_for_frames(6)
    assert watcher.statuses == [CameraStatus.OPENING, CameraStatus.LIVE]
    assert watcher.frames[5].time - began >= 5 / 15


def test_a_folder_that_goes_away_and_comes_back_is_picked_up(tmp_path, webcam):
    folder = tmp_path / "frames"
    folder.mkdir()
    cv2.imwrite(str(folder / "a.png"), moving(0))
    with watching(folder) as watcher:
        watcher.wait_for_frames(1)
        folder.rename(tmp_path / "away")
        watcher.wait_for(CameraStatus.MISSING)
        (tmp_path / "away").rename(folder)
        watcher.wait_for_frames(1)


def test_a_stream_recovers_from_every_fault_and_its_password_stays_out_of_logs(caplog, capfd):
    caplog.set_level(logging.DEBUG)
    faults = {
        "off": CameraStatus.UNREACHABLE,
        "frozen": CameraStatus.FROZEN,
        "silent": CameraStatus.LOST,
    }
    with (
        NetworkCamera() as camera,
        watching(f"http://admin:secret@{camera.address}/video?pwd=secret") as watcher,
    ):
        for behaviour, status in faults.items():
            watcher.wait_for_frames()
            camera.behaviour = behaviour
            watcher.wait_for(status)
            camera.behaviour = "live"
        watcher.wait_for_frames()
    wait_until(lambda: not camera_threads())
    assert camera.address in caplog.text
    assert "secret" not in caplog.text + "".join(capfd.readouterr())


def test_stop_does_not_wait_for_a_silent_stream():
    with NetworkCamera() as camera:
        camera.behaviour = "silent"
        with watching(f"http://{camera.address}/video"):
            wait_until(lambda: camera.requests)
        assert [thread.name for thread in camera_threads()] == ["camera reader"]
    wait_until(lambda: not camera_threads())


def test_a_stream_that_ends_while_python_shuts_down_does_not_abort_it():
    program = """if True:
        import sys, time
        from facedesk.core.faces.vision.camera import Capture
        class SlowToFree:
            def __del__(self, sleep=time.sleep):
                sleep(0.6)
        sys.slow = SlowToFree()
        capture = Capture(sys.argv[1], id, id)
        capture.start()
        sys.stdin.read()
        capture.stop()
        print(flush=True)
    """
    with NetworkCamera() as camera:
        camera.behaviour = "silent"
        command = [sys.executable, "-c", program, f"http://{camera.address}/video"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            wait_until(lambda: camera.requests)
            child.stdin.close()
            child.stdout.readline()
            time.sleep(0.3)
            camera.behaviour = "off"
    assert child.returncode == 0
