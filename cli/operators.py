"""The commands for the people who run the desk."""

from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, site, tell
from facedesk.cli.questions import ask_secret
from facedesk.core.records.operator import Operator, Role
from facedesk.core.system.language import tr

commands = typer.Typer()
operators = typer.Typer(help="List, add and remove those who sign in.", no_args_is_help=True)
commands.add_typer(operators, name="operators")


@operators.command("list")
def list_operators(context: typer.Context, as_json: AsJson = False) -> None:
    """List everyone who can sign in, with their role."""
    from facedesk.core.people.operators import all_operators

    with site(context) as store:
        for operator in all_operators(store):
            _show(context, as_json, operator)


@operators.command()
def add(
    context: typer.Context,
    name: str,
    role: Annotated[Role, typer.Option(case_sensitive=False)],
    department: Annotated[
        list[str] | None, typer.Option(help="Limits a manager to it. May be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add an operator. Their PIN is asked for, or FACEDESK_OPERATOR_PIN."""
    from facedesk.core.people.operators import save_operator

    if department and role is not Role.MANAGER:
        raise typer.BadParameter(tr("Only a manager has departments."))
    pin = ask_secret(tr("PIN"), "FACEDESK_OPERATOR_PIN", twice=True)
    with site(context) as store:
        _show(context, as_json, save_operator(store, name, role, department or (), pin))


@operators.command()
def remove(context: typer.Context, name: str) -> None:
    """Stop an operator from signing in. Their name stays on what they did."""
    from facedesk.core.people.operators import get_operator, remove_operator

    with site(context) as store:
        operator = get_operator(store, name)
        remove_operator(store, operator)
    tell(tr("{} can no longer sign in.").format(operator.name))


def _show(context: typer.Context, as_json: bool, operator: Operator) -> None:
    from facedesk.core.people.operators import ROLE_NAMES

    record = {"name": operator.name, "role": operator.role, "departments": operator.departments}
    role, departments = tr(ROLE_NAMES[operator.role]), ", ".join(operator.departments)
    emit(context, as_json, record, f"{operator.name:<28} {role:<14} {departments}".rstrip())
