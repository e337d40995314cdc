"""The commands that orcui names when the roster is changed, or overrides orcui.toml."""

import pytest

from orcui.config.loader import load_config
from orcui.config.roster import save_roster
from orcui.host.paths import locate
from orcui.model import command, effect
from tests.remedies.printed import covers
from tests.rules.table import SOLO, Table, config


@covers("commands/roster.remove: orcui kill {}")
@pytest.mark.parametrize("role_file", [None, "db.md"])
def test_a_running_worker_is_stopped_and_then_removed(prompt, role_file):
    table = Table(SOLO)
    table.must(command.Spawn("db", permanent=role_file))
    prompt.follow(table, prompt.refusal(table, "orcui remove db"))
    prompt.run(table, "orcui remove db")
    assert list(table.state.agents) == ["ann"]


@covers("commands/roster.remove: orcui release {}")
def test_an_adopted_agent_is_released_instead(prompt):
    table = Table(SOLO)
    table.adopt("mine")
    prompt.follow(table, prompt.refusal(table, "orcui remove mine"))
    assert list(table.state.agents) == ["ann"]


@covers("commands/roster.remove: orcui reload")
def test_a_worker_of_orcui_toml_goes_with_its_table(prompt):
    table = Table({"ann": {}, "bob": {"permanent": False}})
    prompt.config = config(SOLO)
    prompt.follow(table, prompt.refusal(table, "orcui remove bob"))
    assert list(table.state.agents) == ["ann"]


@covers("config/loader._roster_warnings: orcui promote {}", "config/loader._roster_warnings: orcui demote {}")
@pytest.mark.parametrize("written", [True, False])
def test_an_override_by_the_roster_is_named_and_ended(prompt, written):
    paths = locate(None)
    paths.config.write_text(f"[agents.ann]\npermanent = {str(not written).lower()}")
    save_roster(paths, "ann", {"permanent": written})
    table = Table({}, start=False)
    table.answers[effect.SaveRoster] = lambda it: save_roster(paths, it.name, it.table)
    reply = table.must(command.Configure(load_config(paths), start=True))
    assert str(paths.roster) in reply.text
    prompt.follow(table, reply.text)
    config = load_config(paths)
    assert (config.warnings, config.settings.agents["ann"].permanent) == ([], not written)
    assert "ann" not in paths.roster.read_text()


@covers("commands/notes.read: orcui inbox", "cli/inbox.inbox: orcui inbox")
def test_the_inbox_gives_the_ids_of_the_notes(prompt):
    table = Table(SOLO)
    table.must(command.Send("human", "Prices are in cents"), by="ann")
    assert "Prices are in cents" in prompt.follow(table, table.do(command.ReadNotes(("n2",))).text)
    assert "Prices are in cents" in prompt.follow(table, prompt.refusal(table, "orcui inbox n2"))


@covers("cli/overview._status_lines: orcui inbox", "cli/inbox.inbox: orcui inbox --read")
def test_status_leads_to_an_unread_note_and_the_inbox_to_marking_it(prompt):
    table = Table(SOLO)
    table.add()
    table.must(command.Send("human", "Prices are in cents"), by="ann")
    table.finishes("ann")
    shown = prompt.follow(table, prompt.run(table, "orcui status").splitlines()[1])
    assert "Prices are in cents" in prompt.follow(table, shown)
    assert table.state.meta.notes == []


@covers("commands/configuration._at_next_start: orcui reset {}")
def test_a_reload_says_which_changes_wait_for_a_start(prompt):
    table = Table(SOLO)
    prompt.config = config({"ann": {"args": ["--model", "x"], "env": {"A": "b"}, "check": "true"}})
    said = prompt.run(table, "orcui reload")
    assert "ann gets its new args, env at its next start" in said
    prompt.follow(table, said)
    assert table.ran(effect.Start)[-1].target.spec.args == ["--model", "x"]
    assert prompt.run(table, "orcui reload") == "Read the configuration.\n"
