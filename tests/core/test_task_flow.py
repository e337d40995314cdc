"""Everything that can happen to a task, in every phase that it can be in."""

import copy

import pytest
from msgspec.structs import replace

from orcui.core import task_flow
from orcui.core.task_flow import TABLE, IllegalMoveError, Move
from orcui.model import command, effect, phase, pull, work
from orcui.model.forge import PullRequest
from orcui.model.receipt import Receipt
from scripts.moves_table import moves_table
from tests.rules.table import DIALOG, GIVES_UP, Table, check_run
from tests.support.sandbox import REPO

AGENTS = {"ann": {"worktree": True}, "bob": {"worktree": True}}


def new():
    return Table({"pm": {"role": "pm"}, **AGENTS}, check="pytest")


def queued():
    table = new()
    table.add()
    return table


def assigned():
    table = queued()
    table.show("ann", "busy")
    table.assign("t1")
    return table


def preparing():
    table = new()
    table.hold(work.OpenTask)
    table.assign()
    return table


def being_told():
    table = new()
    table.hold(effect.Deliver)
    table.assign()
    return table


def working():
    table = new()
    table.assign()
    return table


def then(scene, *steps):
    def build():
        table = scene()
        for step in steps:
            step(table)
        return table

    return build


def holding(*kinds):
    return lambda table: table.hold(*kinds)


def by(name, given):
    return lambda table: table.do(given, name)


def answering(kind, result):
    return lambda table: table.waiting(kind) and table.answer(kind, result)


def saying(text):
    return lambda table: "ann" in table.panes and table.says("ann", text)


def waiting(seconds):
    return lambda table: table.wait(seconds)


def losing_folder(table):
    if "ann" in table.panes:
        table.panes["ann"].folder_gone = True
        table.show("ann", "idle")


def in_place():
    """An ephemeral worker whose report is still being looked into."""
    table = Table({"ann": {"permanent": False}}, check="pytest")
    table.hold(effect.Deliver, effect.ListUncommitted)
    table.assign()
    table.do(command.WriteNote("Done"), "ann")
    table.do(command.FinishTask(), "ann")
    return table


claims, gives_up = saying("[DONE] t1: it works"), saying(GIVES_UP)
passes = answering(work.Examine, work.Examined(Receipt(run=check_run())))
critical = by(None, command.Assign("Mend the outage", "ann", "critical"))
blocked = then(working, by(None, command.BlockTask("t1")))
doubted = then(
    working,
    claims,
    lambda table: table.verify(check_run(), turned_green=True),
    lambda table: table.verdict("NEEDS HUMAN"),
)
SCENES = {
    "queued": (phase.Queued, queued),
    "assigned": (phase.Assigned, assigned),
    "preparing": (phase.Starting, preparing),
    "being told": (phase.Starting, being_told),
    "reported early": (phase.Starting, in_place),
    "working": (phase.Working, working),
    "reported blocked": (phase.Working, then(working, by("ann", command.BlockTask()))),
    "advising": (phase.Advising, then(working, gives_up)),
    "reported done": (phase.Checking, then(working, by("ann", command.FinishTask()))),
    "checking": (phase.Checking, then(working, claims)),
    "landing": (phase.Checking, then(working, claims, holding(work.LandTasks), passes)),
    "resetting": (phase.Resetting, then(working, holding(effect.Deliver), by(None, command.Reset("ann")))),
    "preempted": (phase.Preempted, then(working, critical)),
    "blocked": (phase.Blocked, blocked),
    "doubted": (phase.Blocked, doubted),
    "merging": (phase.Merging, then(doubted, holding(work.LandTasks), by(None, command.AcceptTask("t1")))),
    "parked": (phase.Parked, then(working, by("ann", command.Send("human", "Which?")), saying("Asked."), waiting(600))),
    "accepted": (phase.Done, then(blocked, by(None, command.AcceptTask("t1")))),
    "cancelled": (phase.Cancelled, then(working, by(None, command.CancelTask("t1")))),
}
HUMANS = (
    *(command.Assign("t1"), command.Assign("t1", "bob"), command.FinishTask("t1"), command.BlockTask("t1")),
    *(command.UnblockTask("t1"), command.AcceptTask("t1"), command.CancelTask("t1"), command.Send("ann", "Go on")),
    *(
        command.EditTask("t1", "Fix the till"),
        command.EditTask("t1", check="make"),
        command.AddTask("B", after=("t1",)),
    ),
    *(
        command.Reset("ann"),
        command.Kill("ann", force=True),
        command.Pause(),
        command.Down(),
        command.KeepTasks(("t1",)),
        command.AnswerTask("t1", "That"),
    ),
)
EVENTS = (
    *(by(None, given) for given in HUMANS),
    *(by("ann", given) for given in (command.FinishTask("t1"), command.BlockTask("t1"))),
    *(critical, claims, gives_up, saying("[BLOCKED] t1: no key"), losing_folder, passes),
    lambda table: table.crash("ann"),
    lambda table: table.show("ann", "waiting", **DIALOG),
    lambda table: table.show("ann", "idle"),
    lambda table: table.release(work.OpenTask, effect.Deliver, work.LandTasks),
    answering(work.OpenTask, effect.Failed("no disk")),
    answering(work.LandTasks, effect.Failed("no disk")),
    answering(work.LandTasks, work.Landing(conflicts={"t1": ("cart.py",)})),
    answering(effect.ListUncommitted, ("cart.py",)),
    answering(effect.Review, effect.Advice("NOT STUCK")),
    answering(effect.Review, effect.Advice("NEEDS HUMAN")),
    answering(effect.Review, effect.Advice("Look at cart.py.")),
    answering(work.Examine, effect.Failed("no disk")),
    answering(work.Examine, work.Examined(Receipt(run=check_run(["test_total"])))),
)


