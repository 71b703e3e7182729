"""Where FaceDesk keeps things."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True, slots=True)
class Folders:
    """`data` holds one site's records; `models` holds networks and may serve several sites."""

    data: Path
    models: Path

    @classmethod
    def choose(cls, data: Path | None = None, models: Path | None = None) -> "Folders":
        """Return the given folders, or this user's usual ones."""
        home = user_data_path("FaceDesk", appauthor=False)
        return cls((data or home / "data").absolute(), (models or home / "models").absolute())
