"""What the build makes before PyInstaller runs: converted models and icons."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import PIL.ImageQt
from layout import ICON, MODELS, BuildFailed
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from facedesk.cli.console import progress_bar, tell
from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.encoder import BUILT_IN, load_encoder
from facedesk.core.faces.networks import weights
from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.records.settings import Settings
from facedesk.core.system.errors import UserError
from facedesk.resources import RESOURCES

RECOMMENDED = [name for name, model in CATALOGUE.items() if model.recommended]


def prepare_models(sources: Mapping[str, Path], download: bool, gpu: bool) -> list[str]:
    """Fill `MODELS`, and return which of the recommended models are in it."""
    with TemporaryDirectory() as folder:
        models = Path(folder)
        wanted = [name for name in RECOMMENDED if download or name in sources]
        added = [name for name in wanted if _add(models, name, sources.get(name))]
        # Starting the engine converts just what it runs, and checks it against its calibration.
        engine = Engine(models, Settings(device="cpu"), _fail)
        _ = engine.passive_check
        # For processors that get 8-bit arithmetic wrong. Exact FaceNet is too large to carry.
        load_encoder(engine.runtime, BUILT_IN, exact=True)
        shutil.copytree(models / "converted", MODELS, copy_function=shutil.copyfile)
        for name in added:
            # Seals name the weights' checksum. Only torch needs the weights themselves.
            (MODELS / name).mkdir()
            for path in (models / name).glob("*" if gpu else "*.sha256"):
                shutil.copyfile(path, MODELS / name / path.name)
    return added


def draw_icons() -> None:
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(RESOURCES / "icon.svg")).render(painter)
    picture = PIL.ImageQt.fromqimage(image)
    for suffix in (".ico", ".icns"):
        picture.save(ICON.with_suffix(suffix))


def _add(models: Path, name: str, source: Path | None) -> bool:
    try:
        with progress_bar(f"Adding {name}") as progress:
            weights.install(models, CATALOGUE[name], source, progress)
    except UserError as error:
        if source:
            raise
        tell(f"Building without {name}. {error}")
        return False
    return True


def _fail(notice: str) -> None:
    raise BuildFailed(f"The models cannot be bundled. FaceDesk would say: {notice}")
