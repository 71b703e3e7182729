"""What the executable runs: FaceDesk's entry point, made safe for a double click."""

import os
import sys

from facedesk.cli.console import tell
from facedesk.main import main

_TRAINING_PACKAGES = ("facenet_pytorch", "onnx", "scipy", "sklearn", "torch", "torchvision")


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
    try:
        return main()
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_PACKAGES:
            raise
        tell(
            f"facedesk: This needs {error.name}, which this edition leaves out. "
            "Use FaceDesk's GPU edition or its Python package."
        )
        return 2


if __name__ == "__main__":
    sys.exit(launch())
