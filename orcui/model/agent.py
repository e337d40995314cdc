"""An agent: what the user wants of it, what was last seen of it, and what the rules remember.

Its changing fields come in groups. Anyone may read a group, and only the group's own methods write to it.
"""

from collections.abc import Iterable

from msgspec import Struct, field

from orcui.model.compaction import Compaction
from orcui.model.conversation import Conversation
from orcui.model.lifecycle import Cycle, Lifecycle
from orcui.model.limits import Limits
from orcui.model.observation import Process, Reading
from orcui.model.observed import Observed
from orcui.model.settings import AgentSpec


class Agent(Struct):
    """Fields that end in `_at`, and `since`, hold supervised time; those that end in `_time` hold wall time."""

    id: str
    name: str
    spec: AgentSpec
    defined: bool = False  # by orcui.toml or the roster
    adopted: bool = False
    teamed: bool = True  # false for an adopted agent that was put in no team
    foreign: bool = False  # adopted, and working in another repository
    paused: bool = False
    troubles: dict[str, str] = {}  # by topic: what only the human can mend
    edited_outside: list[str] = []  # files in checkouts that are not its own, until the human has seen to them

    # Written by core/task_flow.py alone.
    task: str | None = None
    left: str | None = None  # a task whose edits are still in its worktree

    lifecycle: Lifecycle = field(default_factory=Lifecycle)
    observed: Observed = field(default_factory=Observed)
    conversation: Conversation = field(default_factory=Conversation)
    limits: Limits = field(default_factory=Limits)
    compaction: Compaction = field(default_factory=Compaction)

    @property
    def want(self) -> str:
        return self.lifecycle.want

    @property
    def cycle(self) -> Cycle | None:
        return self.lifecycle.cycle

    @property
    def generation(self) -> int:
        return self.lifecycle.generation

    @property
    def folder(self) -> str | None:
        return self.lifecycle.folder

    @property
    def pane(self) -> str | None:
        return self.observed.pane

    @property
    def process(self) -> Process | None:
        return self.observed.process

    @property
    def seen(self) -> Reading:
        return self.observed.seen

    @property
    def needs_spawn(self) -> bool:
        """Once it is down, a task does not bring it back."""
        return self.want == "failed" or self.lifecycle.stays_down or self.adopted

    @property
    def is_pm(self) -> bool:
        return self.spec.role == "pm"

    @property
    def permanent(self) -> bool:
        return self.spec.permanent

    @property
    def ephemeral(self) -> bool:
        return not (self.permanent or self.adopted or self.is_pm)

    @property
    def alive(self) -> bool:
        return self.process is not None and self.seen.state != "exited"

    @property
    def in_reserve(self) -> bool:
        """A standby that is not running, and so is no part of its team for now."""
        return self.spec.standby and self.want == "stopped"

    @property
    def launched(self) -> bool:
        """orcui started its present process, which so has `orcui` on its PATH and may run it."""
        return not self.adopted or self.generation > 1

    @property
    def has_no_prompt(self) -> bool:
        """Nothing is known of its screen that would show it ready, so `unknown` is no fault."""
        return self.spec.kind == "generic" and not self.spec.patterns.idle

    @property
    def has_draft(self) -> bool:
        """Of the human's, in its input box."""
        return bool(self.seen.draft) and not self.observed.own_draft

    @property
    def in_worktree(self) -> bool:
        return self.spec.worktree and not self.adopted

    @property
    def state(self) -> str:
        """The observed state, or the one that is shown instead while it lasts."""
        if self.want != "running":
            return self.want
        if self.process is None and self.cycle is None:  # a pause or a dry run holds its start
            return "stopped"
        if self.cycle and self.cycle.why != "start":
            return "resetting"
        if self.cycle and self.seen.state != "waiting":
            return "starting"
        if self.limits.barred and self.seen.state == "idle":
            return "limited"
        return "compacting" if self.compaction.began_at is not None else self.seen.state


def roll(agents: Iterable[Agent]) -> str:
    return ", ".join(f"{agent.name} ({agent.spec.role})" for agent in agents)
