"""Code that agents wrote: its ports, what outlives it, and where it can write in the sandbox."""

import shutil
import socket
import sys
from threading import Event

import pytest

from orcui.git.containment import Containment
from orcui.host import ports
from orcui.host.sandbox import SandboxError
from orcui.model.settings import CheckSettings
from tests.support.checks import paths_in, tried
from tests.support.repository import write
from tests.support.trials import is_alive

bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


@pytest.fixture
def worktree(inside):
    write(inside.project, {"cart.py": "TOTAL = 1\n"})
    top = paths_in(inside).worktrees / "ann"
    for command in ("init -q", "add -A", "commit -qm Start", f"worktree add -q --detach {top}"):
        inside.git(*command.split())
    return top


def writes(inside, folder, file, stages=False, **settings):
    contained = Containment(paths_in(inside), CheckSettings(sandbox=True, **settings), Event(), stages=stages)
    contained.run(["sh", "-c", 'echo changed > "$0"', str(file)], folder, {}, 60)
    return file.exists() and file.read_text() == "changed\n"


@bubblewrap
@pytest.mark.parametrize("stages", [False, True])
def test_it_writes_to_its_checkout_and_to_stated_folders_and_to_nothing_of_the_users(inside, worktree, stages):
    (other := worktree.with_name("bob")).mkdir()
    git = inside.project / ".git"
    theirs = [inside.home / ".bashrc", inside.project / "cart.py", other / "cart.py", paths_in(inside).state / "x"]
    theirs += [git / "config", git / "hooks/pre-commit", git / "refs/heads/new", worktree / ".git"]
    assert [file for file in theirs if writes(inside, worktree, file, stages)] == []
    assert writes(inside, worktree, worktree / "cart.py", stages)
    assert writes(inside, worktree, inside.home / ".gradle/x", stages, writable=("~/.gradle",))


@bubblewrap
def test_a_check_that_was_refused_a_write_says_where_to_allow_it(inside, worktree):
    run = tried(inside, "touch ~/file", folder=worktree, sandbox=True).run
    assert run.outcome != "passed" and "`writable`" in run.excerpt
    assert tried(inside, "touch file $(mktemp)", folder=worktree, sandbox=True).run.outcome == "passed"


@pytest.mark.parametrize(("program", "cause"), [(None, "not on the PATH"), ("echo No namespaces; exit 1", "No names")])
def test_nothing_runs_if_the_sandbox_is_missing_or_broken(inside, worktree, monkeypatch, program, cause):
    (folder := inside.root / "few").mkdir()
    for name in ("sh", "git"):
        (folder / name).symlink_to(shutil.which(name))
    if program:
        write(folder, {"bwrap": f"#!/bin/sh\n{program}\n"})
        (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(SandboxError, match=cause):
        tried(inside, ": > ran", folder=worktree, sandbox=True)
    assert not (worktree / "ran").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a process can get away")
@pytest.mark.parametrize("ending", ["true", "sleep 600"])
def test_a_daemon_with_no_environment_ends_with_its_check(inside, ending):
    daemon = "(env -i setsid sh -c 'echo $$ > pid; exec sleep 600' >/dev/null 2>&1 &)"
    tried(inside, f"{daemon}; until [ -s pid ]; do sleep 0.01; done; {ending}", timeout=2)
    assert not is_alive(int((inside.project / "pid").read_text()))


def test_workers_and_checks_get_ports_of_their_own_and_a_worker_keeps_its_own(inside):
    paths, cancel = paths_in(inside), Event()
    ann, bob = (ports.of_agent(paths, name, cancel) for name in ("ann", "bob"))
    with ports.for_one_run(cancel) as one, ports.for_one_run(cancel) as two:
        firsts = [int(each["ORCUI_PORT"]) for each in (ann, bob, one, two)]
    assert len({port for first in firsts for port in range(first, first + ports.COUNT)}) == 4 * ports.COUNT
    assert ports.of_agent(paths, "ann", cancel) == ann


def test_a_check_is_not_given_ports_on_one_of_which_something_listens(inside):
    tried(inside, "echo $ORCUI_PORT > first")
    with socket.create_server(("127.0.0.1", int((inside.project / "first").read_text()) + 3)):
        tried(inside, "echo $ORCUI_PORT > second")
    assert (inside.project / "first").read_text() != (inside.project / "second").read_text()
