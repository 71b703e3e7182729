"""One real portrait, saved in each of the ways that people's photos arrive."""

from functools import cache

import numpy as np
import PIL.Image
import pillow_heif
from PIL.Image import Transpose

from facedesk.core.system.packages import package_folder

ORIENTATION = 0x0112
STORED_AS = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_90,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_270,
}


@cache
def portrait():
    """The astronaut Eileen Collins (NASA, public domain), 400x300."""
    with PIL.Image.open(package_folder("skimage") / "data" / "astronaut.png") as photo:
        return photo.crop((24, 0, 424, 300))


def portrait_pixels():
    return np.asarray(portrait())[:, :, ::-1].copy()


def _oriented(orientation):
    def save(path):
        exif = PIL.Image.Exif()
        exif[ORIENTATION] = orientation
        turn = STORED_AS.get(orientation)
        stored = portrait() if turn is None else portrait().transpose(turn)
        stored.save(path, exif=exif.tobytes())

    return save


def _in_mode(mode, **options):
    return lambda path: portrait().convert(mode).save(path, **options)


def _deep(white, dtype=np.uint16):
    def save(path):
        grey = np.asarray(portrait().convert("L")) * (white / 255)
        PIL.Image.fromarray(grey.astype(dtype)).save(path)

    return save


def _heic(save):
    def registered(path):
        pillow_heif.register_heif_opener()
        save(path)

    return registered


def _animated(path):
    portrait().save(path, save_all=True, append_images=[PIL.Image.new("RGB", portrait().size)])


def _48_megapixels(path):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    stored = portrait().transpose(STORED_AS[6]).resize((1500, 2000))
    stored.resize((6000, 8000), PIL.Image.Resampling.NEAREST).save(path, exif=exif)


SAVED_AS = {
    **{f"orientation-{number}.jpg": _oriented(number) for number in range(1, 9)},
    **{f"orientation-6.{suffix}": _oriented(6) for suffix in ("png", "webp", "tiff", "avif")},
    "orientation-6.heic": _heic(_oriented(6)),
    "orientation-out-of-range.jpg": _oriented(9),
    "broken-exif.jpg": _in_mode("RGB", exif=b"Exif\0\0MM\0*\xff\xff\xff\xff"),
    "CAPITALS.JPG": _in_mode("RGB"),
    "progressive.jpeg": _in_mode("RGB", progressive=True),
    "really-png.jpg": _in_mode("RGB", format="PNG"),
    "really-heic.jpg": _heic(_in_mode("RGB", format="HEIF")),
    "rgba.png": _in_mode("RGBA"),
    "palette.png": _in_mode("P"),
    "cmyk.jpg": _in_mode("CMYK"),
    "cmyk.tif": _in_mode("CMYK", compression="tiff_lzw"),
    "plain.webp": _in_mode("RGB"),
    "plain.bmp": _in_mode("RGB"),
    "plain.heic": _heic(_in_mode("RGB")),
    "animated.gif": _animated,
    "grey.jpg": _in_mode("L"),
    "grey.pgm": _in_mode("L"),
    "grey-alpha.png": _in_mode("LA"),
    "grey-16-bit.png": _deep(65535),
    "grey-16-bit.pgm": _deep(65535),
    "grey-16-bit-big-endian.tiff": _deep(65535, ">u2"),
    "grey-12-bit.tiff": _deep(4095),
    "grey-float.tiff": _deep(1, np.float32),
    "48-megapixels.jpg": _48_megapixels,
}
"""File name to the function that saves the portrait under it."""
