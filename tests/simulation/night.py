"""One team's night, from a seed: hours of faults, then a calm with nobody there, then the human's return."""

import itertools
import os
import random
import sqlite3
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from orcui.engine.context import Host
from orcui.engine.engine import SOON_S, TICK_S, Engine
from orcui.host.paths import Paths
from orcui.host.processes import TOKEN
from orcui.model import command
from orcui.model.settings import AgentSpec, Config, Settings, Timing
from orcui.store.database import StoreError
from orcui.store.schema import FORMAT, TABLES
from orcui.store.store import Store
from tests.simulation import adapters
from tests.simulation.faults import Death, Faults
from tests.simulation.human import Human
from tests.simulation.machine import SHELL, Processes, Tmux
from tests.simulation.referee import Referee
from tests.simulation.runner import Labour, Runner
from tests.simulation.terminal import Cli
from tests.simulation.timeline import Timeline
from tests.simulation.waiting import Waiting

HOUR = 3600
MEASURED_WAIT_S, LONGEST_WAIT_S, LONGEST_QUIET_WAIT_S = 10, 120, 900
STILL_HOURS = 6  # from the last prompt until the human is back
HUNG_HOURS = 5  # by when orcui has done all that it will about a stall
CALM_HOURS, MORNING_VISITS = 16, 12  # the most that each may take


class StrictEngine(Engine):
    def _explain(self, step, error):
        raise error


class MortalStore(Store):
    def __init__(self, night):
        super().__init__(night.paths.state / "orcui.db", write=True)
        self.night, self._db = night, sqlite3.connect(":memory:", isolation_level=None)
        for statement in itertools.chain(*TABLES, [f"PRAGMA user_version = {FORMAT}"]):
            self._db.execute(statement)

    def record(self, state, events, tallies, replies, closed):
        night = self.night
        night.faults.step()
        if night.faults.disk_is_full:
            raise StoreError("The disk is full.")
        super().record(state, events, tallies, replies, closed)
        night.closed |= {task.id: task for task in closed}
        night.recorded(state, events, replies)
        night.faults.step()


