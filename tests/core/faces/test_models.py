import shutil
from dataclasses import replace
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from facedesk.core.faces import face_data
from facedesk.core.faces.matching.encoder import RECOMMENDED, WITH_FACENET
from facedesk.core.faces.networks.catalogue import CATALOGUE, WeightsFile
from facedesk.core.faces.networks.weights import install, is_installed
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.lab.encoders import add_model, go_back, use_encoder
from facedesk.core.site.settings import load_settings
from facedesk.core.system.errors import Cancelled, UserError
from facedesk.core.system.folders import Folders
from facedesk.core.system.progress import unwatched
from support.models import model_source
from support.scenes import ADA, BEN, photo

CONTENT = bytes(range(256)) * 4000


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A catalogue entry whose makers' site is on this machine."""
    (tmp_path / "weights.pt").write_bytes(CONTENT)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        file = WeightsFile("facenet-casia", "weights.pt", sha256(CONTENT).hexdigest())
        url = f"http://127.0.0.1:{server.server_port}/"
        yield replace(CATALOGUE["facenet-casia"], url=url, files=(file,), size=len(CONTENT))
        server.shutdown()
        thread.join()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def cancel(done, total):
    raise Cancelled


def test_a_download_reports_progress_and_is_kept(served, tmp_path):
    steps = []
    install(tmp_path / "models", served, None, lambda *step: steps.append(step))
    assert (tmp_path / "models/facenet-casia/weights.pt").read_bytes() == CONTENT
    assert len(steps) > 1
    assert steps[-1] == (len(CONTENT), len(CONTENT))


def test_a_cancelled_download_leaves_nothing(served, tmp_path):
    with pytest.raises(Cancelled):
        install(tmp_path / "models", served, None, cancel)
    assert files_in(tmp_path / "models") == []


@pytest.mark.parametrize("content", [CONTENT[:-1], CONTENT * 3, b"<html>Sign in</html>"], ids=len)
def test_a_download_with_the_wrong_checksum_is_discarded(served, tmp_path, content):
    (tmp_path / "weights.pt").write_bytes(content)
    with pytest.raises(UserError, match="wrong checksum"):
        install(tmp_path / "models", served, None, unwatched)
    assert files_in(tmp_path / "models") == []


@pytest.mark.parametrize(
    ("fault", "cause"), [("missing", "error 404"), ("tls", r"secure \(TLS\)"), ("proxy", "proxy")]
)
def test_a_failed_download_names_its_cause(served, tmp_path, monkeypatch, fault, cause):
    (tmp_path / "weights.pt").unlink()
    if fault == "proxy":
        # The server is no proxy, so it refuses to pass a secure connection on.
        monkeypatch.setenv("https_proxy", served.url)
        monkeypatch.setenv("no_proxy", "none.invalid")
    if fault != "missing":
        served = replace(served, url=served.url.replace("http:", "https:"))
    with pytest.raises(UserError, match=f"{cause}.*built-in models"):
        install(tmp_path / "models", served, None, unwatched)


@pytest.fixture
def folders(tmp_path, engine, built_in_models):
    return Folders(tmp_path / "data", shutil.copytree(built_in_models, tmp_path / "models"))


def test_a_file_that_is_not_the_model_changes_nothing(store, folders, tmp_path):
    pytest.importorskip("torch", reason="Reading a checkpoint takes torch")
    (tmp_path / "notes.pt").write_text("not weights")
    with pytest.raises(UserError, match="does not hold the weights"):
        add_model(store, folders.models, "facenet-casia", tmp_path / "notes.pt")
    assert not is_installed(folders.models, "facenet-casia")


def test_a_running_desk_moves_to_each_better_encoder_from_its_stored_shots(
    recogniser, store, folders, add
):
    add("ada", photo(ADA))
    assert "misses many people" in recogniser.engine.advice
    for name, encoder in (("facenet-casia", WITH_FACENET), ("edgeface", RECOMMENDED)):
        assert add_model(store, folders.models, name, model_source(name))
        assert recogniser.identify(photo(ADA, 4)).person == "ada"
        assert recogniser.identify(photo(BEN)).person is None
        assert (recogniser.engine.model, recogniser.settings.encoder) == (encoder, "auto")
    assert go_back(store, folders.models) == WITH_FACENET


def test_a_cancelled_change_of_model_changes_nothing(store, folders, recommended_models, add):
    add("ada", photo(ADA))
    add("ben", photo(BEN))
    with pytest.raises(Cancelled):
        use_encoder(store, recommended_models, "resnet29+facenet-casia", cancel)
    assert load_settings(store).encoder == "auto"
    assert store.value("SELECT count(*) FROM templates") == face_data.count_faces(store) == 2


def test_a_damaged_model_gives_way_to_the_built_in_one(store, folders, add, notices):
    add("ada", photo(ADA))
    weights = folders.models / "facenet-casia" / CATALOGUE["facenet-casia"].files[0].name
    weights.parent.mkdir()
    weights.write_bytes(b"damaged")
    recogniser = Recogniser(store, folders.models, notices.append)
    assert recogniser.identify(photo(ADA, 4)).person == "ada"
    assert "Add the model again" in notices[0]


def test_a_calibration_fits_only_the_network_that_it_was_made_for(engine):
    (own,) = engine.encoder.fingerprint()
    assert engine.calibration.fits([own])
    assert not engine.calibration.fits([own[::-1]])
    assert not engine.calibration.fits([own, own])
