"""Compacting a conversation, and noticing when a CLI does so by itself."""

from msgspec.structs import replace

from orcui.core import agent_flow
from orcui.core.artifacts import begin_compaction, compaction_ref
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import Failed, Job, RunCompaction, WriteArtifact
from orcui.rules import briefs, gate

SETTLE_S = 8  # for its transcript to show that it is done


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.compacting_at is not None:
            _follow(world, agent)
        elif agent.compact_for and not gate.in_transit(agent) and gate.at_rest(world, agent):
            if agent.compact_for == HUMAN or not gate.held(world, agent):
                with world.acting(agent.compact_for):
                    share = agent.session.context_percent
                    rule = f"its context is {share:.0f}% full" if share and world.actor == RULE else "it was asked for"
                    if world.may(agent, "compact its conversation"):
                        begin_compaction(world, agent, "compacting its conversation", rule=rule)
                    else:
                        agent.compact_for = None


def artifact_written(world: World, agent: Agent, job: Job) -> None:
    if job.request is not None:  # its CLI waits in a hook
        world.replies[job.request] = Reply(True, "")
    elif agent.compacting_at is not None:
        world.start(RunCompaction(world.state.target(agent)), agent)
        agent.compact_sent_at = world.clock


def submitted(world: World, job: Job, result: Failed | None) -> None:
    agent = world.state.agents[job.agent or ""]
    if agent.compact_sent_at is None:
        return
    if result:
        _drop(world, agent, result.text)
    else:
        agent.compact_sent_at = world.clock


def _follow(world: World, agent: Agent) -> None:
    state = agent.seen.state
    if state in ("busy", "waiting", "unknown") or world.working_on(agent, WriteArtifact, RunCompaction):
        return
    if world.clock - max(agent.active_at, agent.compact_sent_at or agent.compacting_at or 0) < SETTLE_S:
        return
    if state == "idle" and not agent.cursor.live:  # only a transcript could say more
        done(world, agent)
    elif agent.compact_sent_at is None or state in ("limited", "exited"):
        _drop(world, agent, f"it is {state}")
    else:
        actor = agent.compact_for or RULE
        _drop(world, agent, "it failed")
        if actor == HUMAN or not gate.held(world, agent):
            with world.acting(actor):
                agent_flow.request(world, agent, "context", "its compaction failed", rule="no compaction was recorded")


def _drop(world: World, agent: Agent, why: str) -> None:
    world.log("dropped", f"not compacted: {why}", agent, ref=compaction_ref(agent))
    world.settle("compaction", agent.name, Reply(False, f"{agent.name} was not compacted: {why}. See `orcui log`."))
    agent.forget_compaction()
    agent.turns_since_compaction = 0


def done(world: World, agent: Agent) -> None:
    world.log("ready", "compacted", agent, ref=compaction_ref(agent), result=agent.artifact or "")
    world.settle("compaction", agent.name, Reply(True, f"Compacted {agent.name}."))
    actor = agent.compact_for or RULE
    agent.forget_compaction()
    agent.compactions, agent.turns_since_compaction = agent.compactions + 1, 0
    agent.session = replace(agent.session, context_percent=None)

    keeps_role = agent.launched and world.traits(agent).takes_role
    reminder = briefs.in_passing(world, agent, "Your conversation was compacted.", agent.artifact)
    agent.preface = [reminder] if keeps_role else [briefs.instructions(world, agent), reminder]
    has_hook = agent.launched and agent.spec.kind == "claude"  # which tells it the rest at no cost
    task = world.state.task_of(agent)
    working = task and task.status == "in_progress" and not task.claim
    if not has_hook and (working or (agent.is_pm and briefs.has_work(world, agent.spec.team))):
        agent.preface.pop()
        with world.acting(actor):
            world.say(agent, briefs.after_compaction(world, agent), "brief", task)
