"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from facedesk.core.system.errors import UserError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield an empty, owner-only draft that replaces `path` only if the block completes."""
    handle, name = mkstemp(dir=path.parent, prefix=".", suffix=".part")
    os.close(handle)
    draft = Path(name)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_destination(data_folder: Path, path: Path) -> None:
    """Raise `UserError` unless a file for the user may be written at `path`."""
    if path.resolve().is_relative_to(data_folder.resolve()):
        raise UserError(f"Choose a place outside FaceDesk's data folder, {data_folder}.")
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")
    if not path.absolute().parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist.")
