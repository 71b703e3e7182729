import cv2
import pytest

from facedesk.core.faces.samples import sample_photos
from facedesk.core.faces.vision.camera_rotation import rotated
from facedesk.gui.demo.camera import in_the_room
from facedesk.gui.pages.settings.camera import CameraChoice
from facedesk.gui.shell.setup_camera import CameraStep
from support.cameras import NetworkCamera, Webcam, plug_in
from support.qt import answering, click, words


@pytest.fixture
def shown(qtbot):
    steps = []

    def show(step):
        qtbot.addWidget(step)
        steps.append(step)
        step.show()
        return step

    yield show
    for step in steps:
        step.hide()


def test_set_up_turns_a_sideways_picture_upright(qtbot, context, shown, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    cv2.imwrite(str(frames / "0.png"), rotated(in_the_room(sample_photos(5)[0]), 90))
    step = shown(CameraStep(context, str(frames)))
    qtbot.waitUntil(lambda: "FaceDesk turned it" in words(step), timeout=60_000)
    context.jobs.write(step.prepare())
    qtbot.waitUntil(lambda: context.settings.camera_rotation == 270)


def test_set_up_names_the_camera_that_gives_colour(qtbot, context, shown, monkeypatch):
    plug_in(monkeypatch, [Webcam("Infrared", 0, behaviour="grey"), Webcam("Lobby", 1)])
    step = shown(CameraStep(context, None))
    qtbot.waitUntil(lambda: step.choice.currentText() == "Lobby", timeout=60_000)


@pytest.mark.parametrize("answer", ["Cancel", "Trust this certificate"])
def test_the_admin_sees_the_fingerprint_and_decides(qtbot, context, shown, tmp_path, answer):
    choice, chosen, seen = shown(CameraChoice(context)), [], []
    qtbot.addWidget(choice.certificate)
    choice.chosen.connect(chosen.append)

    def decide(dialog):
        seen.append("".join(words(dialog).split()))
        click(dialog, answer)

    with NetworkCamera() as camera:
        fingerprint = camera.new_certificate(tmp_path / "camera.pem")
        choice.show_source(address := f"https://{camera.address}/video")
        with answering(decide):
            choice.certificate.click()
            qtbot.waitUntil(lambda: bool(seen), timeout=60_000)
    assert fingerprint in seen[0]
    assert chosen == ([] if answer == "Cancel" else [f"{address}#sha256={fingerprint}"])
