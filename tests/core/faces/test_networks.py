import json
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import cv2
import dlib
import numpy as np
import pytest

from facedesk.core.faces.networks.cache import converted
from facedesk.core.faces.networks.definitions import build
from facedesk.core.faces.networks.runtime import Runtime, torch_network
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.system.errors import UserError
from facedesk.core.system.packages import package_folder
from support.models import model_source
from support.photos import portrait_pixels
from support.scenes import ADA, BEN, photo, room


def crop(engine, framing, image):
    main = engine.examine(image)
    return FRAMINGS[framing](main.image, main.face)


def test_built_in_encoder_agrees_with_dlib(engine):
    weights = package_folder("face_recognition_models") / "models"
    theirs = dlib.face_recognition_model_v1(str(next(weights.glob("dlib_face_recognition*"))))
    face = crop(engine, "resnet29", portrait_pixels())
    expected = theirs.compute_face_descriptor(face[..., ::-1].copy())
    assert engine.runtime.network("resnet29")(face[None])[0][0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("ignore:Environment variable TORCH_FORCE")
def test_cascade_agrees_with_facenet_pytorch(engine, monkeypatch):
    from facenet_pytorch import MTCNN

    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    theirs = MTCNN(min_face_size=60)
    for image in [portrait_pixels(), *(room((photo(p), 300, 2)) for p in SAMPLE_PEOPLE)]:
        boxes, _, marks = theirs.detect(image[..., ::-1].copy(), landmarks=True)
        face = max(engine.detector.detect(image, 60), key=lambda face: face.confidence)
        assert face.box.overlap(type(face.box)(*boxes[0])) > 0.8
        off = np.linalg.norm(face.landmarks - marks[0].astype(float), axis=1)
        assert off.mean() < 0.04 * face.box.width


@pytest.mark.parametrize("first_stage", ["mtcnn", "haar"])
def test_either_first_stage_finds_two_faces_and_none_in_an_empty_room(engine, first_stage):
    detector = Detector(engine.runtime, first_stage)
    faces = detector.detect(room((photo(ADA), 160, 2), (photo(BEN), 480, 1.5)), 80)
    assert sorted(face.box.centre[0] for face in faces) == pytest.approx([160, 480], abs=25)
    assert detector.detect(room(), 80) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (24, 2000), (2000, 24), (13, 13)])
def test_pictures_of_odd_shapes_have_no_face(engine, shape):
    assert engine.detector.detect(np.zeros((*shape, 3), np.uint8), 24) == []


def test_liveness_networks_give_the_makers_logits(recommended_models):
    reference, runtime = model_source("minifasnet") / "reference", Runtime(recommended_models)
    for name, expected in json.loads((reference / "logits.json").read_text()).items():
        network = runtime.network("minifasnet-near" if "2.7" in name else "minifasnet-wide")
        logits = network(cv2.imread(str(reference / name))[None])[0][0]
        assert logits == pytest.approx(expected["logits"], abs=2e-3)


def test_eight_bit_facenet_agrees_with_facenet_pytorch(engine, recommended_models):
    import torch
    from facenet_pytorch import InceptionResnetV1

    theirs = InceptionResnetV1().eval()
    theirs.load_state_dict(torch.load(model_source("facenet-casia")), strict=False)
    face = crop(engine, "facenet", portrait_pixels())
    with torch.inference_mode():
        expected = theirs((torch.tensor(face).flip(2).permute(2, 0, 1)[None] - 127.5) / 128)
    ours = Runtime(recommended_models, "cpu").network("facenet-casia", int8=True)(face[None])
    assert ours[0][0] @ expected[0].numpy() > 0.995


def test_edgeface_agrees_with_its_makers_eight_bit_network(engine, recommended_models):
    import timm
    import torch

    face = crop(engine, "arcface", portrait_pixels())
    with warnings.catch_warnings(action="ignore"):
        theirs = torch.nn.ModuleDict(
            {"model": timm.create_model("edgenext_x_small", num_classes=512)}
        )
        theirs = torch.ao.quantization.quantize_dynamic(theirs.eval(), {torch.nn.Linear})
        theirs.load_state_dict(torch.load(next(model_source("edgeface").glob("*.pt"))))
        expected = theirs["model"](torch.tensor(face).flip(2).permute(2, 0, 1)[None] / 127.5 - 1)
    on_cpu = Runtime(recommended_models, "cpu").network("edgeface")(face[None])[0][0]
    by_torch = torch_network(recommended_models, "edgeface", "cpu")(face[None])[0][0]
    assert on_cpu @ torch.nn.functional.normalize(expected)[0].detach().numpy() > 0.97
    assert on_cpu == pytest.approx(by_torch, abs=1e-4)


@pytest.mark.parametrize(("name", "side"), [("pnet", 60), ("onet", 48), ("resnet29", 150)])
def test_the_code_that_gpus_run_agrees_with_the_conversion(engine, built_in_models, name, side):
    pixels = cv2.resize(portrait_pixels()[50:190, 130:270], (side, side))[None]
    by_torch = torch_network(built_in_models, name, "cpu")(pixels)
    for ours, theirs in zip(engine.runtime.network(name)(pixels), by_torch, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)


# Torch's meta device loads a network and then fails to run it, as a GPU out of memory does.
@pytest.mark.parametrize("device", ["cuda:99", "meta"])
def test_a_gpu_error_falls_back_to_the_cpu_with_a_notice(built_in_models, device, notices):
    runtime = Runtime(built_in_models, device, notices.append)
    assert len(Detector(runtime).detect(portrait_pixels(), 60)) == 1
    assert runtime.device == "cpu"
    assert len(notices) == 1


def test_a_damaged_conversion_is_made_again(tmp_path):
    sound = converted(tmp_path, "rnet")
    kept = tmp_path / "converted" / "rnet.onnx"
    kept.write_bytes(sound[:-900] + bytes(900))
    assert converted(tmp_path, "rnet") == sound == kept.read_bytes()


def test_a_weights_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(UserError, match="does not hold the weights"):
        build("facenet-casia", pickle.dumps(Trap(), protocol=2))
    assert not (tmp_path / "ran").exists()


def test_the_cpu_path_never_imports_torch(engine, folders, facedesk):
    facedesk("config", "set", "device", "cpu")
    script = "import sys; from facedesk.main import main; main(); print('torch' in sys.modules)"
    places = {"FACEDESK_DATA": str(folders.data), "FACEDESK_MODELS": str(folders.models)}
    command = [sys.executable, "-c", script, "compare", *sample_photos(ADA)[:2]]
    done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
    assert done.stdout.startswith("same person")
    assert done.stdout.endswith("False\n")
