import sys

import cv2
import numpy as np
import pytest

from facedesk.core.faces.networks.runtime import Runtime
from facedesk.core.faces.samples import sample_photos
from facedesk.core.faces.vision.camera import read_recording
from facedesk.core.faces.vision.camera_rotation import rotated, upright_rotation
from facedesk.core.faces.vision.camera_tls import UntrustedCertificate
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.system.errors import UserError
from facedesk.gui.demo.camera import in_the_room
from support.cameras import NetworkCamera


def first_frame(address):
    return next(read_recording(address))


def test_a_cameras_own_certificate_is_shown_and_only_that_one_is_trusted(tmp_path):
    with NetworkCamera(login="admin:secret") as camera:
        fingerprint = camera.new_certificate(tmp_path / "first.pem")
        with pytest.raises(UntrustedCertificate, match=f"#sha256={fingerprint}") as unknown:
            first_frame(f"https://admin:secret@{camera.address}/video?size=2")
        assert "secret" not in str(unknown.value)
        assert (camera.requests, unknown.value.changed) == ([], False)

        assert first_frame(unknown.value.trusting).image.shape == (300, 400, 3)
        assert set(camera.requests) == {"/video?size=2"}
        with pytest.raises(UserError, match="Check its address and password"):
            first_frame(unknown.value.trusting.replace("secret", "mistyped"))

        camera.requests.clear()
        other = camera.new_certificate(tmp_path / "second.pem")
        with pytest.raises(UntrustedCertificate, match=other) as changed:
            first_frame(unknown.value.trusting)
        assert (camera.requests, changed.value.changed) == ([], True)
        assert first_frame(changed.value.trusting).number == 0


@pytest.mark.skipif(sys.platform != "linux", reason="would change the system's certificates")
def test_a_certificate_that_the_system_trusts_needs_no_fingerprint(tmp_path, monkeypatch):
    with NetworkCamera() as camera:
        camera.new_certificate(tmp_path / "camera.pem", "localhost")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "camera.pem"))
        assert first_frame(f"https://localhost:{camera.server_port}/video").number == 0
        assert camera.hosts == {f"localhost:{camera.server_port}"}
        with pytest.raises(UntrustedCertificate):
            first_frame(f"https://{camera.address}/video")


def test_https_to_a_camera_without_it_names_the_cause():
    with NetworkCamera() as camera, pytest.raises(UserError, match="No encrypted connection"):
        first_frame(f"https://{camera.address}/video")


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_the_suggested_rotation_stands_a_face_upright(built_in_models, degrees):
    detector = Detector(Runtime(built_in_models))
    mounted = rotated(in_the_room(sample_photos(5)[0]), -degrees % 360)
    assert upright_rotation(detector, mounted) == degrees
    assert upright_rotation(detector, np.full_like(mounted, 128)) is None


def test_replay_recognises_a_sideways_recording_once_it_is_turned(facedesk, tmp_path):
    photos = sample_photos(5)
    facedesk("enroll", *photos[:3], "--id", "7", "--name", "Ada", "--consent", "on paper")
    (frames := tmp_path / "frames").mkdir()
    for number in range(8):
        cv2.imwrite(str(frames / f"{number}.png"), np.rot90(in_the_room(photos[3])))
    result = facedesk("replay", frames, "--rotate", "90", "--no-liveness", "--json")
    assert [record["person"] for record in result.records] == ["7"]
    assert facedesk("replay", frames, "--rotate", "45").status == 2
