"""The roster and the configuration, under a real engine."""

import tomllib
from contextlib import closing

import psutil
import pytest

from orcui.cli.submit import commander_for
from orcui.client.reader import StoreReader
from orcui.host.paths import locate
from orcui.model import command
from tests.cli.shell import REPORTS, TASK, facts

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def roster_of(crew):
    (path,) = crew.box.home.rglob("roster.toml")
    return path


def process_of(crew, name):
    return psutil.Process(crew.agent(name).process.pid)


def test_a_worker_is_added_reset_demoted_promoted_and_removed(crew):
    (role := crew.box.project / "db.md").write_text("You own the schema.")
    crew.stand_in("ann", env={"PROXY_KEY": "hunter2-hunter2"})
    crew.start()
    crew.orcui("spawn", "db", "--permanent", "db.md")
    crew.orcui("reload")
    crew.orcui("reset", "db")
    assert process_of(crew, "db").environ()["PROXY_KEY"] == "hunter2-hunter2"
    assert "hunter2" not in roster_of(crew).read_text()

    crew.orcui("demote", "ann")
    crew.until(lambda: "[agents.ann]" in roster_of(crew).read_text(), "the demotion is saved")
    crew.config["agents"]["ann"]["permanent"] = True
    crew.save()
    for words in ("reload", "doctor"):
        assert f"{roster_of(crew)}, overrides permanent of ann" in crew.orcui(words, check=False).stdout
    crew.orcui("promote", "ann")

    crew.orcui("demote", "db")
    crew.orcui("kill", "db")
    role.unlink()
    assert "db.md" in crew.orcui("reload").stdout
    crew.orcui("remove", "db")
    crew.until(lambda: not tomllib.loads(roster_of(crew).read_text())["agents"], "the roster is empty")
    assert crew.orcui("reload").stdout == "Read the configuration.\n"
    assert [(each["name"], each["permanent"]) for each in crew.status()["agents"]] == [("ann", True)]


def test_a_missing_role_file_is_refused_and_an_edit_reaches_the_next_task(crew, inside):
    (role := crew.box.project / "ann.md").write_text("Use tabs.")
    crew.stand_in("ann", REPORTS, role_context="ann.md")
    crew.start()
    reply = commander_for(locate()).submit(command.Spawn("db", permanent="db.md"))
    assert (reply.ok, "db.md is missing" in reply.text, list(crew.state.agents)) == (False, True, ["ann"])

    role.write_text("Use spaces.")
    crew.until(lambda: crew.agent("ann").lifecycle.role_file == "changed", "the edit is seen")
    assert "role file changed" in crew.orcui("status").stdout
    crew.orcui("assign", "Indent", "ann")
    crew.until(lambda: crew.prompts("ann"), "it has the task")
    (given,) = crew.paths.state.glob("agents/*/role.md")
    assert given.read_text().endswith("Use spaces.")
    assert (crew.agent("ann").generation, crew.agent("ann").lifecycle.role_file) == (2, "same")


def test_a_note_stays_until_it_is_read_and_shows_with_its_task_and_in_the_report(crew):
    turn = [
        {"run": "orcui note 'Mind the cents'"},
        {"run": "orcui send human 'Prices are in cents'"},
        "[DONE] {task}: ok",
    ]
    (crew.box.project / "ann.md").write_text("Use tabs.")
    crew.stand_in("ann", {"on": [{"match": TASK, "turns": [turn]}]}, role_context="ann.md")
    crew.start()
    crew.orcui("assign", "Price", "ann")
    crew.until_task("t1", "done")
    assert crew.orcui("status", "--line").stdout.startswith("orcui: 1 unread note, ")
    for words in ("inbox", "inbox --unread", "task show t1", "report"):
        shown = crew.orcui(*words.split()).stdout
        assert "Prices are in cents" in shown and "unread" in shown, words

    assert "Prices are in cents" in crew.orcui("inbox", "--read").stdout
    assert crew.status()["health"] == {"level": "clear", "phrases": [], "unread": 0}
    for notes in (facts(crew, "inbox"), facts(crew, "task", "show", "t1")["notes"], facts(crew, "report")["notes"]):
        assert [(each["text"], each["task"], each["unread"]) for each in notes] == [
            ("Prices are in cents", "t1", False)
        ]
    with closing(StoreReader(crew.paths)) as reader:
        profile = reader.profile("ann")
    assert (profile.role_text, [note.text for note in profile.notes]) == ("Use tabs.", ["Mind the cents"])


def test_a_new_socket_is_said_to_wait_and_then_applies(crew):
    crew.stand_in("ann")
    crew.start()
    crew.save(tmux={"socket": (other := str(crew.box.root / "other"))})
    try:
        for words in ("reload", "doctor"):
            assert "socket applies when orcui next starts with no agent" in crew.orcui(words, check=False).stdout
        crew.orcui("down")
        crew.engine.wait(30)
        crew.start()
        assert crew.box.run("tmux", "-S", other, "list-windows", "-a", "-F", "#W").stdout == "ann\n"
        assert crew.orcui("reload").stdout == "Read the configuration.\n"
    finally:
        crew.box.run("tmux", "-S", other, "kill-server", check=False)


def test_two_projects_of_one_name_get_a_session_each(crew):
    crew.stand_in("ann")
    crew.save()
    for parent in "ab":
        (folder := crew.box.root / parent / "shop").mkdir(parents=True)
        (folder / "orcui.toml").write_text((crew.box.project / "orcui.toml").read_text())
        crew.orcui("spawn", "ann", cwd=folder)
    assert crew.box.tmux("list-windows", "-a", "-F", "#S #W").splitlines() == ["orcui-shop ann", "orcui-shop-2 ann"]
