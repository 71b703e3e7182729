"""What the build makes before PyInstaller runs: converted models and icons."""

import argparse
import shutil
from pathlib import Path

import PIL.ImageQt
from layout import ICON, BuildFailed
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from facedesk.cli.console import progress_bar, tell
from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.encoder import BUILT_IN, RECOMMENDED, WITH_FACENET, load_encoder
from facedesk.core.faces.networks import weights
from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.records.settings import Settings
from facedesk.core.system.errors import UserError
from facedesk.resources import RESOURCES

BUNDLED = [name for name, model in CATALOGUE.items() if model.bundled]


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that say where the models come from."""
    parser.add_argument(
        "--model",
        type=_model,
        action="append",
        default=[],
        metavar="NAME=PATH",
        help=f"take one of {', '.join(BUNDLED)} from this file or folder",
    )
    parser.add_argument("--offline", action="store_true", help="download no model")
    parser.set_defaults(gpu=False)


def prepare_models(options: argparse.Namespace, models: Path, target: Path) -> None:
    """Add and convert the models in the folder `models`, and fill `target` for the bundle."""
    sources = dict(options.model)
    wanted = [name for name in BUNDLED if name in sources or not options.offline]
    added = [name for name in wanted if _add(models, name, sources.get(name))]
    for encoder in (BUILT_IN, RECOMMENDED, WITH_FACENET):
        if all(weights.is_installed(models, name) for name in encoder.split("+")):
            # Starting an engine converts just what it runs, and checks it against its calibration.
            engine = Engine(models, Settings(device="cpu", encoder=encoder), _fail)
            _ = engine.passive_check
    # For processors that get 8-bit arithmetic wrong. Exact FaceNet is too large to carry.
    load_encoder(engine.runtime, BUILT_IN, exact=True)
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(models / "converted", target, copy_function=shutil.copyfile)
    for name in added:
        # Seals name the weights' checksum. Only torch needs the weights themselves.
        (target / name).mkdir()
        for path in (models / name).glob("*" if options.gpu else "*.sha256"):
            shutil.copyfile(path, target / name / path.name)


def draw_icons() -> None:
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(RESOURCES / "icon.svg")).render(painter)
    picture = PIL.ImageQt.fromqimage(image)
    for suffix in (".ico", ".icns"):
        picture.save(ICON.with_suffix(suffix))


def _model(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if name not in BUNDLED or not path:
        raise argparse.ArgumentTypeError(f"give NAME=PATH for one of {', '.join(BUNDLED)}")
    return name, Path(path).expanduser()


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
