"""The smoke test's office work: a pay period, backups, the network's libraries and languages."""

import socket
from typing import Final

from smoke_desk import Desk, expect

_SECRET: Final = {"FACEDESK_PASSPHRASE": "correct horse battery staple"}
_MAY: Final = ("--from", "2025-05-01", "--to", "2025-05-31")


def prove(desk: Desk, person_id: str) -> None:
    _pay(desk, person_id)
    desk.command("backup", "site.backup", **_SECRET)
    desk.command("--data", "second", "restore", "site.backup", **_SECRET)
    restored = desk.records("--data", "second", "timesheet", *_MAY)
    expect(restored == desk.records("timesheet", *_MAY), f"a restore gave {restored}")
    _reach_out(desk)
    _speak_spanish(desk)


def _pay(desk: Desk, person_id: str) -> None:
    rows = [f"{person_id},2025-05-05 {time}" for time in ("08:00,in", "18:00,out")]
    (desk.visitor.home / "clock.csv").write_text("\n".join(["id,time,direction", *rows]), "utf-8")
    desk.command("punches", "import", "clock.csv")
    expect(bool(desk.records("imports", "list")), "no import is listed")
    desk.command("config", "set", "daily_overtime_hours", "8", "--from", "2025-05-01")
    holidays = desk.command("holidays", "import", "DE-BE", "2025")
    expect(bool(holidays), "no holidays were imported")
    day = ("--from", "2025-05-06", "--to", "2025-05-06")
    desk.command("leave", "add", person_id, *day, "--kind", "sick", "--hours", "4")
    (row,) = (row for row in desk.records("timesheet", *_MAY) if row["person"] == person_id)
    expect((row["regular"], row["overtime"], row["leave"]) == (8, 2, 4), f"May gave {row}")
    desk.command("period", "close", *_MAY, "--yes")


def _reach_out(desk: Desk) -> None:
    """A port that is ours and does not listen refuses, once each library has loaded."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        hub = desk.refusal("site", "share", f"postgresql://desk@{place}/hub", **_SECRET)
        camera = desk.refusal("replay", f"https://{place}/video")
    expect("cannot be reached" in hub, f"a missing hub gave: {hub}")
    expect("does not answer" in camera, f"a missing camera gave: {camera}")


def _speak_spanish(desk: Desk) -> None:
    mistake = ("verify", "nobody", "clock.csv")
    english = desk.refusal(*mistake)
    desk.command("config", "set", "language", "es")
    expect(desk.refusal(*mistake) != english, f"in Spanish it says: {english}")
    desk.command("timesheet", *_MAY, "--output", "may.pdf")
    desk.command("config", "set", "language", "en")
