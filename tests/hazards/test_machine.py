"""The user's machine is not the developer's."""

import json
import shlex
import shutil
import sys

import psutil
import pytest

from orcui.model.command import Assign, Down, Reset
from tests.support.trials import actions, copies, give, is_alive, send, until_generation, users_pane

pytestmark = pytest.mark.tmux
slow = pytest.mark.slow
TMUX_CONF = """set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g mouse on
"""
REPORTS = {"on": [{"match": r"TASK\] (t\d+)", "turns": [{"run": "orcui task done {1} Painted", "reply": "Done."}]}]}


def team(crew, **spec):
    crew.stand_in("w1", REPORTS, **spec)
    crew.stand_in("w2")


def prove(crew):
    """A task goes out and its report comes back; text keeps its accents; a reset and a shutdown work."""
    give(crew, Assign("Paint the café ✓", "w1"))
    crew.until_task(list(crew.state.tasks)[-1], "done")
    assert copies(crew, "w1", "Paint the café ✓") == 1
    assert give(crew, Reset("w2")).ok
    assert send(crew, "w2", "Count the apples") == "delivered"
    assert [kind for kind, *_ in actions(crew)] == ["reset"]
    pids = [agent.process.pid for agent in crew.state.agents.values()]
    assert give(crew, Down()).ok
    assert not any(map(is_alive, pids))


def environment(crew, name):
    return psutil.Process(crew.agent(name).process.pid).environ()


def test_tmux_options_an_awkward_path_no_locale_and_a_bare_path(crew):
    box = crew.box
    box.project = box.root / "my café #1 #(touch ran)"
    box.project.mkdir()
    (box.home / ".tmux.conf").write_text(TMUX_CONF)
    del box.env["LANG"]
    users_pane(crew, "mine", "sleep", "600")
    box.tmux("set", "-g", "window-size", "manual")
    before = box.tmux("show", "-g") + box.tmux("show", "-gw")
    team(crew, env={"PATH": "/usr/bin:/bin"})
    crew.start()

    assert psutil.Process(crew.agent("w1").process.pid).cwd() == str(box.project)
    prove(crew)
    assert box.tmux("show", "-g") + box.tmux("show", "-gw") == before
    assert not list(box.root.rglob("ran"))


@slow
def test_window_size_manual_in_the_config_of_a_server_that_orcui_starts(crew):
    (crew.box.home / ".tmux.conf").write_text(TMUX_CONF + "set -g window-size manual\n")
    team(crew)
    crew.start()
    assert crew.box.tmux("show", "-gwv", "window-size") == "manual\n"
    prove(crew)


@slow
@pytest.mark.parametrize(
    ("shell", "rc", "waits"), [("zsh", ".zshenv", "read -k 1"), ("fish", ".config/fish/config.fish", "read -n 1")]
)
def test_another_default_shell_whose_rc_file_waits_for_a_key(crew, shell, rc, waits):
    box = crew.box
    box.env["SHELL"] = shutil.which(shell)
    (box.home / rc).parent.mkdir(parents=True, exist_ok=True)
    (box.home / rc).write_text(f"{waits}\n")
    (box.home / ".tmux.conf").write_text(f"set -g default-command {shell}\nset -g destroy-unattached on\n")
    team(crew)
    crew.start()
    prove(crew)


@slow
@pytest.mark.parametrize("server", ["the same", "another"])
def test_orcui_itself_runs_inside_tmux(crew, server):
    box = crew.box
    team(crew)
    home = box.socket if server == "the same" else box.root / "other.sock"
    if server == "the same":
        del crew.config["tmux"]
    crew.save()
    run = f"{shlex.quote(sys.executable)} -P -m orcui run; exec cat"
    box.run("tmux", "-S", home, "new-session", "-d", "-s", "mine", "-c", box.project, run)
    crew.until(lambda: crew.paths and len(crew.state.agents) == 2, "the engine runs")
    for name in ("w1", "w2"):
        until_generation(crew, name, 1)

    seen = environment(crew, "w1")
    assert (seen["TMUX"].split(",")[0], seen["TMUX_PANE"]) == (str(box.socket), crew.agent("w1").pane)
    prove(crew)
    assert box.run("tmux", "-S", home, "list-panes", "-a", "-F", "#S").stdout == "mine\n"


@slow
def test_a_server_that_was_started_long_ago_lends_the_agents_none_of_its_environment(crew):
    box = crew.box
    stale = {"ANTHROPIC_API_KEY": "old-dummy-key", "STALE": "yes", "PYTHONHOME": "/nowhere", "LANG": "C"}
    box.tmux("new-session", "-d", "-s", "mine", "sleep", "600", env=stale)
    box.tmux("set-environment", "-g", "PATH", "/usr/bin:/bin")
    box.env["ANTHROPIC_API_KEY"] = "new-dummy-key"
    team(crew)
    crew.start()

    seen = environment(crew, "w1")
    assert [seen.get(key) for key in stale] == ["new-dummy-key", None, None, "C.UTF-8"]
    prove(crew)


@slow
@pytest.mark.parametrize("left", ["a stale socket", "no socket folder"])
def test_after_a_reboot_the_team_resumes_its_work(crew, left):
    box = crew.box
    box.socket = box.root / "sockets" / "tmux.sock"
    crew.config["tmux"]["socket"] = str(box.socket)
    crew.stand_in("w1", REPORTS | {"generations": {"1": {"on": [{"turns": [{"until": "never"}]}]}}})
    crew.start()
    give(crew, Assign("Paint the fence", "w1"))
    crew.until_task("t1", "in_progress")
    crew.stop(kill=True)
    everything = box.processes()
    for process in everything:
        process.suspend()
    for process in everything:
        process.kill()
    crew.until(lambda: not any(is_alive(each.pid) for each in everything), "the machine is off")
    if left == "no socket folder":
        shutil.rmtree(box.socket.parent)

    assert json.loads(crew.orcui("status", "--json").stdout)["engine"]["running"] is False
    crew.start(ready=False)
    crew.until_task("t1", "done")
    first, second = crew.recorded("w1", "launches")
    assert first["conversation"] == second["conversation"]
