"""An agent that the user started at a shell, in a project with no orcui.toml."""

import os
import signal

import pytest

from orcui.demo import standin
from orcui.host.tmux import Tmux
from orcui.model.command import Assign, Compact, Down, Kill, Release, Reset
from tests.cli.shell import facts
from tests.support.trials import (
    actions,
    agent_in_shell,
    attention,
    copies,
    drained,
    give,
    is_alive,
    outlast,
    play,
    send,
    until_generation,
    until_shown,
    users_agent,
    users_pane,
)

pytestmark = pytest.mark.tmux
slow = pytest.mark.slow


@pytest.fixture
def crew(crew):
    """With no config, orcui uses the default server, which the sandbox keeps in its own folder."""
    box = crew.box
    box.socket = box.root / f"tmux-{os.getuid()}" / "default"
    box.socket.parent.mkdir(mode=0o700)
    crew.save = lambda **_: None
    return crew


def options(crew, pane):
    return [crew.box.tmux("show", *scope) for scope in (["-p", "-t", pane], ["-w", "-t", pane], ["-t", pane], ["-g"])]


def assert_shell_got_nothing(crew, pane):
    """A byte that was waiting in its terminal would spoil this command."""
    proof = crew.box.root / f"proof{pane[1:]}"
    crew.box.tmux("send-keys", "-t", pane, f"touch {proof}", "Enter")
    crew.until(proof.exists, "the shell runs a command")
    assert "orcui m" not in crew.box.tmux("capture-pane", "-p", "-t", pane)


def test_a_pane_is_adopted_messaged_and_released_as_it_was(crew):
    panes = {"shelled": agent_in_shell(crew, "shelled"), "direct": users_agent(crew, "direct")}
    crew.box.tmux("set", "-p", "-t", panes["direct"], "remain-on-exit", "off")
    before = {name: options(crew, pane) for name, pane in panes.items()}
    crew.start()
    crew.until(lambda: {each.pane for each in crew.state.meta.found} == set(panes.values()), "both are found")
    assert crew.bytes("shelled") == crew.bytes("direct") == b""

    for name, pane in panes.items():
        crew.orcui("adopt", pane, "--name", name)
        assert crew.orcui("send", name, "Count the apples").stdout.startswith("delivered")
        assert give(crew, Release(name)).ok
        assert options(crew, pane) == before[name]
        assert copies(crew, name, "Count the apples") == 1
        assert is_alive(crew.recorded(name, "launches")[0]["pid"])
    assert not list(crew.box.project.iterdir())


@slow
def test_a_session_is_adopted_as_a_team_and_outlives_down(crew):
    done = {"on": [{"match": r"TASK\] (t\d+)", "turns": ["[DONE] {1}: Painted."]}]}
    agent_in_shell(crew, "pm", "api")
    agent_in_shell(crew, "painter", "api", done)
    shell = users_pane(crew, "api", "bash", "--norc")
    other = agent_in_shell(crew, "other", "api-prod")
    crew.start()
    crew.orcui("adopt", "api")

    agents = crew.state.agents.values()
    assert {(each.name, each.spec.role, each.spec.team) for each in agents} == {
        ("pm", "pm", "api"),
        ("painter", "worker", "api"),
    }
    give(crew, Assign("Paint the fence", "painter"))
    crew.until_task("t1", "done")
    drained(crew)
    give(crew, Assign("Mow the lawn", "painter"))
    crew.until(
        lambda: crew.state.agents["pm"].conversation.finished_turns and crew.agent("pm").state == "idle", "the PM rests"
    )
    assert give(crew, Compact("pm")).ok
    crew.until(lambda: "painter" in crew.prompts("pm")[-1].partition("compacted")[2], "it is told its team again")
    assert give(crew, Down()).ok
    assert all(is_alive(each.process.pid) for each in agents)
    assert crew.bytes("other") == b""
    assert crew.box.tmux("show", "-p", "-t", other) == ""
    assert_shell_got_nothing(crew, shell)


@slow
def test_the_shell_behind_a_dead_agent_gets_no_byte(crew):
    """The dead agent's screen and title remain."""
    pane = agent_in_shell(crew, "w1")
    crew.start()
    crew.orcui("adopt", pane, "--name", "w1")
    crew.orcui("pause")
    play(crew, "w1", {"crash": 1})
    crew.until(lambda: not is_alive(crew.recorded("w1", "launches")[0]["pid"]), "it dies")

    assert send(crew, "w1", "Count the apples") == "held"
    crew.until_state("w1", "exited")
    assert "❯" in crew.screen("w1")
    outlast(crew, 2)
    assert_shell_got_nothing(crew, pane)


