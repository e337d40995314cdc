"""The one rule that starts and stops agents, through one stored sequence: artifact, stop, start, ready, brief."""

from orcui.core import agent_flow, board, task_flow
from orcui.core.artifacts import artifact_of
from orcui.core.task_flow import Move
from orcui.core.world import RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import DropWorktree, Failed, Start, Started, Stop, WriteArtifact
from orcui.model.job import Job
from orcui.model.lifecycle import ENDINGS, Cycle, Step
from orcui.model.observation import RESTING, Reading
from orcui.model.phase import (
    Resetting,
    Working,
)
from orcui.model.team import Strikes
from orcui.model.text import gist, last_lines
from orcui.rules import briefs, compaction, gate, limits, parking, strikes

STARTS_AT_ONCE = 8
MOST_TRIES = 6
RETRY_S = 2
# The states in which a rule may end a live process, by why. For any other reason it must be idle.
_ENDED_IN = {"folder": RESTING, "context": ("idle", "error"), "limit": ("limited",), "stall": ("busy",)}
_RUNNING = (*RESTING, "busy")


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.cycle is None and agent.want == "running":
            _keep_running(world, agent)
        if cycle := agent.cycle:
            with world.acting(cycle.actor):
                _advance(world, agent, cycle)


def _keep_running(world: World, agent: Agent) -> None:
    if agent.alive:
        if agent.observed.folder_gone and agent.seen.state in RESTING and not gate.held(world, agent):
            if not agent.has_draft:
                agent_flow.request(world, agent, "folder", "its worktree was deleted", rule=f"{agent.folder} has gone")
        return
    # A dead pane holds nothing of the human's, but a shell may.
    if (
        gate.held(world, agent)
        if agent.lifecycle.in_shell and not agent.observed.clean_exit
        else gate.paused(world, agent)
    ):
        return
    if agent.process is None:
        agent_flow.request(world, agent, "start", f"starting {agent.name}")
    elif agent.observed.clean_exit and (agent.adopted or agent.ephemeral):
        agent.lifecycle.settle("stopped")
        _ended(world, agent, f"{agent.name} was quit")
    elif not agent.observed.clean_exit or not gate.held(world, agent):
        resume = world.traits(agent).resumes and agent.observed.session.conversation is not None
        agent_flow.request(world, agent, "crash", _died(world, agent), resume=resume, rule=agent.seen.why)


def _died(world: World, agent: Agent) -> str:
    output = [line for line in last_lines(world.screen(agent), 6) if line and not line.startswith("Pane is dead")]
    shown = f". Its last output: {gist(' '.join(dict.fromkeys(output[-3:])), 300)}" if output and agent.cycle else ""
    return f"{agent.name} exited ({agent.seen.why}){shown}"


def _move(world: World, cycle: Cycle, step: Step) -> None:
    cycle.step, cycle.since, cycle.failures = step, world.clock, 0


def _advance(world: World, agent: Agent, cycle: Cycle) -> None:
    if world.waking and cycle.actor == RULE and cycle.step == "stop":
        world.call_off(agent, Stop)  # decided on old facts
    if world.working_on(agent, WriteArtifact, Stop, Start) or world.clock < cycle.retry_at:
        return
    if cycle.step == "artifact":
        world.start(artifact_of(world, agent, cycle.text), agent)
    elif world.blind or (cycle.step == "stop" and cycle.actor == RULE and agent.name in world.in_doubt):
        return
    elif cycle.step == "stop":
        if doubt := _second_thoughts(world, agent, cycle):
            _abandon(world, agent, cycle, doubt)
        else:
            _stop(world, agent, cycle)
    elif cycle.step == "start":
        if len(world.state.effects(Start)) < STARTS_AT_ONCE:
            world.start(
                Start(world.state.target(agent), briefs.instructions(world, agent), cycle.resume, agent.lifecycle.deep),
                agent,
            )
    elif agent.seen.state == "exited":
        _died_starting(world, agent, cycle)
    elif agent.process and (agent.seen.accepts_text or agent.seen.state in _RUNNING or agent.has_no_prompt):
        _brief(world, agent, cycle)


