"""A list of pairs to judge, in the format of LFW's pairs.txt."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.metrics import FOLDS
from facedesk.core.lab.sampling import Mask, Rows
from facedesk.core.records.text import normal_id
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_number, tr

LARGEST_FILE: Final = 10_000_000
_NUMBER: Final = re.compile("[0-9]{1,9}")

_Named = tuple[str, int]
"""A person, and the number that ends the file name of one of their photos."""


@dataclass(frozen=True, slots=True, eq=False)
class Pairs:
    """`dataset` has only the photos that are listed, and each line of `rows` points to two."""

    dataset: Dataset
    rows: Rows
    same: Mask
    folds: Rows
    notes: tuple[str, ...]


def read_pairs(path: Path, dataset: Dataset) -> Pairs:
    """Read `NAME 1 2` as two photos of one person, and `NAME 1 OTHER 2` as two people."""
    header, listed = _parse(path)
    same = np.array([first[0] == second[0] for first, second in listed.values()], np.bool_)
    fewest = int(min(same.sum(), (~same).sum()))
    if fewest < 2:
        raise UserError(
            tr(
                "{path} has {same} pairs of one person and {different} of two people. It takes "
                "at least 2 of each."
            ).format(path=path, same=same.sum(), different=(~same).sum())
        )
    count = min(header[0] if len(header) == 2 and header[0] > 1 else FOLDS, fewest)
    # Equal runs of each kind are LFW's own folds, and serve a file with no header as well.
    folds = np.empty(len(same), np.intp)
    for kind in (same, ~same):
        folds[kind] = np.arange(kind.sum()) * count // kind.sum()
    notes = []
    if header and (promised := 2 * int(np.prod(header))) != len(same):
        notes.append(
            tr("The header of {name} says {promised} pairs, but it has {same}.").format(
                name=path.name, promised=show_number(promised), same=show_number(len(same))
            )
        )
    positions, rows = np.unique(_find(path, listed, dataset), return_inverse=True)
    people, photos = ([part[at] for at in positions] for part in (dataset.people, dataset.photos))
    return Pairs(Dataset(dataset.name, people, photos), rows, same, folds, tuple(notes))


def _parse(path: Path) -> tuple[list[int], dict[int, tuple[_Named, _Named]]]:
    """Return the header's numbers, and the pair on each line by its number."""
    header: list[int] = []
    listed: dict[int, tuple[_Named, _Named]] = {}
    for number, line in enumerate(_text(path).splitlines(), start=1):
        cells, words = _fields(line, "[\t,;]"), _fields(line, r"[\s,;]")
        numbers = [int(word) for word in words if _NUMBER.fullmatch(word)]
        if not words or words[0].startswith("#") or not (numbers or listed):
            continue
        if pair := _pair(cells) or _pair(words):
            listed[number] = pair
        elif len(numbers) == len(words) <= 2 and not (header or listed):
            header = numbers
        else:
            raise UserError(
                tr(
                    'Line {number} of {path} is "{line}". A pair is a name and two photo '
                    "numbers, or two names with a number after each."
                ).format(number=number, path=path, line=line.strip()[:80])
            )
    return header, listed


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    if not path.is_file():
        raise UserError(tr("The list of pairs {} is not a file.").format(path))
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(
            tr("{path} is over the limit of {limit} MB.").format(
                path=path, limit=LARGEST_FILE // 10**6
            )
        )
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise UserError(tr("{} is not plain text. Save it as UTF-8.").format(path))
    return str(text)


def _fields(line: str, separator: str) -> list[str]:
    return [field for part in re.split(separator, line) if (field := part.strip().strip('"'))]


def _pair(fields: list[str]) -> tuple[_Named, _Named] | None:
    if len(fields) == 3:
        fields = [*fields[:2], fields[0], fields[2]]
    if len(fields) != 4 or not all(map(_NUMBER.fullmatch, fields[1::2])):
        return None
    return (normal_id(fields[0]), int(fields[1])), (normal_id(fields[2]), int(fields[3]))


def _find(path: Path, listed: dict[int, tuple[_Named, _Named]], dataset: Dataset) -> Rows:
    places: dict[_Named, int] = {}
    for position, (person, photo) in enumerate(zip(dataset.people, dataset.photos, strict=True)):
        if not isinstance(photo, Path):
            raise UserError(
                tr("A list of pairs goes with a folder of people, not with a .mat file.")
            )
        if ending := re.search("[0-9]+$", photo.stem):
            places.setdefault((person, int(ending[0])), position)
    missing = [(line, one) for line, pair in listed.items() for one in pair if one not in places]
    if missing:
        line, (person, number) = missing[0]
        if person in dataset.people:
            lacks = tr(
                "{data} has no photo {number} of {person}, which line {line} of {file} needs."
            )
        else:
            lacks = tr(
                "{data} has no folder of photos for {person}, which line {line} of {file} needs."
            )
        lacks = lacks.format(
            data=dataset.name, number=number, person=person, line=line, file=path.name
        )
        count = show_number(len({one for _, one in missing}))
        raise UserError(lacks + " " + tr("Listed photos missing in all: {}.").format(count))
    return np.array([[places[one] for one in pair] for pair in listed.values()], np.intp)
