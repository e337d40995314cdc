"""Each remedy that the attention rule gives, from its key to the command."""

import pytest
from msgspec.structs import replace

from orcui.core.world import World
from orcui.model import command as to
from orcui.model.conversation import Question
from orcui.model.lifecycle import Cycle
from orcui.model.message import Message
from orcui.model.observation import Choice, Reading
from orcui.model.phase import Blocked, Cancelled, Done, Parked, Working
from orcui.model.receipt import Receipt
from orcui.model.state import Snapshot
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.model.work import Notice, Work
from orcui.rules import attention
from orcui.ui import task_actions
from orcui.ui.source import ActionTarget, DataSource
from tests.ui.canned import NOW, agent, project
from tests.ui.driver import in_loop, open_room

DIALOG = Reading("waiting", question="Run it?", choices=(Choice("Yes", ("1",)), Choice("No", ("2",))))
SAID, ATTACHED = to.Send("w1", "go"), ("attach", "%1")

WORK = Work("t1", "/trees/w1", "orcui/main", branch="orcui-task/t1")
DOUBTED = Task("t1", "A", phase=Blocked(reason="doubted"), work=WORK, receipt=Receipt("abc"), summary="A test is gone.")


def worker(*tasks, **fields):
    return project([agent(1, "w1", **fields)], tasks, [Team("main")])


def team(*tasks, **fields):
    return project([], tasks, [Team("main", **fields)])


def beside(task):
    """A worker that does not hold it."""
    state = worker()
    state.tasks[task.id] = task
    return state


def unmerged(commit):
    return team(Task("t1", "A", phase=Done(unmerged=True, commit=commit, sought_at=0)), Task("t2", "B", after=["t1"]))


def with_message(state):
    state.messages["m1"] = Message("m1", "w1", "human", "Hello", by_human=True)
    return state


CASES = {  # the state, what is typed after the remedy's key, and the command
    "budget": (project(over_budget="1M tokens are spent"), "j\r", to.Unpause(waive=True)),
    "failed": (worker(want="failed", troubles={"failed": "3 restarts"}), "", to.Spawn("w1")),
    "chatter": (worker(troubles={"chatter": "keeps messaging"}), "", to.Resume("w1")),
    "ladder": (worker(troubles={"ladder": "keeps giving up"}), "go\r", SAID),
    "question": (worker(question=Question("human", "Which?", 0)), "go\r", SAID),
    "question of a task": (
        worker(Task("t1", "A", phase=Working(worker="w1")), task="t1", question=Question("human", "Which?", 0)),
        "go\r",
        to.AnswerTask("t1", "go"),
    ),
    "question that is parked": (
        team(Task("t1", "A", phase=Parked(worker="w1", reason="question", waits_for="you", question="Which?"))),
        "go\r",
        to.AnswerTask("t1", "go"),
    ),
    "dialog": (worker(seen=DIALOG), "jj\r", to.Answer("w1", "2", "Run it?")),
    "dialog unread": (worker(state="waiting"), "", ATTACHED),
    "slow": (worker(cycle=Cycle("start", "human")), "", ATTACHED),
    "unknown": (worker(state="unknown"), "", ATTACHED),
    "limited": (worker(seen=Reading("limited", fault="credit")), "go\r", SAID),
    "held": (with_message(worker()), "", ATTACHED),
    "held with no process": (with_message(worker(process=None)), "", to.Spawn("w1")),
    "blocked": (team(Task("t1", "A", phase=Blocked(reason="retries"))), "go\r", to.UnblockTask("t1", "go")),
    "trouble": (worker(Task("t1", "A", phase=Working(worker="w1", trouble="no check")), task="t1"), "", "reload"),
    "orphan": (
        team(Task("t1", "A", phase=Cancelled()), Task("t2", "B", after=["t1"])),
        "j\r",
        to.EditTask("t2", after=()),
    ),
    "orphan that waits for another too": (
        team(Task("t1", "A", phase=Cancelled()), Task("t2", "B", after=["t1", "t3"]), Task("t3", "C")),
        "j\r",
        to.EditTask("t2", after=("t3",)),
    ),
    "blocked by a doubt": (team(DOUBTED), "j\r", to.AcceptTask("t1")),
    "unmerged with its branch gone": (unmerged(None), "j\r", to.EditTask("t2", after=())),
    "spin": (team(paused="3 tasks were blocked in a row"), "", to.Unpause(team="main")),
    "red": (team(red=["test_tax"]), "Fix it\r", to.AddTask("Fix it")),
    "silence with a task": (beside(Task("t1", "A")), "\r", to.Assign("t1")),
    "silence with no worker": (team(Task("t1", "A")), "w2\r", to.Spawn("w2", "claude", team="main", task="t1")),
    "silence with a goal": (team(goal="Ship it"), "w2\r", to.Spawn("w2", "claude", "pm", "main")),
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


def test_accepting_says_whether_the_work_will_land():
    def asked(task):
        source = DataSource("shop", None, Snapshot(team(task), NOW, running=True))
        return task_actions.accept(ActionTarget(source, task_id="t1")).text

    assert "A test is gone." in asked(DOUBTED) and "will land" in asked(DOUBTED)
    assert "stay on orcui-task/t1" in asked(replace(DOUBTED, phase=Blocked(reason="retries")))
    assert asked(replace(DOUBTED, work=None)).endswith("done, unverified.")


@pytest.mark.slow
@pytest.mark.parametrize(
    "state", [unmerged("abc"), team(notices={"branch": Notice("branch", "It clashes.", ("git", "add", "cart.py"))})]
)
@in_loop
async def test_a_remedy_for_another_program_is_shown_and_never_run(state):
    item = judged(state)
    async with open_room(state) as room:
        await room.press("!", "f")
        await room.sees("The room does not run this", item.command)
        await room.press("j", "enter")
        await room.loses("The room does not run this")
        assert room.commander.given == []
