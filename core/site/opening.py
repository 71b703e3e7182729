"""Opening a site."""

from facedesk.core.store.database import Store, open_store

__all__ = ["Store", "open_store"]
