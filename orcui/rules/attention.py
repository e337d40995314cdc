"""What only the human can settle. The list is derived at each tick, so an item goes when its cause does."""

from collections.abc import Iterator

from msgspec.structs import replace

from orcui.core import budget
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.event import Attention
from orcui.model.observation import FAILING
from orcui.model.phase import Working
from orcui.model.task import Task, without_waiting
from orcui.model.team import Team
from orcui.model.text import gist
from orcui.rules import accepted, faults, gate, limits, notices, progress, pull_repairs

UNKNOWN_S = 60
_IN_PLACE = "It has changed files in place, so it holds its worker; `worktree = true` would have freed it."
DRAWING_S = 3  # a status file may tell of a dialog before the screen shows it
RETRYING_S = 10  # a CLI may be retrying a refused request by itself
_REMEDIES = {"failed": "spawn", "chatter": "resume", "limit": "resume"}


def run(world: World) -> None:
    state = world.state
    items = [
        *_of_project(world),
        *(item for agent in state.agents.values() for item in _of_agent(world, agent)),
        *(item for task in state.tasks.values() if task.open for item in _of_task(world, task)),
        *_troubles(world),
        *accepted.attention(world),
        *pull_repairs.attention(world),
    ]
    items += _held_messages(world, {item.agent for item in items})
    for team in state.teams.values():
        items += _of_team(world, team, any(item.team == team.name for item in items))
        items += notices.attention(team)
    before, state.attention = state.attention, {}
    for item in items:
        old = before.get(item.key)
        if old is None or (item.kind == "dialog" and old.text != item.text) or old.detail != item.detail:
            old = _raise(world, item)
        announced = old.announced or _announce(world, item)
        state.attention[item.key] = replace(item, time=old.time, announced=announced, note=_note(world, item, old))


def _note(world: World, item: Attention, old: Attention) -> str | None:
    """The note that asked this question. It may since have been read."""
    notes = reversed(world.state.meta.notes) if item.kind == "question" else ()
    return next((note.id for note in notes if (note.sender, note.text) == (item.agent, item.detail)), old.note)


def _raise(world: World, item: Attention) -> Attention:
    agent, task = world.state.agents.get(item.agent or ""), world.state.tasks.get(item.task or "")
    world.log("attention", item.text, agent, task, ref=item.key, rule=f"remedy: {item.command}")
    return replace(item, time=world.time)


def _announce(world: World, item: Attention) -> bool:
    agent = world.state.agents.get(item.agent or "")
    if agent and world.state.human_present(agent, world.time):
        return False
    world.announce(item.kind, item.text)
    sentries = [each for each in world.state.agents.values() if each.spec.role == "sentry"]
    if world.automatic and not (agent and agent.spec.role == "sentry"):
        for sentry in sentries:
            if sentry.want == "running" and not world.state.meta.over_budget:
                world.say(sentry, world.text(sentry, "sentry", text=item.text, remedy=item.command), "news")
    return True


def _about(agent: Agent, kind: str, text: str, *remedy: str) -> Attention:
    return Attention(f"{kind}:{agent.name}", kind, text, remedy, agent.name, agent.task, agent.spec.team)


def _of_project(world: World) -> Iterator[Attention]:
    meta = world.state.meta
    for topic, text in meta.faults.items():
        yield faults.item(topic, text)
    if meta.over_budget:
        yield Attention("budget", "budget", f"New work is held: {meta.over_budget}. Resume to go over it.", ("resume",))


