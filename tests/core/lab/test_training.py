import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.linalg import eigh

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.calibration import own_calibration
from facedesk.core.faces.matching.encoder import RECOMMENDED, WITH_FACENET, load_encoder
from facedesk.core.faces.networks.own import own_names
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.samples import sample_photos
from facedesk.core.lab import training
from facedesk.core.lab.adoption import adopt, provisional_encoder
from facedesk.core.lab.backbone import Backbone
from facedesk.core.lab.comparison import EncodedPhotos, compare, recalibrated, weighted
from facedesk.core.lab.datasets import read_dataset
from facedesk.core.lab.embedding import Embedder
from facedesk.core.lab.encoders import previous_encoder
from facedesk.core.lab.plan import Plan
from facedesk.core.lab.siamese import Examples, Siamese
from facedesk.core.lab.trainer import shots_of
from facedesk.core.records.settings import Settings
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import load_settings
from facedesk.core.system.errors import Cancelled
from facedesk.core.system.folders import Folders
from support.encoders import crowd
from support.scenes import ADA, BEN, photo
from support.site import add_face


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return crowd(tmp_path_factory.mktemp("people"))


@pytest.fixture(scope="module")
def engine(tmp_path_factory, built_in_models):
    Engine(built_in_models, Settings(device="cpu"))
    models = shutil.copytree(built_in_models, tmp_path_factory.mktemp("warm") / "models")
    return Engine(models, Settings(device="cpu"))


@pytest.fixture(scope="module")
def found(engine, people):
    embedder = Embedder(engine.runtime.models, engine.detector, engine.encoder)
    return embedder.embed(read_dataset(people))


@pytest.fixture
def folders(tmp_path, engine, found):
    return Folders(tmp_path / "data", shutil.copytree(engine.runtime.models, tmp_path / "models"))


@pytest.fixture
def store(folders):
    with open_store(folders.data) as store:
        yield store


def enroll(store, engine, person_id, photos):
    shots = shots_of(engine.detector, photos)
    add_face(store, person_id, shots=[(shot.to_bytes(), b"") for shot in shots])


def lopsided(calibration, found):
    """A calibration gone wrong: three axes shout what varies among one person's own photos."""
    points = found.embeddings @ calibration.projection
    points -= points.mean(0)
    means = np.array([points[found.people == person].mean(0) for person in found.people])
    loud = eigh(means.T @ means, points.T @ points)[1][:, :3]
    projection = calibration.projection.copy()
    projection[:, :3] = calibration.projection @ loud * np.sqrt(len(points) * 0.2)
    cohort = replace(calibration.cohort, whiteners=calibration.cohort.whiteners * 0)
    spoiled = EncodedPhotos(replace(calibration, projection=projection, cohort=cohort), found)
    return recalibrated(spoiled, EncodedPhotos(calibration, found))


def test_where_training_does_not_help_it_says_so_and_changes_nothing(
    facedesk, people, store, folders, tmp_path
):
    (result,) = facedesk("train", people, "--json", "-o", tmp_path / "pair.onnx").records
    assert result["people"] == {"train": 18, "validation": 6, "test": 10}
    assert result["trained"]["one_shot"]["5"] > 0.97
    assert not result["adopted"]
    assert "Nothing was changed" in result["message"]
    assert (own_names(folders.models), load_settings(store).encoder) == ([], "auto")

    ada, again, ben = *sample_photos(ADA)[:2], sample_photos(BEN)[0]
    same, different = (
        facedesk("pair", tmp_path / "pair.onnx", ada, other, "--json").records[0]["probability"]
        for other in (again, ben)
    )
    assert 1 >= same > 0.5 > different >= 0
    assert "not a model that" in facedesk("pair", ada, ada, ben).err