def _second_thoughts(world: World, agent: Agent, cycle: Cycle) -> str:
    """A rule's reason to end a live process must still hold at the last moment."""
    if cycle.actor != RULE or not agent.alive or cycle.why in ("start", "down"):
        return ""
    if world.state.meta.dry_run:
        return "this is a dry run"
    if why := gate.held(world, agent):
        return why
    if agent.has_draft:
        return "its input box holds a draft"
    if cycle.why == "strike":
        return strikes.reprieve(world, agent)
    if agent.seen.at_dialog and cycle.why != "limit":  # its limit's own menu asks nothing that a restart loses
        return "a dialog is up"
    if cycle.why == "stall" and agent.observed.active_at > cycle.since - world.settings.timing.stall:
        return "it has gone on"
    if cycle.why == "limit" and not limits.is_long(world, agent):
        return "its limit ends soon"
    return "" if agent.seen.state in _ENDED_IN.get(cycle.why, ("idle",)) else f"it is {agent.seen.state}"


def _abandon(world: World, agent: Agent, cycle: Cycle, why: str) -> None:
    world.log("dropped", f"left {agent.name} running after all: {why}", agent, ref=agent_flow.cycle_ref(agent))
    agent.lifecycle.settle("running")
    if (task := world.state.task_of(agent)) and isinstance(task.phase, Resetting):
        task_flow.apply(world, task, Move.BEGIN)
    if cycle.why == "strike":
        clock = world.team(agent.spec.team).strikes
        clock.level = min(clock.level, 2)


def _stop(world: World, agent: Agent, cycle: Cycle) -> None:
    task, ending = world.state.task_of(agent), cycle.why in ENDINGS
    if task and isinstance(task.phase, Working) and not task.claim and not ending and cycle.why != "effort":
        task_flow.apply(world, task, Move.RESET, cycle.text)
    if agent.generation:
        world.start(Stop(world.state.target(agent), close=ending and not agent.adopted), agent)
    else:
        _after_stop(world, agent, cycle)


def artifact_written(world: World, job: Job, result: str | Failed) -> None:
    if job.task:
        parking.artifact_written(world, job, result)
        return
    agent = world.state.agents[job.agent or ""]
    if isinstance(result, Failed):
        world.log("fault", f"no artifact was written: {result.text}", agent)
    agent.lifecycle.keep_artifact(None if isinstance(result, Failed) else result)
    if agent.cycle and agent.cycle.step == "artifact":
        agent.cycle.artifact = agent.lifecycle.artifact
        _move(world, agent.cycle, "stop")
    else:
        compaction.artifact_written(world, agent, job)


def _gave_up(world: World, agent: Agent, cycle: Cycle, failed: Failed, verb: str) -> None:
    cycle.failures += 1
    cycle.retry_at = world.clock + RETRY_S * cycle.failures
    if not failed.passing or cycle.failures >= MOST_TRIES:
        agent_flow.fail(world, agent, f"{agent.name} could not be {verb}: {failed.text}")


def stopped(world: World, job: Job, result: Failed | None) -> None:
    agent = world.state.agents[job.agent or ""]
    if agent.cycle and result:
        _gave_up(world, agent, agent.cycle, result, "stopped")
    elif agent.cycle:
        _after_stop(world, agent, agent.cycle)


def _after_stop(world: World, agent: Agent, cycle: Cycle) -> None:
    if cycle.why in ENDINGS:
        agent.lifecycle.settle("stopped")
        agent.observed.place(agent.pane if agent.adopted else None)
        _ended(world, agent, f"{agent.name} was stopped")
        return
    if cycle.why in ("limit", "stall"):
        parking.after_stop(world, agent, cycle)
    if cycle.why == "strike":
        strikes.replaced(world, agent)
    if agent_flow.is_unplanned(agent, cycle.why):
        agent.lifecycle.count_restart(world.clock)
    _new_generation(world, agent, cycle)
    _move(world, cycle, "start")


def _forget_process(world: World, agent: Agent, state: Reading) -> None:
    agent.observed.forget_process(state)
    agent.conversation.forget_process()
    agent.limits.clear()
    for message in world.state.waiting_for(agent):  # its transcript has been read to the end, and they were not in it
        message.status, message.submitted, message.tries, message.next_at = "held", False, 0, 0