def is_consistent(table):
    """A worker holds a task exactly when the task's phase says so, and no check or review outlives its phase."""
    tasks, jobs = table.tasks, table.state.jobs.values()
    held = {(agent.name, agent.task) for agent in table.state.agents.values() if agent.task}
    closed = [task.status for task in tasks.values() if not task.open]
    return (
        held == {(task.assignee, task.id) for task in tasks.values() if task.phase.holds_worker}
        and all(tasks[job.task].setback for job in jobs if isinstance(job.effect, effect.Review) and job.task)
        and all(tasks[job.task].step for job in jobs if isinstance(job.effect, work.Examine))
        and all(table.state.closed(status) == closed.count(status) for status in ("done", "cancelled"))
    )


@pytest.mark.slow
def test_nothing_makes_an_illegal_move_and_every_row_of_the_table_is_reached(monkeypatch):
    reached, apply = set(), task_flow.apply

    def watched(world, task, move, *text, **data):
        reached.add((type(task.phase), move))
        apply(world, task, move, *text, **data)

    monkeypatch.setattr(task_flow, "apply", watched)
    for name, (kind, scene) in SCENES.items():
        assert type(scene().task().phase) is kind, name
        for event in EVENTS:
            table = scene()
            event(table)
            assert is_consistent(table), f"{name}:\n{table.story()}"
            table.release(work.OpenTask, effect.Deliver, work.LandTasks)
            table.wait(30, step=15)
            assert is_consistent(table), f"{name}:\n{table.story()}"
    for scene in RARE:
        scene()
    missed = sorted(f"{kind.__name__} {move.name}" for kind, move in TABLE.keys() - reached)
    assert not missed, ", ".join(missed)


def held_up_by_release_1():
    table = working()
    table.task().phase = phase.Working(worker="ann", trouble="its check keeps failing")
    table.must(command.Send("ann", "Go on"))


def merged_on_the_forge():
    table = working()
    table.state.settings.forge.pull_requests = "task"
    request = PullRequest(1, "url", "open", "branch", "commit", "main")
    table.answers[pull.SyncPull] = lambda it: pull.Synced(request, base="main", onto="main")
    table.finishes("ann")
    table.answers[pull.SyncPull] = lambda it: pull.Synced(replace(request, state="merged"), merged=("t1",))
    table.wait(60)


advising, accept = SCENES["advising"][1], by(None, command.AcceptTask("t1"))
working_in_place = then(lambda: Table({"ann": {"permanent": False}}), lambda table: table.assign())
resets = (holding(effect.Deliver), by(None, command.Reset("ann")))
RARE = (
    merged_on_the_forge,
    then(working_in_place, accept, by(None, command.RejectTask("t1", "No"))),
    then(
        working,
        lambda table: table.finishes("ann"),
        holding(work.RemoveTask),
        by(None, command.RejectTask("t1", "No")),
        answering(work.RemoveTask, work.Removal({"t1": "change"})),
    ),
    held_up_by_release_1,
    then(working, waiting(2 * 3600)),
    then(working, holding(work.SaveTask), waiting(2 * 3600), by(None, command.Assign("t1"))),
    then(advising, by("ann", command.FinishTask()), answering(effect.Review, effect.Advice("NOT STUCK"))),
    then(advising, by("ann", command.BlockTask()), by(None, command.EditTask("t1", "Fix the till"))),
    then(
        advising, holding(effect.Start), lambda table: table.crash("ann"), answering(effect.Start, effect.Failed("no"))
    ),
    then(working, critical, saying("Stopped."), by(None, command.CancelTask("t2")), saying("Stopped.")),
    then(working_in_place, accept),
    then(working_in_place, gives_up, accept),
    then(working_in_place, *resets, accept),
    then(
        working_in_place,
        by("ann", command.WriteNote("Done")),
        holding(effect.ListUncommitted),
        claims,
        *resets,
        answering(effect.ListUncommitted, ("cart.py",)),
    ),
)


def test_a_move_that_the_table_lacks_raises_and_changes_nothing():
    table = queued()
    before = copy.deepcopy(table.state)
    with pytest.raises(IllegalMoveError, match="t1 cannot BEGIN from Queued"):
        task_flow.apply(table.world(), table.task(), Move.BEGIN)
    assert table.state == before


def test_the_manual_shows_the_table_as_it_is():
    assert moves_table() in (REPO / "docs/architecture.md").read_text(), "run python scripts/moves_table.py"
