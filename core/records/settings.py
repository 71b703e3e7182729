"""Every setting, who it belongs to, and the values that it can take."""

import re
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Annotated, Final, Literal, TypeAlias, get_args, get_origin
from zoneinfo import ZoneInfo

from msgspec import Meta, ValidationError, convert

from facedesk.core.records.days import read_date
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.packages import package_folder

Value: TypeAlias = str | int | float | bool
Device: TypeAlias = Literal["auto", "cpu", "cuda", "mps"]
Weekday: TypeAlias = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Text: TypeAlias = Annotated[str, Meta(max_length=2000, pattern="^[^\\x00-\\x1f\\ud800-\\udfff]*$")]


@dataclass(frozen=True)
class DeskSettings:
    """These stay with one computer: neither a hub nor a restore changes them."""

    door: Text = ""
    camera: Text = ""
    camera_rotation: Literal[0, 90, 180, 270] = 0
    device: Device = "auto"
    detector: Literal["mtcnn", "haar"] = "mtcnn"
    encoder: Text = "auto"

    theme: Literal["system", "light", "dark"] = "system"
    sound: bool = True
    office: bool = False


@dataclass(frozen=True)
class SiteSettings:
    """These are the same at every desk."""

    organisation: Text = ""
    language: Literal["en", "es", "fr", "de", "pt", "zh", "ar"] = "en"
    region: Text = ""

    strictness: Literal[100, 1000, 10000] = 1000
    liveness: bool = True
    recognition: Literal["open", "id-then-face"] = "open"

    payroll_company_code: Text = ""
    ask_direction: Literal["when-unsure", "always"] = "when-unsure"

    relock_seconds: Annotated[int, Meta(ge=5, le=3600)] = 120

    face_retention_months: Annotated[int, Meta(ge=1, le=36)] = 12
    visitor_retention_days: Annotated[int, Meta(ge=1, le=3650)] = 365
    backups_kept: Annotated[int, Meta(ge=2, le=365)] = 14


@dataclass(frozen=True)
class DatedRules:
    """These decide hours, so a change holds from a date and leaves earlier days as they were."""

    timezone: Text = "UTC"
    desk_mode: Literal["in-out", "arrival-only", "in-only", "out-only"] = "in-out"
    repeat_minutes: Annotated[int, Meta(ge=0, le=720)] = 5
    longest_shift_hours: Annotated[int, Meta(ge=1, le=72)] = 16
    late_after_minutes: Annotated[int, Meta(ge=0, le=240)] = 5

    week_start: Weekday = "mon"
    weekly_overtime_hours: Annotated[float, Meta(ge=0, le=168)] = 0
    daily_overtime_hours: Annotated[float, Meta(ge=0, le=24)] = 0
    daily_double_hours: Annotated[float, Meta(ge=0, le=24)] = 0
    seventh_day: bool = False
    break_minutes: Annotated[int, Meta(ge=0, le=240)] = 0
    break_after_hours: Annotated[float, Meta(ge=0, le=24)] = 6
    round_minutes: Annotated[int, Meta(ge=0, le=60)] = 0
    pay_period: Literal["weekly", "biweekly", "semimonthly", "monthly"] = "monthly"
    period_anchor: Text = ""


@dataclass(frozen=True)
class Settings(DeskSettings, DatedRules, SiteSettings):
    """All three kinds together. The field names are the keys of `facedesk config`."""


TYPES: Final = {field.name: field.type for field in fields(Settings)}
OF_THE_DESK: Final = frozenset(field.name for field in fields(DeskSettings))
DATED: Final = frozenset(field.name for field in fields(DatedRules))
_SWITCH: Final = {"on": "true", "yes": "true", "off": "false", "no": "false"}


def limits(name: str) -> tuple[int, int]:
    """Return the least and the most that a number may be."""
    meta = get_args(TYPES[name])[1]
    return meta.ge, meta.le


def check_name(name: str) -> None:
    if name not in TYPES:
        message = tr('There is no setting "{}". The settings are: {}.')
        raise UserError(message.format(name, ", ".join(TYPES)))


def check_setting(name: str, given: object) -> Value:
    """Return the value that `given`, or its text, stands for; or raise `UserError`."""
    check_name(name)
    kind, text = TYPES[name], str(given).strip()
    if name == "timezone":
        return _zone(text)
    if name == "period_anchor" and text:
        return read_date(text).isoformat()
    if name == "region" and not re.fullmatch("([A-Za-z]{2})?", text):
        raise UserError(tr("region must be a country's two letters, such as US, or blank."))
    if kind != Text:
        text = _SWITCH.get(text.lower(), text) if kind is bool else text.lower()
    try:
        value: Value = convert(text, kind, strict=False)
    except (ValidationError, UnicodeError):
        raise UserError(_wanted(name)) from None
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _wanted(name: str) -> str:
    kind = TYPES[name]
    if kind == Text:
        return tr("{} must be one line of at most 2000 characters.").format(name)
    if get_origin(kind) is Annotated:
        whole = get_args(kind)[0] is int
        message = (
            tr("{} must be a whole number from {} to {}.")
            if whole
            else tr("{} must be a number from {} to {}.")
        )
        return message.format(name, *limits(name))
    choices = ("true", "false") if kind is bool else map(str, get_args(kind))
    return tr("{} must be one of: {}.").format(name, ", ".join(choices))


def _zone(name: str) -> str:
    # The list comes first: Windows and macOS load a name in any case, which Linux would not.
    for zone in (package_folder("tzdata") / "zones").read_text("ascii").split():
        if zone.lower() == name.lower():
            return zone
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name).key
    raise UserError(tr('"{}" is not a time zone. Give a name such as Europe/Berlin.').format(name))
