"""The user's errors, kept apart from bugs."""

from facedesk.core.system.language import tr


class UserError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class Cancelled(Exception):
    """The user stopped a long job. Nothing of it is left half done."""


def describe(error: BaseException) -> str:
    """Return a user's error as it is, and a bug as a bug."""
    if isinstance(error, UserError | OSError):
        return str(error)
    text = tr("FaceDesk hit a fault ({}). Its log has details.")
    return text.format(type(error).__name__)
