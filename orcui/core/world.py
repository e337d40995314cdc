"""One tick's view of things: the state that commands and rules change, and the few ways in which they act."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import Effect
from orcui.model.event import Event, EvidenceKey, Tally
from orcui.model.job import Job
from orcui.model.message import Message, Purpose
from orcui.model.observation import Traits
from orcui.model.profile import RoleFile
from orcui.model.settings import Settings
from orcui.model.state import Awaited, State, Wait
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.model.text import gist, last_lines

HUMAN, RULE = "human", "rule"


class ClosedTasks(Protocol):
    """Finds tasks that have left the state: the one with an id, or those that came from a list."""

    def __call__(self, *, id: str | None = None, source: str | None = None) -> list[Task]: ...


@dataclass
class World:
    """The engine throws a World away, state and all, unless it has recorded the whole of it."""

    state: State
    time: float
    render: Callable[[str, Mapping[str, object]], str]
    traits: Callable[[Agent], Traits]
    screen: Callable[[Agent], str]
    closed_tasks: ClosedTasks
    elapsed: float = 0  # supervised seconds since the last tick
    automatic: bool = True  # false in an engine that runs only to finish a human's command
    blind: bool = False  # tmux did not answer
    in_doubt: set[str] = field(default_factory=set)  # agents whose state seems to be changing
    waking: bool = False  # the first tick of an engine, or the first after the machine slept
    plan: str | None = None  # the plan's file, if it exists
    role_file: Callable[[str], RoleFile] = lambda path: RoleFile()
    program: str = "orcui"  # for an agent whose PATH orcui did not set
    broken: Mapping[str, str] = field(default_factory=dict)  # steps of the tick that have lately raised, and what

    actor: str = RULE
    caller: Agent | None = None
    request: int | None = None

    events: list[Event] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    replies: dict[int, Reply] = field(default_factory=dict)
    archived: list[Task] = field(default_factory=list)  # closed tasks that leave the state with this tick

    @property
    def clock(self) -> float:
        return self.state.pulse.clock

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @contextmanager
    def acting(self, actor: str) -> Iterator[None]:
        """Carry on with what someone asked for earlier."""
        before, self.actor = self.actor, actor
        try:
            yield
        finally:
            self.actor = before

    def next_id(self, letter: str) -> str:
        counters = self.state.meta.counters
        counters[letter] = counters.get(letter, 0) + 1
        return f"{letter}{counters[letter]}"

    def team(self, name: str) -> Team:
        if name not in self.state.teams:
            self.state.teams[name] = Team(name, moved_at=self.clock)
        return self.state.teams[name]

    def recall(self, *, id: str | None = None, source: str | None = None) -> None:
        """Bring closed tasks back into the state, which they leave again unless something refers to them."""
        for task in self.closed_tasks(id=id, source=source):
            self.state.tasks.setdefault(task.id, task)

    def task(self, id: str) -> Task:
        """Open or closed."""
        if id not in self.state.tasks:
            self.recall(id=id)
        return self.state.task(id)

    def holder(self, task: Task) -> Agent | None:
        agent = self.state.agents.get(task.assignee or "")
        return agent if agent and agent.task == task.id else None

    def log(
        self,
        kind: str,
        text: str,
        agent: Agent | None = None,
        task: Task | None = None,
        *,
        ref: str | None = None,
        rule: str = "",
        reply: str = "",
        sent: str = "",
        result: str = "",
    ) -> None:
        """An event that names a rule also keeps the agent's screen."""
        screen = "\n".join(last_lines(self.screen(agent), 70)) if agent and rule else ""
        given: dict[EvidenceKey, str] = {"screen": screen, "reply": reply, "rule": rule, "sent": sent, "result": result}
        evidence = {key: value for key, value in given.items() if value}
        name, id = agent.name if agent else None, task.id if task else None
        self.events.append(Event(self.time, kind, self.actor, text, name, id, ref, evidence))

    def announce(self, cause: str, text: str) -> None:
        """Tell a human who is away from the screen."""
        meta = self.state.meta
        if not meta.news:
            meta.news_at = self.clock
        meta.news.append((cause, text))

    def may(self, agent: Agent | None, action: str) -> bool:
        """False in a dry run, which records, once, what a rule would have done."""
        meta = self.state.meta
        if not meta.dry_run or self.actor == HUMAN:
            return True
        turn = f"{agent.id}:{agent.generation}:{agent.conversation.finished_turns}" if agent else ""
        if (key := f"{turn}:{action}") not in meta.rehearsed:
            meta.rehearsed = [*meta.rehearsed[-999:], key]
            self.log("dry-run", f"would {action}", agent, rule="dry run")
        return False

    def text(self, agent: Agent, prompt: str, **fields: object) -> str:
        common = {"name": agent.name, "role": agent.spec.role, "team": agent.spec.team, "plan": self.plan}
        return self.render(prompt, {**common, "orcui": self.command_for(agent), **fields})

    def command_for(self, agent: Agent) -> str:
        return "orcui" if agent.launched else self.program

    def say(
        self, agent: Agent, body: str, purpose: Purpose, task: Task | None = None, *, interrupt: bool = False
    ) -> str:
        """Queue text for a pane, and return the message's id."""
        id = self.next_id("m")
        sender = self.actor if purpose == "talk" else RULE
        if self.state.meta.dry_run and self.actor == RULE:
            self.log("dry-run", f"would send: {gist(body)}", agent, task, ref=id, sent=body)
            return id
        about = task.id if task else None
        by_human = self.actor == HUMAN
        self.state.messages[id] = Message(id, agent.name, sender, body, purpose, about, by_human, interrupt, self.clock)
        self.log("message", gist(body), agent, task, ref=id, sent=body)
        return id

    def start(
        self, effect: Effect, agent: Agent | None = None, task: Task | None = None, *, awaited: bool = False
    ) -> None:
        """With `awaited`, the present command's final reply comes with the outcome."""
        id = self.next_id("j")
        name, about = agent.name if agent else None, task.id if task else None
        self.state.jobs[id] = Job(id, effect, self.actor, name, about, self.request if awaited else None)

    def working_on(self, subject: Agent | Task, *kinds: type[Effect]) -> bool:
        """Whether an effect, of those kinds or any, is under way for an agent or a task."""
        return bool(self.state.jobs) and bool(self._jobs(subject, kinds))

    def call_off(self, subject: Agent | Task, *kinds: type[Effect]) -> None:
        for job in self._jobs(subject, kinds):
            del self.state.jobs[job.id]
            self.answer(job, Reply(False, "Something else came first. See `orcui log`."))

    def answer(self, job: Job, reply: Reply) -> None:
        """The final reply to the command that waits for this job, if one does."""
        if job.request is not None:
            self.replies[job.request] = reply

    def _jobs(self, subject: Agent | Task, kinds: tuple[type[Effect], ...]) -> list[Job]:
        jobs = self.state.jobs.values()
        its = (j for j in jobs if (j.agent == subject.name if isinstance(subject, Agent) else subject.id in j.tasks))
        return [job for job in its if isinstance(job.effect, kinds or Effect)]

    def settle(self, on: str, id: str, reply: Reply) -> None:
        """Give the final reply to each command that waits for this."""
        meta = self.state.meta
        self.replies.update({wait.request: reply for wait in meta.waits if (wait.on, wait.id) == (on, id)})
        meta.waits = [wait for wait in meta.waits if (wait.on, wait.id) != (on, id)]

    def pending(self, text: str, on: Awaited, id: str = "", /, **data: str) -> Reply:
        """A receipt, with the promise of a final reply from rules/final_replies.py."""
        if self.request is not None:
            self.state.meta.waits.append(Wait(self.request, on, id, self.clock))
        return Reply(True, text, data, final=False)
