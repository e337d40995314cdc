"""The tick: observe, decide, record, act. It is given its host, and reads the time from it."""

import logging
from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from orcui.commands import CommandFault
from orcui.core.world import RULE, World
from orcui.engine.context import Host
from orcui.engine.observe import discovery
from orcui.engine.observe.fleet import FleetObserver
from orcui.engine.world_setup import world_of
from orcui.host.tmux import TmuxError
from orcui.model.command import Reply, Request
from orcui.model.effect import Failed, Job, Outcome, Review, Verify
from orcui.model.event import Attention, Event, Tally
from orcui.model.observation import Observation
from orcui.model.secrets import Secrets
from orcui.model.settings import Settings
from orcui.model.state import State
from orcui.rules.tick import decide
from orcui.store.database import StoreError
from orcui.store.store import Store

TICK_S = 1.0
SOON_S = 0.25
CROWD, CROWD_TICK_S = 50, 1.5  # past this many agents ticks are rarer, yet a change is known within 2 s
OVERRUN_S = 12  # a tick that comes later than planned by more than this means that the machine slept
BLIND_POLLS = 3
DISCOVER_EVERY_S = 2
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
        self._fault = ""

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
            self._survive(error)
            return {}
        self._outcomes, self._fault = [], ""
        self._act()
        return world.replies

    def _decide(self, planned: float, given: Sequence[Request]) -> World:
        state = self.state
        # Taken before the look, so that the look is never older than what an effect did.
        self._outcomes += self.runner.finished()
        seen, blind = self._observe()
        first, now = self._last_tick is None, self.host.time()
        world = world_of(state, self.host.paths, now, self.host.adapter, self.observer.screen)
        gap = 0 if self._last_tick is None else max(0, now - self._last_tick)
        slept = gap > planned + OVERRUN_S
        world.elapsed, world.waking = planned if slept else gap, first or slept
        world.automatic, world.blind = self.automatic, blind
        if slept:
            world.tallies.append(Tally(now, "orcui", "time:asleep", gap - planned))
        self._last_tick = now
        state.pulse.clock, state.pulse.time = state.pulse.clock + world.elapsed, now
        state.pulse.supervising = self.automatic
        # What an earlier engine saw may be long out of date.
        waiting = [] if first and self.observer.unsettled else self.store.requests()
        decide(world, seen, self._outcomes, [*given, *waiting])
        return world

    def _observe(self) -> tuple[dict[str, Observation], bool]:
        meta, now = self.state.meta, self.host.time()
        try:
            if self.state.config.exists:
                meta.found = []
            elif self.automatic and self._last_tick is not None and abs(now - self._discovered) >= DISCOVER_EVERY_S:
                self._discovered, meta.found = now, discovery.unsupervised(self.host)
            seen = self.observer.observe(self.state)
        except TmuxError as error:
            self._failed_polls += 1
            if self._failed_polls >= BLIND_POLLS:
                meta.faults["tmux"] = f"{error} orcui leaves every agent alone meanwhile."
            return {}, True
        self._failed_polls = 0
        meta.faults.pop("tmux", None)
        return seen, False

    def _record(self, world: World) -> None:
        if world.events or world.replies:
            secrets = Secrets.of(self.state)
            for event in world.events if secrets.values else ():
                event.text = secrets.mask(event.text)
                event.evidence = {key: secrets.mask_screen(text) for key, text in event.evidence.items()}
            world.replies = {id: replace(reply, text=secrets.mask(reply.text)) for id, reply in world.replies.items()}
        self.store.record(self.state, world.events, world.tallies, world.replies)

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
        return self.automatic or job.actor != RULE or not isinstance(job.effect, Verify | Review)

    def _survive(self, error: Exception) -> None:
        """A fault of our own. Set aside what may have caused it, and tell the human."""
        cause = error.__cause__ if isinstance(error, CommandFault) else error
        text = (
            f"orcui met a fault of its own ({type(cause).__name__}). The details are in {self.host.paths.engine_log}."
        )
        state, now = self.store.load(), self.host.time()
        if text != self._fault:
            _log.exception("The tick failed")
        events = [] if text == self._fault else [Event(now, "fault", RULE, text)]
        state.attention["fault:engine"] = Attention("fault:engine", "fault", text, ("log",), time=now)
        replies = {error.request: Reply(False, text)} if isinstance(error, CommandFault) else {}
        if self._fault and not replies:
            self._outcomes = [Outcome(outcome.job, Failed(text)) for outcome in self._outcomes]
        self._fault = text
        self.store.record(state, events, [], replies)
