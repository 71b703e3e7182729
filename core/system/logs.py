"""The rotating log. It is for faults: log no names, no faces and no stream addresses."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Final

_LARGEST: Final = 1_000_000
_OLD_LOGS: Final = 3


def log_path(data_folder: Path) -> Path:
    return data_folder / "logs" / "facedesk.log"


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A library's exception may quote a stream's address, password and all.
        return re.sub(r"://\S+", "://…", super().format(record))


class _Handler(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            Path(self.baseFilename).parent.mkdir(mode=0o700, exist_ok=True)
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """Say nothing: a full disk must not turn a logged fault into a traceback."""


@contextmanager
def logging_to(data_folder: Path) -> Iterator[None]:
    """Write what FaceDesk logs to a file in the data folder, which is made when first needed."""
    handler = _Handler(
        log_path(data_folder),
        maxBytes=_LARGEST,
        backupCount=_OLD_LOGS,
        encoding="utf-8",
        errors="replace",
        delay=True,
    )
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("facedesk")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        with suppress(OSError):
            handler.close()
