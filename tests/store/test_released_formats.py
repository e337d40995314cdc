"""What a release stored opens whole in every later one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from orcui.model.command import WriteNote
from orcui.store.database import FORMAT
from orcui.store.store import Store


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(tmp_path / "orcui.db")) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    return tmp_path / "orcui.db"


def records(path):
    with closing(sqlite3.connect(path)) as db:
        return {(kind, id): json.loads(data) for kind, id, data in db.execute("SELECT * FROM records")}


def holds(new, old):
    """Later releases may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("write", [False, True])
def test_format_1_opens(path, write):
    with closing(Store(path, write=write)) as store:
        state = store.load()
        assert {name: agent.state for name, agent in state.agents.items()} == {"pm": "idle", "w1": "waiting"}
        assert [task.status for task in state.tasks.values()] == ["done", "in_progress", "pending"]
        assert state.tasks["t2"].title == "Fix the café's tax"
        assert [(rung.subject, rung.advice) for rung in state.tasks["t2"].ladder.rungs] == [
            ("test_total", "Read cart.py.")
        ]
        assert [message.body for message in state.messages.values()] == ["Use Decimal"]
        assert (state.teams["main"].goal, list(state.attention)) == ("Ship the cart", ["dialog:w1"])
        assert [request.command for request in store.requests()] == [WriteNote("Waiting for the dialog")]
        assert "skipping it" in store.events(kinds=("rung",))[0].evidence["reply"]
        assert any(tally.what == "tokens:output" for tally in store.tallies(0))


def test_saving_format_1_again_loses_no_field(path):
    before = records(path)
    with closing(Store(path, write=True)) as store:
        store.record(store.load(), [], [], {})
    assert holds(records(path), before)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)
