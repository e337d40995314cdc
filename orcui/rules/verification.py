"""From a worker's report to a task that is done: verify, and on a branch also integrate, verify again and land."""

import re

from orcui import replies
from orcui.commands import reports
from orcui.core import board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import Failed, Integrate, Integration, Job, Land, ListUncommitted, Verification, Verify
from orcui.model.ladder import WHOLE_TASK, Cause, Setback
from orcui.model.phase import (
    Checking,
    CheckStep,
    Claim,
)
from orcui.model.task import Task
from orcui.model.text import gist
from orcui.rules import gate, ladder

TURN_LAG_S = 2  # the end of a turn may show on the screen before it does in the transcript
FREE_REFUSALS = 2
_EVERY_TEST = re.compile(
    r"\b(?:all|every)\b(?: \S+){0,3} (?:tests?|failures)\b|\b(?:fix|green)\b(?: \S+){0,2} (?:failing tests|suite)\b",
    re.IGNORECASE,
)


def run(world: World) -> None:
    for agent in world.state.agents.values():
        task = world.state.task_of(agent)
        if (
            task
            and task.claim
            and not (task.trouble or task.setback or agent.observed.folder_gone or world.working_on(task))
        ):
            if task.claim.by_human or not gate.paused(world, agent):
                with world.acting(HUMAN if task.claim.by_human else RULE):
                    _advance(world, agent, task, task.claim)


def _turn_is_over(world: World, agent: Agent, claim: Claim) -> bool:
    if gate.in_transit(agent) or (agent.conversation.turns and not claim.by_human):
        return False
    if world.traits(agent).posts and agent.conversation.silent:
        return True
    if agent.seen.state not in ("idle", "limited", "error") and agent.spec.kind != "generic":
        return False
    lag = world.clock - max(agent.observed.since, claim.clock) >= TURN_LAG_S
    return agent.seen.state != "busy" and (agent.conversation.silent or claim.by_human or lag)


def _advance(world: World, agent: Agent, task: Task, claim: Claim) -> None:
    if task.step is None and not _turn_is_over(world, agent, claim):
        return
    if not world.may(agent, f"judge its report on {task.id}"):
        return
    if claim.kind == "block":
        if not gate.held(world, agent):
            subject = replies.read_reply(f"[BLOCKED] {task.id}: {claim.text}").subject or WHOLE_TASK
            ladder.set_back(world, agent, Setback("blocked", subject, claim.text, task.id), "it reported a block")
        return
    if task.step is None:
        _step(world, task, "integrate" if claim.kind == "accept" else "verify")
    assert isinstance(task.phase, Checking)
    team, folder = world.team(task.team), task.folder or ""
    if task.step in ("verify", "reverify"):
        running = sum(isinstance(job.effect, Verify) for job in world.state.jobs.values())
        if running < world.settings.checks.parallel:
            check = board.check_for(world, agent, task)
            world.start(Verify(folder, task.id, check, task.base, agent.spec.env), agent, task)
    elif task.step == "land":
        world.start(Land(folder, task.id, team.branch, task.phase.commit or ""), agent, task)
    elif not any(each is not task and _is_merging(world, each) for each in world.state.open_tasks(task.team)):
        world.start(Integrate(folder, task.id, task.branch or "", team.branch, f"{task.id}: {task.title}"), agent, task)


def _step(world: World, task: Task, step: CheckStep) -> None:
    task_flow.apply(world, task, Move.STEP, step=step)


def _is_merging(world: World, task: Task) -> bool:
    """One task of a team merges at a time. One that cannot go on, as under a pause, lets the others by."""
    if not task.merging:
        return world.working_on(task, Integrate)
    agent = world.holder(task)
    return world.working_on(task) or (agent is not None and not gate.paused(world, agent))


def _held(world: World, job: Job, *stages: str | None) -> tuple[Agent, Task] | None:
    task = world.state.tasks[job.task or ""]
    agent = world.holder(task)
    return (agent, task) if agent and agent.name == job.agent and task.step in stages else None


def _trouble(world: World, task: Task, text: str) -> None:
    """No fault of the worker's. It begins again once the human has mended it."""
    task_flow.apply(world, task, Move.HOLD_UP, trouble=text, step=None)


