"""Photos as people really save them, turned into upright pixels."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from math import ceil, log2
from pathlib import Path
from typing import BinaryIO, Final

import cv2
import numpy as np
import PIL.Image
from PIL import ImageOps

from facedesk.core.faces.vision.face import Image
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr

MOST_MEGABYTES: Final = 200
MOST_MEGAPIXELS: Final = 80
LONGEST_SIDE: Final = 2560
"""A larger photo is halved until it fits."""
SHORTEST_SIDE: Final = 24

PHOTO_SUFFIXES: Final = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif"),
    *(".tif", ".tiff", ".gif", ".bmp", ".pgm", ".ppm", ".pnm"),
)

# Pillow knows many more, and hands some of them to other programs.
_FORMATS: Final = ("JPEG", "PNG", "PPM", "GIF", "BMP", "WEBP", "TIFF", "AVIF")
_HEIC: Final = re.compile(rb"....ftyp(hei[cmsx]|hev[cx]|m[is]f1)(?!.*avif)", re.DOTALL)
_JUNK_FOLDERS: Final = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
_TOO_MANY_PIXELS: Final = later("the picture is over the limit of {} megapixels")

# Pillow remarks on odd metadata and on large pictures. Both are judged here instead.
warnings.filterwarnings("ignore", module=r"PIL\.")


class UnreadablePhoto(UserError):
    """The message names the file and the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}.")
        self.path = path
        self.cause = cause


class _Refused(Exception):
    """The cause alone, from a step that does not know the file's name."""


def read_photo(path: Path) -> Image:
    """Return the photo upright and at most `LONGEST_SIDE` across, whatever its file is called."""
    try:
        if path.is_fifo():
            raise _Refused(tr("this is not a photo"))
        with path.open("rb") as file:
            return _decode(file, path.stat().st_size)
    except _Refused as refusal:
        raise UnreadablePhoto(path, str(refusal)) from None
    except OSError as error:
        raise UnreadablePhoto(path, tr("it cannot be opened ({})").format(error.strerror)) from None


def find_photos(folder: Path) -> list[Path]:
    """List the photos at any depth, `2.jpg` before `10.jpg`, passing over hidden files and junk.

    A folder that cannot be listed stands in for its photos, so that reading it gives the cause.
    """
    return list(_walk(folder, frozenset()))


def is_junk(path: Path) -> bool:
    """Is this one of the files or folders that systems scatter among a user's own?"""
    return path.name.startswith(".") or path.name in _JUNK_FOLDERS


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A sort key that ignores case and compares runs of digits as numbers."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    try:
        real = folder.resolve()
        entries = [(path, path.is_dir()) for path in sorted(folder.iterdir(), key=natural_order)]
    except OSError:
        yield folder
        return
    if real in ancestors:
        return
    for path, is_folder in entries:
        if is_junk(path):
            continue
        if is_folder:
            yield from _walk(path, ancestors | {real})
        elif path.suffix.lower() in PHOTO_SUFFIXES:
            yield path


def _decode(file: BinaryIO, size: int) -> Image:
    if size == 0:
        raise _Refused(tr("the file is empty"))
    if size > MOST_MEGABYTES * 10**6:
        raise _Refused(tr("the file is over the limit of {} MB").format(MOST_MEGABYTES))
    try:
        with _open(file) as photo:
            return _pixels(photo)
    except PIL.UnidentifiedImageError:
        raise _Refused(tr("this is not a photo, or its beginning is damaged")) from None
    except PIL.Image.DecompressionBombError:
        raise _Refused(tr(_TOO_MANY_PIXELS).format(MOST_MEGAPIXELS)) from None
    except _Refused:
        raise
    except Exception as error:  # Decoders report damage with errors of every kind.
        raise _Refused(tr("the photo is damaged or cut short")) from error


def _open(file: BinaryIO) -> PIL.Image.Image:
    if not _HEIC.match(file.read(32)):
        return PIL.Image.open(file, formats=_FORMATS)
    try:
        import pillow_heif
    except ImportError:
        raise _Refused(
            tr(
                "this edition cannot read HEIC photos. Open it in Photos or Preview and "
                "save it as JPEG, or set the iPhone to Settings > Camera > Formats > Most "
                "Compatible"
            )
        ) from None
    pillow_heif.register_heif_opener()
    return PIL.Image.open(file, formats=["HEIF"])


def _pixels(photo: PIL.Image.Image) -> Image:
    width, height = photo.size
    if width * height > MOST_MEGAPIXELS * 10**6:
        raise _Refused(tr(_TOO_MANY_PIXELS).format(MOST_MEGAPIXELS))
    shrink = 2 ** max(0, ceil(log2(max(width, height) / LONGEST_SIDE)))
    if min(width, height) < SHORTEST_SIDE * shrink:
        raise _Refused(
            tr("at {width} x {height} pixels it is too small or thin to show a face").format(
                width=width, height=height
            )
        )
    if shrink > 1:
        # A JPEG then decodes straight to the smaller size, and the full one never exists.
        photo.draft(None, (width // shrink, height // shrink))
    photo.load()
    with suppress(Exception):  # Broken EXIF is no reason to refuse sound pixels.
        ImageOps.exif_transpose(photo, in_place=True)

    photo = _eight_bit(photo)
    if max(photo.size) > LONGEST_SIDE:
        photo = photo.reduce(2 ** ceil(log2(max(photo.size) / LONGEST_SIDE)))
    if photo.mode == "RGBA":
        photo = PIL.Image.alpha_composite(PIL.Image.new("RGBA", photo.size, "white"), photo)
    order = {"L": cv2.COLOR_GRAY2BGR, "RGB": cv2.COLOR_RGB2BGR, "RGBA": cv2.COLOR_RGBA2BGR}
    return np.asarray(cv2.cvtColor(np.asarray(photo), order[photo.mode]), np.uint8)


def _eight_bit(photo: PIL.Image.Image) -> PIL.Image.Image:
    """Return the photo in mode L, RGB or RGBA."""
    if photo.mode.startswith(("I", "F")):
        # Pillow would clip at 255, and the file does not say how many of its bits are in use.
        grey = np.asarray(photo)
        peak = float(grey.max()) or 1
        return PIL.Image.fromarray(cv2.convertScaleAbs(grey.astype(np.float32), alpha=255 / peak))
    mode = "RGBA" if photo.has_transparency_data else "L" if photo.mode in ("1", "L") else "RGB"
    return photo if photo.mode == mode else photo.convert(mode)
