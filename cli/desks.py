"""Several desks: sharing a site through a hub, exchanging with it, and resolving conflicts."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.cli.questions import Yes, ask_secret, make_sure
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.site.opening import Store
    from facedesk.core.sync.conflicts import Conflict
    from facedesk.core.sync.exchange import Exchanged

commands = typer.Typer()
sites = typer.Typer(help="Run one site from several desks, through a hub.", no_args_is_help=True)
conflicts = typer.Typer(help="Resolve what two desks did differently.", no_args_is_help=True)
commands.add_typer(sites, name="site")
commands.add_typer(conflicts, name="conflicts")

Url = Annotated[str, typer.Argument(help="postgresql://user:password@computer/database")]
Door = Annotated[str, typer.Option("--name", help="What to call this desk.")]


@sites.command()
def share(context: typer.Context, url: Url, door: Door = "", as_json: AsJson = False) -> None:
    """Put this site on a hub, under a passphrase (asked for, or FACEDESK_PASSPHRASE)."""
    from facedesk.core.sync.sharing import share_site

    passphrase = _passphrase(twice=True)
    with site(context) as store, progress_bar(tr("Sharing the site")) as progress:
        moved = share_site(store, url, passphrase, door, progress)
        words = tr("The site is shared. Other desks can join with this address and passphrase.")
        _show_exchange(context, as_json, store, moved, words)


@sites.command()
def join(context: typer.Context, url: Url, door: Door = "", as_json: AsJson = False) -> None:
    """Join the site on a hub, with its passphrase (asked for, or FACEDESK_PASSPHRASE)."""
    from facedesk.core.sync.sharing import join_site

    passphrase = _passphrase()
    with site(context) as store, progress_bar(tr("Joining the site")) as progress:
        moved = join_site(store, url, passphrase, door, progress)
        _show_exchange(context, as_json, store, moved, tr("This desk has joined the site."))


@sites.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Print the desks, when each was last heard, and what is waiting."""
    from datetime import UTC, datetime
    from zoneinfo import ZoneInfo

    from facedesk.core.site.desks import desk_problems, site_status
    from facedesk.core.site.settings import load_settings
    from facedesk.core.sync.conflicts import list_conflicts

    with site(context) as store:
        unreachable = _look_at_hub(store)
        found, open_conflicts = site_status(store), list_conflicts(store)
        problems = [*filter(None, [unreachable]), *desk_problems(store, datetime.now(UTC))]
        zone, own = ZoneInfo(load_settings(store).timezone), store.desk_id
    lines = [tr("Hub: {}").format(found.hub) if found.hub else tr("This desk has no hub.")]
    for desk in found.desks:
        state = tr("last heard: {}").format(desk.shown_heard(zone))
        state = tr("removed") if desk.removed else tr("this desk") if desk.is_this_one else state
        lines.append(f"  {desk.id[:8]}  {desk.door}  ({state})")
    if found.hub:
        lines.append(tr("Changes waiting to be sent: {}").format(found.waiting))
    if open_conflicts:
        words = tr("Conflicts to resolve: {} (facedesk conflicts list)")
        lines.append(words.format(len(open_conflicts)))
    for receipt, doors in found.unconfirmed.items():
        words = tr("Erasure {receipt} is not yet confirmed by: {doors}")
        lines.append(words.format(receipt=receipt, doors=", ".join(doors)))
    record = {
        "hub": found.hub or None,
        "connected": bool(found.hub) and not unreachable,
        "desk": own,
        "waiting": found.waiting,
        "desks": [
            {
                "desk": desk.id,
                "name": desk.door,
                "this_desk": desk.is_this_one,
                "removed": desk.removed,
                "last_heard": desk.heard and desk.heard.isoformat(),
                "clock_seconds_ahead": round(desk.drift.total_seconds()),
                "clock_wrong": desk.clock_is_wrong,
            }
            for desk in found.desks
        ],
        "conflicts": [_record(conflict) for conflict in open_conflicts],
        "unconfirmed_erasures": found.unconfirmed,
        "problems": problems,
    }
    emit(context, as_json, record, "\n".join(lines + problems))


