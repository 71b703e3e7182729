"""Labelled faces: a folder per person, the Olivetti file, or a site's own gallery."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.face_data import crops_of
from facedesk.core.faces.vision.face import Box, Face, Image
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.photos import photos_by_person
from facedesk.core.people.roster import all_people
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, tr

MOST_PHOTOS: Final = 50_000
_OLIVETTI_SIDE: Final = 64
_OLIVETTI_PHOTOS_EACH: Final = 10
_OLIVETTI_MARGIN: Final = 32
_OLIVETTI_FACE: Final = Face(
    Box(30.5, 21, 96.5, 99),
    np.array([(48.5, 48), (79.5, 48), (64, 65), (51, 79.5), (77, 79.5)], np.float32),
    confidence=0,
)
"""The crops are too tight to search, but their makers centred them all about alike."""

Photo = Path | Shot
"""A file in which the face has yet to be found, or a crop in which its place is known.

A place with no confidence is only known roughly.
"""


@dataclass(frozen=True, slots=True)
class Dataset:
    """`people` names the person in each of `photos`. No copy is kept of one that is `private`."""

    name: str
    people: Sequence[str]
    photos: Sequence[Photo]
    private: bool = False


def read_dataset(path: Path) -> Dataset:
    if not path.exists():
        raise UserError(tr("{} does not exist.").format(path))
    if path.suffix.lower() == ".mat" and path.is_file():
        return _olivetti(path)
    if not path.is_dir():
        raise UserError(
            tr("{} is neither a folder of people nor the Olivetti .mat file.").format(path)
        )
    groups = photos_by_person(path)
    people = [person for person, photos in groups.items() for _ in photos]
    if len(people) > MOST_PHOTOS:
        raise UserError(
            tr("{path} has {people} photos. The limit is {most_photos}.").format(
                path=path, people=show_number(len(people)), most_photos=show_number(MOST_PHOTOS)
            )
        )
    return Dataset(path.resolve().name, people, [p for own in groups.values() for p in own])


def site_dataset(store: Store, most_photos: int = MOST_PHOTOS, seed: int = 0) -> Dataset:
    """Return the site's shots, in memory. Past `most_photos`, it takes a sample of the people."""
    roster = [person.id for person in all_people(store)]
    people: list[str] = []
    shots: list[Shot] = []
    for place in np.random.default_rng(seed).permutation(len(roster)):
        crops = crops_of(store, roster[place])
        if len(shots) + len(crops) > most_photos:
            break
        people += [roster[place]] * len(crops)
        shots += [Shot.from_bytes(crop) for _, crop in crops]
    return Dataset(tr("this site"), people, shots, private=True)


def _olivetti(path: Path) -> Dataset:
    if find_spec("scipy") is None:
        raise UserError(tr("This edition cannot read .mat files. FaceDesk's Python package can."))
    from scipy.io import loadmat

    side = _OLIVETTI_SIDE
    try:
        columns = loadmat(path, variable_names=["faces"])["faces"]
        crops = columns.T.reshape(columns.shape[1], side, side).transpose(0, 2, 1)
    except Exception as error:
        raise UserError(
            tr(
                "{} is not the Olivetti file, which holds 64x64 crops as the columns of faces."
            ).format(path)
        ) from error
    shots = [_surrounded(crop.astype(np.uint8)) for crop in crops]
    people = [f"s{index // _OLIVETTI_PHOTOS_EACH + 1}" for index in range(len(shots))]
    return Dataset(path.name, people, shots)


def _surrounded(crop: Image) -> Shot:
    """The networks look beyond the crop. Its repeated edge would show them streaks, so blur it."""
    margin = _OLIVETTI_MARGIN
    picture = cv2.GaussianBlur(np.pad(crop, margin, "edge"), (0, 0), 6)
    picture[margin:-margin, margin:-margin] = crop
    return Shot(cv2.imencode(".png", picture)[1].tobytes(), _OLIVETTI_FACE)
