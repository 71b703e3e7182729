"""How each of the audit log's codes reads. The codes are stored, so they never change."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Final

from facedesk.core.system.language import later, tr

_PUNCH: Final = later("{time} by {author}: {reason}")
_RECEIPT: Final = later("Receipt {receipt}")

WORDS: Final = {
    "admin_pin_reset_without_the_old_one": (later("Admin PIN reset without the old one"), "{name}"),
    "admin_pin_set": (later("Admin PIN set"), "{name}"),
    "all_pins_and_badges_reset": (later("All PINs and badges reset"), ""),
    "audit_seal_renewed": (later("Audit seal renewed"), ""),
    "backup_restored": (later("Backup restored"), later("What it replaced is in {replaced}")),
    "badge_removed": (later("Badge removed"), ""),
    "badge_set": (later("Badge set"), ""),
    "conflict_resolved": (later("Conflict resolved"), "{conflict}"),
    "consent_register_exported": (later("Consent register exported"), ""),
    "database_repaired": (later("Database repaired"), later("Punches lost: {lost}")),
    "deactivated": (later("Deactivated"), ""),
    "desk_joined": (later("Desk joined the site"), "{door}"),
    "desk_removed": (later("Desk removed"), "{door}"),
    "enrolled": (later("Enrolled"), later("Shots: {shots}")),
    "face_erased": (later("Face erased"), _RECEIPT),
    "face_key_given_up": (later("Face key given up"), ""),
    "face_moved_away": (later("Face moved to someone else"), later("Shots: {shots}")),
    "face_moved_here": (later("Face moved from someone else"), later("Shots: {shots}")),
    "id_changed": (later("ID changed"), later('"{old}" to "{new}"')),
    "import_undone": (later("Import undone"), later("Import {number}, rows: {rows}")),
    "hub_left": (later("Desk left the hub"), ""),
    "holiday_removed": (later("Holiday removed"), "{day}"),
    "holiday_set": (later("Holiday set"), "{day}"),
    "leave_added": (later("Leave added"), later("{first} to {last}")),
    "leave_removed": (later("Leave removed"), later("{first} to {last}")),
    "period_closed": (later("Pay period closed"), later("{first} to {last}, exceptions: {open}")),
    "period_reopened": (later("Pay period reopened"), later("{first} to {last}")),
    "keys_recovered": (later("Keys recovered"), ""),
    "loss_accepted": (later("Loss of records accepted"), ""),
    "notice_changed": (later("Notice changed"), ""),
    "old_visits_erased": (later("Old visits erased"), later("Visits: {visits}")),
    "operator_pin_changed": (later("Operator changed their own PIN"), ""),
    "operator_removed": (later("Operator removed"), "{name}"),
    "operator_saved": (later("Operator saved"), "{name}"),
    "people_merged": (later("People merged"), later("Also known as {name}, ID {id}")),
    "person_erased": (later("Person erased"), _RECEIPT),
    "person_exported": (later("Person exported"), ""),
    "pin_removed": (later("PIN removed"), ""),
    "pin_set": (later("PIN set"), ""),
    "portable_backup_made": (later("Portable backup made"), ""),
    "punch_added": (later("Punch added"), _PUNCH),
    "punch_changed": (later("Punch changed"), _PUNCH),
    "punch_voided": (later("Punch voided"), _PUNCH),
    "punches_imported": (later("Punches imported"), later("Rows saved: {rows}")),
    "reactivated": (later("Reactivated"), ""),
    "records_lost": (later("Records found missing"), later("Changes: {changes}")),
    "roll_call_exported": (
        later("Roll call exported"),
        later("People: {people}, visitors: {visitors}"),
    ),
    "roster_imported": (later("Roster imported"), later("Rows saved: {rows}")),
    "run_of_wrong_pins": (later("Run of wrong PINs for one ID"), later("Tries: {tries}")),
    "run_of_wrong_tries": (later("Run of wrong PINs or badges"), later("Tries: {tries}")),
    "second_place_changed": (later("Second place for backups changed"), "{folder}"),
    "setting_changed": (later("Setting changed"), later('{name}: "{old}" to "{new}"')),
    "shot_removed": (later("Shot removed"), ""),
    "site_shared": (later("Site shared"), "{door}"),
    "timesheet_exported": (
        later("Timesheet exported"),
        later("{format}, {first} to {last}, people: {people}"),
    ),
    "wrong_operator_pin": (later("Wrong operator PIN"), "{name}"),
    "wrong_admin_pin": (later("Wrong admin PIN"), ""),
}
"""Each code's title, and a template for its details."""


def title(action: str) -> str:
    return tr(WORDS[action][0]) if action in WORDS else action


def describe(action: str, details: Mapping[str, Any]) -> str:
    """An entry from format 1 has only `text`, which is shown as it was written."""
    if details.keys() == {"text"}:
        return str(details["text"])
    return tr(WORDS.get(action, ("", ""))[1]).format_map(defaultdict(str, details))