@sites.command()
def remove(
    context: typer.Context,
    desk: Annotated[str, typer.Argument(help="Its name or ID, from site status.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Shut out a retired or stolen desk, and change the site's key. Needs the passphrase."""
    from facedesk.core.sync.sharing import remove_desk

    if sys.stdin and sys.stdin.isatty():
        make_sure(yes, tr("Remove {}? What it has not sent yet stays there.").format(desk))
    passphrase = _passphrase()
    with (
        site(context, existing=True) as store,
        progress_bar(tr("Changing the site's key")) as progress,
    ):
        door = remove_desk(store, desk, passphrase, progress)
    words = tr("{} is removed, and can read nothing new.")
    emit(context, as_json, {"removed": door}, words.format(door))


@sites.command()
def leave(context: typer.Context) -> None:
    """Forget the hub. This desk keeps its records and carries on by itself."""
    from facedesk.core.sync.sharing import leave_site

    with site(context) as store:
        leave_site(store)
    tell(tr("This desk is on its own. Remove it at another desk too."))


@commands.command()
def sync(
    context: typer.Context,
    watch: Annotated[bool, typer.Option("--watch", help="Keep in step until stopped.")] = False,
    as_json: AsJson = False,
) -> None:
    """Exchange everything with the hub once. An open window does this by itself."""
    from facedesk.core.sync.exchange import exchange_once

    with (
        site(context, existing=True) as store,
        progress_bar(tr("Exchanging with the hub")) as progress,
    ):
        _show_exchange(context, as_json, store, exchange_once(store, progress))
    if watch:
        from threading import Event

        from facedesk.core.sync.background import keep_in_step

        keep_in_step(invocation(context).folders.data, Event(), lambda state: None)


@conflicts.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """Print each conflict with its numbered choices."""
    from facedesk.core.sync.conflicts import list_conflicts

    with site(context) as store:
        found = list_conflicts(store)
    for conflict in found:
        choices = (f"  {n}. {choice.label}" for n, choice in enumerate(conflict.choices, 1))
        text = "\n".join([f"{conflict.key}  {conflict.description}", *choices])
        emit(context, as_json, _record(conflict), text)
    if not found:
        tell(tr("There are no conflicts."))


@conflicts.command()
def resolve(context: typer.Context, conflict: str, choice: int, as_json: AsJson = False) -> None:
    """Take one of a conflict's numbered choices."""
    from facedesk.core.sync.conflicts import resolve_conflict

    with site(context) as store:
        label = resolve_conflict(store, conflict, choice)
    emit(context, as_json, {"conflict": conflict, "choice": choice}, label)


def _passphrase(*, twice: bool = False) -> str:
    return ask_secret(tr("The site's passphrase"), "FACEDESK_PASSPHRASE", twice=twice)


def _look_at_hub(store: "Store") -> str:
    """Learn how the other desks stand. Return why that failed, or ""."""
    from facedesk.core.site.desks import has_hub

    try:
        if has_hub(store):
            from facedesk.core.sync.exchange import look_at_desks

            look_at_desks(store)
    except UserError as error:
        return str(error)
    return ""


def _show_exchange(
    context: typer.Context, as_json: bool, store: "Store", moved: "Exchanged", done: str = ""
) -> None:
    from datetime import UTC, datetime

    from facedesk.core.site.desks import desk_problems
    from facedesk.core.sync.conflicts import list_conflicts, needs_comparing

    if needs_comparing(store):
        moved += _compare_faces(context, store)
    open_conflicts = len(list_conflicts(store))
    record = {"sent": moved.sent, "received": moved.received, "conflicts": open_conflicts}
    text = done or tr("Sent: {sent}. Received: {received}.").format(**record)
    emit(context, as_json, record | {"desk": store.desk_id}, text)
    if open_conflicts:
        tell(tr("Conflicts to resolve: {} (facedesk conflicts list)").format(open_conflicts))
    for problem in desk_problems(store, datetime.now(UTC)):
        tell(problem)


def _compare_faces(context: typer.Context, store: "Store") -> "Exchanged":
    """Look for a face that was enrolled at two desks, and tell the other desks of any."""
    from facedesk.core.faces.recogniser import Recogniser
    from facedesk.core.sync.exchange import exchange_once

    try:
        Recogniser(store, invocation(context).folders.models, tell)
    except UserError as error:
        tell(str(error))
    return exchange_once(store)


def _record(conflict: "Conflict") -> dict[str, object]:
    return {
        "conflict": conflict.key,
        "kind": conflict.kind,
        "people": [person.id for person in conflict.people],
        "description": conflict.description,
        "choices": [choice.label for choice in conflict.choices],
    }
