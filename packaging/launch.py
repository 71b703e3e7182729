"""What the executable runs: FaceDesk's entry point, made safe for a double click."""

import os
import sys

from facedesk.main import main


def launch() -> int:
    # A program without a console has no streams. Filling them in order also keeps the database
    # from being opened as descriptor 1 or 2, to which libraries write.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
    # The system's sound player and file manager must not load the bundle's libraries.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    return main()


if __name__ == "__main__":
    sys.exit(launch())
