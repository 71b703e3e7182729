"""The window in other languages. FACEDESK_SCREENSHOTS names a folder to save each screen in."""

import gettext
import os
import re
from datetime import timedelta
from pathlib import Path

import pytest
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QApplication

from facedesk.core.checkin.recording import check_in
from facedesk.core.checkin.visitors import sign_in
from facedesk.core.people.pins import set_pin
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method
from facedesk.core.site.settings import change_settings
from facedesk.core.system import language
from facedesk.gui.shell.window import Window
from support.qt import words
from support.tour import clipped, texts, tour

SCREEN = QSize(1264, 624)
ACCENTED = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "áƀçđéƒĝĥíĵķĺɱñóþɋŕšţúṽŵẋýžÁƁÇĐÉƑĜĤÍĴĶĹṀÑÓÞɊŔŠŢÚṼŴẊÝŽ",
)
NAMES = re.compile(
    r"FaceDesk|UTC|[MG]B|BSD\S*|MIT|\S*[/\\_.$]\w\S*|^\w+: \".*|English|Espa|Fran|Deutsch|Portugu"
)
"""What is the same in every language: brands, units, paths, addresses and settings' keys."""


class Pseudo(gettext.NullTranslations):
    """Every message in accented letters, and a fifth longer."""

    def gettext(self, message):
        parts = re.split(r"(\{.*?\}|\$\w+|\(\*.*?\))", message)
        parts[::2] = (part.translate(ACCENTED) for part in parts[::2])
        return "".join(parts) + " ẋẋẋẋ"[: len(message) // 5] + " ẋẋẋẋ" * (len(message) // 25 - 1)

    def ngettext(self, one, many, count):
        return self.gettext(one if count == 1 else many)


@pytest.fixture
def busy_site(site, desk):
    """Nothing that users typed here has a Latin letter, so any on screen is the app's own."""
    change_settings(site, organisation="Клиника")
    for number, name in enumerate(("Анна Белова", "Иван Орлов"), 1):
        save_person(site, Person(str(number), name, "Склад"))
        for hours in (-48, -40, -24, 0):
            check_in(site, str(number), Method.PIN, desk.clock() + timedelta(hours=hours))
    set_pin(site, "1", "7391")
    sign_in(site, "Гость", "Анна Белова", desk.clock())
    return site


@pytest.mark.parametrize("tongue", ["pseudo", "es"])
def test_no_screen_has_untranslated_or_clipped_text(tongue, desk, busy_site, monkeypatch):
    if tongue == "pseudo":
        monkeypatch.setattr(language, "_translations", lambda _: Pseudo())
    # Chinese dates have no Latin letters either.
    change_settings(busy_site, language="zh" if tongue == "pseudo" else tongue)
    faults, seen = set(), []

    def look(name, widget):
        seen.append(name)
        if folder := os.environ.get("FACEDESK_SCREENSHOTS"):
            widget.grab().save(str(Path(folder, f"{tongue}-{name}.png")))
        faults.update(f"clipped: {text}" for text in clipped(widget))
        if widget.size().boundedTo(SCREEN) != widget.size():
            faults.add(f"too large: {name}, {widget.size()}")
        for text in texts(widget) if tongue == "pseudo" else ():
            if re.search("[A-Za-z]{3}", NAMES.sub("", text)):
                faults.add(f"untranslated: {text}")

    def story():
        desk.window.resize(SCREEN)
        tour(desk, look)

    desk.run(story)
    assert len(seen) > 30
    assert not faults, "\n".join(sorted(faults))


def test_the_window_reopens_in_a_new_language(desk, site):
    def read():
        for window in QApplication.topLevelWidgets():
            if isinstance(window, Window) and window.isVisible() and "Hoy" in words(window):
                reopened.append(True)
                window.close()

    def story():
        watch.start()
        change_settings(site, language="es")
        desk.window.context.refresh()

    reopened, watch = [], QTimer(interval=20)
    watch.timeout.connect(read)
    desk.run(story)
    watch.stop()
    assert reopened
