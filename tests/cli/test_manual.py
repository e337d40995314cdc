"""Each command and option that the manual names exists."""

import re

import pytest
import typer

from orcui.cli.parser import build
from tests.support.sandbox import REPO

PAGES = [REPO / "README.md", REPO / "CONTRIBUTING.md", *sorted((REPO / "docs").glob("*.md"))]


def commands_in(page):
    text = page.read_text()
    blocks = "".join(re.findall(r"(?ms)^```(?:sh|console)\n(.*?)^```", text))
    return [*re.findall(r"`orcui ([^`]*)`", text), *re.findall(r"(?m)^(?:\$ )?orcui ([^#\n]*)", blocks)]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_its_commands_and_their_options_exist(page):
    for line in commands_in(page):
        words = line.split()
        command = typer.main.get_command(build(words[0]))
        while words and hasattr(command, "commands") and re.fullmatch("[a-z]+", words[0]):
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
        assert set(re.findall(r"--[a-z-]+", line)) <= known, line
