"""Each remedy that the attention rule gives, from its key to the command."""

import pytest

from orcui.core.world import World
from orcui.model import command as to
from orcui.model.conversation import Question
from orcui.model.lifecycle import Cycle
from orcui.model.message import Message
from orcui.model.observation import Choice, Reading
from orcui.model.phase import Blocked, Cancelled, Working
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.rules import attention
from tests.ui.canned import NOW, agent, project
from tests.ui.driver import in_loop, open_room

DIALOG = Reading("waiting", question="Run it?", choices=(Choice("Yes", ("1",)), Choice("No", ("2",))))
SAID, ATTACHED = to.Send("w1", "go"), ("attach", "%1")


def worker(*tasks, **fields):
    return project([agent(1, "w1", **fields)], tasks, [Team("main")])


def team(*tasks, **fields):
    return project([], tasks, [Team("main", **fields)])


def with_message(state):
    state.messages["m1"] = Message("m1", "w1", "human", "Hello", by_human=True)
    return state


CASES = {  # the state, what is typed after the remedy's key, and the command
    "budget": (project(over_budget="1M tokens are spent"), "j\r", to.Resume()),
    "failed": (worker(want="failed", troubles={"failed": "3 restarts"}), "", to.Spawn("w1")),
    "chatter": (worker(troubles={"chatter": "keeps messaging"}), "", to.Resume("w1")),
    "ladder": (worker(troubles={"ladder": "keeps giving up"}), "go\r", SAID),
    "question": (worker(question=Question("human", "Which?", 0)), "go\r", SAID),
    "dialog": (worker(seen=DIALOG), "jj\r", to.Answer("w1", "2", "Run it?")),
    "dialog unread": (worker(state="waiting"), "", ATTACHED),
    "slow": (worker(cycle=Cycle("start", "human")), "", ATTACHED),
    "unknown": (worker(state="unknown"), "", ATTACHED),
    "limited": (worker(seen=Reading("limited", fault="credit")), "go\r", SAID),
    "held": (with_message(worker()), "", ATTACHED),
    "held with no process": (with_message(worker(process=None)), "", to.Spawn("w1")),
    "blocked": (team(Task("t1", "A", phase=Blocked(reason="retries"))), "go\r", to.UnblockTask("t1", "go")),
    "trouble": (team(Task("t1", "A", phase=Working(trouble="its check cannot run"))), "", "reload"),
    "orphan": (
        team(Task("t1", "A", phase=Cancelled()), Task("t2", "B", after=["t1"])),
        "j\r",
        to.EditTask("t2", after=()),
    ),
    "spin": (team(paused="3 tasks were blocked in a row"), "", to.Resume()),
    "red": (team(red=["test_tax"]), "Fix it\r", to.AddTask("Fix it")),
    "silence with a task": (team(Task("t1", "A")), "\r", to.Assign("t1")),
    "silence with a goal": (team(goal="Ship it"), "w2\r", to.Spawn("w2", "claude", team="main")),
}


def judged(state):
    attention.run(World(state, NOW, lambda *_: "", lambda _: None, lambda _: "", lambda **_: []))
    (item,) = state.attention.values()
    return item


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
@in_loop
async def test_a_remedy_is_on_one_key(case):
    state, typed, command = CASES[case]
    assert judged(state).kind == case.split()[0]
    async with open_room(state) as room:
        await room.press("!", "f")
        for letter in typed:
            await room.press("enter" if letter == "\r" else letter)
        await room.gave(command)


@in_loop
async def test_the_key_shows_an_item_before_it_settles_one_and_a_fault_opens_the_doctor():
    state = project(faults={"tmux": "tmux does not answer."})
    judged(state)
    async with open_room(state) as room:
        await room.press("f")
        assert "tmux does not answer" in room.cursor and "f doctor" in room.screen
        await room.press("f")
        await room.sees("orcui doctor", "ok  tmux 3.4")
