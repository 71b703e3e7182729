"""The real window, opened through main(), with a folder of frames for a camera."""

import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime

import cv2
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from facedesk.core.faces.samples import sample_photos
from facedesk.core.people.operators import set_admin_pin
from facedesk.core.store.punches import latest_punches
from facedesk.gui.demo.camera import in_the_room
from facedesk.gui.shell.window import Window
from facedesk.main import main
from support.qt import answering, click, fill, press_keys, words
from support.systems import once_free

PATIENCE = 120
"""Seconds. A first run converts the networks, and the machine may be busy."""

ADA, BEN, STRANGER = 10, 5, 18


def enrolled(facedesk, sample, person_id, name):
    """Enroll one of `SAMPLE_PEOPLE` from the command line, from their first three photos."""
    photos = sample_photos(sample)[:3]
    done = facedesk("enroll", *photos, "--id", person_id, "--name", name, "--consent", "On file")
    assert done.status == 0, done.err


def with_admin(store):
    """Give the site an admin, and return their PIN."""
    set_admin_pin(store, "9274")
    return "9274"


def punches(store):
    """Every punch that stands, oldest first, as (ID, direction, method)."""
    ever = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC))
    found = reversed(latest_punches(store, *ever, 1000))
    return [(punch.person_id, punch.direction, punch.method) for punch in found]


def launch(folders, *arguments, **environment):
    """Run FaceDesk in a process of its own, with no display unless one is given."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR")
    kept = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "facedesk.main", "--data", folders.data]
    return subprocess.run(
        [*command, "--models", folders.models, *arguments],
        env=kept | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class FrontDesk:
    def __init__(self, folders, camera, clock):
        self.folders, self.camera, self.clock = folders, camera, clock
        self.window = None
        self.empty_room = in_the_room(None)
        self.show(None)

    def run(self, story, *options):
        """Launch FaceDesk, call `story()` once its window is open, and quit."""
        faults, sightings, hook = [], [], sys.excepthook

        def play():
            windows = QApplication.topLevelWidgets()
            if not (open_now := [w for w in windows if isinstance(w, Window) and w.isVisible()]):
                return
            # On Windows this timer can overtake what the window queued as it opened.
            sightings.append(True)
            if len(sightings) == 1:
                return
            waiting.stop()
            # The window would turn a bug in a slot into a notice; here it must fail the test.
            sys.excepthook = hook
            try:
                (self.window,) = open_now
                self.window.context.now = self.clock
                story()
            except BaseException as fault:
                faults.append(fault)
            QApplication.exit()

        # Not at once: a damaged database asks its question before there is a window.
        waiting = QTimer(interval=5)
        waiting.timeout.connect(play)
        waiting.start()
        folders = ("--data", self.folders.data, "--models", self.folders.models)
        status = main([*map(str, (*folders, "--camera", self.camera, *options))])
        waiting.stop()
        self.window = None
        if faults:
            raise faults[0]
        assert status == 0

    # The camera

    def show(self, photo):
        """Put one sample photo in front of the camera, or with None leave the room empty."""
        self.camera.mkdir(exist_ok=True)
        draft = self.camera.with_name("frame.bmp")
        cv2.imwrite(str(draft), in_the_room(photo) if photo else self.empty_room)
        once_free(draft.replace, self.camera / "frame.bmp")
        for old in self.camera.glob("*.jpg"):
            once_free(old.unlink)

    def play(self, visit):
        """Put a folder of JPEG frames in front of the camera."""
        shutil.copytree(visit, self.camera, dirs_exist_ok=True, copy_function=shutil.copyfile)
        once_free((self.camera / "frame.bmp").unlink, missing_ok=True)

    def step_up(self, person, photo=0):
        """Have one of `SAMPLE_PEOPLE` stand at the desk."""
        self.show(sample_photos(person)[photo])

    def step_away(self):
        """Empty the room for long enough to end a visit, and clear the card."""
        self.show(None)
        self.watch(lambda scene: not scene.faces and not scene.present)
        self.window.live.reception.desk.dismiss()

    # The window

    @property
    def stage(self):
        return self.window.live.stage

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"still showing:\n{words(self.window)}"
            pause(10)

    def watch(self, condition, frames=1):
        """Wait until recognition has seen this many scenes that meet the condition."""
        scenes = []
        connection = self.window.recognition.saw.connect(lambda scene: scenes.append(scene))
        self.wait_until(lambda: sum(map(bool, map(condition, scenes))) >= frames)
        self.window.recognition.disconnect(connection)

    def sees(self, text):
        self.wait_until(lambda: text in words(self.window))

    def card(self):
        """Wait for a card, and return what it says."""
        self.wait_until(lambda: self.stage.card.result)
        return words(self.stage.card)

    def click(self, text):
        click(self.window, text)

    def fill(self, name, text):
        fill(self.window, name, text)

    def tap(self, digits):
        """Enter digits on the keypad."""
        for key in (*digits, "OK"):
            click(QApplication.activeModalWidget() or self.window, key)

    def scan(self, code, positions=None):
        window = QApplication.activeModalWidget() or self.window
        press_keys(window.windowHandle(), code, positions=positions)

    # Whole errands

    def enroll(self, name, person_id, pin=""):
        """Enroll whoever is in front of the camera, from one shot."""
        self.click("Enroll")
        self.fill("Name", name)
        self.fill("ID (optional)", person_id)
        self.fill("PIN (optional)", pin)
        self.watch(lambda scene: scene.subject and not scene.hint, frames=2)
        with answering("I agree"):
            self.click("One shot")
        self.sees("1 shot")
        self.click("Save")
        self.sees(f"{name} is enrolled")

    def use_pin(self, person_id, pin):
        self.click("ID and PIN")
        self.tap(person_id)
        self.tap(pin)
