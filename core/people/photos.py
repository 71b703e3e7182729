"""Enrolling from photo files: one person's, or a folder of many people's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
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
from facedesk.core.people.directory import Directory
from facedesk.core.people.enrollment import MOST_SHOTS, record_for, save
from facedesk.core.people.roster import save_person
from facedesk.core.people.shot_review import review_templates, take_shot
from facedesk.core.privacy.consent import notice_text
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text, normal_id
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr
from facedesk.core.system.parallel import in_parallel
from facedesk.core.system.progress import Progress, unwatched

ENROLLED: Final = "enrolled"
REFUSED: Final = "refused"
UNMATCHED: Final = "unmatched"
AMBIGUOUS: Final = "ambiguous"
# It numbers the photos only after two words: "Guest 2" is someone else than "Guest".
_NUMBER: Final = re.compile(r"^([^\W\d_]+[ _.,-]\D+?)[ _-]*\(?\d{1,4}\)?$")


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
        raise UserError(tr("{} is not a folder.").format(folder))
    groups: dict[str, list[Path]] = {}
    for path in find_photos(folder):
        top, *below = path.relative_to(folder).parts or (path.name,)
        groups.setdefault(normal_id(top if below else path.stem), []).append(path)
    if not groups:
        raise UserError(tr("There are no photos in {}.").format(folder))
    return groups


def match_to_roster(
    store: Store, photos: Mapping[str, Sequence[Path]]
) -> tuple[dict[str, list[Path]], list[Enrolled]]:
    """Return the photos by ID, and a refusal for each label that is not one person's for certain.

    A label is an ID, or the name of someone on the roster. One that is neither is a new ID,
    unless it reads as a name and the roster has names: that would make a second record.
    """
    roster, refused = Directory(store), []
    matched: dict[str, list[Path]] = {}
    called = {label: _called(roster, label) for label in photos if label not in roster.by_id}
    has_names = any(person.name != person.id for person in roster.by_id.values())
    by_name = any(called.values())
    for label, own in photos.items():
        named, name = called.get(label, []), _NUMBER.sub(r"\1", label)
        is_name = by_name or (has_names and " " in name)
        if label in roster.by_id or not (named or (is_name and not re.search(r"\d", name))):
            matched.setdefault(label, []).extend(own)
        elif len(named) == 1:
            matched.setdefault(named[0].id, []).extend(own)
        elif named:
            message = tr("Ambiguous: {} are all called that. Name the photos after the ID.")
            problem = message.format(", ".join(person.id for person in named))
            refused.append(Enrolled(label, 0, AMBIGUOUS, (problem,)))
        else:
            problem = tr("Unmatched: nobody on the roster has this name or ID.")
            refused.append(Enrolled(label, 0, UNMATCHED, (problem,)))
    return matched, refused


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
    kept_at = check_text(kept_at, later("Where consent is kept"), 1000)
    recogniser.refresh()
    store, engine = recogniser.store, recogniser.engine
    wording, wanted = notice_text(store), {}
    for label, own in photos.items():
        if len(own) > MOST_SHOTS:
            problem = tr("{} photos are over the limit of {} for one person.")
            yield Enrolled(label, 0, REFUSED, (problem.format(len(own), MOST_SHOTS),))
        else:
            wanted[label] = own
    paths = (path for own in wanted.values() for path in own)
    with closing(in_parallel(lambda path: _take(engine, path), paths)) as results:
        for done, (person_id, own) in enumerate(wanted.items()):
            progress(done, len(photos))
            taken = [next(results) for _ in own]
            if recogniser.engine is not engine:
                raise UserError(tr("The model was changed meanwhile. Enroll again to do the rest."))
            try:
                person = record_for(store, person_id, name or "", department or "")
                consent = Consent(wording, person.name, datetime.now(UTC), kept_at)
                yield _enroll(recogniser, person, taken, consent)
            except (StorageError, KeyUnavailable):
                raise
            except UserError as error:
                yield Enrolled(person_id, 0, REFUSED, (str(error),))
    progress(len(photos), len(photos))


def _called(roster: Directory, label: str) -> list[Person]:
    """Read "James Smith", "james_smith (2)", or "41 James Smith" if both parts are his."""
    code, _, rest = label.replace("_", " ").partition(" ")
    both = [person for person in roster.all_called(rest) if person.id == code]
    return roster.all_called(label) or roster.all_called(_NUMBER.sub(r"\1", label)) or both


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
        foreign = tr("{}: This is not the same person as their other photos.")
        refusals += [(REFUSED, foreign.format(new[position].path)) for position in found.foreign]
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
