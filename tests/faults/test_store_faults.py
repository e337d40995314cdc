"""A store that is full, locked, damaged or too new, and two engines: a clear message, and no unrecorded action."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from orcui.store.schema import FORMAT
from tests.support.sandbox import REPO
from tests.support.trials import is_alive, launch, refusal, send, until_generation

pytestmark = pytest.mark.tmux
slow = pytest.mark.slow
COMMANDS = [("run",), ("status",), ("send", "w1", "Hello"), ("down",)]


def said(crew):
    return (crew.box.root / "engine.out").read_text()


def assert_acts_only_once_it_can_record(crew, message, mend):
    """The store cannot be written. An agent dies meanwhile, which calls for a restart."""
    os.kill(crew.recorded("w1", "launches")[0]["pid"], signal.SIGKILL)
    crew.until(lambda: message in said(crew), "the engine says what is wrong")
    assert message in refusal(crew.orcui("send", "w2", "Count the apples", check=False))
    assert len(crew.recorded("w1", "launches")) == 1
    assert crew.bytes("w2") == b""
    assert "w2" in crew.orcui("status").stdout

    mend()
    until_generation(crew, "w1", 2)
    assert send(crew, "w2", "Count the pears") == "delivered"
    assert crew.prompts("w2") == ["[orcui m1] Count the pears"]
    assert len(crew.events("restart")) == 1
    assert len(said(crew).splitlines()) == 1, said(crew)


@slow
def test_a_locked_store(crew):
    crew.stand_in("w1")
    crew.stand_in("w2")
    crew.start()
    with closing(sqlite3.connect(crew.paths.database, isolation_level=None, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert_acts_only_once_it_can_record(crew, "Another program holds", other.rollback)


@slow
def test_a_full_disk(request):
    """It runs itself again in a mount namespace, where the state folder is a small file system."""
    if "ORCUI_TEST_MOUNTS" not in os.environ:
        argv = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", "pytest", "-m", "slow", "--tb=short"]
        env = {**os.environ, "ORCUI_TEST_MOUNTS": "1"}
        done = subprocess.run([*argv, request.node.nodeid], cwd=REPO, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return
    box = request.getfixturevalue("sandbox")
    disk = box.home / ".local" / "state"
    disk.mkdir(parents=True)
    box.run("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
    request.addfinalizer(lambda: box.run("umount", "--lazy", disk))
    crew = request.getfixturevalue("crew")

    def fill():
        with suppress(OSError), open(disk / "filler", "ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    crew.stand_in("w1")
    crew.stand_in("w2")
    crew.save()
    fill()
    assert "No space left" in (error := refusal(crew.orcui("run", check=False))) or "disk is" in error
    assert not crew.recorded("w1", "launches")
    (disk / "filler").unlink()
    crew.start()
    fill()
    crew.until(lambda: said(crew), "the last page that it had is full")
    assert_acts_only_once_it_can_record(crew, "disk is not full", (disk / "filler").unlink)


def overwrite(path, offset):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * (path.stat().st_size - offset))


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


DAMAGE = {
    "not a database": (lambda path: overwrite(path, 0), "is damaged"),
    "pages overwritten": (lambda path: overwrite(path, 4096), "is damaged"),
    "cut short": (lambda path: os.truncate(path, 6000), "is damaged"),
    "a bad record": (lambda path: execute(path, "UPDATE records SET data = '{' WHERE kind = 'agents'"), "is damaged"),
    "a newer format": (lambda path: execute(path, f"PRAGMA user_version = {FORMAT + 1}"), "Upgrade orcui"),
}


@slow
def test_a_damaged_or_newer_store_is_refused_and_kept(crew):
    crew.stand_in("w1")
    crew.start()
    crew.stop()
    path, pid = crew.paths.database, crew.agent("w1").process.pid
    execute(path, "PRAGMA wal_checkpoint(TRUNCATE)")
    sound = path.read_bytes()
    for how, (damage, message) in DAMAGE.items():
        damage(path)
        damaged = path.read_bytes()
        for command in COMMANDS:
            error = refusal(crew.orcui(*command, check=False))
            assert message in error and str(path) in error, (how, command, error)
        assert path.read_bytes() == damaged, how
        path.write_bytes(sound)
    assert is_alive(pid)
    assert crew.bytes("w1") == b""


@slow
def test_a_store_that_is_moved_aside_leaves_the_old_agents_alone(crew):
    """Moving it aside is the remedy that the error gives."""
    crew.stand_in("w1")
    crew.start()
    crew.stop()
    old, path = crew.agent("w1"), crew.paths.database
    overwrite(path, 0)
    path.rename(path.with_suffix(".damaged"))
    crew.start()

    assert crew.agent("w1").pane != old.pane
    crew.orcui("down")
    assert is_alive(old.process.pid)


@slow
def test_of_two_engines_started_together_one_runs_and_the_other_says_so(crew):
    crew.stand_in("w1")
    crew.save()
    engines = [launch(crew), launch(crew)]
    loser = crew.until(lambda: next((each for each in engines if each.poll() is not None), None), "one gives way")
    (crew.engine,) = (each for each in engines if each is not loser)

    assert (loser.returncode, loser.stderr.read().startswith("Another orcui already supervises")) == (1, True)
    until_generation(crew, "w1", 1)
    assert len(crew.recorded("w1", "launches")) == 1
    assert crew.status()["engine"]["pid"] == crew.engine.pid