def _of_agent(world: World, agent: Agent) -> Iterator[Attention]:
    name, seen, timing = agent.name, agent.seen, world.settings.timing
    for topic, text in agent.troubles.items():
        if topic == "gave up" and world.state.human_present(agent, world.time):
            continue
        if topic != "failed" and agent.want != "running":  # it can be told nothing until it has been started
            continue
        remedy = (_REMEDIES[topic], name) if topic in _REMEDIES else ("send", name, "TEXT")
        yield _about(agent, topic, text if text.startswith(name) else f"{name}: {text}", *remedy)
    if files := agent.edited_outside:
        text = f"{name} has edited outside its worktree, and nothing is reverted: {gist(', '.join(files), 600)}"
        yield replace(_about(agent, "outside", text, "resume", name), detail="\n".join(files))
    if agent.want != "running":
        return
    task = world.state.task_of(agent)
    if (asked := agent.conversation.question) and asked.to == HUMAN:
        yield _question(name, asked.text, agent.spec.team, task)
    elif task and isinstance(task.phase, Working) and task.phase.in_place:
        if own := budget.over_own(world.settings, task):
            item = _about(agent, "task budget", f"{task.id} has spent {own}. {_IN_PLACE}", "task", "unblock", task.id)
            yield replace(item, key=f"task budget:{task.id}")
        elif limits.is_long(world, agent):
            text = f"{name} is at a usage limit, and {task.id} waits for it to end. {_IN_PLACE}"
            yield _about(agent, "in place", text, "task", "show", task.id)
    lasted = world.clock - agent.observed.since
    if seen.at_dialog:
        remedy = ("answer", name, "CHOICE") if seen.choices else ("attach", name)
        choices = seen.choices_in_a_line
        if seen.question or choices:
            yield _about(agent, "dialog", f"{name} waits at a dialog: {gist(seen.question, 400)}{choices}", *remedy)
        elif lasted >= DRAWING_S:
            yield _about(agent, "dialog", f"{name} waits at a dialog that orcui cannot read.", *remedy)
    elif agent.cycle:
        if world.clock - agent.cycle.since >= timing.start:
            text = f"{name} has been {agent.state} for over {format_duration(timing.start)}."
            yield _about(agent, "slow", text, *_look(agent))
    elif seen.state in FAILING:
        yield from _stuck_at_failure(world, agent, lasted)
    elif seen.state == "unknown":
        if agent.process and lasted >= min(UNKNOWN_S, timing.silence) and not agent.has_no_prompt:
            text = f"orcui cannot read the screen of {name}, and leaves it alone: {seen.why}."
            yield _about(agent, "unknown", text, "attach", name)
    elif progress.is_stalled(world, agent):
        text = f"{name} is busy, but nothing of its work has changed for {format_duration(timing.stall)}."
        yield _about(agent, "stalled", text, "attach", name)
    elif agent.task and seen.state == "idle" and lasted >= timing.silence and not _is_awaited(world, agent):
        text = f"{name} holds {agent.task}, and nothing is happening."
        yield _about(agent, "silence", text, "send", name, "TEXT")


def _question(name: str, question: str, team: str, task: Task | None) -> Attention:
    """The same item before and after its task is parked, so that the human is told once."""
    text = f"{name} asks: {gist(question, 400)}"
    if task is None:
        return Attention(
            f"question:{name}", "question", text, ("send", name, "TEXT"), name, None, team, detail=question
        )
    text += f" {_IN_PLACE}" * (isinstance(task.phase, Working) and task.phase.in_place)
    remedy = ("task", "answer", task.id, "TEXT")
    return Attention(f"question:{task.id}", "question", text, remedy, name, task.id, team, detail=question)


def _look(agent: Agent) -> tuple[str, ...]:
    """At one that is being started, and may have no pane yet."""
    return ("attach", agent.name) if agent.pane else ("log",)


def _stuck_at_failure(world: World, agent: Agent, lasted: float) -> Iterator[Attention]:
    seen = agent.seen
    overdue = (
        agent.limits.resets_time is not None
        and world.time > agent.limits.resets_time + 2 * world.settings.timing.silence
    )
    settled = seen.fault or lasted >= RETRYING_S or agent.limits.retries
    if (seen.resumes_itself and overdue) or (settled and not limits.will_pass(agent)):
        what = "is at a limit that waiting will not end" if seen.state == "limited" else "has stopped at an error"
        text = f"{agent.name} {what}: {gist(seen.notice or seen.why, 300)}"
        yield _about(agent, seen.state, text, "send", agent.name, "TEXT")


def _is_awaited(world: World, agent: Agent) -> bool:
    """Whether a timer, an effect or another item stands behind an idle worker's task."""
    task = world.state.task_of(agent)
    if (
        task is None
        or task.trouble
        or task.step
        or agent.conversation.question
        or agent.troubles
        or gate.closed(world, agent)
    ):
        return True
    if agent.conversation.awaits_background or world.state.meta.over_budget or world.state.meta.dry_run:
        return True
    if budget.over_own(world.settings, task):
        return True
    lately = world.clock - max(task.changed_at, agent.observed.active_at) < world.settings.timing.silence
    return lately or world.working_on(agent) or bool(world.state.waiting_for(agent))


def _of_task(world: World, task: Task) -> Iterator[Attention]:
    def about(kind: str, text: str, *remedy: str) -> Attention:
        return Attention(f"{kind}:{task.id}", kind, text, remedy, task.assignee, task.id, task.team)

    if task.parked and task.reason == "question":
        yield _question(task.assignee or "", task.parked.question, task.team, task)
    elif task.parked and (own := budget.over_own(world.settings, task)):
        yield about(
            "task budget",
            f"{task.id} ({gist(task.title, 60)}) has spent {own}, and is parked.",
            "task",
            "unblock",
            task.id,
        )
    elif task.reason == "consent":  # of a kind for which the phone has no button, since it does not show the text
        text = f"{task.summary} Read it with `orcui task show {task.id}`. Unblock {task.id} to agree, or cancel it."
        yield about("consent", text, "task", "unblock", task.id)
    elif task.needs_human:
        text = f"{task.id} ({gist(task.title, 60)}) is blocked: {gist(task.summary or task.reason or '', 400)}"
        if task.reason == "doubted":
            text += f" Read it with `orcui task show {task.id}`. Accept it, or `orcui task unblock {task.id}`."
        yield about("blocked", text, "task", "accept" if task.reason == "doubted" else "unblock", task.id)
    elif gone := [each for each in world.state.unmet(task) if world.state.tasks[each].status == "cancelled"]:
        text = f"{task.id} waits for {', '.join(gone)}, which was cancelled."
        yield about("orphan", text, *without_waiting(task, gone))


