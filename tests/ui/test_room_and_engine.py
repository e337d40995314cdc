"""A real room beside a real engine: approving commands, taking over, refusals, and terminals that misbehave."""

import signal
from pathlib import Path

import psutil
import pytest

from tests.support.repository import write
from tests.support.sandbox import until
from tests.support.trials import is_alive
from tests.ui.pty import Pty
from tests.ui.terminal import DELETE, DOWN, ESCAPE, Terminal
from tests.ui.test_in_a_terminal import open_room, rooms_and_engines

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def until_another_engine(crew, last):
    return crew.until(lambda: (pulse := crew.state.pulse).supervising and pulse.pid != last and pulse.pid, "an engine")


def test_a_missing_role_file_keeps_the_form_and_a_pause_outlives_pausing_all(crew):
    room = open_room(crew)
    room.type("Sw2\t\t\t\t\t\troles/api.md\r")
    room.sees("Start a new agent", "w2", "roles/api.md", "role file")
    assert list(crew.state.agents) == ["w1"]
    (crew.box.project / "roles").mkdir()
    (crew.box.project / "roles/api.md").write_text("Mind the API.\n")
    room.type("\r")
    room.sees("w2", without="Start a new agent")
    crew.until_state("w2", "idle")
    assert crew.agent("w2").permanent

    room.type("pP")
    room.sees("PAUSED")
    room.type("P")
    crew.until(lambda: not crew.state.meta.paused)
    assert crew.agent("w1").paused
    room.sees(without="PAUSED")
    room.type("P")
    room.sees("PAUSED")
    room.type("p")
    crew.until(lambda: not crew.agent("w1").paused)
    assert crew.state.meta.paused


@pytest.mark.parametrize("promoted", [False, True])
def test_a_worker_is_removed_in_mid_task_and_its_work_is_kept(crew, promoted):
    write(crew.box.project, {"cart.py": "total = 1\n"})
    for command in ("init -q", "add -A", "commit -qm Start"):
        crew.box.git(*command.split())
    room = open_room(crew)
    room.type("pSw2\t\t\t\tFix the totals\t \r")
    crew.until(lambda: crew.state.tasks and crew.task("t1").status == "in_progress")
    write(Path(crew.agent("w2").folder), {"cart.py": "total = 2\n"})
    room.sees("w2", without="Start a new agent")
    room.type("G")
    if promoted:
        room.type(f"U{DOWN}\r")
        room.sees("★ w2")
    room.type(f"{DELETE}{DOWN}\r")
    room.sees("Removed w2")
    assert list(crew.state.agents) == ["w1"] and crew.task("t1").status == "pending"
    crew.until(lambda: crew.box.git("show", f"{crew.task('t1').branch}:cart.py") == "total = 2")


def test_no_key_runs_a_command_that_a_pull_brought_until_it_is_approved(crew):
    room = open_room(crew)
    room.type("L")
    room.sees("Read the configuration")
    crew.stand_in("pulled")
    crew.save()
    room.type("L")
    room.sees("Reload, with these commands?", "# pulled", "› Cancel")
    crew.save(check="touch unseen")
    room.type(DOWN + "\r")
    crew.until(lambda: crew.recorded("pulled", "launches"), "it is started")
    assert not crew.state.settings.check  # what was shown is what was approved

    crew.orcui("down")
    room.sees("NOT SUPERVISING", "Press E")
    room.type("P")
    room.sees("PAUSED")
    assert not crew.state.settings.check and not crew.state.pulse.supervising
    room.type(f"E{DOWN}\r")
    room.sees("Start these agents?", "touch unseen")
    room.type(DOWN + "\r")
    room.sees(without="NOT SUPERVISING")
    crew.until(lambda: crew.state.settings.check == "touch unseen" and crew.state.pulse.supervising)


def test_a_room_takes_over_from_a_killed_engine_and_a_watcher_does_not(crew):
    crew.stand_in("w1")
    crew.start()
    agent, watcher, room = crew.agent("w1").process, Terminal(crew.box, "watch"), Terminal(crew.box)
    room.sees("w1", "idle")
    watcher.sees("w1", "idle")
    crew.stop(kill=True)
    successor = until_another_engine(crew, crew.engine.pid)
    assert "watch" not in psutil.Process(successor).cmdline()
    room.type("sstill there?\r")
    crew.until(lambda: any("still there?" in each for each in crew.prompts("w1")))
    crew.until(lambda: crew.events("notify"), "the human is told")
    assert crew.agent("w1").process == agent

    psutil.Process(successor).kill()
    watcher.sees("NOT SUPERVISING")
    watcher.type("E")
    watcher.catch_up()
    assert crew.state.pulse.pid == successor and "Press E" not in watcher.screen()


def test_of_two_rooms_approved_at_once_the_second_shows_no_error_and_takes_over(crew):
    crew.stand_in("w1")
    crew.save()
    rooms = [Terminal(crew.box), Terminal(crew.box)]
    for room in rooms:
        room.sees("Start these agents?")
    for room in rooms:
        room.type(DOWN + "\r")
    crew.until(lambda: crew.paths and "w1" in crew.state.agents)
    crew.until_state("w1", "idle")
    first = crew.state.pulse.pid
    (second,) = (each for each in rooms_and_engines(crew) if each.pid != first)
    until(lambda: not any(each.path.endswith("engine.lock") for each in second.open_files()), "the second gives way")
    psutil.Process(first).kill()
    assert until_another_engine(crew, first) == second.pid
    (room,) = (each for each in rooms if second.pid in [child.pid for child in each.processes()])
    room.catch_up()
    room.sees("w1", without="NOT SUPERVISING")
    assert "Another orcui" not in room.screen() and len(crew.recorded("w1", "launches")) == 1


def test_a_terminal_that_is_not_utf_8_gets_one_line(sandbox):
    room = Pty(sandbox, "-m", "orcui", env={"PYTHONIOENCODING": "latin-1"})  # which a Latin-1 locale amounts to
    room.sees("needs UTF-8")
    assert room.process.wait(60) == 2 and len(room.output.splitlines()) == 1
    room.close()


@pytest.mark.parametrize("hangs_up", [True, False])
def test_stray_bytes_end_nothing_and_the_room_ends_with_its_terminal(sandbox, hangs_up):
    room = Pty(sandbox, "-m", "orcui", hangs_up=hangs_up)
    room.sees("quit")
    room.process.send_signal(signal.SIGCONT)  # as a closing terminal sends, at a moment that varies
    room.send(b"+caf\xe9 \xff\x1b[1114112u" + ESCAPE.encode() + b"?")
    room.sees("Move or scroll down")
    assert room.close() == 0 and not is_alive(room.process.pid)
    assert [each.cmdline() for each in sandbox.processes()] == []
