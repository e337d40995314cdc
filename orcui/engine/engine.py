"""The tick: observe, decide, record, act. It is given its host, and reads the time from it."""

import logging
from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from orcui.core.world import RULE, World
from orcui.engine.context import Host
from orcui.engine.observe import discovery
from orcui.engine.observe.fleet import FleetObserver
from orcui.engine.world_setup import world_of
from orcui.host.tmux import TmuxError
from orcui.model.command import Reply, Request
from orcui.model.effect import Outcome, Publish, ReadIssues, Review, Withdraw
from orcui.model.event import Attention, Event, Tally
from orcui.model.job import Job
from orcui.model.observation import Found, Observation
from orcui.model.pull import SyncPull
from orcui.model.secrets import Secrets
from orcui.model.settings import Settings
from orcui.model.state import State
from orcui.model.work import AskVerdict, Examine, LandTasks
from orcui.rules.tick import StepError, decide
from orcui.store.database import StoreError
from orcui.store.store import Store

TICK_S = 1.0
SOON_S = 0.25
CROWD, CROWD_TICK_S = 50, 1.5  # past this many agents ticks are rarer, yet a change is known within 2 s
OVERRUN_S = 12  # a tick that comes later than planned by more than this means that the machine slept
BLIND_POLLS = 3
DISCOVER_EVERY_S = 2
RETRY_S = 60  # for how long a step that raised is left out
_log = logging.getLogger(__name__)


class Runner(Protocol):
    """Runs effects off the tick."""

    def launch(self, job: Job, settings: Settings, *, repeated: bool) -> None: ...

    def cancel(self, job: str) -> None: ...

    def finished(self) -> list[Outcome]: ...


