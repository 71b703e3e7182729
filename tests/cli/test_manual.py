import re
import shlex

import pytest
from typer.main import get_command

from facedesk.cli.app import app
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(command, words=()):
    if not hasattr(command, "commands"):
        return {" ".join(words): command}
    below = [commands(child, (*words, name)) for name, child in command.commands.items()]
    return {name: leaf for found in below for name, leaf in found.items()}


def options(command):
    flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
    return {flag for flag in flags if flag.startswith("-")}


COMMANDS = commands(get_command(app))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_shows_each_command_with_exactly_its_options(name):
    usages = re.findall(rf"`{name}(?: [^`]*)?`", (ROOT / "docs/command-line.md").read_text())
    assert usages
    shown = set(re.findall(r"--[a-z-]+", " ".join(usages)))
    real = {flag for flag in options(COMMANDS[name]) if flag.startswith("--")} - {"--json"}
    if name == "train":
        lab = (ROOT / "docs/lab.md").read_text()
        shown = {flag for flag in real if flag in lab or flag == "--adopt"}
    assert shown == real


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_names_a_real_command_and_real_options(page):
    for example in re.findall(r"(?:^|`)facedesk ([a-z][^`#\n]*)", page.read_text(), re.MULTILINE):
        (name,) = [name for name in COMMANDS if f"{example} ".startswith(f"{name} ")]
        flags = {word.strip("[]") for word in shlex.split(example) if re.match(r"\[?-+\w", word)}
        assert flags <= options(COMMANDS[name]), example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
