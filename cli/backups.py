"""Making backups and restoring them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Final

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.cli.questions import Yes, ask_secret, at_terminal, make_sure
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_moment, tr

commands = typer.Typer()
backups = typer.Typer(help="The backups that are made each day.", no_args_is_help=True)
commands.add_typer(backups, name="backups")

PASSPHRASE: Final = "FACEDESK_PASSPHRASE"


@commands.command()
def backup(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    """Save the whole site as one file, locked with a passphrase (or FACEDESK_PASSPHRASE)."""
    from facedesk.core.backup.portable import open_for_backup, write_portable

    with open_for_backup(invocation(context).folders.data) as store:
        passphrase = ask_secret(tr("Passphrase"), PASSPHRASE, twice=True)
        with progress_bar(tr("Backing up")) as progress:
            warnings = write_portable(store, file, passphrase, progress=progress)
    saved = tr("Saved {}. It cannot be restored without the passphrase.").format(file)
    emit(context, as_json, {"file": str(file), "bytes": file.stat().st_size}, saved)
    _end_with(warnings)


@commands.command()
def restore(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="A backup, or the second place's folder.")
    ] = None,
    newest: Annotated[
        bool, typer.Option("--newest", help="Use the site's newest good automatic backup.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Also drop the records made since the backup.")
    ] = False,
    keys_only: Annotated[
        bool, typer.Option("--keys-only", help="Recover lost keys, and change no records.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Restore a backup, keeping the site's later records and a copy of what was there."""
    from facedesk.core.backup import restore as restoring
    from facedesk.core.backup.portable import is_portable, recover_keys

    data = invocation(context).folders.data
    source = _chosen_backup(data, file, newest, needed=exact or keys_only)
    passphrase = ask_secret(tr("Passphrase"), PASSPHRASE) if source and is_portable(source) else ""
    if source and keys_only:
        with site(context, existing=True) as store:
            recover_keys(store, source, passphrase)
        emit(context, as_json, {"file": str(source)}, tr("The keys are back."))
        return
    plan = restoring.plan_exact(data, source, passphrase) if source and exact else None
    if plan:
        tell(plan.summary)
        # A script is not stopped: --exact says what it means, and the restore can be undone.
        make_sure(yes or not at_terminal(), tr("They stay in a backup that is made first."))
    with progress_bar(tr("Restoring")) as progress:
        done = restoring.restore(data, source, passphrase, progress=progress, exact=plan)
    record = {
        "file": source and str(source),
        "people": done.people,
        "replaced": done.replaced and str(done.replaced),
        "erased_again": done.erased_again,
        "salvaged": done.salvaged,
        "kept": done.kept,
        "dropped": plan.dropped if plan else {},
        "lost": done.lost,
    }
    emit(context, as_json, record, done.summary)
    if as_json or invocation(context).as_json:
        for loss in done.losses:
            tell(loss)
    _end_with(done.warnings)


@backups.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the automatic backups, newest first."""
    from facedesk.core.backup.local import list_backups
    from facedesk.core.site.opening import check_site

    check_site(data := invocation(context).folders.data)
    for it in list_backups(data):
        record = {"file": str(it.path), "kind": it.kind, "time": it.time.isoformat()}
        line = f"{show_moment(it.time.astimezone())}  {it.path}"
        emit(context, as_json, record | {"bytes": it.size}, line)


@backups.command("second-place")
def second_place(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(help="A USB disk or a network folder.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop making backups there.")] = False,
    now: Annotated[bool, typer.Option("--now", help="Make a backup there at once.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or choose the folder that gets a portable backup on each day that the window runs."""
    from facedesk.core.backup import second
    from facedesk.core.site.second_place import second_place as chosen

    warnings, time = [], datetime.now(UTC)
    with site(context, existing=True) as store:
        if off:
            second.stop_second_place(store, time)
        elif folder:
            passphrase = ask_secret(tr("Passphrase"), PASSPHRASE, twice=True)
            warnings = second.choose_second_place(store, folder, passphrase, time)
        elif now:
            warnings = second.back_up_to_second_place(store, time)
        warnings += filter(None, [second.overdue(store, time)])
        place = chosen(store)
    if place:
        saved = show_moment(place.saved.astimezone())
        text = tr("{folder}, last saved on {time}").format(folder=place.folder, time=saved)
        emit(
            context, as_json, {"folder": str(place.folder), "saved": place.saved.isoformat()}, text
        )
    elif now:
        raise UserError(tr("No second place is chosen."))
    else:
        emit(context, as_json, {"folder": None, "saved": None}, tr("No second place is chosen."))
    _end_with(warnings)


def _chosen_backup(data: Path, file: Path | None, newest: bool, *, needed: bool) -> Path | None:
    from facedesk.core.backup.local import newest_good_backup
    from facedesk.core.backup.second import newest_in
    from facedesk.core.site.opening import has_site

    if newest == (file is not None):
        raise UserError(tr("Give either the FILE to restore or --newest."))
    if file is not None:
        return newest_in(file) if file.is_dir() else file
    found = newest_good_backup(data)
    if not found and (needed or not has_site(data)):
        raise UserError(tr("There is no good automatic backup in {}.").format(data))
    return found.path if found else None


def _end_with(warnings: Sequence[str]) -> None:
    for warning in warnings:
        tell(warning)
    if warnings:
        raise typer.Exit(1)
