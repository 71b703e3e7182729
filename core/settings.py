"""A site's settings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Settings:
    """Every setting, with its default. The field names are the keys of `facedesk config`."""

    organisation: str = ""
    timezone: str = "UTC"

    camera: str = ""
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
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
    backups_kept: int = 14
