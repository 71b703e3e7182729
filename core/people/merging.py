"""One person, one record: merging two, changing an ID, and moving a face."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid4, uuid5

from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct
from facedesk.core.people.roster import find_person, get_person, save_person
from facedesk.core.privacy.consent import notice_text
from facedesk.core.privacy.erasure import erase_face
from facedesk.core.records.consent import Consent, check_consent
from facedesk.core.records.operator import Role
from facedesk.core.records.person import Person, check_person
from facedesk.core.records.punch import Method, Punch
from facedesk.core.site import audit
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.site.roles import require
from facedesk.core.store import imports, merges, people, shots
from facedesk.core.store.arrivals import settle_ids
from facedesk.core.store.conflicts import shared_ids
from facedesk.core.store.consents import add_consent, has_consent
from facedesk.core.store.credentials import put_digest
from facedesk.core.store.database import Store
from facedesk.core.store.erasures import enforce_erasures
from facedesk.core.store.punches import punches_before
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


class Moved(NamedTuple):
    shots: int
    punches: int


def change_id(store: Store, old_id: str, new_id: str) -> Person:
    """Give a person another ID. Their face, PIN, badge and records stay theirs."""
    require(store, Role.RECEPTION)
    with store.transaction():
        before = get_person(store, old_id)
        person = check_person(replace(before, id=new_id))
        if person.id == before.id:
            return before
        rival = next((one for one in shared_ids(store).get(person.id, ()) if one != before.id), "")
        if holder := find_person(store, rival or person.id):
            message = tr("The ID {id} belongs to {name}. If they are one person, merge the two.")
            raise UserError(message.format(id=holder.id, name=holder.name))
        people.put_person(store, person)
        merges.add_alias(store, before.id, person.uuid)
        audit.record(store, "id_changed", person.id, {"old": before.id, "new": person.id})
        settle_ids(store)
    return person


def merge_people(store: Store, source_id: str, target_id: str) -> Person:
    """Give the target everything that the source has, and take the source off the roster.

    Where both have a detail, a PIN or a badge, the target's stays.
    """
    require(store, Role.MANAGER)
    with store.transaction():
        source, target = _two_people(store, source_id, target_id)
        # A badge that stopped working with its record may be in anyone's hands by now.
        if target.active and not source.active:
            put_digest(store, source.uuid, "badge", None)
        merges.add_merge(store, source.uuid, target.uuid)
        merges.add_alias(store, source.id, target.uuid)
        _hand_over_face(store, source.uuid, shots.label_of(store, source.uuid), target.uuid)
        merges.hand_over(store, [(source.uuid, target.uuid)])
        target = replace(
            get_person(store, target.id),
            name=next((one.name for one in (target, source) if one.name != one.id), target.name),
            department=target.department or source.department,
            active=target.active or source.active,
            language=target.language or source.language,
            payroll_id=target.payroll_id or source.payroll_id,
        )
        audit.record(store, "people_merged", target.id, {"id": source.id, "name": source.name})
        target = save_person(store, target)
        settle_ids(store)
        return target


def move_face(
    store: Store, source_id: str, target_id: str, kept_at: str, now: datetime, punches: bool = True
) -> Moved:
    """Give the target a face that was enrolled under the wrong person, and the punches it made.

    The source's consent was given in the wrong name, so the target needs their own: on file, or
    signed and `kept_at` some place. The source's copy is erased, from the backups too, so that no
    restore can bring the mistake back.
    """
    require(store, Role.RECEPTION)
    with store.transaction():
        source, target = _two_people(store, source_id, target_id)
        count = len(face_data.shot_ids(store, source.id))
        if not count:
            raise UserError(tr("{} has no face on file.").format(source.name))
        if not target.active:
            raise UserError(tr("{} is deactivated. Reactivate them first.").format(target.name))
        if kept_at.strip():
            consent = Consent(notice_text(store, target.language), target.name, now, kept_at)
            add_consent(store, target.uuid, check_consent(consent))
        elif not has_consent(store, target.id):
            message = tr("{} has not agreed to the notice, so no face was saved.")
            raise UserError(message.format(target.name))
        _copy_shots(store, source.uuid, shots.label_of(store, source.uuid), target.uuid)
        merges.hand_over_marks(store, source.uuid, target.uuid)
        made = punches_by_face(store, source.id) if punches else []
        author = store.operator.name if store.operator else tr("Face moved")
        for punch in made:
            copy = punch._replace(id=str(uuid4()), person_id=target.id)
            for voided, added in ((punch, None), (None, copy)):
                correct(store, voided, added, author, tr("The wrong person's face"), now)
        audit.record(store, "face_moved_away", source.id, {"shots": count})
        audit.record(store, "face_moved_here", target.id, {"shots": count})
        erase_face(store, source.id)
    return Moved(count, len(made))


def punches_by_face(store: Store, person_id: str) -> list[Punch]:
    """Return the punches that were made with nothing but the face now on file."""
    if not (times := shots.shot_times(store, person_id)):
        return []
    since = datetime.fromisoformat(min(times.values()))
    newest_first = punches_before(store, person_id, datetime.max.replace(tzinfo=UTC))
    made = takewhile(lambda punch: punch.time >= since, newest_first)
    return [punch for punch in made if punch.method is Method.FACE]


def faces_differ(store: Store, models: Path, source_id: str, target_id: str) -> bool:
    """Are both enrolled, with faces that would not be taken for each other's?"""
    source, target = _two_people(store, source_id, target_id)
    if not (face_data.shot_ids(store, source.id) and face_data.shot_ids(store, target.id)):
        return False
    from facedesk.core.faces.recogniser import Recogniser

    recogniser = Recogniser(store, models)
    recogniser.refresh()
    gallery = recogniser.gallery
    if source.id not in gallery or target.id not in gallery:
        return False
    known, bar = gallery.shots(target.id), gallery.threshold(one_to_one=True)
    return all(gallery.score(shot, known) < bar for shot in gallery.shots(source.id))