def _troubles(world: World) -> Iterator[Attention]:
    """One item for all the tasks of a team that the same thing holds up."""
    held: dict[tuple[str, str], list[Task]] = {}
    for agent in world.state.agents.values():
        if (task := world.state.task_of(agent)) and task.trouble:
            held.setdefault((task.team, task.trouble), []).append(task)
    for (team, trouble), (first, *others) in held.items():
        who = ", ".join(task.id for task in (first, *others)) + (" are" if others else " is")
        text = f"{who} held up: {trouble.rstrip('.')}. Mend that, then reload."
        yield Attention(f"trouble:{first.id}", "trouble", text, ("reload",), first.assignee, first.id, team)


def _held_messages(world: World, explained: set[str | None]) -> list[Attention]:
    items: dict[str, Attention] = {}
    for message in world.state.messages.values():
        agent = world.state.agents.get(message.to)
        if not agent or agent.name in explained or world.clock - message.created_at < world.settings.timing.silence:
            continue
        has_timer = (agent.seen.state in ("busy", "limited", "error") or agent.limits.barred) and not agent.seen.draft
        on_its_way = (
            not (message.why or message.tries) and world.clock - agent.observed.since < world.settings.timing.silence
        )
        on_purpose = not message.by_human and (
            gate.held(world, agent) or world.state.meta.dry_run or world.state.meta.over_budget
        )
        if not (has_timer or on_its_way or on_purpose):
            text = f"A message for {agent.name} is held: {message.why or 'it has not taken it up'}."
            remedy = _look(agent) if agent.cycle else ("attach" if agent.process else "spawn", agent.name)
            items.setdefault(agent.name, _about(agent, "held", text, *remedy))
    return list(items.values())


def _of_team(world: World, team: Team, explained: bool) -> Iterator[Attention]:
    def about(kind: str, text: str, *remedy: str) -> Attention:
        return Attention(f"{kind}:{team.name}", kind, text, remedy, team=team.name)

    state = world.state
    tasks = state.open_tasks(team.name)
    if team.paused:
        yield about("spin", f"Team {team.name} is paused, as it spins: {team.paused}.", "resume")
    if team.red and not tasks and team.goal is None:
        text = f"Team {team.name} has no task left, but its check still fails: {gist(', '.join(team.red), 300)}"
        yield about("red", text, "task", "add", "TEXT", *state.team_option(team.name))
    waits_for_others = tasks and all(map(state.unmet, tasks))  # for another team's task, which has its own items
    if explained or waits_for_others or not (tasks or team.goal) or _is_moving(world, team):
        team.moved_at = world.clock
    elif world.clock - team.moved_at >= world.settings.timing.silence:
        waiting = next((task for task in tasks if not (state.unmet(task) or task.merging)), None)
        pm = state.pm(team.name)
        if waiting and not (pm and pm.want == "stopped"):
            text = f"Nothing is under way in team {team.name}, and {waiting.id} waits for a worker."
            yield replace(about("silence", text, *_handing_out(world, waiting)), task=waiting.id)
        else:
            text = f"Nothing is under way in team {team.name}: {team.standing}."
            yield about("silence", text, "spawn", *_missing(world, team))


def _handing_out(world: World, task: Task) -> tuple[str, ...]:
    """`assign` refuses a worker that only the human may start."""
    workers = world.state.workers(task.team)
    if any(each.want == "running" or not each.needs_spawn for each in workers):
        return ("assign", task.id, "NAME")
    who = (workers[0].name,) if workers else ("NAME", "--team", task.team)
    return ("spawn", *who, "--task", task.id)


def _missing(world: World, team: Team) -> tuple[str, ...]:
    """Whom to spawn for a team that stands still. Only a PM can make tasks of a goal."""
    pm, where = world.state.pm(team.name), ("--team", team.name)
    if pm is None:
        return ("NAME", "--role", "pm", *where)
    return ("NAME", *where) if pm.want == "running" else (pm.name,)


def _is_moving(world: World, team: Team) -> bool:
    meta = world.state.meta
    if not team.standing or team.paused or meta.paused or meta.over_budget or meta.dry_run or not world.automatic:
        return True
    return any(
        agent.task
        or agent.cycle
        or (agent.want == "running" and agent.seen.state in ("busy", "limited", "error"))
        or agent.paused
        or (agent.limits.barred and agent.limits.resets_time is not None)
        or world.state.human_present(agent, world.time)
        for agent in world.state.members(team.name)
        if agent.spec.role != "sentry"  # or its look at this very item would end it, and it would be raised again
    )
