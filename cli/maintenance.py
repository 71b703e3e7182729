"""Looking after a site: checks, and the ways back from a lost key or PIN."""

from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, site, tell
from facedesk.cli.questions import Yes, ask_secret, make_sure
from facedesk.core.system.language import tr

commands = typer.Typer()
reset = typer.Typer(help="Get past a forgotten admin PIN or a lost key.", no_args_is_help=True)
commands.add_typer(reset, name="reset")


@commands.command()
def doctor(context: typer.Context, as_json: AsJson = False) -> None:
    """Check the data, keys, audit log, backups, models, cameras and display."""
    from dataclasses import asdict

    from facedesk.core.health.doctor import examine_all

    options, all_well = invocation(context), True
    for finding in examine_all(options.folders, options.screen.check_display):
        verdict = tr("ok") if finding.ok else tr("PROBLEM")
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

    pin = ask_secret(tr("New admin PIN"), "FACEDESK_ADMIN_PIN", twice=True)
    with site(context) as store:
        set_admin_pin(store, pin, forgotten=True, name=name)
    tell(tr("The admin PIN is changed."))


@reset.command("faces")
def reset_faces(
    context: typer.Context,
    yes: Yes = False,
    vouched: Annotated[
        bool, typer.Option("--key-is-gone", help="Also if no keyring answers to confirm it.")
    ] = False,
) -> None:
    """When the face key is lost for good: erase all faces, so that people can enroll again."""
    from facedesk.core.privacy.erasure import erase_all_faces

    make_sure(yes, tr("Erase every face for good? People, PINs and time records are kept."))
    with site(context) as store:
        tell(tr("Faces erased: {}.").format(erase_all_faces(store, vouched=vouched)))


@reset.command("pins")
def reset_all_pins(context: typer.Context, yes: Yes = False) -> None:
    """When the PIN key is lost for good: remove all PINs and badges, so that new ones work."""
    from facedesk.core.people.pins import reset_pins

    make_sure(yes, tr("Remove every PIN and badge, and the admin PIN?"))
    with site(context) as store:
        reset_pins(store)
    tell(tr("All PINs and badges are removed. Set an admin PIN first: facedesk reset admin-pin"))


@reset.command("audit-seal")
def reset_audit_seal(context: typer.Context) -> None:
    """Accept an audit log that no longer matches its seal. The log itself records this."""
    from facedesk.core.site.audit import renew_seal

    with site(context) as store:
        renew_seal(store)
    tell(tr("The audit log is sealed again."))


@reset.command("lost-records")
def reset_lost_records(context: typer.Context) -> None:
    """Stop reporting records that the database has lost. The audit log keeps the loss."""
    from facedesk.core.site.losses import accept_loss

    with site(context, existing=True) as store:
        accept_loss(store)
    tell(tr("The loss is accepted."))
