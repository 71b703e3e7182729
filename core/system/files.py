"""Writing a file whole or not at all, among other programs that may have it open."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final
from urllib.parse import quote

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_PAUSES: Final = (0.05, 0.15, 0.4)
"""Seconds between tries. A virus scanner holds each new file for a moment."""


class FileInUse(PermissionError):
    """Windows neither replaces nor deletes a file that another program has open."""

    def __init__(self, path: Path) -> None:
        cause = tr("{} is open in another program, or is read-only. Close it and try again.")
        super().__init__(errno.EACCES, cause.format(path))

    def __str__(self) -> str:
        return str(self.strerror)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield an empty, owner-only draft that replaces `path` only if the block completes."""
    # Not mkstemp: on Windows, Python 3.11's takes a refusal for a name in use, and tries for hours.
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.touch(0o600, exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        replace_file(draft, path)
    finally:
        remove_if_free(draft)


@contextmanager
def scratch_folder(parent: Path, prefix: str = ".") -> Iterator[Path]:
    """Yield a new, owner-only folder in `parent`, and then remove it with all that it holds."""
    (folder := parent / f"{prefix}{secrets.token_hex(8)}").mkdir(0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def replace_file(source: Path, target: Path) -> None:
    """Move `source` over `target` in one step, or raise `FileInUse`."""
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        try:
            source.replace(target)
        except PermissionError:
            continue
        return
    raise FileInUse(target if target.exists() else source)


def remove_if_free(path: Path) -> bool:
    """Delete a file and return True, unless another program's hold on it prevents that."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        return False
    return True


def sqlite_uri(path: Path) -> str:
    """Unlike `Path.as_uri`, this names no host for a network path, which SQLite would refuse."""
    return f"file:{quote(os.fsencode(path.absolute()), safe='')}"


def check_destination(data_folder: Path, path: Path) -> None:
    """Raise `UserError` unless a file for the user may be written at `path`."""
    if path.resolve().is_relative_to(data_folder.resolve()):
        message = tr("Choose a place outside FaceDesk's data folder, {}.")
        raise UserError(message.format(data_folder))
    if path.is_dir():
        raise UserError(tr("{} is a folder. Give the name of a file.").format(path))
    if not path.absolute().parent.is_dir():
        raise UserError(tr("The folder {} does not exist.").format(path.parent))
