"""Asking the person at the terminal. A script is never left waiting for an answer."""

import os
import sys
from typing import Annotated

import typer

from facedesk.cli.console import tell
from facedesk.core.system.errors import UserError

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def make_sure(yes: bool, question: str) -> None:
    """Return only if the answer is yes."""
    if yes:
        return
    if not _at_terminal():
        raise UserError("Nothing was changed. This cannot be undone, so add --yes to confirm it.")
    tell(question)
    if not typer.confirm("Go ahead?", err=True):
        raise UserError("Nothing was changed.")


def ask_secret(what: str, variable: str, *, twice: bool = False) -> str:
    """Return a secret from the environment `variable`, or else as typed, unseen."""
    if secret := os.environ.get(variable):
        return secret
    if not _at_terminal():
        raise UserError(f"Set {variable}, or run this in a terminal to be asked for the {what}.")
    return str(typer.prompt(f"The {what}", hide_input=True, confirmation_prompt=twice, err=True))


def _at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
