"""Files that ship with FaceDesk."""

from pathlib import Path
from typing import Final

RESOURCES: Final = Path(__file__).parent
