import os
import shutil
import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

from facedesk.core.faces.vision import camera_devices
from facedesk.core.faces.vision.camera import camera_label, list_cameras, read_recording
from facedesk.core.faces.vision.camera_devices import find_camera
from facedesk.core.faces.vision.camera_streams import stream_address
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.system.errors import UserError
from support.cameras import NetworkCamera, Webcam, moving, plug_in
from support.photos import portrait, portrait_pixels

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux file names")


def record(path, codec, frames=6, rate=25):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), rate, (400, 300))
    for number in range(frames):
        writer.write(moving(number))
    writer.release()
    return path


def test_a_folder_plays_in_natural_order_at_15_frames_a_second(tmp_path):
    for number in range(12):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), moving(number))
    (tmp_path / "frame5.png").write_bytes(b"half written")
    frames = list(read_recording(tmp_path))
    assert [frame.number for frame in frames] == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    for frame in frames:
        assert frame.time == frame.number / 15
        assert np.array_equal(frame.image, moving(frame.number))


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *[(f"a.{suffix}", "mp4v") for suffix in ("mp4", "mov", "mkv", "ts", "mts")],
        *[("a.avi", "MJPG"), ("a.webm", "VP80"), ("a.wmv", "WMV2"), ("a.flv", "FLV1")],
        ("a.mpg", "PIM1"),
    ],
)
def test_a_video_gives_every_frame_by_its_own_clock(tmp_path, name, codec):
    frames = list(read_recording(record(tmp_path / name, codec)))
    assert [frame.number for frame in frames] == list(range(6))
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.04] * 5)
    assert cv2.absdiff(frames[0].image, moving(0)).mean() < 8


def test_a_gif_keeps_its_uneven_delays(tmp_path):
    first, *rest = [PIL.Image.fromarray(moving(number)) for number in range(3)]
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=[100, 500, 100])
    times = [frame.time for frame in read_recording(tmp_path / "a.gif")]
    assert times == pytest.approx([0, 0.1, 0.6])


def test_the_same_frame_by_file_and_by_camera_has_the_same_pixels(tmp_path, monkeypatch):
    for name in ("a.png", "a.gif"):
        portrait().save(tmp_path / name)
        [frame] = read_recording(tmp_path / name)
        assert np.array_equal(frame.image, read_photo(tmp_path / name))
    photo = read_photo(tmp_path / "a.png")
    [frame] = read_recording(record(tmp_path / "lossless.avi", "FFV1", frames=1))
    assert np.array_equal(frame.image, photo)

    webcam = Webcam("Lobby", 0)
    webcam.behaviour = "frozen"
    plug_in(monkeypatch, [webcam])
    assert np.array_equal(next(read_recording("Lobby")).image, photo)


def test_a_stream_gives_frames_in_the_same_colour_order():
    with NetworkCamera() as camera:
        camera.behaviour = "frozen"
        frames = list(islice(read_recording(f"HTTP://{camera.address}/video"), 3))
    assert cv2.absdiff(frames[2].image, portrait_pixels()).mean() < 4


def test_a_password_with_any_characters_reaches_the_camera_and_no_message():
    password = "se@cr/e:t +%41é#"
    with NetworkCamera(login=f"admin:{password}") as camera:
        address = f"http://old:login@{camera.address}/video"
        assert next(read_recording(stream_address(address, "admin", password))).number == 0
        with pytest.raises(UserError, match="Check its address and password") as refusal:
            next(read_recording(stream_address(address, "admin", "mistyped")))
    assert "mistyped" not in str(refusal.value)