class Engine:
    def __init__(self, host: Host, store: Store, runner: Runner, *, automatic: bool = True) -> None:
        self.host, self.store, self.runner, self.automatic = host, store, runner, automatic
        self.observer = FleetObserver(host)
        self.state: State = store.load()
        self._inherited = set(self.state.jobs)
        self._launched: set[str] = set()
        self._outcomes: list[Outcome] = []  # kept until they have been recorded
        self._last_tick: float | None = None
        self._failed_polls = 0
        self._discovered = float("-inf")
        self._stale = False
        self._found: list[Found] = []
        self._tmux_fault = ""
        self._logged: set[str] = set()
        self._broken: dict[str, tuple[float, str]] = {}  # by step: when it is tried again, and what to say until then

    @property
    def rest(self) -> float:
        """How long to wait for the next tick, if nothing rings."""
        state = self.state
        starting = any(agent.cycle and agent.seen.state == "starting" for agent in state.agents.values())
        awaited = any(
            message.status == "queued" and state.pulse.clock - message.sent_at < 2
            for message in state.messages.values()
        )
        if self.observer.unsettled or starting or awaited:
            return SOON_S
        return CROWD_TICK_S if len(state.agents) > CROWD else TICK_S

    def tick(self, planned: float = TICK_S, given: Sequence[Request] = ()) -> dict[int, Reply]:
        """`planned` is how long the caller meant to wait since the last. Raises StoreError, having done nothing."""
        if self._stale:
            self.state, self._stale = self.store.load(), False
        try:
            world = self._decide(planned, given)
            self._record(world)
        except Exception as error:
            # What was decided and not recorded never happened.
            self._stale = True
            self.observer.forget()
            if isinstance(error, StoreError):
                raise
            self._record_fault(error)
            return {}
        self._outcomes = []
        self._act()
        return world.replies

    def _decide(self, planned: float, given: Sequence[Request]) -> World:
        # Taken before the look, so that the look is never older than what an effect did.
        self._outcomes += self.runner.finished()
        seen = self._observe()
        last, now = self._last_tick, self.host.time()
        self._last_tick = now
        # What an earlier engine saw may be long out of date.
        requests = [*given, *([] if last is None and self.observer.unsettled else self.store.requests())]
        # The human's command may have mended a rule, or may need it.
        asked = any(request.caller is None for request in requests)
        broken = {step: text for step, (due, text) in self._broken.items() if now < due and not asked}
        while True:
            world = self._world(planned, last, now)
            world.blind, world.broken = seen is None, broken
            try:
                decide(world, seen or {}, self._outcomes, requests)
            except StepError as error:
                if isinstance(cause := error.__cause__ or error, StoreError):
                    raise cause from None
                broken[error.step] = self._explain(error.step, cause)
                self._broken[error.step] = now + RETRY_S, broken[error.step]
                self.state = self.store.load()
            else:
                self._broken = {step: self._broken[step] for step in broken}
                return world

    def _world(self, planned: float, last: float | None, now: float) -> World:
        state, host = self.state, self.host
        world = world_of(state, host.paths, now, host.adapter, self.observer.screen, self.store.closed_tasks)
        gap = 0 if last is None else max(0, now - last)
        slept = gap > planned + OVERRUN_S
        world.elapsed, world.waking, world.automatic = planned if slept else gap, last is None or slept, self.automatic
        if slept:
            world.tallies.append(Tally(now, "orcui", "time:asleep", gap - planned))
        state.pulse.clock, state.pulse.time = state.pulse.clock + world.elapsed, now
        state.pulse.supervising, state.meta.found = self.automatic, self._found
        if self._failed_polls >= BLIND_POLLS:
            state.meta.faults["tmux"] = f"{self._tmux_fault} orcui leaves every agent alone meanwhile."
        elif not self._failed_polls:
            state.meta.faults.pop("tmux", None)
        return world

    def _observe(self) -> dict[str, Observation] | None:
        """None if tmux gave no answer."""
        now, self._found = self.host.time(), [] if self.state.config.exists else self.state.meta.found
        try:
            due = self._last_tick is not None and abs(now - self._discovered) >= DISCOVER_EVERY_S
            if due and self.automatic and not self.state.config.exists:
                self._discovered = now
                self._found = discovery.unsupervised(self.host)
            seen = self.observer.observe(self.state)
        except Exception as error:
            self._failed_polls += 1
            self._tmux_fault = str(error) if isinstance(error, TmuxError) else self._explain("looking", error)
            return None
        self._failed_polls = 0
        return seen

    def _record(self, world: World) -> None:
        if world.events or world.replies:
            secrets = Secrets.of(self.state)
            for event in world.events if secrets.values else ():
                event.text = secrets.mask(event.text)
                event.evidence = {key: secrets.mask_screen(text) for key, text in event.evidence.items()}
            world.replies = {id: replace(reply, text=secrets.mask(reply.text)) for id, reply in world.replies.items()}
        self.store.record(self.state, world.events, world.tallies, world.replies, world.archived)

    def _act(self) -> None:
        jobs = self.state.jobs
        for id in self._launched - jobs.keys():
            self.runner.cancel(id)
            self._launched.remove(id)
        for job in jobs.values():
            if job.id not in self._launched and self.takes_on(job):
                self._launched.add(job.id)
                self.runner.launch(job, self.state.settings, repeated=job.id in self._inherited)

    def takes_on(self, job: Job) -> bool:
        """An engine that only finishes a command leaves the rules' long work for one that supervises."""
        return (
            self.automatic
            or job.actor != RULE
            or not isinstance(
                job.effect, Examine | AskVerdict | LandTasks | Review | Publish | Withdraw | SyncPull | ReadIssues
            )
        )

    def _explain(self, step: str, error: BaseException) -> str:
        """For the human, of a fault of our own. Its traceback is logged once."""
        text = (
            f"orcui met a fault of its own in {step} ({type(error).__name__}), and goes on without that. "
            f"The details are in {self.host.paths.engine_log}."
        )
        if text not in self._logged:
            self._logged.add(text)
            _log.error("A fault in %s", step, exc_info=error)
        return text

    def _record_fault(self, error: Exception) -> None:
        """Of a tick that could not be had at all. The next good one clears the item."""
        text, state, now = self._explain("a whole tick", error), self.store.load(), self.host.time()
        if "fault:engine" not in state.attention:
            state.attention["fault:engine"] = Attention("fault:engine", "fault", text, ("log",), time=now)
            self.store.record(state, [Event(now, "fault", RULE, text)], [], {})