def test_a_better_head_is_adopted_and_goes_in_one_step(
    facedesk, people, store, folders, engine, found
):
    lopsided(engine.calibration, found).save(own_calibration(folders.models, "resnet29"))
    enroll(store, engine, "ada", sample_photos(ADA)[:3])
    desk = Recogniser(store, folders.models)
    assert "trial" in facedesk("train", people, "--no-adopt").out
    assert own_names(folders.models) == []

    (result,) = facedesk("train", people, "--json").records
    assert result["adopted"], result["message"]
    assert desk.identify(photo(ADA, 4)).person == "ada"
    assert desk.identify(photo(BEN)).person is None
    assert [desk.engine.model] == [result["encoder"]] == own_names(folders.models)
    assert not facedesk("train", people, "--json").records[0]["adopted"]

    assert facedesk("models", "back").out == "The encoder is resnet29 again.\n"
    desk.refresh()
    assert (desk.engine.model, previous_encoder(store, folders.models)) == ("resnet29", None)


def test_a_site_fine_tunes_on_its_own_gallery_and_keeps_nobodys_embedding(
    store, folders, engine, found, people
):
    # The desk runs a poor model, and fine-tuning starts again from that model's original.
    engine.calibration.save(own_calibration(folders.models, "resnet29"))
    with provisional_encoder(store, folders.models, "resnet29", {}) as poor:
        adopt(
            store,
            Recogniser(store, folders.models).engine,
            poor,
            lopsided(engine.calibration, found),
        )
    photos = read_dataset(people).photos
    for person in set(found.people):
        own = found.positions[found.people == person]
        enroll(store, engine, str(person), [photos[row] for row in own])
    before, steps = set(folders.models.rglob("*")), []
    result = training.train(
        store, folders.models, None, Plan("triplet"), lambda *step: steps.append(step)
    )
    assert result.adopted, result.message
    assert steps == sorted(steps)

    kept = {path.name for path in set(folders.models.rglob("*")) - before if path.is_file()}
    assert kept == {"manifest.json", "resnet29.onnx", "resnet29-int8.onnx", f"{result.encoder}.npz"}
    shipped, adopted = (
        np.load(own_calibration(folders.models, name)) for name in ("resnet29", result.encoder)
    )
    with shipped, adopted:
        changed = {name for name in adopted if not np.array_equal(adopted[name], shipped[name])}
        assert changed == {"levels", "fingerprint"}

    script = "import sys; from facedesk.main import main; main(); print('torch' in sys.modules)"
    places = {"FACEDESK_DATA": str(folders.data), "FACEDESK_MODELS": str(folders.models)}
    command = [sys.executable, "-c", script, "identify", sample_photos(ADA)[4]]
    done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
    assert (f"s{ADA}" in done.stdout, done.stdout.endswith("False\n"), done.stderr) == (
        True,
        True,
        "",
    )


def test_a_cancelled_adoption_leaves_no_model_and_no_template(store, folders, engine):
    def cancel(done, total):
        if done == total:
            raise Cancelled

    enroll(store, engine, "ada", sample_photos(ADA)[:3])
    with (
        pytest.raises(Cancelled),
        provisional_encoder(store, folders.models, "resnet29", {}) as name,
    ):
        adopt(store, Recogniser(store, folders.models).engine, name, engine.calibration, cancel)
    assert not list(folders.models.rglob("trained*"))
    assert store.value("SELECT count(*) FROM templates WHERE model LIKE 'trained%'") == 0
    assert load_settings(store).encoder == "auto"


@pytest.mark.parametrize("last_block", [False, True])
@pytest.mark.parametrize("encoder", [RECOMMENDED, WITH_FACENET])
def test_trunk_and_tail_together_are_the_desks_encoder(recommended_models, encoder, last_block):
    engine = Engine(recommended_models, Settings(device="cpu"))
    shots = shots_of(engine.detector, sample_photos(ADA)[:1])
    backbone = Backbone(recommended_models, encoder, last_block)
    examples = Examples.of(backbone.activations(shots), ["ada"])
    ours = Siamese(backbone.tails, None).embed_all(examples)[0].numpy()
    theirs = load_encoder(engine.runtime, encoder, exact=True).embed(shots[0].image, shots[0].face)
    assert ours == pytest.approx(np.concatenate(theirs), abs=1e-4)