def refuse(world: World, agent: Agent, task: Task, why: str) -> None:
    """Send a report back through the stop gate."""
    _send_back(world, agent, task, world.text(agent, "gate", id=task.id, why=why), "audit")


def _send_back(world: World, agent: Agent, task: Task, text: str, cause: Cause) -> None:
    """At no cost the first few times."""
    board.send_back(world, agent, task)
    task.ladder.refusals += 1
    if task.ladder.refusals <= FREE_REFUSALS:
        world.say(agent, text, "push", task)
    else:
        ladder.set_back(world, agent, Setback(cause, WHOLE_TASK, text, task.id), "sent back again")


def listed(world: World, job: Job, result: tuple[str, ...] | Failed) -> None:
    assert isinstance(job.effect, ListUncommitted)
    reply = Reply(False, f"{job.task} is no longer yours.")
    if held := _held(world, job, None):
        if isinstance(result, Failed) or not result:
            reply = reports.accept_report(world, *held, job.effect.report)
        else:
            files = gist(", ".join(result), 400)
            reply = Reply(False, f"{job.task} is not done until its work is committed. Commit {files}; report again.")
            if job.request is None:
                with world.acting(RULE):
                    refuse(world, *held, reply.text)
    if job.request is not None:
        world.replies[job.request] = reply


def names(text: str, failure: str) -> bool:
    """Whether the text names a failing test, or, naming no test in it, its file."""
    path, _, inner = failure.partition("::")
    test = re.split(r"::", (inner or path).partition("[")[0])[-1]
    if re.search(rf"(?<!\w){re.escape(test)}(?!\w)", text):
        return True
    file = path.rpartition("/")[2]
    return (
        bool(inner)
        and bool(re.search(rf"(?<!\w){re.escape(file)}(?!\w|::)", text))
        and not re.search(r"\btest_\w+\b(?!\.)", text)
    )


def verified(world: World, job: Job, result: Verification | Failed) -> None:
    if not (held := _held(world, job, "verify", "reverify")):
        return
    agent, task = held
    if isinstance(result, Failed):
        _trouble(world, task, f"it could not be checked: {result.text}")
        return
    moved = task.step == "reverify" and result.tree != task.tip
    run, task.run, task.tip, task.findings = result.run, result.run, result.tree, list(result.findings)
    if run:
        flaky = ", on a second run" * run.flaky
        world.log("check", f"{run.outcome}{flaky}{run.score and f': {run.score}'}", agent, task, result=run.excerpt)
    if run and run.outcome == "unrunnable":
        _trouble(world, task, f"its check `{run.command}` cannot run: {gist(run.excerpt, 300)}")
    else:
        _judge(world, agent, task, result, moved)


def _meant_to_fix(task: Task, failures: tuple[str, ...]) -> list[str]:
    words = "\n".join([task.title, task.detail, *task.amendments])
    return [each for each in failures if _EVERY_TEST.search(words) or names(words, each)]


def _sets_record(task: Task, result: Verification) -> bool:
    """Whether more tests pass than ever before on this task. A run with findings against it does not count."""
    if result.run is None or result.run.passed is None or result.findings:
        return False
    best = result.baseline.passed if task.best_passed is None and result.baseline else task.best_passed
    task.best_passed = max(result.run.passed, best or 0)
    return best is not None and result.run.passed > best


def _judge(world: World, agent: Agent, task: Task, result: Verification, moved: bool) -> None:
    run, before = result.run, result.baseline.failures if result.baseline else ()
    failures, meant = run.failures if run else (), _meant_to_fix(task, before)
    its_own = [each for each in failures if each not in before or each in meant]
    failing = run is not None and run.outcome != "passed" and (bool(its_own) or not failures)
    advancing = _sets_record(task, result)
    if failing or task.findings:
        _reject(world, agent, task, its_own if failing else None, advancing)
    elif moved:
        _step(world, task, "integrate")  # what passed is not what was committed
    elif run and not meant and not set(failures) <= set(task.old_failures):
        setback = Setback("old failures", WHOLE_TASK, _check_failure(task), task.id, unchanged=not result.changed)
        ladder.set_back(world, agent, setback, "the check fails only as it did before the task began")
    else:
        passed(world, task)


