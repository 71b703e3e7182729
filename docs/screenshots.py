"""Make the manual's pictures by playing the demo in the real window.

    python docs/screenshots.py [MODELS_FOLDER]

The pictures are stills, so liveness is off. The faces are the demo's (AT&T Laboratories Cambridge),
under made-up names, and NASA's public-domain portrait of Eileen Collins.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from time import monotonic

import cv2
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QWidget

from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.shot_review import take_shot
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.settings import change_settings
from facedesk.core.system.folders import Folders
from facedesk.core.system.packages import package_folder
from facedesk.gui.demo.player import play_story
from facedesk.gui.demo.story import Moment, Story
from facedesk.gui.services.display import start_qt
from facedesk.gui.shell.window import Window

IMAGES = Path(__file__).with_name("images")
SIZE = (1120, 700)


def witness(moment: Moment, story: Story) -> None:
    window = story.window
    window.findChild(QWidget, "narrator").hide()
    window.resize(*SIZE)
    if moment.name in ("consent", "enroll", "keypad", "verify", "attendance"):
        save(window, moment.name)
    if moment.name == "pin":
        greet_the_portrait(story)
    if moment.name == "timesheets":
        window.context.jobs.write(lambda store: change_settings(store, theme="dark"))
        window.enter_kiosk()
        window.showNormal()
        window.resize(*SIZE)
        story.set_clock(18, 42)
        step_up(story)
        save(window, "kiosk")


def greet_the_portrait(story: Story) -> None:
    window = story.window

    def work(pipeline: Pipeline) -> None:
        shot = take_shot(pipeline.recogniser.engine, cv2.flip(portrait(), 1))
        consent = Consent("Public domain", "Manual", window.context.now())
        enroll(pipeline.recogniser, Person("1007", "Eileen Collins", "Operations"), [shot], consent)

    answers: list[object] = []
    window.recognition.ask(work, answers.append, answers.append)
    wait_for(lambda: answers)
    story.set_clock(9, 12)
    step_up(story)
    save(window, "check-in")


def portrait() -> cv2.typing.MatLike:
    """The head and shoulders, mirrored so that the window's own mirroring puts them right."""
    photo = read_photo(package_folder("skimage") / "data" / "astronaut.png")
    part = cv2.flip(photo[:345, :460], 1)
    return cv2.resize(part, (960, 720), interpolation=cv2.INTER_CUBIC)


def step_up(story: Story) -> None:
    card = story.window.live.stage.card
    story.window.live.reception.desk.dismiss()
    story.camera.image = portrait()
    wait_for(lambda: card.result)


def save(window: Window, name: str) -> None:
    pause(400)
    picture = window.grab()
    if dialog := QApplication.activeModalWidget():
        with QPainter(picture) as painter:
            painter.drawPixmap(window.rect().center() - dialog.rect().center(), dialog.grab())
    path = IMAGES / f"{name}.png"
    picture.save(str(path))
    with Image.open(path) as full:
        small = full.convert("RGB")
    if name != "check-in":  # The README's picture keeps all its colours.
        small = small.quantize()
    small.save(path, optimize=True)
    print(path)


def wait_for(condition: Callable[[], object]) -> None:
    deadline = monotonic() + 60
    while not condition():
        if monotonic() > deadline:
            raise TimeoutError("The window never got there.")
        pause(20)


def pause(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt()
    models = Path(sys.argv[1]) if sys.argv[1:] else Folders.choose().models
    play_story(models, witness, seconds=0, theme="light")
