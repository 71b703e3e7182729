"""Which of this PC's screens shows the kiosk while the window is used for other work."""

from facedesk.core.store.database import Store


def kiosk_screen(store: Store) -> str:
    """Return the screen's name, or "" for none."""
    return store.desk_fact("kiosk_screen")


def set_kiosk_screen(store: Store, name: str) -> None:
    store.set_desk_fact("kiosk_screen", name)
