"""Sending a report of done back to its worker: what it is told, and what that costs."""

from orcui.commands import reports
from orcui.core import board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import RULE, World
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import Failed, ListUncommitted
from orcui.model.job import Job
from orcui.model.ladder import WHOLE_TASK, Cause, Setback
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.model.text import bullets, first_of, gist
from orcui.rules import ladder, steps

FREE_RETURNS = 2


def tell(world: World, agent: Agent, task: Task, prompt: str, **fields: object) -> None:
    """At no cost."""
    board.send_back(world, agent, task)
    world.say(agent, world.text(agent, prompt, id=task.id, **fields), "push", task)


def first_time(task: Task, why: str) -> bool:
    return task.ladder.count_return(why) == 1


def send_back(world: World, agent: Agent, task: Task, cause: Cause, prompt: str, **fields: object) -> None:
    """At no cost the first few times, and then as a setback."""
    if task.ladder.count_return(prompt) <= FREE_RETURNS:
        tell(world, agent, task, prompt, **fields)
    else:
        board.send_back(world, agent, task)
        text = world.text(agent, prompt, id=task.id, **fields)
        ladder.set_back(world, agent, Setback(cause, WHOLE_TASK, text, task.id), "sent back again")


def refuse(world: World, agent: Agent, task: Task, why: str) -> None:
    send_back(world, agent, task, "audit", "gate", why=why)


def conflict(world: World, agent: Agent, task: Task, paths: tuple[str, ...]) -> None:
    world.log("check", f"it conflicts with {world.team(task.team).branch}", agent, task, result=bulleted(paths))
    send_back(world, agent, task, "conflict", "conflict", files=bulleted(paths))


def bulleted(items: tuple[str, ...]) -> str:
    return bullets(gist(item, 400) for item in first_of(items, 50))


def listed(world: World, job: Job, result: tuple[str, ...] | Failed) -> None:
    """An ephemeral worker's report stands once its work is committed."""
    assert isinstance(job.effect, ListUncommitted)
    task, reply = world.state.tasks[job.task or ""], Reply(False, f"{job.task} is no longer yours.")
    if (agent := world.holder(task)) and agent.name == job.agent and task.step is None:
        if isinstance(result, Failed) or not result:
            reply = reports.accept_report(world, agent, task, job.effect.report)
        else:
            files = gist(", ".join(result), 400)
            reply = Reply(False, f"{job.task} is not done until its work is committed. Commit {files}; report again.")
            if job.request is None:
                with world.acting(RULE):
                    refuse(world, agent, task, reply.text)
    world.answer(job, reply)


def sets_record(task: Task, receipt: Receipt) -> bool:
    """Whether more tests pass than ever before on this task. A run with a doubt against it does not count."""
    if receipt.run is None or receipt.run.passed is None or receipt.doubts:
        return False
    best = receipt.base_passed if task.best_passed is None else task.best_passed
    task.best_passed = max(receipt.run.passed, best or 0)
    return best is not None and receipt.run.passed > best


def red_check(
    world: World, agent: Agent, task: Task, receipt: Receipt, ignored: tuple[str, ...], *, merged: bool
) -> None:
    """A rung, unless the fault may be another's or the worker is gaining on it."""
    assert receipt.run
    problem, passes = _problem(task, receipt, ignored, merged=merged), task.ladder.dismissed < ladder.MOST_DISMISSED
    if sets_record(task, receipt) and passes and not merged:
        task.ladder.dismissed += 1
        tell(world, agent, task, "progress", score=receipt.run.score, problem=problem)
    elif task.shared and passes:
        task.shared = False  # until another is active there again
        task.ladder.dismissed += 1
        tell(world, agent, task, "shared", problem=problem)
    elif task.shared:
        steps.hold_up(world, task, "its check keeps failing in a folder that other tasks share")
    elif (receipt.red_base and first_time(task, "red base")) or (ignored and first_time(task, "ignored")):
        tell(world, agent, task, "gate", why=problem)
    elif receipt.red_base:
        trouble = f"the check `{receipt.run.command}` is red on the team's work too, and not every test runs"
        task_flow.apply(
            world, task, Move.HOLD_UP, trouble=trouble, step="update" if task.branch else None, clashed=False
        )
    else:
        board.send_back(world, agent, task)
        setback = Setback("check", subject_of(receipt.new_failures), problem, task.id)
        ladder.set_back(world, agent, setback, "its check failed twice")


def subject_of(failures: tuple[str, ...]) -> str:
    return failures[0].partition("[")[0].rpartition("::")[2] if len(failures) == 1 else WHOLE_TASK


def _problem(task: Task, receipt: Receipt, ignored: tuple[str, ...], *, merged: bool) -> str:
    run, own = receipt.run, receipt.new_failures
    assert run
    where = (
        ", merged with the team's latest work," * merged
        or " in a clean checkout of your change" * receipt.clean_checkout
    )
    outcome = "timed out" if run.outcome == "timeout" else "failed"
    parts = [f"{task.id} is not done.", f"The check `{run.command}`{where} {outcome}:\n{run.excerpt}"]
    if 0 < len(own) < len(run.failures):
        parts.append(f"This task must fix: {gist(', '.join(own), 1000)}. The others failed before it began.")
    if receipt.red_base:
        parts.append("It was red before too, but old failures cannot be told from new. Make it pass, or say why not.")
    if ignored and receipt.clean_checkout:
        parts.append(f"Git ignores these files of yours, so they are no part of your change:\n{bulleted(ignored)}")
    return "\n".join(parts)