class Night:
    def __init__(self, seed, folder, stressed, spared, trace, parking):
        self.seed, self.edits = seed, Counter()
        self.dice, self.time, self.counts, self._trace = random.Random(seed), Timeline(), Counter(), trace
        self.serial = itertools.count(1).__next__
        self.paths = Paths(folder, folder, folder / "roster.toml")
        self.tmux, self.processes = Tmux(self), Processes(self)
        kinds = {kind.kind: kind(self.processes) for kind in adapters.KINDS}
        self.adapter = lambda kind, absent=adapters.Absent(self.processes): kinds.get(kind, absent)  # noqa: B008
        self.host = Host(self.paths, self.tmux, self.processes, self.adapter, self.time.wall)
        self.config = self._team(list(kinds), Timing() if parking else Timing(park=0))
        self.conversations, self.branch, self.closed = {}, [], {}
        self.work = defaultdict(lambda: Labour(hopeless=self.dice.random() < 0.12))
        self.faults, self.referee = Faults(self, list(self.config.settings.agents), stressed, spared), Referee(self)
        self.store, self.human = MortalStore(self), Human(self)
        self.waiting = Waiting(self)
        self.engine = self.job = None
        self._tick_at, self._ticked_at, self._wait = 0, 0, TICK_S
        self.board = self.store.load()  # what `orcui status` would show
        self.board.meta.key = "ours"
        Store.record(self.store, self.board, [], [], {})

    def _team(self, kinds, timing):
        dice, kinds = self.dice, ["claude", *kinds]
        agents = {"pm": AgentSpec(dice.choice(kinds), "pm")} if dice.random() < 0.8 else {}
        for number in range(dice.randint(1, 3)):
            agents[f"worker-{number}"] = AgentSpec(dice.choice(kinds), worktree=dice.random() < 0.5)
        if dice.random() < 0.5:
            others = [kind for kind in kinds if kind != agents["worker-0"].kind]
            agents["standby"] = AgentSpec(dice.choice(others), standby=True)
        return Config(Settings(check="check", agents=agents, timing=timing), exists=True)

    def folder_of(self, name):
        agent = self.board.agents.get(name)
        return name if agent and agent.in_worktree else "checkout"

    def _count_done(self, when):
        self.counts[f"tasks done {when}"] = sum(task.status == "done" for task in self.tasks.values())

    @property
    def tasks(self):
        """What `orcui task list` would show."""
        return self.closed | self.board.tasks

    def trace(self, text):
        if self._trace:
            self._trace(f"{self.time.now:9.2f} {text}")

    def run(self, hours):
        self.give(command.Configure(self.config, start=True))
        self.open_strangers()
        if self.dice.random() < 0.5:
            window = self._start_by_hand("adopted")
            self.time.after(30, self._hand_over, window)
        self._revive()
        self.run_for(hours * HOUR)
        self.counts["seconds with faults"] += self.time.now
        self._count_done("when the faults stop")
        self.faults.stop()
        self.trace("the faults stop")
        self.give(command.Resume())
        self._run_until_still()
        prompts = self.counts["prompts"]
        self.run_for(STILL_HOURS * HOUR)
        self.referee.calm_is_over(self.counts["prompts"] - prompts)
        self._count_done("when the human is back")
        self.trace("the human is back")
        for _ in range(MORNING_VISITS):
            if not self.board.attention:
                break
            self.human.attend()
            self._run_until_still()
        self.referee.morning_is_over()
        self.counts["seconds"] += self.time.now

    def _run_until_still(self):
        began = self.time.now
        for _ in range(CALM_HOURS):
            prompts = self.counts["prompts"]
            self.run_for(HOUR)
            began = began if prompts == self.counts["prompts"] else self.time.now
            busy = (cli for cli in self.clis() if cli.state == "busy")
            waits = any(not cli.hung or self.time.now - began < HUNG_HOURS * HOUR for cli in busy)
            waits |= self.faults.last_reset > self.time.wall() - HOUR
            waits |= any(cli.state == "starting" for cli in self.clis())
            if prompts == self.counts["prompts"] and not waits:
                return
        self.referee.never_rests()

    def run_for(self, seconds):
        time, end = self.time, self.time.now + seconds
        while True:
            tick_at = self._tick_at if self.engine else end
            at = min(tick_at, time.next_at, end)
            self.referee.time_passes(at - time.now)
            if self.faults.on and at > time.now:
                self.waiting.time_passes(at - time.now)
            time.now = at
            if at == end:
                return
            try:
                self._tick() if at == tick_at else time.step()
            except Death:
                self._bury()

    def _tick(self):
        """A real engine ticks each second. While nothing happens, this one waits ever longer."""
        planned, self._ticked_at = self.time.now - self._ticked_at, self.time.now
        self.counts["ticks"] += 1
        try:
            self.engine.tick(planned)
        except StoreError:
            self.board = self.store.load()
        open_work = any(task.open and not task.needs_human for task in self.board.tasks.values())
        self._wait = min(self.dice.uniform(2, 10) * self._wait, LONGEST_WAIT_S if open_work else LONGEST_QUIET_WAIT_S)
        if self.faults.on and self.waiting.goes_on:  # or a late timer would be measured as a wait
            self._wait = min(self._wait, MEASURED_WAIT_S)
        soon = self.engine.observer.unsettled and not self.faults.disk_is_full
        self._tick_at = self.time.now + (SOON_S if soon else self._wait)

    def stir(self):
        """Something changed, which the next poll will show."""
        self._tick_at, self._wait = min(self._tick_at, self.time.now + TICK_S * self.dice.random()), TICK_S

    def ring(self):
        """A command or an outcome has come."""
        self._tick_at = min(self._tick_at, self.time.now + 0.02)

    def _bury(self):
        self.trace("the engine dies")
        self.counts["engine deaths"] += 1
        self.engine.runner.running.clear()
        self.engine, self.board = None, self.store.load()
        self.time.after(self.dice.choice((1, 10, 100, 1500)) * self.dice.random(), self._revive)

    def _revive(self):
        self.trace("an engine starts")
        self.engine = StrictEngine(self.host, self.store, Runner(self))
        self._tick_at = self._ticked_at = self.time.now
        self._wait = TICK_S

    def recorded(self, state, events, replies):
        self.board = state
        for event in events:
            self._wait = TICK_S
            self.counts[f"event: {event.kind}"] += 1
            self.trace(f"  {event.kind} by {event.actor}, {event.agent}: {event.text}")
        self.referee.recorded(state, events, replies)

    def give(self, given, cli=None):
        """A command from the human, or from an agent, which is known by its environment or else its pane."""
        caller = None
        if cli:
            _, id, generation = cli.program.env.get(TOKEN, f"{cli.window.tag or ':'}:1").split(":")
            caller = command.Caller(id, int(generation))
        self.trace(f"{cli.name if cli else 'human'} gives {given}"[:200])
        self.referee.given[self.store.submit(given, caller, self.time.wall())] = given, cli
        self.ring()

    def clis(self):
        return [each.cli for each in self.tmux.windows.values() if each.ours and each.cli and each.cli.alive]

    def launch(self, window, program):
        self.referee.started(Cli(self, window, program))

    def open_strangers(self):
        """The user's shell, and another project's first agent."""
        self.tmux.open(SHELL)
        window = self._start_by_hand("stranger")
        window.tag, window.cli.program.env = "theirs:a1", {TOKEN: "theirs:a1:1"}

    def _start_by_hand(self, name):
        window = self.tmux.open(SHELL)
        Cli(self, window, self.processes.spawn([*self.adapter("claude").program, name, ""], window.root))
        return window

    def _hand_over(self, window):
        if self.tmux.windows.get(window.id) is window:
            window.ours = True
            self.give(command.Adopt(window.id, "adopted", team="main"))


def simulate(seed, hours=4, *, stressed=(), spared=(), trace=None, parking=True):
    """Returns how often each thing happened. `stressed` faults are frequent, `spared` ones absent. Raises Violation."""
    with tempfile.TemporaryDirectory(
        prefix="orcui-night-", dir="/dev/shm" if os.path.isdir("/dev/shm") else None
    ) as at:
        night = Night(seed, Path(at), stressed, spared, trace, parking)
        with closing(night.store):
            night.run(hours)
    return night.counts
