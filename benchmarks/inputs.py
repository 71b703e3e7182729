"""Reading photos, beside the plain calls that other programs make; and stopping a camera."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event
from time import perf_counter

import numpy as np
import PIL.Image
from figures import Figure, show

from facedesk.core.faces.vision.camera import Capture
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.system.packages import package_folder

SIZES = {"640x480": (640, 480), "12 megapixels": (4032, 3024), "48 megapixels": (8000, 6000)}


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "photo.jpg"
        for name, size in SIZES.items():
            with PIL.Image.open(package_folder("skimage") / "data" / "astronaut.png") as portrait:
                portrait.resize(size).save(path, quality=92)
            yield Figure(f"Read a JPEG, {name}", _milliseconds(partial(read_photo, path)), "ms")
            yield Figure("The same with Pillow alone", _milliseconds(partial(_plain, path)), "ms")

        playing = Event()
        capture = Capture(scratch, lambda frame: playing.set(), lambda status: None)
        capture.start()
        playing.wait()
        yield Figure("Stop a camera", _milliseconds(capture.stop, runs=1), "ms", at_most=500)


def _plain(path: Path) -> object:
    with PIL.Image.open(path) as photo:
        return np.array(photo.convert("RGB"))


def _milliseconds(work: Callable[[], object], runs: int = 9) -> float:
    times = []
    for _ in range(runs):
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return 1000 * median(times)


if __name__ == "__main__":
    show(measure())
