"""A site's settings."""

import re
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Final, Literal, TypeAlias, get_args
from zoneinfo import ZoneInfo, available_timezones

from facedesk.core.system.errors import UserError

Value: TypeAlias = str | int | bool
Device: TypeAlias = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True, slots=True)
class Settings:
    """Every setting, with its default. The field names are the keys of `facedesk config`."""

    organisation: str = ""
    timezone: str = "UTC"

    camera: str = ""
    device: Device = "auto"
    detector: Literal["mtcnn", "haar"] = "mtcnn"
    encoder: str = "auto"
    strictness: Literal[100, 1000, 10000] = 1000
    liveness: bool = True
    recognition: Literal["open", "id-then-face"] = "open"

    desk_mode: Literal["in-out", "arrival-only", "in-only", "out-only"] = "in-out"
    repeat_minutes: int = 5
    longest_shift_hours: int = 16
    late_after_minutes: int = 5

    theme: Literal["system", "light", "dark"] = "system"
    sound: bool = True
    relock_seconds: int = 120

    face_retention_months: int = 12
    visitor_retention_days: int = 365
    backups_kept: int = 14


TYPES: Final = {field.name: field.type for field in fields(Settings)}
RANGES: Final = {
    "repeat_minutes": (0, 720),
    "longest_shift_hours": (1, 72),
    "late_after_minutes": (0, 240),
    "relock_seconds": (5, 3600),
    "face_retention_months": (1, 36),
    "visitor_retention_days": (1, 3650),
    "backups_kept": (2, 365),
}
_LONGEST_TEXT: Final = 2000
_SWITCH: Final = {
    **dict.fromkeys(("true", "on", "yes", "1"), True),
    **dict.fromkeys(("false", "off", "no", "0"), False),
}


def check_name(name: str) -> None:
    if name not in TYPES:
        raise UserError(f'There is no setting "{name}". The settings are: {", ".join(TYPES)}.')


def check_setting(name: str, given: object) -> Value:
    """Return the value that `given`, or its text, stands for; or raise `UserError`."""
    check_name(name)
    kind, text = TYPES[name], str(given).strip()
    if name == "timezone":
        return _zone(text)
    if kind is str:
        if len(text) > _LONGEST_TEXT or re.search("[\\x00-\\x1f\\ud800-\\udfff]", text):
            raise UserError(f"{name} must be one line of at most {_LONGEST_TEXT} characters.")
        return text
    if kind is int:
        least, most = RANGES[name]
        if not (re.fullmatch("[0-9]{1,9}", text) and least <= int(text) <= most):
            raise UserError(f"{name} must be a whole number from {least} to {most}.")
        return int(text)
    choices = _SWITCH if kind is bool else {str(choice): choice for choice in get_args(kind)}
    if text.lower() not in choices:
        raise UserError(f"{name} must be one of: {', '.join(choices)}.")
    return choices[text.lower()]


def _zone(name: str) -> str:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name).key
    for zone in available_timezones():
        if zone.lower() == name.lower():
            return zone
    raise UserError(f'"{name}" is not a time zone. Give a name such as Europe/Berlin.')
