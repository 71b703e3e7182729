"""The People page on a roster of 100,000, from an action to the finished picture.

Everyone in the rows that come into view has a face, so each of those rows decrypts a thumbnail.
"""

import os
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from random import Random
from statistics import median
from time import perf_counter

import numpy as np
from figures import Figure, show
from material import scratch
from PySide6.QtWidgets import QApplication

from facedesk.core.faces.face_data import add_shots
from facedesk.core.faces.vision.face import Box, Face
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.roster import save_person
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.store.database import Store
from facedesk.core.system.folders import Folders
from facedesk.core.system.packages import package_folder
from facedesk.gui.pages.people.page import PeoplePage
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.theme import apply_theme

WITH_FACES = 400


def measure(people: int = 100_000) -> Iterator[Figure]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    apply_theme("light")
    with scratch() as work:
        folders = Folders(work / "data", work / "models")
        with open_store(folders.data) as store:
            _fill(store, people)
            context = Context(folders, store)
            yield from _use_page(context, f"{people:,} people")
            context.close()
    application.processEvents()


def _fill(store: Store, people: int) -> None:
    random = Random(1)
    names = sorted(
        " ".join("".join(random.choices("aeilmnorstu", k=6)).title() for _ in range(2))
        for _ in range(people)
    )
    portrait = read_photo(package_folder("skimage") / "data" / "astronaut.png")
    crop = Shot.of(portrait, Face(Box(140, 30, 310, 200), np.zeros((5, 2), "f4"), 1)).to_bytes()
    with store.transaction():
        for number, name in enumerate(names):
            person = Person(str(number * 7919 % people), name, f"Department {number % 40}")
            save_person(store, person)
            if min(number, people - number) < WITH_FACES:
                consent = Consent("Agreed", name, datetime.now(UTC))
                add_shots(store, person.id, "none", [(crop, b"")] * 5, consent)


def _use_page(context: Context, size: str) -> Iterator[Figure]:
    began = perf_counter()
    page = PeoplePage(context)
    page.resize(930, 665)
    page.show()
    QApplication.processEvents()
    yield Figure(f"Open People, {size}", 1000 * (perf_counter() - began), "ms", at_most=300)

    bar = page.table.verticalScrollBar()
    actions: dict[str, list[Callable[[], object]]] = {
        "Scroll by a screen": [lambda: bar.setValue(bar.value() + bar.pageStep())] * 20,
        "Jump to the far end": [partial(bar.setValue, bar.maximum() - 4400 * n) for n in range(3)],
        "Choose a person with 5 shots": [partial(page.table.selectRow, n) for n in range(1, 11)],
        "Search, for each letter": [partial(_type, page, "aaeilm"[:n]) for n in range(1, 7)],
    }
    for what, steps in actions.items():
        yield Figure(f"{what}, {size}", median(map(_milliseconds, steps)), "ms", at_most=50)
    page.close()


def _type(page: PeoplePage, text: str) -> None:
    page.search.setText(text)
    page.search.returnPressed.emit()


def _milliseconds(action: Callable[[], object]) -> float:
    began = perf_counter()
    action()
    QApplication.processEvents()
    return 1000 * (perf_counter() - began)


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
