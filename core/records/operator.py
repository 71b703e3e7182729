"""Someone who signs in to run the desk."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    RECEPTION = "reception"
    MANAGER = "manager"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class Operator:
    """A manager with no `departments` manages them all."""

    uuid: str
    name: str
    role: Role
    departments: tuple[str, ...] = ()

    def may(self, role: Role, department: str | None = None) -> bool:
        """May they do the work of this role, and for people of this department?"""
        in_reach = department is None or not self.departments or department in self.departments
        return self.role is Role.ADMIN or (self.role is role and in_reach)
