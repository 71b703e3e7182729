import shutil
from io import BytesIO

import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import save
from torch import nn
from torch.nn import functional

from facedesk.core.faces.networks.checkpoints import read_state
from facedesk.core.faces.networks.definitions import build
from facedesk.core.faces.networks.own import find_own, own_folder, own_names
from facedesk.core.faces.networks.weights import read_weights
from facedesk.core.lab.encoders import add_model
from facedesk.core.site.settings import load_settings
from facedesk.core.system.errors import Cancelled
from facedesk.core.system.folders import Folders
from support.encoders import arcface_onnx, crowd, exported, narrow_vgg16
from support.models import model_source
from support.scenes import ADA, BEN, photo


@pytest.fixture
def folders(tmp_path, engine, built_in_models):
    return Folders(tmp_path / "data", shutil.copytree(built_in_models, tmp_path / "models"))


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Without Ada and Ben, on whom the calibration is then tried."""
    folder = crowd(tmp_path_factory.mktemp("people"), each=3)
    for person in (ADA, BEN):
        shutil.rmtree(folder / f"s{person}")
    return folder


@pytest.fixture
def arcface(tmp_path):
    (tmp_path / "R50 (2021).ONNX").write_bytes(arcface_onnx())
    return tmp_path / "R50 (2021).ONNX"


def assert_knows_ada(recogniser):
    """A calibration on so few people is too strict to name her from every photo."""
    ada, ben = recogniser.identify(photo(ADA, 4)), recogniser.identify(photo(BEN))
    assert ada.score > ben.score + 2
    assert ben.person is None


def test_an_onnx_encoder_serves_the_desk_until_one_step_back(
    facedesk, recogniser, add, arcface, people, folders, notices
):
    add("ada", photo(ADA), photo(ADA, 1))
    added = facedesk("models", "add", "r50", "--from", arcface, "--calibrate", people, "--json")
    assert added.records == [{"name": "r50", "installed": True, "in_use": True}]
    assert_knows_ada(recogniser)
    assert recogniser.engine.model == "r50"
    assert "r50" in facedesk("models", "list").out
    assert "in use" in facedesk("models", "remove", "r50", "--yes").err
    assert "came as an ONNX file" in facedesk("train", people, "--recipe", "triplet").err

    assert facedesk("models", "back", "--json").records == [{"encoder": "resnet29"}]
    assert recogniser.identify(photo(ADA, 4)).person == "ada"
    assert (recogniser.engine.model, recogniser.settings.encoder) == ("resnet29", "auto")
    assert facedesk("models", "back").status == 2

    (own_folder(folders.models, "r50") / "r50.onnx").write_bytes(arcface_onnx()[:-1])
    assert "damaged" in facedesk("models", "use", "r50").err
    assert facedesk("models", "remove", "r50", "--yes").status == 0
    assert "r50" not in facedesk("models", "list").out
    assert not list(folders.models.rglob("r50*"))
    assert notices == []


def test_an_onnx_encoders_input_is_found_by_trying_and_it_waits_for_a_calibration(
    facedesk, store, folders, arcface
):
    arcface.write_bytes(arcface_onnx(channels_last=True, mean=0, spread=1))
    assert "--calibrate" in facedesk("models", "add", "r50", "--from", arcface).out
    assert find_own(folders.models, "r50").feed == "channels last, 0 to 255"
    assert load_settings(store).encoder == "auto"


def with_external_weights(path):
    onnx.save(onnx.load_from_string(arcface_onnx()), path, save_as_external_data=True)
    return path.read_bytes()


def pooled(side, cells):
    return exported(nn.Sequential(nn.AvgPool2d(side // cells), nn.Flatten()), 3, side, side)


class Blind(nn.Module):
    def forward(self, x):
        return x.flatten(1)[:, :64] * 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda path: b"", "not an ONNX model"),
        (lambda path: b"<html>Sign in</html>", "not an ONNX model"),
        (lambda path: arcface_onnx()[:100_000], "not an ONNX model"),
        (with_external_weights, "in other files"),
        (lambda path: pooled(224, 4), "112x112"),
        (lambda path: pooled(112, 1), "32 to 4,096 numbers"),
        (lambda path: exported(Blind(), 3, 112, 112), "cannot tell the sample faces apart"),
    ],
    ids=["empty", "page", "cut short", "external", "other size", "too narrow", "blind"],
)
def test_a_file_that_is_no_face_encoder_is_refused(facedesk, folders, arcface, content, message):
    arcface.write_bytes(content(arcface))
    refusal = facedesk("models", "add", "r50", "--from", arcface)
    assert (refusal.status, message in refusal.err) == (2, True), refusal.err
    assert own_names(folders.models) == []


@pytest.mark.parametrize("name", ["../r50", "a+b", "auto", "R 50", ""])
def test_a_name_that_cannot_be_a_models_is_refused(facedesk, arcface, name):
    assert "cannot be a model's name" in facedesk("models", "add", name, "--from", arcface).err


def test_too_few_people_to_calibrate_on_are_refused_before_any_file_is_fetched(facedesk, tmp_path):
    few, absent = crowd(tmp_path / "few", people=5), tmp_path / "absent.pt"
    refusal = facedesk("models", "add", "facenet-vggface2", "--from", absent, "--calibrate", few)
    assert "at least 30 people" in refusal.err


def test_a_cancelled_calibration_leaves_no_encoder(store, folders, arcface, people):
    def cancel(done, total):
        raise Cancelled

    before = set(folders.models.rglob("*"))
    with pytest.raises(Cancelled):
        add_model(store, folders.models, "r50", arcface, cancel, people)
    assert set(folders.models.rglob("*")) == before


def test_the_other_facenet_is_calibrated_and_fused(facedesk, recogniser, add, people):
    add("ada", photo(ADA), photo(ADA, 1))
    same_shape = model_source("facenet-casia")
    facedesk("models", "add", "facenet-vggface2", "--from", same_shape, "--calibrate", people)
    assert_knows_ada(recogniser)
    assert recogniser.engine.model == "resnet29+facenet-vggface2"


def old_format(state):
    saved = BytesIO()
    torch.save(state, saved, _use_new_zipfile_serialization=False)
    return saved.getvalue()


@pytest.mark.parametrize("of_faces", [False, True])
def test_vgg16_computes_what_torchvision_does_from_either_file(of_faces):
    from torchvision.models.vgg import make_layers

    state = narrow_vgg16(of_faces)
    *convolutions, w1, b1, w2, b2 = state.values()
    features = make_layers([8, 8, "M"] * 2 + [8, 8, 8, "M"] * 3)
    features.load_state_dict(dict(zip(features.state_dict(), convolutions, strict=True)))
    pixels = torch.randint(256, (2, 224, 224, 3), dtype=torch.uint8)
    rgb = pixels.flip(3).float()
    if of_faces:
        rgb = rgb - torch.tensor([129.1863, 104.7624, 93.594])
    else:
        rgb = (rgb / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
            [0.229, 0.224, 0.225]
        )
    with torch.no_grad():
        hidden = (features(rgb.permute(0, 3, 1, 2)).flatten(1) @ w1.flatten(1).T + b1).relu()
        expected = functional.normalize((hidden @ w2.flatten(1).T + b2).relu())
        ours = build("vgg16", old_format(state) if of_faces else save(state))(pixels)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_vgg16_can_be_trained_but_never_reaches_the_desk(facedesk, tmp_path):
    (tmp_path / "vgg_face_dag.pth").write_bytes(old_format(narrow_vgg16(of_faces=True)))
    few = crowd(tmp_path / "few", each=3, people=12)
    training = ("train", few, "--encoder", "vgg16", "--recipe", "triplet", "--epochs", 1, "--json")
    assert "vgg16 is not installed" in facedesk(*training).err
    added = facedesk("models", "add", "vgg16", "--from", tmp_path / "vgg_face_dag.pth", "--json")
    assert added.records == [{"name": "vgg16", "installed": True, "in_use": False}]
    (result,) = facedesk(*training).records
    assert (result["adopted"], result["encoder"], result["epochs"]) == (False, "resnet29", 1)
    assert "vgg16 has no calibration" in result["message"]


def test_an_old_checkpoint_reads_as_torch_itself_reads_it(built_in_models):
    weights = read_weights(built_in_models, "onet")
    ours, theirs = read_state(weights), torch.load(BytesIO(weights), weights_only=False)
    assert list(ours) == list(theirs)
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