def test_the_desk_runs_the_weights_that_were_trained(store, folders, engine):
    shots = shots_of(engine.detector, sample_photos(ADA)[:1])
    backbone = Backbone(folders.models, "resnet29", last_block=True)
    examples = Examples.of(backbone.activations(shots), ["ada"])
    with torch.no_grad():
        for weight in backbone.tails[0].parameters():
            weight *= 1.2
    trained = Siamese(backbone.tails, None).embed_all(examples)[0].numpy()
    with provisional_encoder(store, folders.models, "resnet29", backbone.converted()) as name:
        adopt(store, Recogniser(store, folders.models).engine, name, engine.calibration)
    desk, face = Recogniser(store, folders.models).engine, (shots[0].image, shots[0].face)
    new, old = (np.linalg.norm(one.encoder.embed(*face)[0] - trained) for one in (desk, engine))
    assert new < old / 3
    assert desk.template_kind != engine.template_kind


def test_a_better_model_is_refused_if_it_is_laxer_with_strangers(engine, found):
    spoiled = lopsided(engine.calibration, found)
    found = found[np.isin(found.people, np.unique(found.people)[:12])]
    current = EncodedPhotos(spoiled, found)
    fair = recalibrated(EncodedPhotos(engine.calibration, found), current)
    assert compare(EncodedPhotos(fair, found), current).objection is None
    lax = EncodedPhotos(replace(fair, levels=fair.levels - 0.3), found)
    assert "name a stranger" in compare(lax, current).objection
    strict = EncodedPhotos(replace(fair, levels=fair.levels + 3), found)
    assert "fewer people" in compare(strict, current).objection
    few = np.isin(found.people, np.unique(found.people)[:9])
    assert "10 held-out" in compare(EncodedPhotos(fair, found).on(few), current.on(few)).objection


def test_a_gain_that_comes_from_one_person_is_not_believed(engine, found):
    ada, spoiled = found.people == f"s{ADA}", found.embeddings.copy()
    spoiled[ada] += np.random.default_rng(0).normal(0, 0.1, spoiled[ada].shape)
    current = EncodedPhotos(engine.calibration, replace(found, embeddings=spoiled))
    comparison = compare(EncodedPhotos(engine.calibration, found), current)
    assert comparison.trained.accepted - comparison.current.accepted > 0.02
    assert "could be chance" in comparison.objection


def test_folding_in_a_head_leaves_each_faces_credit_as_it_was(engine, found):
    weights = -np.linspace(1, 5, engine.calibration.width - 1, dtype=np.float32)
    with_head = weighted(engine.calibration, weights, found.embeddings)
    credits = [
        calibration.cohort.credit((found.embeddings - calibration.mean) @ calibration.projection)
        for calibration in (engine.calibration, with_head)
    ]
    assert credits[0] == pytest.approx(credits[1], abs=1e-3)


def test_augmenting_and_unfreezing_train_and_save_one_model(facedesk, tmp_path):
    few, saved = crowd(tmp_path / "few", each=3, people=12), tmp_path / "pair.onnx"
    done = facedesk("train", few, "--augment", "--unfreeze", "--epochs", 2, "-o", saved)
    assert "3 held-out people" in done.out
    assert "Nothing was changed" in done.out
    assert facedesk("pair", saved, *sample_photos(ADA)[:2]).out.startswith("probability: 0.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--held-out", 30], "from 3 to 26 can be held out"),
        (["--encoder", "minifasnet"], "no encoder set"),
        (["--encoder", "resnet29+resnet29"], "no encoder set"),
        (["--encoder", "facenet-vggface2"], "not installed"),
        (["-o", "no/such/folder.onnx"], "cannot be saved"),
        (["--margin", "nan"], "margin"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(facedesk, people, options, message):
    refusal = facedesk("train", people, *options)
    assert (refusal.status, message in refusal.err) == (2, True), refusal.err


def test_too_little_data_is_refused_with_what_it_would_take(facedesk, tmp_path):
    few = crowd(tmp_path / "few", people=11)
    assert "12 people with two usable photos each, and this has 11" in facedesk("train", few).err
    assert "this has 0" in facedesk("train").err


def test_without_torch_it_says_which_install_can_train(facedesk, people, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for command in (["train", people], ["models", "add", "vgg16"]):
        refusal = facedesk(*command)
        assert (refusal.status, "GPU edition" in refusal.err) == (2, True)
