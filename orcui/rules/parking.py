"""Parking: a task that cannot go on is set aside whole, so that its worker can take the next.

Its edits are saved on its branch, and a handoff is written from its worker's artifact. It resumes with its
ladder once its cause ends, or another worker takes it. Nothing is parked under the human's hands.
"""

from orcui.core import agent_flow, board, budget, task_flow
from orcui.core.artifacts import artifact_of
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.lifecycle import Cycle
from orcui.model.phase import ParkReason, Resetting, Working
from orcui.model.task import Task
from orcui.model.text import clip, gist
from orcui.model.work import FindChanges
from orcui.rules import assignment, briefs, gate, limits

MOST_MOVES = 3
_WHY = {
    "question": "its question waits for the human",
    "limited": "its worker is at a usage limit",
    "stalled": "its worker stalled twice",
    "budget": "a budget is spent",
    "error": "its worker's API errors outlasted the retries",
}


def run(world: World) -> None:
    for agent in world.state.agents.values():
        task = world.state.task_of(agent)
        if (
            task
            and isinstance(task.phase, Working)
            and not task.phase.in_place
            and (reason := _cause(world, agent, task))
        ):
            if task.branch:
                _set_aside(world, agent, task, reason)
            elif task.work and not world.working_on(task) and world.may(agent, f"park {task.id}"):
                world.start(FindChanges(task.work), agent, task)
    if not world.state.meta.over_budget:
        for task in world.state.tasks.values():
            if task.reason == "budget" and not budget.over_own(world.settings, task):
                board.resume(world, task, "the budget allows it again")


def may_park(world: World, agent: Agent, reason: ParkReason | None = None) -> bool:
    """The menu that a CLI opens at its limit is no reason to wait that limit out."""
    asks = agent.seen.at_dialog and reason != "limited"
    return not (gate.closed(world, agent) or asks or agent.has_draft)


def _cause(world: World, agent: Agent, task: Task) -> ParkReason | None:
    """A stall is found by stalls.py."""
    settings, asked = world.settings, agent.conversation.question
    if task.claim or task.trouble:
        return None
    reason: ParkReason | None = None
    hard, resting = settings.budget.hard, agent.seen.state == "idle" and not agent.conversation.turns
    if (hard and world.state.meta.over_budget) or ((hard or resting) and budget.over_own(settings, task)):
        reason = "budget"
    elif asked and asked.to == HUMAN and settings.timing.park and gate.at_rest(world, agent):
        reason = "question" if world.clock - max(asked.clock, agent.observed.since) >= settings.timing.park else None
    elif agent.seen.state == "limited" and limits.is_long(world, agent) and not agent.adopted:
        reason = "limited" if assignment.could_take_over(world, task, agent) else None
    elif settings.timing.park and limits.is_given_up(world, agent) and task.moves < MOST_MOVES:
        reason = "error" if assignment.could_take_over(world, task, agent) else None
    return reason if reason and may_park(world, agent, reason) else None


def changes_found(world: World, job: Job, changed: bool | Failed) -> None:
    """orcui never stashes or reverts in the user's checkout."""
    task = world.state.tasks[job.task or ""]
    agent = world.holder(task)
    if agent and isinstance(task.phase, Working) and (reason := _cause(world, agent, task)):
        if changed:
            task_flow.apply(world, task, Move.NOTE, in_place=True)
        else:
            _set_aside(world, agent, task, reason)


def _set_aside(world: World, agent: Agent, task: Task, reason: ParkReason) -> None:
    if reason == "limited":  # it may go on by itself at the reset, so it is stopped before its task moves
        text = f"restarting it, so that {task.id} can move to another worker"
        agent_flow.request(world, agent, "limit", text, rule=agent.seen.notice or agent.seen.why)
    elif world.may(agent, f"park {task.id}"):
        world.start(artifact_of(world, agent, f"{task.id} is parked"), task=task)
        agent.conversation.halt(agent.seen.state == "busy")
        agent.conversation.add_to_preface(world.text(agent, "parked", id=task.id, why=_WHY[reason]))
        _park(world, agent, task, reason, None)


def handed_back(world: World, agent: Agent, task: Task) -> None:
    """Word that the task is set aside must not arrive with the task."""
    agent.conversation.drop_from_preface(*(world.text(agent, "parked", id=task.id, why=why) for why in _WHY.values()))


def after_stop(world: World, agent: Agent, cycle: Cycle) -> None:
    """Of a worker that was restarted for a limit or a stall."""
    task = world.state.task_of(agent)
    if cycle.why == "limit":
        agent.limits.bar(agent.limits.resets_time)
        if agent.limits.resets_time is None:
            agent.troubles["limit"] = f"is at a limit that waiting will not end: {gist(agent.seen.notice, 300)}"
    if task is None or not isinstance(task.phase, (Working, Resetting)) or task.claim:
        return
    if task.moves >= MOST_MOVES:
        board.block(world, task, "moved", f"It has moved {task.moves} times, and now {_WHY[_reason(cycle)]}.")
    elif task.branch or cycle.why == "limit":
        _park(world, agent, task, _reason(cycle), cycle.artifact)
    else:  # a stall in place: it keeps its worker, and so its files
        task.moves += 1


def _reason(cycle: Cycle) -> ParkReason:
    return "limited" if cycle.why == "limit" else "stalled"


def _park(world: World, agent: Agent, task: Task, reason: ParkReason, artifact: str | None) -> None:
    asked, own = agent.conversation.question, budget.over_own(world.settings, task)
    waits_for = {
        "question": "your answer",
        "limited": "a worker that is not at a usage limit",
        "stalled": "a fresh worker",
        "error": "another worker",
        "budget": f"you to grant {own} again" if own else "the budget's next period",
    }[reason]
    data: dict[str, object] = {"until_time": agent.limits.resets_time, "own_budget": bool(own)}
    if asked and reason == "question":
        data |= {"question": asked.text, "asked_time": world.time - (world.clock - asked.clock)}
    task.assigned_by, task.handoff = RULE, _handoff(world, agent, task, reason, artifact)
    task_flow.apply(world, task, Move.PARK, f"it waits for {waits_for}", reason=reason, waits_for=waits_for, **data)
    if not task.branch:
        task.work = None  # it has changed nothing, and others will change the folder meanwhile
    board.note_for_pm(world, task, f"{task.id} is parked, as {_WHY[reason]}. orcui resumes it by itself.")


def _handoff(world: World, agent: Agent, task: Task, reason: ParkReason, artifact: str | None) -> str:
    notes = briefs.journal(agent, task.created)
    said = clip(agent.conversation.last_reply, 1500) if agent.conversation.heard else ""
    fields = {"id": task.id, "worker": agent.name, "why": _WHY[reason], "last_reply": said, "notes": notes}
    return "\n\n".join(filter(None, (world.text(agent, "handoff", **fields), _where(artifact))))


def _where(artifact: str | None) -> str:
    return f"Its last screen and its conversation are in {artifact}." if artifact else ""


def artifact_written(world: World, job: Job, path: str | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if isinstance(path, str):
        task.handoff += f"\n\n{_where(path)}"
