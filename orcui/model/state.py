"""Everything that the engine knows about one project."""

from collections.abc import Collection
from typing import Literal, TypeVar

from msgspec import Struct, field

from orcui.model.agent import Agent
from orcui.model.effect import Effect, Target
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.model.forge import ForgeTrouble
from orcui.model.issues import IssueWatch
from orcui.model.job import Job
from orcui.model.ladder import Ladder, Setback
from orcui.model.message import Message
from orcui.model.observation import Found
from orcui.model.pull import Pull
from orcui.model.settings import Config, Settings
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.model.text import gist
from orcui.model.work import TaskCheck

Awaited = Literal["message", "agent", "task", "compaction", "down", "pulls"]
Kind = TypeVar("Kind", bound=Effect)


class Wait(Struct, frozen=True):
    """A slow command whose final reply is still owed."""

    request: int
    on: Awaited
    id: str
    since: float


class UnreadNote(Struct):
    """From an agent to the human. Its event keeps it whole, and after it has been read."""

    id: str
    time: float
    sender: str
    task: str | None
    text: str


class PhoneButton(Struct, frozen=True):
    label: str
    does: Literal["answer", "choose", "unblock", "pause"]
    mark: str = ""  # of its item; without one, it is for the whole bulletin
    words: tuple[str, ...] = ()  # an answer; or a dialog's choice and question


class Bulletin(Struct):
    """One notification on the phone: of attention items, until they are settled, or of a text, until it is sent."""

    kind: str
    time: float
    marks: list[str] = []
    text: str = ""
    buttons: dict[int, PhoneButton] = {}  # those that still work
    due: bool = True  # the phone lacks its present form
    tries: int = 0
    sent: int = 0  # once it has arrived: its time, by the server's clock
    answerable: bool = True


class Phone(Struct):
    url: str
    bulletins: dict[str, Bulletin] = {}
    failures: int = 0  # in a row
    retry_at: float = 0
    # By the server's clock, which counts whole seconds:
    heard: int = 0  # no earlier text is taken
    heard_ids: list[str] = []  # the texts of that very second
    narrowed: int = 0  # when a question last left the phone


class Meta(Struct):
    key: str = ""  # random, so that a pane tagged by another store is never taken for ours
    root: str = ""
    socket: str | None = None  # the tmux socket in use: a name or a path
    socket_asked: str | None = None  # the `[tmux] socket` that led to it, or empty for none
    counters: dict[str, int] = {}
    paused: bool = False
    dry_run: bool = False
    rehearsed: list[str] = []  # what the dry run has already said that it would do
    approved: str = ""  # a digest of the launch commands that the human has seen
    ending: Literal["down"] | None = None
    waits: list[Wait] = []
    found: list[Found] = []
    faults: dict[str, str] = {}  # the engine's own, such as tmux not answering
    budget_since: float = 0
    budget_spent: int = 0
    budget_dollars: float = 0
    budget_waived: bool = False
    over_budget: str = ""
    news: list[tuple[str, str]] = []  # (cause, text), waiting to be notified together
    news_at: float = 0
    woken_at: float = 0
    phone: Phone | None = None
    forge_troubles: dict[str, ForgeTrouble] = {}  # by who asked
    issues: IssueWatch = field(default_factory=IssueWatch)
    questions: int = 0  # how many have waited for the human since `questions_at`
    questions_at: float = 0
    notes: list[UnreadNote] = []

    @property
    def project(self) -> str:
        """The name of its folder."""
        return self.root.rpartition("/")[2]


class Pulse(Struct):
    """Written at every tick."""

    clock: float = 0  # supervised seconds
    time: float = 0
    pid: int = 0
    supervising: bool = False


