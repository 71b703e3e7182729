"""What can go wrong between a desk and the hub."""

from facedesk.core.system.errors import UserError


class HubUnreachable(UserError):
    """The desk carries on by itself, and catches up when the hub is back."""


class HubRefused(UserError):
    """The hub answers, but someone has to act before this desk can use it."""


class HubMoved(Exception):
    """Something changed at the hub since this desk looked, so it must look again."""
