"""What an agent is told about itself: at launch, after a restart and after a compaction."""

import shlex

from orcui.core import board
from orcui.core.world import World
from orcui.model.agent import Agent, roll
from orcui.model.durations import format_duration
from orcui.model.lifecycle import Cycle
from orcui.model.task import Task
from orcui.model.text import bullets, clip, first_of, gist

LISTED = 20
_HAPPENED = {
    "start": "You have just been started.",
    "crash": "Your process ended unexpectedly, and has been started again.",
    "strike": "You replace the previous PM, who left the team idle despite two warnings.",
    "refresh": "You were given a fresh conversation between two tasks.",
    "context": "Your context was full, so you were given a fresh conversation.",
    "effort": "You were restarted with deeper reasoning.",
    "folder": "Your folder was deleted, and has been made again. Edits that were not committed are gone.",
    "limit": "You met a usage limit, and were given a fresh conversation. Your task has gone to another worker.",
    "stall": "You stalled twice, and were given a fresh conversation.",
}


def instructions(world: World, agent: Agent) -> str:
    state, team = world.state, agent.spec.team
    if agent.is_pm:
        return world.text(agent, "pm", workers=roll(state.workers(team)))
    pm = state.pm(team) if agent.teamed else None
    return world.text(agent, "worker", pm=pm and pm.name, ephemeral="ephemeral" if agent.ephemeral else "")


def note_workers(world: World, pm: Agent, *, told: bool = False) -> None:
    """A change among its workers goes with its next message. With `told`, its instructions have just named them."""
    workers = roll(each for each in world.state.workers(pm.spec.team) if each.want == "running")
    if not told and pm.conversation.workers_told not in (None, workers):
        pm.conversation.add_to_preface(f"Your workers are now: {workers or 'none'}.")
    pm.conversation.tell_workers(workers)


def after_start(world: World, agent: Agent, cycle: Cycle, task: Task | None) -> str:
    what = _HAPPENED.get(cycle.why, f"You were given a fresh conversation ({cycle.text}).")
    return _brief(world, agent, what, cycle.artifact, task, fresh=not cycle.resume, warn=cycle.why == "strike")


def after_compaction(world: World, agent: Agent) -> str:
    task = world.state.task_of(agent)
    return _brief(
        world, agent, "Your conversation was compacted.", agent.lifecycle.artifact, task, fresh=False, warn=False
    )


def in_passing(world: World, agent: Agent, what: str, artifact: str | None) -> str:
    """To go with a later message, so it says nothing that may be stale by then."""
    unsaid = dict.fromkeys(("last_reply", "team_state", "deadline", "task", "no_task"))
    return world.text(agent, "brief", what=_HAPPENED.get(what, what), artifact=artifact, notes=journal(agent), **unsaid)


def _brief(
    world: World, agent: Agent, what: str, artifact: str | None, task: Task | None, *, fresh: bool, warn: bool
) -> str:
    return world.text(
        agent,
        "brief",
        what=what,
        artifact=artifact,
        last_reply=gist(agent.conversation.last_reply, 600) if fresh and artifact else "",
        notes=journal(agent),
        team_state=team_state(world, agent) if agent.is_pm else "",
        deadline=format_duration(world.settings.strikes.deadlines.replace) if warn else "",
        task=board.task_text(world, agent, task) if task else "",
        no_task="" if agent.task or agent.is_pm else "do not pick one yourself",
    )


def journal(agent: Agent, since: float = 0) -> str:
    """Its latest notes."""
    return bullets(clip(note.text, 1000) for note in agent.conversation.notes[-5:] if note.time >= since)


def has_work(world: World, team: str) -> bool:
    return world.team(team).goal is not None or bool(world.state.open_tasks(team))


def team_state(world: World, pm: Agent) -> str:
    state, team = world.state, pm.spec.team
    workers, ready = state.workers(team), state.ready_tasks(team)
    others = [task for task in state.open_tasks(team) if task.status != "pending"]
    free = [each for each in workers if each.state == "idle" and not each.task]
    return world.text(
        pm,
        "team",
        agents="\n".join(f"- {w.name} ({w.spec.role}): {w.state}" + (f", on {w.task}" * bool(w.task)) for w in workers),
        goal=world.team(team).goal,
        others=listed(others),
        ready=listed(ready),
        commands=assignments(world, pm, ready, free),
    )


def listed(tasks: list[Task]) -> str:
    lines = [
        f"{task.id}: {gist(task.title)}" + ("" if task.status == "pending" else f" ({task.status}, {task.assignee})")
        for task in tasks
    ]
    return bullets(first_of(lines, LISTED))


def assignments(world: World, pm: Agent, ready: list[Task], free: list[Agent]) -> str:
    """Commands that can be run as they stand."""
    orcui, left, lines = world.command_for(pm), list(free[:LISTED]), []
    for task in ready:
        if not left:
            break
        worker = next((each for each in left if each.spec.role == task.role), left[0])
        left.remove(worker)
        lines.append(f"{orcui} assign {task.id} {worker.name}")
    if not ready and free and (goal := world.team(pm.spec.team).goal):
        lines.append(f"{orcui} assign {shlex.quote(f'Take the next step toward: {gist(goal)}')} {free[0].name}")
    return "\n".join(lines)