@pytest.mark.parametrize(
    "name",
    [
        "José 李.avi",
        "frame%03d.avi",
        pytest.param(os.fsdecode(b"Jos\xc3\xa9") + "\udce9.avi", marks=posix_only, id="latin-1"),
        pytest.param("concat:a.avi|b.avi", marks=posix_only),
        pytest.param("12:30.avi", marks=posix_only),
    ],
)
def test_any_file_name_plays(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    record(Path("plain.avi"), "MJPG").rename(name)
    assert len(list(read_recording(name))) == 6


@posix_only
def test_a_file_whose_name_looks_like_an_address_is_read_from_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with NetworkCamera() as camera:
        address = f"http://{camera.address}/a.avi"
        Path(address).parent.mkdir(parents=True)
        shutil.move(record(Path("plain.avi"), "MJPG"), address)
        assert len(list(islice(read_recording(address), 9))) == 6
    assert camera.requests == []


@pytest.mark.parametrize("name", ["list.m3u8", "clip.mp4", "notes.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{}/a.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile real.avi\nfile http://{}/a.ts\n",
        "GIF89a\n#EXTM3U\n#EXTINF:1,\nhttp://{}/a.ts\n",
        "Minutes of the meeting at {}\n" * 50,
        "",
    ],
    ids=["hls", "concat", "disguised", "prose", "empty"],
)
def test_a_text_file_is_never_played_or_followed(tmp_path, name, text):
    record(tmp_path / "real.avi", "MJPG")
    with NetworkCamera() as camera:
        (tmp_path / name).write_text(text.replace("{}", camera.address))
        with pytest.raises(UserError, match=f"{name}: There is no video"):
            next(read_recording(tmp_path / name))
    assert camera.requests == []


def test_an_empty_folder_and_a_mistyped_name_are_named(tmp_path, monkeypatch):
    plug_in(monkeypatch, [Webcam("Lobby", 0)])
    with pytest.raises(UserError, match="no video or photo"):
        list(read_recording(tmp_path))
    for source in ("clip.mp4", "concat:a.avi", "file:a.avi", "x" * 5000):
        with pytest.raises(UserError, match="no such file, folder or camera"):
            list(read_recording(source))


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ("rtsp://admin:secret@door:554/main", "rtsp://door:554"),
        ("rtsp://admin:se@cr/e#t?@door/main", "rtsp://…"),
        ("rtsp://admin:se@cret@[::1]:554", "rtsp://[::1]:554"),
        ("http://door/video.cgi?user=admin&pwd=secret", "http://door"),
        ("http://door:81/video.cgi?user=admin&pwd=my@secret", "http://…"),
        ("rtsp://door/user=admin_password=secret", "rtsp://door"),
        ("rtps://admin:secret@door/mistyped", "rtps://door"),
        ("admin:secret@door", "door"),
        ("HD Webcam: HD Webcam", "HD Webcam: HD Webcam"),
        (r"C:\clips\a@b.mp4", r"C:\clips\a@b.mp4"),
    ],
)
def test_a_label_never_holds_a_password(source, label):
    assert camera_label(source) == label


def test_a_webcam_is_found_by_name_after_renumbering(monkeypatch):
    laptop, lobby = Webcam("Integrated", 0), Webcam("Lobby cam", 2)
    plug_in(monkeypatch, [lobby, laptop])
    assert [camera.name for camera in list_cameras()] == ["Integrated", "Lobby cam"]
    assert find_camera("2").name == "Lobby cam"
    laptop.index, lobby.index = 2, 0
    assert find_camera("lobby CAM").index == 0
    lobby.behaviour = "unplugged"
    assert find_camera("Lobby cam") is None


@posix_only
def test_two_webcams_of_one_make_are_told_apart_by_their_socket(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_devices, "_LINUX_PORTS", tmp_path)
    webcams = [Webcam("C270", index, str(tmp_path / f"dev/video{index}")) for index in (0, 1)]
    plug_in(monkeypatch, webcams)

    def wire(**sockets):
        for socket, index in sockets.items():
            (tmp_path / socket).unlink(missing_ok=True)
            (tmp_path / socket).symlink_to(webcams[index].path)

    wire(front=0, back=1)
    front, back = (camera.name for camera in list_cameras())
    wire(front=1, back=0)
    assert (find_camera(front).index, find_camera(back).index) == (1, 0)
    webcams[0].behaviour = "unplugged"
    assert (find_camera(front).index, find_camera(back)) == (1, None)