def enforce_merges_and_undos(store: Store) -> None:
    """Apply every merge, and every undone import, to rows that came from a backup or another desk.

    It enforces the erasures too. Doing it again changes nothing.
    """
    with store.transaction():
        merges.merge_rival_targets(store)
        merges.repeat_erasures_of_targets(store)
        enforce_erasures(store)
        for key in imports.withdrawn(store):
            imports.delete_replacements(store, key)
            imports.delete_punches(store, key)
        imports.bring_back_people(store)
        moves = merges.merged(store)
        for target in {target for _, _, target in moves}:
            merges.bring_back(store, target)
        moves = [move for move in moves if merges.is_on_roster(store, move[2])]
        for source, label, target in moves:
            # Without the key the face waits, unused, for the next time.
            with suppress(KeyUnavailable), store.transaction():
                _hand_over_face(store, source, label, target)
        merges.hand_over(store, [(source, target) for source, _, target in moves])


def _two_people(store: Store, source_id: str, target_id: str) -> tuple[Person, Person]:
    source, target = get_person(store, source_id), get_person(store, target_id)
    if source.uuid == target.uuid:
        raise UserError(tr("Choose two different people."))
    return source, target


def _hand_over_face(store: Store, source: str, label: str, target: str) -> None:
    for shot in _copy_shots(store, source, label, target):
        shots.delete_shot(store, shot)
    merges.hand_over_consents(store, source, target)
    merges.hand_over_marks(store, source, target)


def _copy_shots(store: Store, source: str, label: str, target: str) -> list[str]:
    found, new_label = merges.sealed_shots(store, source), shots.label_of(store, target)
    for shot, crop, templates in found:
        # Desks that each make this copy must make the same one.
        copy = str(uuid5(NAMESPACE_OID, shot + target))
        if sealed := face_data.rebind(store, crop, label, new_label):
            merges.copy_shot(store, shot, copy, target, sealed)
            for model, template in templates.items():
                if sealed := face_data.rebind(store, template, label, new_label, model):
                    shots.put_template(store, copy, model, sealed)
    return [shot for shot, _, _ in found]
