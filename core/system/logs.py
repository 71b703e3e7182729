"""The rotating log. It is for faults: log no names, no faces and no stream addresses."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from facedesk.core.system.files import remove_if_free

_LARGEST: Final = 1_000_000
_OLD_LOGS: Final = 3


def log_path(data_folder: Path) -> Path:
    return data_folder / "logs" / "facedesk.log"


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A library's exception may quote a stream's address, password and all.
        return re.sub(r"://\S+", "://…", super().format(record))


class _Handler(logging.Handler):
    """Opens the file for each record, so that one process never stops another's rotation."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        line = self.format(record) + "\n"
        # While another program has the file open, Windows cannot rename it, and it just grows.
        with suppress(OSError):
            if self._path.stat().st_size + len(line) > _LARGEST:
                self._rotate()
        # A full disk must not turn a logged fault into a traceback.
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            with self._path.open("a", encoding="utf-8", errors="replace") as file:
                file.write(line)

    def _rotate(self) -> None:
        """Number old logs upwards, so that none is ever renamed over another."""
        old = (path.suffix[1:] for path in self._path.parent.glob(f"{self._path.name}.*"))
        numbers = sorted(int(number) for number in old if number.isdecimal())
        numbers.append(max(numbers, default=0) + 1)
        self._path.rename(f"{self._path}.{numbers[-1]}")
        for number in numbers[:-_OLD_LOGS]:
            remove_if_free(Path(f"{self._path}.{number}"))


@contextmanager
def logging_to(data_folder: Path) -> Iterator[None]:
    """Write what FaceDesk logs to a file in the data folder, which is made when first needed."""
    handler = _Handler(log_path(data_folder))
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("facedesk")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
