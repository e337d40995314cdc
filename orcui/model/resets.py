"""When a permanent worker's conversation is next reset, by the triggers under `[reset]`."""

from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.settings import SCRIPTED_KINDS, ResetSettings
from orcui.model.text import counted


def _has_planned_resets(agent: Agent) -> bool:
    return agent.permanent and not (agent.is_pm or agent.adopted or agent.spec.kind in SCRIPTED_KINDS)


def reset_reason(agent: Agent, after: ResetSettings, clock: float) -> str:
    """Why it is due for one, once it is between tasks; or nothing."""
    life, conversation = agent.lifecycle, agent.conversation
    used = life.tasks_since_start or conversation.finished_turns > (conversation.heard == "brief")
    if not (used and _has_planned_resets(agent)):
        return ""
    if after.after_tasks and life.tasks_since_start >= after.after_tasks:
        return f"{life.tasks_since_start} tasks since its last start"
    if after.after and clock - life.started_at >= after.after:
        return f"{format_duration(after.after)} since its last start"
    if after.after_compactions and agent.compaction.count >= after.after_compactions:
        return f"{agent.compaction.count} compactions since its last start"
    return "the task that needed its deepest reasoning is over" if life.deep else ""


def next_reset(agent: Agent, after: ResetSettings, clock: float) -> list[str]:
    """What is left of each trigger, the most used first: `["in 2 tasks", "in 1h20m"]`."""
    life = agent.lifecycle
    if not _has_planned_resets(agent) or agent.want != "running" or agent.cycle:
        return []
    tasks = after.after_tasks - life.tasks_since_start
    seconds = life.started_at + after.after - clock
    compactions = after.after_compactions - agent.compaction.count
    due = reset_reason(agent, after, clock)
    # One that has done nothing yet is not reset, however old it is.
    overdue = life.deep or bool(after.after and seconds <= 0)
    if agent.task and (due or overdue or tasks == 1):
        return ["after task"]
    if due or overdue:
        return ["due" if due else "in 1 task"]
    triggers = [
        (tasks, after.after_tasks, counted(tasks, "task")),
        (seconds, after.after, format_duration(-(-seconds // 60) * 60)),
        (compactions, after.after_compactions, counted(compactions, "compaction")),
    ]
    return [f"in {words}" for _, words in sorted((left / whole, words) for left, whole, words in triggers if whole)]
