"""Encoding every photo of a dataset, once."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Final, Self

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from numpy.typing import NDArray

from facedesk.core.faces.matching.encoder import Encoder
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Face, Floats, Image
from facedesk.core.faces.vision.images import MOST_MEGABYTES, UnreadablePhoto, read_photo
from facedesk.core.faces.vision.main_face import find_main_face
from facedesk.core.faces.vision.quality import Hint, measure
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.lab.datasets import Dataset, Photo
from facedesk.core.lab.sampling import Mask, Rows
from facedesk.core.system.parallel import in_parallel
from facedesk.core.system.progress import Progress, unwatched

_NONCE: Final = 12


class _NoFace(UnreadablePhoto):
    """The file is sound, so this says something of the detector too."""


@dataclass(frozen=True, slots=True, eq=False)
class Embedded:
    """The photos in which a face was found, a row for each."""

    embeddings: Floats
    people: NDArray[np.str_]
    positions: Rows
    """Where each row's photo is in the dataset."""
    good: Mask
    """False where the desk would have asked for a better picture."""
    problems: tuple[str, ...] = ()
    """A line for each photo that has no row."""
    unreadable: int = 0
    """How many of those could not even be read."""

    def __getitem__(self, rows: Rows | Mask) -> Self:
        return replace(
            self,
            embeddings=self.embeddings[rows],
            people=self.people[rows],
            positions=self.positions[rows],
            good=self.good[rows],
        )


class Embedder:
    """Runs the desk's own detector and encoder, and keeps the results in the models folder.

    Each result is encrypted under a key that comes from its photo's bytes. So it is of use only to
    someone who has the photo, and deleting the photo erases it.
    """

    def __init__(self, models: Path, detector: Detector, encoder: Encoder) -> None:
        self.detector, self.encoder = detector, encoder
        # Any change to the weights, the detector or the framing changes this too.
        probe = self._compute(sample_photos(SAMPLE_PEOPLE[0])[0])
        self._width = len(probe) - 1
        self._cache = models / "embeddings" / sha256(probe.tobytes()).hexdigest()[:16]

    def embed(self, dataset: Dataset, progress: Progress = unwatched) -> Embedded:
        def one(photo: Photo) -> Floats | UnreadablePhoto:
            try:
                return self._compute(photo) if dataset.private else self._recall(photo)
            except UnreadablePhoto as error:
                return error

        rows, positions, problems = [], [], []
        unreadable = 0
        with closing(in_parallel(one, dataset.photos)) as results:
            for position, result in enumerate(results):
                progress(position + 1, len(dataset.photos))
                if isinstance(result, UnreadablePhoto):
                    problems.append(str(result))
                    unreadable += not isinstance(result, _NoFace)
                else:
                    rows.append(result)
                    positions.append(position)
        table = np.array(rows, np.float32).reshape(-1, self._width + 1)
        found = np.array(positions, np.intp)
        people = np.array(dataset.people, np.str_)[found]
        return Embedded(table[:, 1:], people, found, table[:, 0] > 0, tuple(problems), unreadable)

    def _compute(self, photo: Photo) -> Floats:
        """Return 1 for a good photo or 0 for a poor one, and then its embedding."""
        image, face = locate(self.detector, photo)
        good = isinstance(photo, Shot) or measure(image, face).hint is None
        return np.concatenate([[good], *self.encoder.embed(image, face)], dtype=np.float32)

    def _recall(self, photo: Photo) -> Floats:
        if (content := _content(photo)) is None:
            return self._compute(photo)
        key = sha256(content).digest()
        path, cipher = self._cache / sha256(key).hexdigest()[:32], AESGCM(key)
        with suppress(OSError, InvalidTag, ValueError):
            kept = path.read_bytes()
            return np.frombuffer(cipher.decrypt(kept[:_NONCE], kept[_NONCE:], None), np.float32)
        result, nonce = self._compute(photo), os.urandom(_NONCE)
        # A full or read-only folder costs time at the next run, and nothing else.
        with suppress(OSError):
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.write_bytes(nonce + cipher.encrypt(nonce, result.tobytes(), None))
        return result


def locate(detector: Detector, photo: Photo) -> tuple[Image, Face]:
    """Return a photo's pixels and its main face, or raise `UnreadablePhoto`."""
    if isinstance(photo, Shot):
        image, face = photo.image, photo.face
        return image, face if face.confidence else detector.follow(image, face) or face
    main = find_main_face(detector, read_photo(photo))
    if main is None:
        raise _NoFace(photo, Hint.NO_FACE.cause.lower().rstrip("."))
    return main.image, main.face


def _content(photo: Photo) -> bytes | None:
    if isinstance(photo, Shot):
        return photo.to_bytes()
    with suppress(OSError):
        if photo.is_file() and photo.stat().st_size <= MOST_MEGABYTES * 10**6:
            return photo.read_bytes()
    return None
