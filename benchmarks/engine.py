"""What the engine and the command line cost."""

import math
import os
import random
import resource
import sqlite3
import statistics
import time
from contextlib import closing, contextmanager

import libtmux
import psutil

from benchmarks.fleet import ENDLESS, cores, cpu_seconds, engine_frozen, name, server_of
from orcui.engine.engine import CROWD_TICK_S
from orcui.model.phase import Done
from orcui.model.task import Task
from orcui.store.store import Store

WINDOW_S = 3
DETAIL = "The cart must round each line to the cent. " * 5


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def cpu_ms_a_second(crew, seconds):
    """The engine, its tmux clients, and what the tmux server spends beyond drawing the agents."""
    server, engine, extra = server_of(crew), [], []
    # The server's own load drifts by more than the engine costs, so short windows with and without it alternate.
    for _ in range(round(seconds / WINDOW_S)):
        own, watched = cores([psutil.Process(crew.engine.pid), server], WINDOW_S)
        with engine_frozen(crew):
            (unwatched,) = cores([server], WINDOW_S)
        # The engine catches up, and the next window begins at any moment between two ticks.
        time.sleep(CROWD_TICK_S * (1 + random.random()))
        engine.append(own)
        extra.append(watched - unwatched)
    return 1000 * (statistics.mean(engine) + max(0, statistics.mean(extra)))


def libtmux_sweep_ms(crew, sweeps=5):
    """Listing the panes and capturing each, counted in the same way."""
    server, me = server_of(crew), psutil.Process()
    with engine_frozen(crew):
        (unwatched,) = cores([server], 5)
        before, began = cpu_seconds(me) + cpu_seconds(server), time.monotonic()
        for _ in range(sweeps):
            for pane in libtmux.Server(socket_path=str(crew.box.socket)).panes:
                pane.capture_pane()
        spent = cpu_seconds(me) + cpu_seconds(server) - before - unwatched * (time.monotonic() - began)
    return 1000 * spent / sweeps


def notice_seconds(crew, trials=60):
    """Until the store says so: from the Enter that begins a turn, and from the last row of that turn's transcript."""
    idle = [each for each in crew.state.agents.values() if each.state == "idle"]
    starts, ends = [], []
    for one in (agent.name for agent in random.sample(idle, trials)):
        time.sleep(CROWD_TICK_S * random.random())
        began = time.monotonic()
        crew.box.tmux("send-keys", "-t", crew.agent(one).pane, "work", "Enter")
        crew.until_state(one, "busy")
        starts.append(time.monotonic() - began)
        crew.until_state(one, "idle")
        ends.append(time.time() - os.stat(crew.agent(one).observed.session.transcript).st_mtime)
    return percentile(starts, 0.95), percentile(ends, 0.95)


def command_ms(crew, trials=15):
    """Whole runs of the program. The message goes to an agent with a draft, so the receipt is the last reply."""
    held = crew.agent(name(1))
    crew.box.tmux("send-keys", "-t", held.pane, "x")
    crew.until(lambda: crew.agent(held.name).seen.draft)

    def timed(*args):
        began = time.monotonic()
        crew.orcui(*args)
        return 1000 * (time.monotonic() - began)

    commands = (("status",), ("send", held.name, "hello"))
    return [statistics.median(timed(*args) for _ in range(trials)) for args in commands]


def add_events(crew, count):
    for first in range(0, count, 20_000):  # in bites, so that the engine is never locked out for long
        rows = (
            (
                time.time(),
                "message",
                "rule",
                f"event {number} " + "x" * 80,
                name(number % 100),
                None,
                f"x{number}",
                "{}",
            )
            for number in range(first, first + 20_000)
        )
        with closing(sqlite3.connect(crew.paths.database, timeout=30)) as db, db:
            db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        time.sleep(0.1)


@contextmanager
def stopped_store(crew):
    """The engine is started again afterwards."""
    crew.stop()
    with closing(Store(crew.paths.database, write=True)) as store:
        yield store
    crew.start(ready=False)
    time.sleep(10)


def fill_board(crew, count):
    """Until it has so many open tasks."""
    with stopped_store(crew) as store:
        state = store.load()
        for n in range(len(state.tasks) + 1, count + 1):
            state.tasks[f"t{n}"] = Task(f"t{n}", f"{ENDLESS} {n}", detail=DETAIL, team="team0", order=n)
        state.meta.counters["t"] = count
        store.record(state, [], [], {})


def add_closed_tasks(crew, count):
    with stopped_store(crew) as store:
        state, done = store.load(), Done(worker=name(1), verified=True)
        text = {"detail": DETAIL, "summary": "It does, with a test. " * 5}
        tasks = [Task(f"t{n + 1}", f"Task {n}", team="team0", phase=done, changed=n, **text) for n in range(count)]
        state.meta.counters["t"], state.teams["team0"].closed = count, {"done": count}
        store.record(state, [], [], {}, tasks)


def tick_ms(crew, seconds):
    """The engine's own CPU for one tick."""
    clock = ~crew.engine.pid << 3 | 2  # Linux's CPU clock of a process; psutil counts only in steps of 10 ms
    before, ticks = time.clock_gettime(clock), math.ceil(seconds / CROWD_TICK_S)
    time.sleep(ticks * CROWD_TICK_S)
    return 1000 * (time.clock_gettime(clock) - before) / ticks


def cpu_ms_of(crew, *args):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    crew.orcui(*args)
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def memory_mb(crew):
    return psutil.Process(crew.engine.pid).memory_info().rss / 1e6


def soak(crew, minutes):
    """The engine's memory at each minute, while some idle agent gets a message every two seconds or so."""
    idle = [each.name for each in crew.state.agents.values() if each.state == "idle"]
    began, samples = time.monotonic(), []
    while len(samples) <= minutes:
        crew.orcui("send", random.choice(idle), "work")
        time.sleep(1)
        if time.monotonic() - began >= 60 * len(samples):
            samples.append(memory_mb(crew))
    return samples