def _ended(world: World, agent: Agent, text: str) -> None:
    task = world.state.task_of(agent)
    _forget_process(world, agent, Reading("exited", "it is stopped"))
    agent.conversation.drop_turns()
    agent.conversation.drop_question()
    agent.troubles = {}
    board.give_back(world, agent, text)
    kept = f"on the branch {task.branch}" if task and task.branch else f"in {agent.folder}"
    world.log(
        "lifecycle",
        f"{text}; its work is {kept}" if agent.folder else text,
        agent,
        result=agent.lifecycle.artifact or "",
    )
    if agent.in_worktree and agent.folder and not agent.permanent:
        task_flow.vacate(agent)  # dropping a worktree saves what it holds
        world.start(DropWorktree(agent.folder), agent, task)


def worktree_dropped(world: World, job: Job, result: str | Failed) -> None:
    agent = world.state.agents.get(job.agent or "")
    if isinstance(result, Failed):
        world.log("fault", f"kept the worktree of {job.agent}: {result.text}", agent)
    else:
        where = f"its unmerged work is in {result}" if result else "it held no unmerged work"
        world.log("lifecycle", f"put away the worktree of {job.agent}; {where}", agent)


def _new_generation(world: World, agent: Agent, cycle: Cycle) -> None:
    if agent.observed.folder_gone and (task := world.state.task_of(agent)):
        board.reopen(world, agent, task)
    _forget_process(world, agent, Reading("starting", "it is being launched"))
    agent.lifecycle.next_generation(cycle, world.clock)
    agent.observed.next_generation(world.time, resume=cycle.resume)
    agent.troubles.pop("failed", None)
    if agent.defined:
        agent.spec = world.settings.agents.get(agent.name, agent.spec)
    if not cycle.resume:
        agent.conversation.begin_afresh()
        agent.compaction.begin_afresh()
    if agent.is_pm:
        world.team(agent.spec.team).strikes = Strikes()


def started(world: World, job: Job, result: Started | Failed) -> None:
    agent = world.state.agents[job.agent or ""]
    if not (cycle := agent.cycle):
        return
    if isinstance(result, Failed):
        _gave_up(world, agent, cycle, result, "started")
        return
    agent.lifecycle.launched_in(result.folder)
    agent.observed.place(result.pane, result.conversation)
    if not cycle.resume:  # a conversation that is resumed may keep the role that it began with
        agent.lifecycle.give_role(result.role_mark)
    if not world.traits(agent).takes_role and not cycle.resume:
        agent.conversation.set_preface(result.role)
    if agent.is_pm:
        briefs.note_workers(world, agent, told=True)
    if result.warning:
        world.log("warning", result.warning, agent)
    _move(world, cycle, "ready")


def _died_starting(world: World, agent: Agent, cycle: Cycle) -> None:
    text = _died(world, agent)
    if cycle.resume:  # the same restart, so it is not counted twice
        world.log("lifecycle", f"{text}. Starting it afresh instead", agent, rule="its conversation would not resume")
        cycle.resume = False
    elif cycle.actor != RULE:
        agent_flow.fail(world, agent, text)
        return
    elif agent_flow.may_restart(world, agent, text):
        world.log("restart", text, agent, rule="it exited before it was ready")
        agent.lifecycle.count_restart(world.clock)
    else:
        return
    _new_generation(world, agent, cycle)
    _move(world, cycle, "start")
    cycle.retry_at = world.clock + 1


def _brief(world: World, agent: Agent, cycle: Cycle) -> None:
    """One message, and none where a turn would be spent on nothing."""
    world.log("ready", f"{agent.name} is ready", agent, ref=agent_flow.cycle_ref(agent))
    agent.lifecycle.settle("running")
    task = world.state.task_of(agent)
    task = task if task and task.status in ("blocked", "in_progress") and not task.claim else None
    waiting = world.state.waiting_for(agent)
    if cycle.why == "effort" and cycle.resume and waiting:
        return  # the push that it was restarted for
    if task and isinstance(task.phase, Resetting) and agent.conversation.awaits_answer:
        task_flow.apply(world, task, Move.BEGIN)  # told to go on, it could only guess the answer
        return
    owed = agent.is_pm and briefs.has_work(world, agent.spec.team) and not (cycle.why == "start" and waiting)
    if task or owed or (cycle.why in ("reset", "strike", "context") and not agent.task):
        for message in waiting:
            if message.purpose == "brief":
                del world.state.messages[message.id]
        world.say(agent, briefs.after_start(world, agent, cycle, task), "brief", task)
    elif cycle.why != "start" and not cycle.resume:
        reminder = briefs.in_passing(world, agent, cycle.why.replace("reset", "refresh"), cycle.artifact)
        agent.conversation.add_to_preface(reminder)
