"""Everything held about one person, in a file that they can open."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from facedesk.core.faces import face_data
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.privacy import consent
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.store import punches, terms, visitors
from facedesk.core.store.credentials import digest_of
from facedesk.core.store.database import Store, stamp
from facedesk.core.store.erasures import other_records
from facedesk.core.store.people import get_person
from facedesk.core.store.shots import shot_times
from facedesk.core.system.files import check_destination, whole_file
from facedesk.core.system.language import tr
from facedesk.core.system.pages import page, table

Records = dict[str, list[dict[str, Any]]]

_SUMMED_UP: Final = ("credentials", "import_edits", "look_alikes", "same_faces")
"""Tables that hold secrets or point to other people. The details say only that they have rows."""


@dataclass(frozen=True, slots=True)
class Exported:
    records: Records
    warning: str | None


def export_name(person_id: str) -> str:
    """Return a file name that is safe on every system, whatever the ID."""
    return f"facedesk-{''.join(c if c.isalnum() else '_' for c in person_id[:50])}.zip"


def export_person(
    store: Store, person_id: str, path: Path, now: datetime | None = None
) -> Exported:
    """Write a ZIP of the records, as a web page and as JSON, with the pictures and templates."""
    person = get_person(store, person_id)
    check_destination(store.folder, path)
    records, warning = _records(store, person), None
    with whole_file(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
        archive.writestr("records.json", json.dumps(records, ensure_ascii=False, indent=2))
        archive.writestr("records.html", _html(person, records))
        try:
            for shot_id, crop in face_data.crops_of(store, person.id):
                archive.writestr(f"pictures/{shot_id}.jpg", Shot.from_bytes(crop).jpeg)
            for shot_id, model, template in face_data.templates_of(store, person.id):
                archive.writestr(f"templates/{shot_id}-{quote(model, safe='+')}.bin", template)
        except KeyUnavailable as error:
            warning = tr("The pictures and templates are left out. {}").format(error)
        audit.record(store, "person_exported", person.id, now=now)
    return Exported(records, warning)


def _records(store: Store, person: Person) -> Records:
    details = {
        "id": person.id,
        "name": person.name,
        "department": person.department,
        "active": person.active,
        "expected_hours": str(person.expected or ""),
        "language": person.language,
        "payroll_id": person.payroll_id,
        "first_day": person.first_day and str(person.first_day),
        "last_day": person.last_day and str(person.last_day),
        "has_pin": bool(digest_of(store, person.id, "pin")),
        "has_badge": bool(digest_of(store, person.id, "badge")),
        # Who they resemble is that other person's data.
        "look_alikes": sum(person.id in pair for pair in face_data.look_alikes(store)),
    }
    consents = [
        {
            "time": stamp(line.consent.time),
            "signer": line.consent.signer,
            "kept_at": line.consent.kept_at,
            "ended": line.ended and stamp(line.ended),
            "ended_by": line.ended_by,
            "wording": line.consent.wording,
        }
        for line in consent.register(store, person.id)
    ]
    shots = [{"id": shot, "time": time} for shot, time in shot_times(store, person.id).items()]
    records: Records = {
        "details": [details],
        "consents": consents,
        "shots": shots,
        **punches.records_of(store, person.id),
        **terms.records_of(store, person.uuid),
        "visits_hosted": [{"time": stamp(time)} for time in visitors.times_hosted(store, person)],
        "audit": [
            {"time": stamp(entry.time), "action": entry.action, "detail": entry.description}
            for entry in audit.entries(store, person.id)
        ],
    }
    return records | other_records(store, person.uuid, [*records, *_SUMMED_UP])


def _html(person: Person, records: Records) -> str:
    tables = [
        table(
            name.replace("_", " ").capitalize(),
            dict.fromkeys(rows[0], 100 // len(rows[0])),
            (["" if value is None else value for value in row.values()] for row in rows),
        )
        for name, rows in records.items()
        if rows
    ]
    facts = [person.name, tr("times are in UTC")]
    return page(tr("What FaceDesk holds about you"), facts, ['<meta charset="utf-8">', *tables])
