"""From a worker's report to a receipt: the candidate is made, inspected, checked and proved, oldest report first.

verdicts.py goes on from the receipt, and landing.py from there to the team's branch.
"""

from msgspec.structs import replace

from orcui import replies
from orcui.core import board, judgement
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.ladder import WHOLE_TASK, Setback
from orcui.model.observation import RESTING
from orcui.model.phase import Checking, Claim
from orcui.model.receipt import Receipt
from orcui.model.receipt_text import doubt_line
from orcui.model.task import Task
from orcui.model.text import gist
from orcui.model.work import Candidate, Examine, Examined, LandTasks, Propose, UpdateTask
from orcui.rules import gate, ladder, notices, returns, steps, verdicts

TURN_LAG_S = 2  # the end of a turn may show on the screen before it does in the transcript


def run(world: World) -> None:
    held = ((agent, world.state.task_of(agent)) for agent in world.state.agents.values() if agent.task)
    reported = [(task.claim, agent, task) for agent, task in held if task and task.claim]
    for claim, agent, task in sorted(reported, key=lambda each: each[0].clock):
        if steps.may_go_on(world, agent, task):
            with world.acting(HUMAN if claim.by_human else RULE):
                _advance(world, agent, task, claim)


def _turn_is_over(world: World, agent: Agent, claim: Claim) -> bool:
    if gate.in_transit(agent) or (agent.conversation.turns and not claim.by_human):
        return False
    if world.traits(agent).posts and agent.conversation.silent:
        return True
    if agent.seen.state not in RESTING and agent.spec.kind != "generic":
        return False
    lag = world.clock - max(agent.observed.since, claim.clock) >= TURN_LAG_S
    return agent.seen.state != "busy" and (agent.conversation.silent or claim.by_human or lag)


def _advance(world: World, agent: Agent, task: Task, claim: Claim) -> None:
    uses_folder = task.step in (None, "commit", "update")
    if task.step == "land" or (uses_folder and not _turn_is_over(world, agent, claim)):
        return
    if not world.may(agent, f"judge its report on {task.id}"):
        return
    if not isinstance(task.phase, Checking):
        if not gate.held(world, agent):
            subject = replies.read_reply(f"[BLOCKED] {task.id}: {claim.text}").subject or WHOLE_TASK
            ladder.set_back(world, agent, Setback("blocked", subject, claim.text, task.id), "it reported a block")
        return
    assert task.work
    check, receipt = world.state.check_of(agent, task), task.receipt or Receipt()
    if task.step in (None, "commit"):
        steps.go(world, task, "commit")
        world.start(Propose(task.work, task.title, check, claim.kind == "accept", task.rejected), agent, task)
    elif task.step == "update":
        world.start(UpdateTask(task.work), agent, task)
    elif task.step == "review":
        verdicts.ask(world, agent, task, task.phase)
    elif len(world.state.effects(Examine, LandTasks)) < world.settings.checks.parallel:
        world.start(Examine(task.work, check, receipt), agent, task)


def proposed(world: World, job: Job, result: Candidate | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if not (held := steps.at(world, task, "commit")):
        return
    if isinstance(result, Failed):
        steps.hold_up(world, task, f"it could not be checked: {result.text}")
        return
    (agent, phase), receipt, before = held, result.receipt, task.receipt
    task.receipt, task.tip = receipt, receipt.commit
    notices.take(world, task.team, result.notices)
    if result.conflicts:
        returns.conflict(world, agent, task, result.conflicts)
    elif receipt.accepted:
        task.receipt = replace(receipt, run=before.run if before else None)
        steps.go(world, task, "land")
    elif result.unlandable:
        ladder.set_aside(world, agent, task, "reported", result.unlandable)
    elif receipt.refusals:
        _refused(world, agent, task, receipt)
    elif result.hook_failure or result.message_failure:
        said = {"pre_commit": result.hook_failure, "commit_msg": result.message_failure}
        returns.send_back(world, agent, task, "check", "hook", **said)
    elif result.as_rejected and returns.first_time(task, "as rejected"):
        returns.tell(world, agent, task, "as-rejected")
    elif result.as_rejected:
        ladder.set_aside(world, agent, task, "doubted", f"Its change is the one that was rejected. {task.summary}")
    elif receipt.result == "unchanged" and returns.first_time(task, "unchanged"):
        returns.tell(world, agent, task, "unchanged", ignored=returns.bulleted(result.ignored))
    elif receipt.result == "unchanged":
        board.finish(world, task, receipt)
    else:
        unedited = before if before and before.commit and before.commit == receipt.commit else None
        steps.go(world, task, "check", ignored=result.ignored, approved=phase.approved or unedited)


def _refused(world: World, agent: Agent, task: Task, receipt: Receipt) -> None:
    found = tuple(map(doubt_line, receipt.refusals))
    world.log("check", f"refused: {gist('; '.join(found))}", agent, task)
    if returns.first_time(task, "refused"):
        returns.tell(world, agent, task, "refused", found=returns.bulleted(found))
    else:
        lands = ", and if accepted lands without those files" * bool(task.branch)
        text = f"It adds what must not be committed{lands}: {'; '.join(found)}."
        ladder.set_aside(world, agent, task, "doubted", text)


def examined(world: World, job: Job, result: Examined | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if not (held := steps.at(world, task, "check")):
        return
    if isinstance(result, Failed):
        steps.hold_up(world, task, f"it could not be checked: {result.text}")
        return
    agent, phase = held
    notices.take(world, task.team, result.notices)
    task.receipt = receipt = judgement.still_approved(
        judgement.scoped(result.receipt, task.words, world.settings), phase.approved
    )
    if run := receipt.run:
        flaky = ", on a second run" * run.flaky
        world.log("check", f"{run.outcome}{flaky}{run.score and f': {run.score}'}", agent, task, result=run.excerpt)
    if run and run.outcome == "unrunnable":
        steps.hold_up(world, task, f"its check `{run.command}` cannot run: {gist(run.excerpt, 300)}")
    elif receipt.red:
        returns.red_check(world, agent, task, receipt, phase.ignored, merged=phase.clashed)
    elif judgement.needs_review(receipt, world.settings):
        steps.go(world, task, "review", asked=0)
    else:
        verdicts.conclude(world, agent, task, receipt)
