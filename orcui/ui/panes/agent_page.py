"""An agent in full: how orcui reads it, what it has to do, and its strikes or rungs."""

from orcui.model.agent import Agent
from orcui.model.profile import Profile
from orcui.model.resets import next_reset
from orcui.model.text import gist
from orcui.model.wording import cycle_words
from orcui.ui.content import Row, facts, heading, paragraph
from orcui.ui.panes.ladders import ladder_section
from orcui.ui.panes.strikes import strike_rows
from orcui.ui.source import ActionTarget
from orcui.ui.symbols import age, clock, state_span


def agent_rows(target: ActionTarget, agent: Agent, width: int) -> list[Row]:
    source, task = target.source, target.task
    lasted = f" for {age(source.now - agent.observed.since_time)}" if agent.observed.since_time else ""
    rows = [Row(((agent.name + "  ", "bold"), state_span(agent.state), (lasted, "muted")))]
    rows += facts(_facts(target, agent), width)
    rows += ladder_section(target, task.ladder if task else agent.conversation.ladder, width)
    if agent.is_pm and (team := source.state.teams.get(agent.spec.team)):
        rows += heading("Strikes", width) + strike_rows(source, team, agent.name, width)
    return rows


def profile_rows(target: ActionTarget, agent: Agent, profile: Profile, width: int) -> list[Row]:
    rows = heading("Its notes", width) if profile.notes else []
    for note in reversed(profile.notes):
        rows += facts([(clock(note.time, target.source.now), note.text)], width)
    if profile.role_file:
        rows += heading(f"Role file {profile.role_file}", width)
        if agent.lifecycle.role_file == "changed":
            rows += paragraph("It has changed. The agent gets it before its next task.", width, "special")
        rows += paragraph(profile.role_text, width)
    return rows


def _facts(target: ActionTarget, agent: Agent) -> list[tuple[str, str | None]]:
    source, state, seen, spec, task = target.source, target.state, agent.seen, agent.spec, target.task
    tenure = "adopted" if agent.adopted else "permanent" if agent.permanent else "ephemeral"
    context, question = agent.observed.session.context_percent, agent.conversation.question
    present = state.human_present(agent, source.now)
    queue = sorted(source.index.queued.get(agent.name, []), key=lambda each: each.rank)
    waiting = state.waiting_for(agent)
    held = (f"From {each.sender}: {gist(each.body, 60)} ({each.why or 'on its way'})" for each in waiting)
    return [
        ("Read as", f"{seen.state}: {seen.why}" if seen.why else None),
        ("Under way", cycle_words(agent.cycle) if agent.cycle else None),
        ("Dialog", "\n".join([seen.question, *seen.numbered_choices])),
        ("Notice", seen.notice),
        ("Limit ends", clock(agent.limits.resets_time, source.now) if agent.limits.resets_time else None),
        ("Trouble", "\n".join(agent.troubles.values())),
        ("Rules", "paused" if agent.paused else "held, since you typed in its pane" if present else None),
        ("Draft", seen.draft),
        ("Asked", f"{question.to}: {question.text}" if question else None),
        ("Task", f"{task.id} {task.title}" if task else None),
        ("Queued", "\n".join(f"{each.id} {each.title}" for each in queue[:20])),
        ("Messages", "\n".join(held)),
        ("Agent", f"{tenure} {spec.kind} {spec.role}" + f" in team {spec.team}" * agent.teamed),
        ("Runs in", ", ".join(filter(None, [agent.pane and f"tmux pane {agent.pane}", agent.folder]))),
        ("Context", None if context is None else f"{context:.0f}% full"),
        ("Next reset", " or ".join(next_reset(agent, state.settings.reset, state.pulse.clock))),
        ("Last reply", agent.conversation.last_reply[-1200:]),
    ]
