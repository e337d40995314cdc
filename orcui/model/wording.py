"""The user's words for the steps and reasons that orcui stores under names of its own."""

from orcui.model.lifecycle import Cycle, Step, Why
from orcui.model.phase import CheckStep
from orcui.model.task import Task

_WHYS: dict[Why, str] = {
    "start": "",
    "crash": "it exited",
    "strike": "being replaced",
    "reset": "reset on request",
    "refresh": "planned reset",
    "context": "its context is full",
    "effort": "to think harder",
    "folder": "its folder was lost",
    "limit": "it has met a usage limit",
    "stall": "it has stalled twice",
    "kill": "killed on request",
    "reap": "no longer needed",
    "down": "orcui is stopping",
}
_CYCLE_STEPS: dict[Step, str] = {
    "artifact": "saving its notes",
    "stop": "closing its CLI",
    "start": "opening its CLI",
    "ready": "waiting for its prompt",
    "brief": "telling it its job",
}
_CHECK_STEPS: dict[CheckStep, str] = {
    "commit": "saving its work",
    "check": "running the check",
    "review": "with the reviewer",
    "land": "landing",
    "update": "catching up with the team",
}
REASONS = {  # for which a task is blocked or parked
    "retries": "out of attempts",
    "reported": "its worker is stuck",
    "doubted": "its work is doubted",
    "moved": "moved too often",
    "consent": "waits for your consent",
    "dependency": "needs another issue first",
    "question": "waits for an answer",
    "limited": "at a usage limit",
    "stalled": "its worker stalled",
    "budget": "over budget",
    "error": "its worker's API fails",
    "reset": "its worker is restarting",
    "preempted": "set aside for urgent work",
}


def cycle_words(cycle: Cycle) -> str:
    step = "start" if cycle.why == "start" and cycle.step == "stop" else cycle.step  # there is nothing to close
    return ", ".join(filter(None, (_WHYS[cycle.why], _CYCLE_STEPS[step])))


def step_words(task: Task) -> str:
    """What is being done with its work, while its worker waits."""
    if task.setback:
        return _CHECK_STEPS["review"]
    if step := "land" if task.merging else task.step:
        return _CHECK_STEPS[step]
    return "reported done" if task.status == "checking" else ""


def reason_words(task: Task) -> str:
    return REASONS.get(task.reason, task.reason) if task.reason else ""


def status_words(task: Task) -> str:
    return task.status.replace("_", " ")


def pull_words(task: Task) -> str:
    return task.pull + " (merged)" * task.merged if task.pull else ""