@slow
def test_a_suspended_agent_is_left_alone_and_its_shell_gets_no_byte(crew):
    pane = agent_in_shell(crew, "w1")
    crew.start()
    crew.orcui("adopt", pane, "--name", "w1")
    crew.until_state("w1", "idle")
    os.kill(crew.agent("w1").process.pid, signal.SIGSTOP)
    until_shown(crew, pane, "Stopped")

    assert send(crew, "w1", "Count the apples") == "held"
    outlast(crew, 2)
    assert_shell_got_nothing(crew, pane)
    assert not actions(crew)


@slow
@pytest.mark.parametrize("shell", [("bash", "--norc"), ("zsh", "-f"), ("fish", "--no-config")], ids=lambda s: s[0])
def test_a_crash_resumes_a_reset_starts_afresh_and_a_clean_exit_leaves_the_shell(crew, shell):
    pane = agent_in_shell(crew, "w1", shell=shell)
    before = options(crew, pane)
    crew.start()
    crew.orcui("adopt", pane, "--name", "w1")
    crew.until_state("w1", "idle")
    send(crew, "w1", "Count the apples")
    os.kill(crew.agent("w1").process.pid, signal.SIGKILL)
    until_generation(crew, "w1", 2)
    assert give(crew, Reset("w1")).ok
    drained(crew)

    first, resumed, fresh = (each["conversation"] for each in crew.recorded("w1", "launches"))
    assert first == resumed != fresh
    assert crew.agent("w1").pane == pane

    crew.box.tmux("send-keys", "-t", pane, "/exit", "Enter")
    crew.until_state("w1", "stopped")
    outlast(crew, 1)
    assert len(crew.recorded("w1", "launches")) == 3
    assert not attention(crew)
    assert crew.box.tmux("display", "-p", "-t", pane, "#{pane_current_command}").strip() == shell[0]
    assert_shell_got_nothing(crew, pane)
    assert give(crew, Release("w1")).ok
    assert options(crew, pane) == before


@slow
def test_what_the_user_runs_in_the_shell_is_not_ended_by_a_restart_or_a_kill(crew):
    panes = {name: agent_in_shell(crew, name) for name in ("crashed", "killed")}
    crew.start()
    crew.orcui("adopt", "mine")
    crew.stop()
    os.kill(crew.agent("crashed").process.pid, signal.SIGKILL)
    until_shown(crew, panes["crashed"], "Killed")
    pid_file = crew.box.root / "editor.pid"
    crew.box.tmux("send-keys", "-t", panes["crashed"], f"sh -c 'echo $$ > {pid_file}; exec cat'", "Enter")
    editor = int(crew.until(lambda: pid_file.exists() and pid_file.read_text(), "the user's program runs"))
    crew.start(ready=False)
    crew.until(lambda: "cat" in attention(crew, "crashed").get("failed", ""), "the human is told")
    assert is_alive(editor)

    assert give(crew, Kill("killed")).ok
    assert not is_alive(crew.recorded("killed", "launches")[0]["pid"])
    assert_shell_got_nothing(crew, panes["killed"])


@slow
def test_a_window_that_an_engine_opened_before_it_died_is_not_taken_for_the_users_work(crew):
    pane = agent_in_shell(crew, "w1")
    crew.start()
    crew.orcui("adopt", pane, "--name", "w1")
    opened = Tmux(str(crew.box.socket)).open_window("spare", "w1", "not yet").id
    crew.box.tmux("kill-pane", "-t", pane)
    crew.until_state("w1", "stopped")
    crew.box.tmux("set", "-p", "-t", opened, "@orcui", crew.state.tag(crew.agent("w1")))

    crew.orcui("spawn", "w1")
    assert (crew.agent("w1").pane, crew.agent("w1").generation) == (opened, 2)


def test_agents_in_two_repositories_are_named_for_their_folders_and_found_from_either(crew):
    box, other = crew.box, crew.box.root / "api"
    other.mkdir()
    crew.start()
    for folder in (box.project, other):
        box.git("init", "-q", cwd=folder)
        argv = standin.command(crew.script(folder.name))
        pane = box.tmux("new-session", "-dP", "-F", "#D", "-c", folder, *argv).strip()
        until_shown(crew, pane, "❯")
        crew.orcui("adopt", pane)
    assert list(crew.state.agents) == ["shop", "api"]
    assert [each["name"] for each in facts(box, "status", cwd=other)["agents"]] == ["shop", "api"]
    assert box.orcui("send", "api", "Count the apples", cwd=other).stdout.startswith("delivered")
    box.orcui("release", "api", cwd=other)
    assert not facts(box, "status", cwd=other)["agents"]
