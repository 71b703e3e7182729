from datetime import timedelta

from facedesk.core.checkin.refused_pictures import count_refused_picture
from facedesk.gui.pages.settings.refused_pictures import RefusedPictures
from support.qt import words


def test_the_card_appears_once_a_picture_has_been_refused(qtbot, context, store):
    card = RefusedPictures(context)
    qtbot.addWidget(card)
    card.show()
    qtbot.waitUntil(lambda: not context.jobs.busy)
    assert not words(card)
    card.hide()
    for days in (1, 1, 2, 40):
        count_refused_picture(store, context.now() - timedelta(days=days))
    card.show()
    qtbot.waitUntil(lambda: "3 pictures in the last 30 days" in words(card), timeout=30_000)