class State(Struct):
    meta: Meta = field(default_factory=Meta)
    pulse: Pulse = field(default_factory=Pulse)
    config: Config = field(default_factory=Config)
    agents: dict[str, Agent] = {}  # by name
    teams: dict[str, Team] = {}
    tasks: dict[str, Task] = {}  # the open ones, and those closed ones that something still refers to
    messages: dict[str, Message] = {}  # only those still on their way
    jobs: dict[str, Job] = {}
    attention: dict[str, Attention] = {}
    pulls: dict[str, Pull] = {}  # by branch, until they are merged or closed

    @property
    def settings(self) -> Settings:
        return self.config.settings

    def agent(self, name: str) -> Agent:
        if agent := self.agents.get(name):
            return agent
        raise RefusedError(f"There is no agent named {gist(name, 60)!r}. `orcui status` lists them.")

    def agent_with(self, id: str) -> Agent | None:
        return next((agent for agent in self.agents.values() if agent.id == id), None)

    def task(self, id: str) -> Task:
        if task := self.tasks.get(id):
            return task
        raise RefusedError(f"There is no task {gist(id, 60)!r}. `orcui task list` lists them.")

    def open_tasks(self, team: str) -> list[Task]:
        return [task for task in self.tasks.values() if task.team == team and task.open]

    def waiting_for(self, agent: Agent) -> list[Message]:
        return [message for message in self.messages.values() if message.to == agent.name]

    def members(self, team: str) -> list[Agent]:
        return [agent for agent in self.agents.values() if agent.spec.team == team and agent.teamed]

    def staffed_teams(self) -> list[str]:
        """Those that have an agent, in the order of their first."""
        return list(dict.fromkeys(agent.spec.team for agent in self.agents.values() if agent.teamed))

    def team_option(self, team: str) -> tuple[str, ...]:
        """What a command of the human's needs in order to mean that team."""
        return () if (self.staffed_teams() or ["main"]) == [team] else ("--team", team)

    def pm(self, team: str) -> Agent | None:
        return next((agent for agent in self.members(team) if agent.is_pm), None)

    def workers(self, team: str) -> list[Agent]:
        return [agent for agent in self.members(team) if agent.spec.takes_tasks and not agent.in_reserve]

    def task_of(self, agent: Agent) -> Task | None:
        return self.tasks.get(agent.task or "")

    def unmet(self, task: Task) -> list[str]:
        """The tasks that it still waits for. A closed one is kept for as long as it holds another up."""
        return [other for other in task.after if other in self.tasks and not self.tasks[other].frees_dependants]

    def check_of(self, agent: Agent | None, task: Task) -> TaskCheck:
        own = task.check or (agent.spec.check if agent else None)
        command = own or (None if agent and agent.foreign else self.settings.check)
        return TaskCheck(command, agent.spec.dir or "", agent.spec.env) if agent else TaskCheck(command)

    def dependants_under_way(self, ids: Collection[str]) -> list[Task]:
        """The open tasks that have begun, or are about to, on the work of those."""
        tasks = (task for task in self.tasks.values() if task.open and any(other in ids for other in task.after))
        return [task for task in tasks if task.branch or (task.phase.holds_worker and not task.work)]

    def setback_of(self, agent: Agent) -> Setback | None:
        """What the reviewer has of it now."""
        task = self.task_of(agent)
        return task.setback if task else agent.conversation.setback

    def ladder_of(self, agent: Agent) -> Ladder:
        task = self.task_of(agent)
        return task.ladder if task else agent.conversation.ladder

    def is_unsaved(self, task: Task) -> bool:
        """It has left a worker, in whose folder its edits still are."""
        return any(agent.left == task.id for agent in self.agents.values())

    def effects(self, *kinds: type[Kind]) -> list[Kind]:
        """Those of these kinds that are under way."""
        return [job.effect for job in self.jobs.values() if isinstance(job.effect, kinds)]

    def pop_closed(self) -> list[Task]:
        """Remove the closed tasks that nothing refers to, so that they cost a tick nothing."""
        closed = [task.id for task in self.tasks.values() if not task.open]
        if not closed:
            return []
        in_use = {
            *(agent.left for agent in self.agents.values()),
            *(task for job in self.jobs.values() for task in job.tasks),
            *(message.task for message in self.messages.values()),
            *(wait.id for wait in self.meta.waits),
            *(task for pull in self.pulls.values() for task in pull.tasks),
            *(other for task in self.tasks.values() if task.open for other in self.unmet(task)),
        }
        return [self.tasks.pop(id) for id in closed if id not in in_use]

    def closed(self, status: str) -> int:
        return sum(team.closed.get(status, 0) for team in self.teams.values())

    def ready_tasks(self, team: str) -> list[Task]:
        pending = (task for task in self.tasks.values() if task.status == "pending" and task.team == team)
        return sorted((task for task in pending if not self.unmet(task)), key=lambda task: task.rank)

    def socket_note(self, settings: Settings) -> list[str]:
        """What to say if those settings name another tmux server than the one in use."""
        if (settings.tmux.socket or "") in (self.meta.socket_asked, self.meta.socket) or self.meta.socket_asked is None:
            return []
        return [
            f"The new [tmux] socket applies when orcui next starts with no agent running, and {self.meta.socket} "
            "stays in use until then. Release any adopted agent, then run `orcui down` and `orcui run --detach`."
        ]

    def tag(self, agent: Agent) -> str:
        return f"{self.meta.key}:{agent.id}"

    def target(self, agent: Agent) -> Target:
        session, cursor = agent.observed.session, agent.observed.cursor
        known = (
            agent.process,
            agent.folder,
            session.conversation,
            session.transcript,
            agent.adopted,
            agent.lifecycle.in_shell,
            (cursor.offset, cursor.overruled) if cursor.overruled else None,
        )
        return Target(agent.id, agent.name, agent.generation, self.tag(agent), agent.spec, *known)

    def human_present(self, agent: Agent, now: float) -> bool:
        return agent.observed.human_time is not None and now - agent.observed.human_time < self.settings.timing.human


class Snapshot(Struct):
    """A project as a reader sees it, with its latest closed tasks.

    Its state holds no `env` value and no notification URL.
    """

    state: State
    time: float
    # Whether an engine is supervising. Under this name a viewer of format 1 refuses the stream, and cannot misread it.
    running: bool = field(name="supervised")
    last_seq: int = 0  # of the event log
    suspended: bool = False  # the engine's process is stopped, as by ctrl+z
