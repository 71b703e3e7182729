"""Who may change what."""

from facedesk.core.records.operator import Role
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


class NotAllowed(UserError):
    """The operator who is signed in lacks the role."""


def require(store: Store, role: Role, department: str | None = None) -> None:
    """Raise `NotAllowed` unless the store's operator has this role, for this department.

    With no operator, the caller is the desk itself or the command line, and owns the files anyway.
    """
    operator = store.operator
    if operator and not operator.may(role, department):
        raise NotAllowed(tr("{} is not allowed to do that. Ask an admin.").format(operator.name))
