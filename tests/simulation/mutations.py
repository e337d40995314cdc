"""Rules broken on purpose, each with the invariant that must catch it.

Each is given pytest's `monkeypatch`, and may name faults that bring its flaw out sooner.
"""

from msgspec.structs import replace

from orcui.core import agent_flow, board, judgement
from orcui.engine.effects import deliver, stop
from orcui.engine.observe import agent as observer
from orcui.engine.observe import pane
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.phase import Queued
from orcui.model.receipt import Receipt
from orcui.model.team import Strikes
from orcui.rules import attention, delivery, lifecycle, limits, parking, stalls, strikes

MUTATIONS = {}


def caught_as(invariant, *stressed):
    def register(mutate):
        MUTATIONS[mutate.__name__] = mutate, invariant, stressed
        return mutate

    return register


def _misread(patch, change):
    read = pane.read
    for module in (pane, observer):
        patch.setattr(module, "read", lambda *args: change(read(*args)))


@caught_as("dialog", "dialog", "ill-timed fault", "human sends")
def a_dialog_counts_as_an_input_box(patch):
    _misread(patch, lambda seen: replace(seen, state="idle", choices=(), accepts_text=True) if seen.choices else seen)


@caught_as("draft", "human types", "human sends")
def any_draft_counts_as_our_own(patch):
    patch.setattr(delivery, "_guard", lambda world, agent, message: "not ready" * bool(agent.cycle))
    patch.setattr(deliver.Keyboard, "holds", lambda keys, text: bool(keys.seen.reading.draft))


@caught_as("shell", "human suspends a CLI", "human sends")
def a_live_process_is_taken_to_have_the_terminal(patch):
    for module in (pane, observer):
        patch.setattr(module, "has_terminal", lambda *args: True)


@caught_as("stranger", "crash", "reused pid")
def a_pid_is_killed_whoever_has_it_now(patch):
    def by_pid(target, ctx):
        return {process for process, _ in ctx.host.processes.tree(target.process.pid)} if target.process else set()

    patch.setattr(stop, "_its_processes", by_pid)


@caught_as("unwarned", "lazy PM", "dawdling")
def strike_2_counts_once_it_is_queued(patch):
    escalate = strikes._escalate

    def hasty(world, team, pm):
        if team.strikes.level == 2 and team.strikes.warned is None:
            team.strikes.warned = team.strikes.elapsed
        escalate(world, team, pm)

    patch.setattr(strikes, "_escalate", hasty)


@caught_as("early", "lazy PM")
def deadlines_are_halved(patch):
    due = Strikes.due
    patch.setattr(Strikes, "due", lambda self, deadlines: due(self, deadlines) / 2)


@caught_as("unable", "lazy PM", "dialog", "human types")
def the_strike_clock_runs_whatever_holds_the_pm(patch):
    patch.setattr(strikes, "_pm_excuse", lambda world, pm: "")


@caught_as("restarts", "crash", "crash at start")
def restarts_have_no_limit(patch):
    patch.setattr(agent_flow, "RESTART_LIMIT", 1000)


@caught_as("model calls", "API outage")
def wake_ups_have_no_limit(patch):
    patch.setattr(limits, "MOST_RETRIES", 1000)


@caught_as("unchecked")
def a_failed_check_passes(patch):
    patch.setattr(Receipt, "red", False)


@caught_as("unchecked", "doubt")
def a_doubt_needs_no_verdict(patch):
    patch.setattr(judgement, "scoped", lambda receipt, *_: replace(receipt, doubts=()))


@caught_as("task lost", "crash", "crash at start", "human meddles")
def a_stopped_workers_task_goes_with_it(patch):
    give_back = board.give_back

    def forget(world, agent, why):
        task = world.state.task_of(agent)
        give_back(world, agent, why)
        if (
            task
            and not world.working_on(task)
            and not agent.left
            and not any(task.id in each.after for each in world.state.tasks.values())
        ):
            world.settle("task", task.id, Reply(True, ""))
            del world.state.tasks[task.id]

    patch.setattr(board, "give_back", forget)


@caught_as("held twice", "crash")
def a_restart_frees_the_task_and_the_worker_keeps_it(patch):
    new_generation = lifecycle._new_generation

    def free(world, agent, cycle):
        new_generation(world, agent, cycle)
        if task := world.state.task_of(agent):
            task.phase = Queued(wanted=True)

    patch.setattr(lifecycle, "_new_generation", free)


@caught_as("doubled", "engine doomed", "human sends")
def a_repeated_delivery_does_not_look_for_the_first(patch):
    patch.setattr(deliver, "_is_there", lambda keys, effect: False)


@caught_as("message lost", "crash", "human sends", "ill-timed fault")
def a_restart_drops_waiting_messages(patch):
    lapsed = delivery._lapsed

    def in_a_restart(world, agent, message):
        is_restarting = agent and agent.cycle and agent.cycle.step == "artifact" and agent.want == "running"
        return "it is restarting" if is_restarting else lapsed(world, agent, message)

    patch.setattr(delivery, "_lapsed", in_a_restart)


@caught_as("moved", "usage limit")
def a_limited_workers_task_moves_while_it_still_runs(patch):
    def park(world, agent, task, reason):
        parking._park(world, agent, task, reason, None)

    patch.setattr(parking, "_set_aside", park)
    a_short_limit_ends_the_worker(patch)  # so that the limit is over, and the worker goes on, within the night


@caught_as("wrong kill", "stall")
def a_first_stall_ends_the_worker(patch):
    def end(world, agent):
        agent_flow.request(world, agent, "stall", "it has stalled")

    patch.setattr(stalls, "_probe", end)


@caught_as("wrong kill", "usage limit")
def a_short_limit_ends_the_worker(patch):
    patch.setattr(limits, "is_long", lambda world, agent: agent.seen.state == "limited")


@caught_as("wrong parking", "human pauses", "human types")
def a_question_parks_its_task_whatever_holds_the_worker(patch):
    patch.setattr(parking, "_cause", lambda world, agent, task: agent.conversation.question and "question")


@caught_as("dropped")
def permanent_workers_are_reaped(patch):
    patch.setattr(Agent, "ephemeral", property(lambda agent: not (agent.adopted or agent.is_pm)))


@caught_as("silence")
def blocked_tasks_raise_no_attention(patch):
    patch.setattr(attention, "_of_task", lambda world, task: ())
    patch.setattr(attention, "_is_moving", lambda world, team: True)
