"""A reader for `watch --summary`: who is doing what, without anything that an agent printed or was sent.

Only what is listed here gets through, so a field that is added to the model stays out until someone lists it.
"""

from functools import cache
from typing import Any, TypeVar, Unpack

from msgspec import Struct, structs

from orcui.client.interface import Reader
from orcui.client.timeline import Lanes
from orcui.model import phase
from orcui.model.agent import Agent
from orcui.model.checks import CheckRun
from orcui.model.compaction import Compaction
from orcui.model.conversation import Conversation
from orcui.model.digest import checksum
from orcui.model.event import Attention, Event, EventFilter, Tally
from orcui.model.finished import DiffSize, FinishedTask, ReviewList, TaskCost
from orcui.model.ladder import Ladder, Rung, Setback
from orcui.model.lifecycle import Cycle, Lifecycle
from orcui.model.limits import Limits
from orcui.model.message import Message
from orcui.model.observation import Process, Reading, Session
from orcui.model.observed import Observed
from orcui.model.profile import Profile
from orcui.model.receipt import Doubt, Receipt, Verdict
from orcui.model.settings import AgentSpec, Budget, Config, ResetSettings, Settings, StrikeSettings, Timing
from orcui.model.state import Meta, Pulse, Snapshot, State, UnreadNote
from orcui.model.task import Task
from orcui.model.team import Mark, Strikes, Team

HIDDEN = "(not in the summary)"
NOTICE = "This watch is a summary: it leaves out screens, diffs, notes and check output."

_SHOWN: dict[type, str] = {
    Snapshot: "state time running last_seq suspended",
    State: "meta pulse config agents teams tasks messages",
    Meta: "notes questions questions_at root paused dry_run ending budget_since budget_spent budget_waived",
    UnreadNote: "id time sender task",
    Pulse: "clock time pid supervising",
    Config: "settings exists",
    Settings: "strikes reset timing budget",
    StrikeSettings: "profile first second replace cooldown",
    ResetSettings: "after_tasks after after_compactions compact_at",
    Timing: "human silence stall dialog start stop retry wake",
    Budget: "tokens per weekly_percent dollars",
    Agent: "id name spec defined adopted teamed foreign paused task lifecycle observed conversation limits compaction",
    Lifecycle: "want stays_down cycle generation started_at deep restarts_at tasks_since_start role_file",
    Observed: "pane process seen since since_time session human_time active_at tallied_at tallied_as tallied_for",
    Conversation: "ladder heard finished_turns",
    Limits: "retries retry_at resets_time barred",
    Compaction: "count began_at",
    AgentSpec: "kind role team worktree permanent standby",
    Cycle: "why actor step since resume failures",
    Process: "pid started",
    Reading: "state accepts_text interrupted background resets_at resumes_itself fault",
    Session: "status cost_usd context_percent weekly_percent",
    Team: "name goal strikes marks closed had_work",
    Strikes: "elapsed level extension minimal said_at warned",
    Mark: "kind time elapsed ref",
    Task: """id title team role priority order after created phase assigned_by changed ladder past_rungs receipt
        rushed_time best_passed""",
    **dict.fromkeys((phase.Assigned, phase.Starting, phase.Working), "worker"),
    phase.Advising: "worker setback",
    Setback: "cause",
    phase.Claim: "kind clock",
    **dict.fromkeys((phase.Resetting, phase.Preempted, phase.Merging, phase.Cancelled), "worker"),
    phase.Queued: "wanted",
    phase.Checking: "worker step claim",
    phase.Parked: "worker reason asked_time until_time own_budget",
    phase.Blocked: "worker reason",
    phase.Done: "worker result verified kept unmerged",
    Ladder: "rungs dismissed",
    Rung: "attempt time cause ref",
    CheckRun: "outcome passed skipped total flaky seconds",
    Receipt: "refusals doubts run clean_checkout untested review overruled accepted",
    Doubt: "",
    Verdict: "verdict",
    ReviewList: "tasks left_out",
    FinishedTask: "task place size cost",
    DiffSize: "files added removed",
    TaskCost: "tokens dollars seconds unknown",
    Message: "id to sender purpose task by_human created_at status tries",
    Event: "time kind actor agent task ref seq",
    Attention: "kind agent task team time note",
}
# Their words are left out, but that they hold any is a fact of its own.
_MASKED: dict[type, str] = {
    Meta: "over_budget",
    Settings: "check",
    Team: "standing paused red",
    Task: "check",
    Receipt: "base files old_failures owed proven_by",
    **dict.fromkeys((phase.Starting, phase.Working, phase.Checking), "trouble"),
}

T = TypeVar("T")


class SummaryReader:
    def __init__(self, whole: Reader) -> None:
        self._whole = whole

    def snapshot(self) -> Snapshot:
        whole = self._whole.snapshot()
        snapshot = _keep(whole)
        snapshot.state.attention = {item.key: item for item in map(_attention, whole.state.attention.values())}
        return snapshot

    def events(self, **wanted: Unpack[EventFilter]) -> list[Event]:
        events = self._whole.events(**wanted)
        return [structs.replace(_keep(event), text=_label(event)) for event in events]

    def closed_tasks(self, since: float) -> list[Task]:
        return _keep(self._whole.closed_tasks(since))

    def tallies(self, since: float) -> list[Tally]:
        return self._whole.tallies(since)

    def finished(self) -> ReviewList:
        return _keep(self._whole.finished())

    def lanes(self, since: float) -> Lanes:
        return self._whole.lanes(since)

    def output(self, pane: str, history: int = 0) -> str:
        return NOTICE

    def diff(self, task: str) -> str:
        return NOTICE

    def profile(self, agent: str) -> Profile:
        return Profile(role_text=NOTICE)

    def check_output(self, task: str) -> str:
        return NOTICE


def _label(item: Event | Attention) -> str:
    """In place of a text that may quote an agent."""
    about = ", ".join(filter(None, (item.agent, item.task)))
    return f"{item.kind}: {about}" if about else item.kind


def _attention(item: Attention) -> Attention:
    key = checksum(item.key, 12)
    return structs.replace(_keep(item), key=key, text=_label(item), remedy=("status",))


@cache
def _required(kind: type[Struct]) -> list[str]:
    return [field.name for field in structs.fields(kind) if field.required]


def _keep(value: T) -> T:
    kept: Any = value
    if isinstance(value, Struct):
        kind = type(value)
        fields: dict[str, Any] = dict.fromkeys(_required(kind), HIDDEN)
        fields |= {name: _keep(getattr(value, name)) for name in _SHOWN[kind].split()}
        for name in _MASKED.get(kind, "").split():
            fields[name] = words = getattr(value, name)
            if words:
                fields[name] = type(words)([HIDDEN]) if isinstance(words, list | tuple) else HIDDEN
        kept = kind(**fields)
    elif isinstance(value, dict):
        kept = {key: _keep(each) for key, each in value.items()}
    elif isinstance(value, list | tuple):
        kept = type(value)(map(_keep, value))
    return kept  # type: ignore[no-any-return]
