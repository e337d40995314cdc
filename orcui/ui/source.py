"""One project as the room last saw it, and a thing in it that a row stands for."""

import time
from dataclasses import dataclass, field

from orcui.client.health import SILENT_S
from orcui.client.inbox import InboxItem
from orcui.client.interface import Reader
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.errors import RefusedError
from orcui.model.event import Attention, Event
from orcui.model.observation import Found
from orcui.model.state import Snapshot, State
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.ui.task_index import TaskIndex

STALE_S = 6


@dataclass(eq=False)
class DataSource:
    label: str
    reader: Reader
    snapshot: Snapshot = field(default_factory=lambda: Snapshot(State(), 0, running=False))
    events: list[Event] = field(default_factory=list)  # oldest first
    error: str = ""
    loaded: bool = False
    task_filter: str = ""  # while the board has one, the poller adds the earlier closed tasks that match it
    left_out: int | None = None  # of those, how many it did not add
    heard: float = field(default_factory=time.monotonic)
    _index: TaskIndex | None = None

    @property
    def state(self) -> State:
        return self.snapshot.state

    @property
    def index(self) -> TaskIndex:
        """The same object for as long as no task changes."""
        if self._index is None or not self._index.holds_for(self.state.tasks):
            self._index = TaskIndex(self.state)
        self._index.tasks = self.state.tasks
        return self._index

    @property
    def now(self) -> float:
        return self.snapshot.time

    @property
    def unheard(self) -> str:
        """Why its reader gives nothing new, if so."""
        return self.error or "it does not answer" * (time.monotonic() - self.heard > STALE_S)

    @property
    def stale(self) -> str:
        """Why its data cannot be trusted, if so."""
        if self.unheard:
            return self.unheard
        if self.snapshot.running and self.now - self.state.pulse.time > SILENT_S:
            return f"the engine has not ticked for {format_duration(self.now - self.state.pulse.time)}"
        return ""


@dataclass(frozen=True)
class ActionTarget:
    """It holds names, so it means the same thing however the lists change."""

    source: DataSource
    agent_name: str | None = None
    task_id: str | None = None
    team_name: str | None = None
    found_pane: str | None = None
    item: Attention | None = None
    event: Event | None = None
    note: InboxItem | None = None
    refs: tuple[str, ...] | None = None  # the stories behind a strike or a ladder
    events: tuple[Event, ...] = ()  # several of one kind
    about: str = ""  # what those stories or events are

    @property
    def state(self) -> State:
        return self.source.state

    @property
    def agent(self) -> Agent | None:
        task = self.state.tasks.get(self.task_id or "")
        return self.state.agents.get(self.agent_name or (task and task.assignee) or "")

    def require_team(self) -> Team:
        if (team := self.state.teams.get(self.team or "")) is None:
            raise RefusedError("Select a team first.")
        return team

    def require_found(self) -> Found:
        if self.found is None:
            raise RefusedError("Select an agent under “not supervised” first.")
        return self.found

    @property
    def task(self) -> Task | None:
        agent = self.state.agents.get(self.agent_name or "")
        return self.state.tasks.get(self.task_id or (agent and agent.task) or "")

    @property
    def team(self) -> str | None:
        task, agent = self.task, self.agent
        only = next(iter(self.state.teams)) if len(self.state.teams) == 1 else None
        return self.team_name or (task.team if task else agent.spec.team if agent and agent.teamed else only)

    @property
    def found(self) -> Found | None:
        return next((found for found in self.state.meta.found if found.pane == self.found_pane), None)

    @property
    def pane(self) -> str | None:
        agent = self.agent
        return agent.pane if agent else self.found_pane
