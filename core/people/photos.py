"""Enrolling from photo files: one person's, or a folder of many people's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Final

import numpy as np

from facedesk.core.faces import face_data
from facedesk.core.faces.engine import Engine, ShotRefused
from facedesk.core.faces.matching.verdict import Outcome
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.face import Floats
from facedesk.core.faces.vision.images import UnreadablePhoto, find_photos, read_photo
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.enrollment import MOST_SHOTS, save
from facedesk.core.people.roster import find_person, save_person
from facedesk.core.people.shot_review import review_templates, take_shot
from facedesk.core.privacy.consent import notice_text
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person, check_person
from facedesk.core.records.text import check_text, normal_id
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.parallel import in_parallel
from facedesk.core.system.progress import Progress, unwatched

ENROLLED: Final = "enrolled"
REFUSED: Final = "refused"


@dataclass(frozen=True, slots=True)
class Enrolled:
    """`shots` counts the photos given that are now on file, whether new or there already."""

    person: str
    shots: int
    outcome: str
    problems: tuple[str, ...] = ()
    look_alikes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class _Taken:
    path: Path
    shot: Shot
    template: Floats


def photos_by_person(folder: Path) -> dict[str, list[Path]]:
    """Group a folder's photos under the name of their sub-folder or, lying loose, their own."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    groups: dict[str, list[Path]] = {}
    for path in find_photos(folder):
        top, *below = path.relative_to(folder).parts or (path.name,)
        groups.setdefault(normal_id(top if below else path.stem), []).append(path)
    if not groups:
        raise UserError(f"There are no photos in {folder}.")
    return groups


def enroll_photos(
    recogniser: Recogniser,
    photos: Mapping[str, Sequence[Path]],
    kept_at: str,
    progress: Progress = unwatched,
    name: str | None = None,
    department: str | None = None,
) -> Iterator[Enrolled]:
    """Yield each person's result once it is committed. A photo that is on file changes nothing.

    `kept_at` says where the signed consent is kept.
    A face that is already enrolled is saved as a look-alike: left out, it would be taken for the
    other person at the desk.
    """
    kept_at = check_text(kept_at, "place where the signed consent is kept", 1000)
    recogniser.refresh()
    engine, wording = recogniser.engine, notice_text(recogniser.store)
    paths = (path for own in photos.values() if len(own) <= MOST_SHOTS for path in own)
    with closing(in_parallel(lambda path: _take(engine, path), paths)) as results:
        for done, (person_id, own) in enumerate(photos.items()):
            progress(done, len(photos))
            if len(own) > MOST_SHOTS:
                problem = f"{len(own)} photos are over the limit of {MOST_SHOTS} for one person."
                yield Enrolled(person_id, 0, REFUSED, (problem,))
                continue
            taken = [next(results) for _ in own]
            if recogniser.engine is not engine:
                raise UserError("The model was changed meanwhile. Enroll again to do the rest.")
            try:
                known = find_person(recogniser.store, person_id) or Person(person_id, person_id)
                known = replace(known, name=name or known.name)
                person = check_person(replace(known, department=department or known.department))
                consent = Consent(wording, person.name, datetime.now(UTC), kept_at)
                yield _enroll(recogniser, person, taken, consent)
            except (StorageError, KeyUnavailable):
                raise
            except UserError as error:
                yield Enrolled(person_id, 0, REFUSED, (str(error),))
    progress(len(photos), len(photos))


def _take(engine: Engine, path: Path) -> _Taken | tuple[str, str]:
    try:
        shot = take_shot(engine, read_photo(path))
    except UnreadablePhoto as error:
        return Outcome.UNREADABLE, str(error)
    except ShotRefused as refusal:
        return refusal.outcome, f"{path}: {refusal}"
    return _Taken(path, shot, engine.templates([shot])[0])


def _enroll(
    recogniser: Recogniser,
    person: Person,
    results: Sequence[_Taken | tuple[str, str]],
    consent: Consent,
) -> Enrolled:
    refusals = [result for result in results if isinstance(result, tuple)]
    usable = {taken.shot.to_bytes(): taken for taken in results if isinstance(taken, _Taken)}
    on_file = {crop for _, crop in face_data.crops_of(recogniser.store, person.id)} & usable.keys()
    new = [taken for crop, taken in usable.items() if crop not in on_file]
    look_alikes: tuple[str, ...] = ()
    if new:
        templates = np.stack([taken.template for taken in new])
        found = review_templates(recogniser.gallery, person.id, templates)
        refusals += [
            (REFUSED, f"{new[position].path}: This is not the same person as their other photos.")
            for position in found.foreign
        ]
        new = [taken for position, taken in enumerate(new) if position not in found.foreign]
        if new:
            shots, templates = [t.shot for t in new], np.delete(templates, found.foreign, axis=0)
            save(recogniser, person, shots, templates, consent, found.look_alikes)
            look_alikes = tuple(candidate.person for candidate in found.look_alikes)
    if on_file and not new:
        save_person(recogniser.store, person)
    shots_held = len(new) + len(on_file)
    outcome = ENROLLED if shots_held else refusals[0][0]
    return Enrolled(person.id, shots_held, outcome, tuple(why for _, why in refusals), look_alikes)
