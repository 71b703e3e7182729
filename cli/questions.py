"""Asking the person at the terminal. A script is never left waiting for an answer."""

import os
import sys
from io import FileIO
from typing import Annotated

import typer

from facedesk.cli.console import tell
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def make_sure(yes: bool, question: str) -> None:
    """Return only if the answer is yes."""
    if yes:
        return
    if not at_terminal():
        raise UserError(
            tr("Nothing was changed. This cannot be undone, so add --yes to confirm it.")
        )
    tell(question)
    if not typer.confirm(tr("Go ahead?"), err=True):
        raise UserError(tr("Nothing was changed."))


def ask_secret(what: str, variable: str, *, twice: bool = False) -> str:
    """Return a secret from the environment `variable`, or else as typed, unseen.

    `what` is the prompt, already translated.
    """
    if secret := os.environ.get(variable):
        return secret
    if not at_terminal():
        raise UserError(tr("Set {}, or run this in a terminal to be asked.").format(variable))
    again = twice and tr("Once more")
    prompt = what[:1].upper() + what[1:]
    return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=again, err=True))


def at_terminal() -> bool:
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    # To Windows, the null device that a scheduled task reads from is a terminal too.
    raw = getattr(getattr(sys.stdin, "buffer", None), "raw", None)
    return sys.platform != "win32" or not isinstance(raw, FileIO)
