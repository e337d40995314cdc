"""State and a command give a change or a refusal. TABLE says who may do what.

A handler refuses before it changes anything. What depends on a command's fields (a forced kill, a check, another
team's task) is refused in its handler.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any

from orcui.commands import (
    agents,
    configuration,
    control,
    imports,
    issues,
    messages,
    notes,
    phone,
    pulls,
    reports,
    review,
    roster,
    tasks,
)
from orcui.core.world import HUMAN, RULE, World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Command, Reply, Request
from orcui.model.errors import HUMAN_ONLY, RefusedError
from orcui.model.state import State


class Rank(IntEnum):
    WORKER = 0
    PM = 1
    HUMAN = 2


def _carry_out(world: World, given: Command) -> Reply:
    return TABLE[type(given)][1](world, given)


TABLE: dict[type[Command], tuple[Rank, Callable[[World, Any], Reply]]] = {
    command.Send: (Rank.WORKER, messages.send),
    command.WriteNote: (Rank.WORKER, messages.note),
    command.Compacting: (Rank.WORKER, agents.compacting),
    command.FinishTask: (Rank.WORKER, reports.finish),
    command.BlockTask: (Rank.WORKER, reports.block),
    command.AddTask: (Rank.PM, tasks.add),
    command.EditTask: (Rank.PM, tasks.edit),
    command.Assign: (Rank.PM, tasks.assign),
    command.CancelTask: (Rank.PM, reports.cancel),
    command.SetGoal: (Rank.PM, control.set_goal),
    command.Spawn: (Rank.PM, agents.spawn),
    command.Reset: (Rank.PM, agents.reset),
    command.Compact: (Rank.PM, agents.compact),
    command.Kill: (Rank.PM, agents.kill),
    command.ImportTasks: (Rank.HUMAN, imports.import_list),
    command.ImportIssues: (Rank.HUMAN, issues.import_issues),
    command.UnblockTask: (Rank.HUMAN, reports.unblock),
    command.AnswerTask: (Rank.HUMAN, reports.answer),
    command.AcceptTask: (Rank.HUMAN, reports.accept),
    command.KeepTasks: (Rank.HUMAN, review.keep),
    command.RejectTask: (Rank.HUMAN, review.reject_task),
    command.Merge: (Rank.HUMAN, review.merge),
    command.PushPulls: (Rank.HUMAN, pulls.push),
    command.RepairPull: (Rank.HUMAN, pulls.repair_pull),
    command.Answer: (Rank.HUMAN, agents.answer),
    command.Adopt: (Rank.HUMAN, agents.adopt),
    command.Release: (Rank.HUMAN, agents.release),
    command.Demote: (Rank.HUMAN, roster.demote),
    command.Promote: (Rank.HUMAN, roster.promote),
    command.Remove: (Rank.HUMAN, roster.remove),
    command.ReadNotes: (Rank.HUMAN, notes.read),
    command.Unpause: (Rank.HUMAN, control.unpause),
    command.Pause: (Rank.HUMAN, control.pause),
    command.Resume: (Rank.HUMAN, control.resume),
    command.DryRun: (Rank.HUMAN, control.dry_run),
    command.Configure: (Rank.HUMAN, configuration.configure),
    command.Down: (Rank.HUMAN, control.down),
    command.PhonePress: (Rank.HUMAN, partial(phone.press, _carry_out)),
    command.PhoneText: (Rank.HUMAN, partial(phone.answer, _carry_out)),
}


def permit(state: State, request: Request) -> Agent | None:
    """The agent that gave a command, or None for the human. Refuses one that is not theirs to give."""
    if type(request.command) not in TABLE:
        restart = "Send SIGTERM to the engine.pid of `orcui status --json`, then run `orcui run --detach`."
        remedy = "Say so with `orcui send human TEXT`." if request.caller else restart
        raise RefusedError(f"The running orcui does not know this command. {remedy}")
    if (caller := request.caller) is None:
        return None
    agent = state.agent_with(caller.id)
    if agent is None or agent.generation != caller.generation or agent.want == "stopped":
        raise RefusedError("Ignored: this comes from an agent that has since been stopped or replaced.")
    needed = TABLE[type(request.command)][0]
    if needed == Rank.HUMAN:
        raise RefusedError(HUMAN_ONLY)
    if needed == Rank.PM and not agent.is_pm:
        raise RefusedError("Only a PM or the human may do that. Workers report on their own task and send messages.")
    return agent


def execute(world: World, request: Request) -> None:
    world.request = request.id
    try:
        world.caller = permit(world.state, request)
        world.actor = world.caller.name if world.caller else HUMAN
        world.replies[request.id] = _carry_out(world, request.command)
    except RefusedError as refusal:
        world.replies[request.id] = Reply(False, str(refusal))
        if request.caller:
            sender = world.state.agent_with(request.caller.id)
            world.actor = sender.name if sender else request.caller.id
            world.log("refused", f"{type(request.command).__name__}: {refusal}", world.caller)
    finally:
        world.actor, world.caller, world.request = RULE, None, None
