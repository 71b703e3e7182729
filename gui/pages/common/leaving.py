"""Someone who is deactivated while on site can no longer check out, so offer to do it for them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from facedesk.core.hours.fixes import close_open_stay, open_stay
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.language import show_moment, tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog


def offer_to_close_stays(parent: QWidget, context: Context, people: Sequence[Person]) -> None:
    now = context.now()
    stays = {one: stay for one in people if (stay := open_stay(context.store, one.id, now))}
    if not stays:
        return

    def close(store: Store) -> None:
        with store.transaction():
            for person in stays:
                close_open_stay(store, person.id, now)

    line = tr("{name} has been on site since {time}.")
    lines = [
        line.format(name=person.name, time=show_moment(stay.start))
        for person, stay in stays.items()
        if stay.start
    ]
    dialog = Dialog(parent, tr("Check them out now?"), text="\n".join(lines[:12]), tone="warn")
    dialog.add_cancel(tr("Leave it open"))
    context.jobs.add_write(dialog, tr("Check out now"), lambda: close)
    dialog.ask()
