"""Compacting a conversation, and noticing when a CLI does so by itself."""

from orcui.core import agent_flow
from orcui.core.artifacts import begin_compaction, compaction_ref
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import Failed, RunCompaction, WriteArtifact
from orcui.model.job import Job
from orcui.rules import briefs, gate

SETTLE_S = 8  # for its transcript to show that it is done


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.compaction.began_at is not None:
            _follow(world, agent)
        elif agent.compaction.wanted_by and not gate.in_transit(agent) and gate.at_rest(world, agent):
            if agent.compaction.wanted_by == HUMAN or not gate.held(world, agent):
                with world.acting(agent.compaction.wanted_by):
                    share = agent.observed.session.context_percent
                    rule = f"its context is {share:.0f}% full" if share and world.actor == RULE else "it was asked for"
                    if world.may(agent, "compact its conversation"):
                        begin_compaction(world, agent, "compacting its conversation", rule=rule)
                    else:
                        agent.compaction.call_off()


def artifact_written(world: World, agent: Agent, job: Job) -> None:
    if job.request is not None:  # its CLI waits in a hook
        world.answer(job, Reply(True, ""))
    elif agent.compaction.began_at is not None:
        world.start(RunCompaction(world.state.target(agent)), agent)
        agent.compaction.send(world.clock)


def submitted(world: World, job: Job, result: Failed | None) -> None:
    agent = world.state.agents[job.agent or ""]
    if agent.compaction.sent_at is None:
        return
    if result:
        _drop(world, agent, result.text)
    else:
        agent.compaction.send(world.clock)


def _follow(world: World, agent: Agent) -> None:
    state = agent.seen.state
    if state in ("busy", "waiting", "unknown") or world.working_on(agent, WriteArtifact, RunCompaction):
        return
    if (
        world.clock - max(agent.observed.active_at, agent.compaction.sent_at or agent.compaction.began_at or 0)
        < SETTLE_S
    ):
        return
    if state == "idle" and not agent.observed.cursor.live:  # only a transcript could say more
        done(world, agent)
    elif agent.compaction.sent_at is None or state in ("limited", "exited"):
        _drop(world, agent, f"it is {state}")
    else:
        actor = agent.compaction.wanted_by or RULE
        _drop(world, agent, "it failed")
        if actor == HUMAN or not gate.held(world, agent):
            with world.acting(actor):
                agent_flow.request(world, agent, "context", "its compaction failed", rule="no compaction was recorded")


def _drop(world: World, agent: Agent, why: str) -> None:
    world.log("dropped", f"not compacted: {why}", agent, ref=compaction_ref(agent))
    world.settle("compaction", agent.name, Reply(False, f"{agent.name} was not compacted: {why}. See `orcui log`."))
    agent.compaction.end(done=False)


def done(world: World, agent: Agent) -> None:
    world.log("ready", "compacted", agent, ref=compaction_ref(agent), result=agent.lifecycle.artifact or "")
    world.settle("compaction", agent.name, Reply(True, f"Compacted {agent.name}."))
    actor = agent.compaction.wanted_by or RULE
    agent.compaction.end(done=True)
    agent.observed.fill_context(None)

    agent.lifecycle.tell_role(None)
    keeps_role = agent.launched and world.traits(agent).takes_role
    reminder = briefs.in_passing(world, agent, "Your conversation was compacted.", agent.lifecycle.artifact)
    role = [] if keeps_role else [briefs.instructions(world, agent)]
    has_hook = agent.launched and agent.spec.kind == "claude"  # which tells it the rest at no cost
    task = world.state.task_of(agent)
    working = task and task.status == "in_progress" and not task.claim
    if not has_hook and (working or (agent.is_pm and briefs.has_work(world, agent.spec.team))):
        agent.conversation.set_preface(*role)
        with world.acting(actor):
            world.say(agent, briefs.after_compaction(world, agent), "brief", task)
    else:
        agent.conversation.set_preface(*role, reminder)
