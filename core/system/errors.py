"""The user's errors, kept apart from bugs."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class Cancelled(Exception):
    """The user stopped a long job. Nothing of it is left half done."""
