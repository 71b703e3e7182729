"""The entry point: opens the window, or hands over to the command line."""

import sys
from collections.abc import Sequence
from pathlib import Path

from facedesk.cli.app import run
from facedesk.core.system.folders import Folders
from facedesk.core.system.pages import Document


class QtScreen:
    """What the command line needs of Qt, which is imported only when it is asked for."""

    def open_window(self, folders: Folders, camera: str | None, kiosk: bool) -> int:
        from facedesk.gui.app import open_window

        return open_window(folders, camera, kiosk)

    def check_display(self) -> str:
        from facedesk.gui.services.display import check_display

        return check_display()

    def play_demo(self, models: Path, screenshot: Path | None) -> int:
        from facedesk.gui.demo.launch import play_demo

        return play_demo(models, screenshot)

    def write_pdf(self, document: Document, path: Path) -> None:
        from facedesk.gui.services.pdf import write_pdf

        write_pdf(document, path)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run FaceDesk and return its exit status."""
    return run(sys.argv[1:] if arguments is None else arguments, QtScreen())


if __name__ == "__main__":
    sys.exit(main())
