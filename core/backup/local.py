"""The backups that a site keeps beside its database."""

from facedesk.core.store.backups import Backup, list_backups, make_backup

__all__ = ["Backup", "list_backups", "make_backup"]
