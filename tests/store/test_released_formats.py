"""What a release stored opens whole in every later one."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from orcui.model.command import WriteNote
from orcui.store.schema import FORMAT
from orcui.store.store import Store


def released(folder, format):
    (folder / "store").mkdir()
    with closing(sqlite3.connect(folder / "store/orcui.db")) as db:
        db.executescript(Path(__file__).with_name(f"format-{format}.sql").read_text("utf-8"))
    return folder / "store/orcui.db"


@pytest.fixture
def path(tmp_path):
    return released(tmp_path, 1)


def records(path):
    with closing(sqlite3.connect(path)) as db:
        return {(kind, id): json.loads(data) for kind, id, data in db.execute("SELECT * FROM records")}


def leaves(value):
    """The texts and numbers in a record, wherever they now stand."""
    if isinstance(value, dict | list):
        return {leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)}
    return {value} if value and value is not True else set()


def version(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def tasks_of(store):
    return sorted([*store.closed_tasks(), *store.load().tasks.values()], key=lambda task: task.number)


@pytest.mark.parametrize("migrated", [False, True])
def test_format_1_opens(path, migrated):
    with closing(Store(path, write=migrated)) as store:
        if migrated:
            store.migrate()
        state = store.load()
        assert {name: agent.state for name, agent in state.agents.items()} == {"pm": "idle", "w1": "waiting"}
        assert [task.status for task in tasks_of(store)] == ["done", "in_progress", "pending"]
        assert state.tasks["t2"].title == "Fix the café's tax"
        assert [(rung.subject, rung.advice) for rung in state.tasks["t2"].ladder.rungs] == [
            ("test_total", "Read cart.py.")
        ]
        assert [message.body for message in state.messages.values()] == ["Use Decimal"]
        assert (state.teams["main"].goal, list(state.attention)) == ("Ship the cart", ["dialog:w1"])
        assert [request.command for request in store.requests()] == [WriteNote("Waiting for the dialog")]
        assert "skipping it" in store.events(kinds=("rung",))[0].evidence["reply"]
        assert any(tally.what == "tokens:output" for tally in store.tallies(0))


def test_format_2_opens_whole(tmp_path):
    path = released(tmp_path, 2)
    with closing(Store(path, write=True)) as store:
        store.migrate()
        state, tasks = store.load(), tasks_of(store)
        assert [(task.status, task.reason) for task in tasks] == [
            *(("done", None), ("blocked", "doubted"), ("blocked", "question")),
            *(("pending", None), ("cancelled", None), ("in_progress", None)),
        ]
        done, doubted, parked, waiting, _, retried = tasks
        assert (done.title, done.result, done.kept) == ("Add the café's coupons", "proven", True)
        assert doubted.receipt.doubts and parked.parked.question == "Which rate?" and waiting.after == ["t3"]
        assert len(retried.rungs) == 1 and state.agents["w1"].task == retried.id
        assert [request.command for request in store.requests()] == [WriteNote("Waiting for the rate")]
        assert store.events(kinds=("rung",)) and store.tallies(0)
    read = leaves(json.loads(msgspec.json.encode([state, tasks])))
    assert {key: lost for key, stored in records(path).items() if (lost := leaves(stored) - read)} == {}


def test_the_migration_loses_no_value_and_keeps_a_copy(path):
    before = records(path)
    with closing(Store(path, write=True)) as store:
        store.migrate()
        tasks = {("tasks", t.id): [msgspec.to_builtins(t), t.as_json()] for t in tasks_of(store)}
    after = records(path) | tasks
    assert {key: lost for key, old in before.items() if (lost := leaves(old) - leaves(after[key]))} == {}
    copy = path.parent.with_name("store-format-1.db")
    assert (version(path), version(copy), records(copy)) == (FORMAT, 1, before)
    assert copy.stat().st_mode & 0o077 == 0


def test_a_client_writes_to_the_inbox_of_format_1_and_leaves_the_rest(path):
    before = records(path)
    with closing(Store(path, write=True)) as store:
        store.submit(WriteNote("Later"), None, 0)
        assert store.requests()[-1].command == WriteNote("Later")
    assert (version(path), records(path)) == (1, before)


def test_a_reader_follows_the_store_through_its_migration(path):
    with closing(Store(path, write=False)) as reader, closing(Store(path, write=True)) as engine:
        before = tasks_of(reader), reader.load().agents
        engine.migrate()
        assert (tasks_of(reader), reader.load().agents) == before


KILLED_AT_EACH_LINE = """
import os, shutil, signal, sys
from pathlib import Path
from orcui.store import format_1
from orcui.store.store import Store

def migrate(path, lines):
    def trace(frame, event, _):
        nonlocal lines
        if frame.f_code.co_name not in ("migrate", "keep_copy", "transaction", "_write", "_close"):
            return None
        if event == "line" and (lines := lines - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace
    store = Store(path, write=True)
    store.share()
    sys.settrace(trace)
    store.migrate()
    os._exit(0)

first = Path(sys.argv[1])
for lines in range(1000):
    path = first.parents[1] / str(lines) / "store/orcui.db"
    path.parent.mkdir(parents=True)
    shutil.copy(first, path)
    if os.waitpid(os.fork() or migrate(path, lines), 0)[1] == 0:
        break
"""


def test_the_migration_survives_a_kill_at_each_of_its_lines(path):
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_LINE, path], check=True, env={})
    killed, before = list(path.parents[1].glob("*/store/orcui.db")), records(path)
    assert len(killed) > 40 and {version(each) for each in killed} == {1, FORMAT}
    for each in (path, *killed):
        with closing(Store(each, write=True)) as store:
            store.migrate()
            assert [task.id for task in tasks_of(store)] == ["t1", "t2", "t3"]
        assert records(each) == records(path)
        assert records(each.parent.with_name("store-format-1.db")) == before