def _check_failure(task: Task) -> str:
    assert task.run
    merged = ", merged with the team's latest work," * (task.step == "reverify")
    outcome = "timed out" if task.run.outcome == "timeout" else "failed"
    return f"The check `{task.run.command}`{merged} {outcome}:\n{task.run.excerpt}"


def _problem(task: Task, failures: list[str] | None) -> str:
    parts = [f"{task.id} is not done."]
    if task.findings:
        found = "\n".join(f"- {each.kind} in {each.path}: {gist(each.text)}" for each in task.findings[:20])
        parts.append(f"Undo these, and do the work instead:\n{found}")
    if failures is not None and task.run:
        parts.append(_check_failure(task))
        if 0 < len(failures) < len(task.run.failures):
            own = gist(", ".join(failures), 1000)
            parts.append(f"This task must fix: {own}. The others failed before it began, and do not hold it back.")
    return "\n".join(parts)


def _reject(world: World, agent: Agent, task: Task, failures: list[str] | None, advancing: bool) -> None:
    problem = _problem(task, failures)
    board.send_back(world, agent, task)
    if task.shared:
        task.shared = False  # until another is active there again
        task.ladder.dismissed += 1
        if task.ladder.dismissed < ladder.MOST_DISMISSED:
            world.say(agent, world.text(agent, "shared", id=task.id, problem=problem), "push", task)
        else:
            trouble = "its check keeps failing in a folder that other tasks share"
            task_flow.apply(world, task, Move.HOLD_UP, trouble=trouble)
    elif task.findings:
        ladder.set_back(world, agent, Setback("audit", WHOLE_TASK, problem, task.id), "the audit of its diff")
    elif advancing and task.run and task.ladder.dismissed < ladder.MOST_DISMISSED:
        task.ladder.dismissed += 1
        world.say(agent, world.text(agent, "progress", id=task.id, score=task.run.score, problem=problem), "push", task)
    else:
        only = failures[0].partition("[")[0].rpartition("::")[2] if failures and len(failures) == 1 else WHOLE_TASK
        ladder.set_back(world, agent, Setback("check", only, problem, task.id), "its check failed twice")


def old_failures_reviewed(world: World, agent: Agent, task: Task, setback: Setback, verdict: str, advice: str) -> bool:
    """Whether they are excused. They hold a task back if the reviewer names one, or if the task has changed nothing."""
    failures = task.run.failures if task.run else ()
    if verdict != "NOT STUCK" and (setback.unchanged or any(names(advice, each) for each in failures)):
        return False
    world.log("review", f"{len(failures)} old failures are not this task's to fix", agent, task, result=advice)
    if task.step:
        passed(world, task)
    return True


def passed(world: World, task: Task) -> None:
    task.old_failures = list(task.run.failures) if task.run else []
    if task.branch:
        _step(world, task, "integrate" if task.step == "verify" else "land")
    else:
        board.finish(world, task, verified=task.run is not None)


def integrated(world: World, job: Job, result: Integration | Failed) -> None:
    if not (held := _held(world, job, "integrate")):
        return
    agent, task = held
    if isinstance(result, Failed):
        _trouble(world, task, f"it could not be merged: {result.text}")
        return
    task.base = result.base
    if result.conflicts:
        files = "\n".join(f"- {path}" for path in result.conflicts[:50])
        world.log("check", f"it conflicts with {world.team(task.team).branch}", agent, task, result=files)
        _send_back(world, agent, task, world.text(agent, "conflict", id=task.id, files=files), "conflict")
    else:
        unchecked = result.tree != task.tip and task.claim is not None and task.claim.kind == "done"
        task.tip = result.tree
        task_flow.apply(world, task, Move.STEP, step="reverify" if unchecked else "land", commit=result.commit)


def landed(world: World, job: Job, result: bool | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if result is True and task.open:  # even if its worker was stopped meanwhile
        assert isinstance(job.effect, Land)
        task.tip = job.effect.commit
        accepted = task.claim is not None and task.claim.kind == "accept"
        board.finish(world, task, verified=task.run is not None and not accepted, landed=True)
    elif task.step == "land" and isinstance(result, Failed):
        _trouble(world, task, f"it could not be merged: {result.text}")
    elif task.step == "land":
        _step(world, task, "integrate")
