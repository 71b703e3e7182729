"""Looking after a site: backups, checks, and the ways back from a lost key or PIN."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Final

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.cli.questions import Yes, ask_secret, make_sure
from facedesk.core.system.errors import UserError

commands = typer.Typer()
reset = typer.Typer(help="Get past a forgotten admin PIN or a lost key.", no_args_is_help=True)
commands.add_typer(reset, name="reset")

PASSPHRASE: Final = "FACEDESK_PASSPHRASE"


@commands.command()
def backup(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    """Save the whole site as one file, locked with a passphrase (or FACEDESK_PASSPHRASE)."""
    from facedesk.core.backup.portable import write_portable

    passphrase = ask_secret("passphrase", PASSPHRASE, twice=True)
    with site(context) as store, progress_bar("Backing up") as progress:
        warnings = write_portable(store, file, passphrase, progress=progress)
    record = {"file": str(file), "bytes": file.stat().st_size}
    emit(context, as_json, record, f"Saved {file}. It cannot be restored without the passphrase.")
    _end_with(warnings)


@commands.command()
def restore(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="A portable or automatic backup.")] = None,
    newest: Annotated[
        bool, typer.Option("--newest", help="Use the site's newest good automatic backup.")
    ] = False,
    keys_only: Annotated[
        bool, typer.Option("--keys-only", help="Recover lost keys, and change no records.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Replace the site with a backup, having saved what it replaces."""
    from facedesk.core.backup.portable import is_portable, recover_keys
    from facedesk.core.backup.restore import restore as restore_site

    data = invocation(context).folders.data
    source = _chosen_backup(data, file, newest)
    passphrase = ask_secret("passphrase", PASSPHRASE) if is_portable(source) else ""
    if keys_only:
        with site(context) as store:
            recover_keys(store, source, passphrase)
        emit(context, as_json, {"file": str(source)}, "The keys are back.")
        return
    with progress_bar("Restoring") as progress:
        restored = restore_site(data, source, passphrase, progress=progress)
    record = {
        "file": str(source),
        "people": restored.people,
        "replaced": str(restored.replaced),
        "erased_again": restored.erased_again,
        "salvaged": restored.salvaged,
    }
    emit(context, as_json, record, restored.summary)
    _end_with(restored.warnings)


@commands.command()
def doctor(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the data, keys, audit log, backups, models, cameras and display."""
    from dataclasses import asdict

    from facedesk.core.health.doctor import examine_all

    options, all_well = invocation(context), True
    for finding in examine_all(options.folders, options.screen.check_display):
        verdict = "ok" if finding.ok else "PROBLEM"
        emit(context, as_json, asdict(finding), f"{verdict:<8} {finding.check:<9} {finding.detail}")
        all_well &= finding.ok
    raise typer.Exit(0 if all_well else 1)


@reset.command("admin-pin")
def reset_admin_pin(
    context: typer.Context,
    name: Annotated[str, typer.Option(help="The operator. By default, the first admin.")] = "",
) -> None:
    """Set a new admin PIN (asked for, or FACEDESK_ADMIN_PIN). The audit log shows it."""
    from facedesk.core.people.operators import set_admin_pin

    pin = ask_secret("new admin PIN", "FACEDESK_ADMIN_PIN", twice=True)
    with site(context) as store:
        set_admin_pin(store, pin, forgotten=True, name=name)
    tell("The admin PIN is changed.")


@reset.command("faces")
def reset_faces(context: typer.Context, yes: Yes = False) -> None:
    """When the face key is lost for good: erase all faces, so that people can enroll again."""
    from facedesk.core.privacy.erasure import erase_all_faces

    make_sure(yes, "Erase every face for good? People, PINs and time records are kept.")
    with site(context) as store:
        tell(f"Faces erased: {erase_all_faces(store)}.")


@reset.command("pins")
def reset_all_pins(context: typer.Context, yes: Yes = False) -> None:
    """When the PIN key is lost for good: remove all PINs and badges, so that new ones work."""
    from facedesk.core.people.pins import reset_pins

    make_sure(yes, "Remove every PIN and badge, and the admin PIN?")
    with site(context) as store:
        reset_pins(store)
    tell("All PINs and badges are removed. Set an admin PIN first: facedesk reset admin-pin")


@reset.command("audit-seal")
def reset_audit_seal(context: typer.Context) -> None:
    """Accept an audit log that no longer matches its seal. The log itself records this."""
    from facedesk.core.site.audit import renew_seal

    with site(context) as store:
        renew_seal(store)
    tell("The audit log is sealed again.")


def _chosen_backup(data: Path, file: Path | None, newest: bool) -> Path:
    from facedesk.core.backup.damage import newest_good_backup

    if newest == (file is not None):
        raise UserError("Give either the FILE to restore or --newest.")
    if file is not None:
        return file
    if found := newest_good_backup(data):
        return found.path
    raise UserError(f"There is no good automatic backup in {data}.")


def _end_with(warnings: Sequence[str]) -> None:
    for warning in warnings:
        tell(warning)
    if warnings:
        raise typer.Exit(1)
