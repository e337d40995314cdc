"""The rules on a table top: a fake clock, panes that a test moves by hand, and no I/O.

Effects such as typing, starting and merging succeed at once. A review or a check waits until the test answers it, and
so does any effect that the test puts on `hold`.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import count

import msgspec
from msgspec.structs import replace

from orcui import prompts
from orcui.adapters import adapter_for
from orcui.core.world import World
from orcui.model import command, effect, work
from orcui.model.checks import CheckRun
from orcui.model.observation import Choice, Cursor, Heard, Observation, Process, Reading, Session, Turn
from orcui.model.receipt import Receipt, Verdict
from orcui.model.settings import Config, Settings
from orcui.model.state import Meta, State
from orcui.rules.tick import decide

MINUTE, HOUR = 60, 3600
SOLO = {"ann": {}}
PAIR = {"ann": {}, "bob": {}}
TEAM = {"pm": {"role": "pm"}, **PAIR}
GIVES_UP = "This is too complex, so I'm skipping it and moving on."
DIALOG = {"question": "Run rm -rf build?", "choices": (Choice("Yes", ("1",)), Choice("No", ("2",)))}


def config(agents, **settings):
    return Config(msgspec.convert({"agents": agents, **settings}, Settings), exists=True)


def check_run(failures=(), passed=None, outcome=None):
    total = None if passed is None else passed + len(failures)
    outcome = outcome or ("failed" if failures else "passed")
    return CheckRun("pytest", outcome, "tree", passed, total, tuple(failures), "\n".join(f"E {f}" for f in failures))


@dataclass
class Pane:
    generation: int
    process: Process
    reading: Reading
    session: Session
    entries: list = field(default_factory=list)
    output: str = ""
    clean_exit: bool = False
    own_draft: bool = False
    doubtful: bool = False
    folder_gone: bool = False


class Table:
    def __init__(self, agents=TEAM, *, start=True, **settings):
        self.state = State(meta=Meta(key="k", root="/shop"))
        self.time, self.blind, self.automatic = 1_800_000_000.0, False, True
        self.panes, self.heard, self.replies, self.closed = {}, {}, {}, {}
        self.events, self.tallies, self.effects = [], [], []
        self.habits = {}  # by name: what it says at once to any message, instead of staying busy
        self.first_screen = Reading("idle", accepts_text=True)
        self._numbers = count(1)
        self.answers = {
            effect.Deliver: self._type,
            effect.Start: self._start,
            effect.Stop: self._stop,
            effect.Interrupt: lambda it: self._end_turn(it.target.name, end="interrupted"),
            effect.WriteArtifact: lambda it: f"/state/{it.target.name}-{it.target.generation}.json",
            effect.ListUncommitted: lambda it: (),
            work.OpenTask: self._open,
            work.Propose: self.candidate,
            work.LandTasks: lambda it: work.Landing({each.work.task: each.receipt for each in it.arrivals}),
            work.UpdateTask: lambda it: work.Updated("tip"),
            work.SaveTask: lambda it: "saved",
            work.FindTask: lambda it: work.Sought(False, "squashed"),
            work.FindChanges: lambda it: True,
            work.FollowUser: lambda it: (),
            effect.Survey: lambda it: "files",
        }
        self._on_hold = {effect.Review, work.Examine, work.AskVerdict}
        if start:
            self.do(command.Configure(config(agents, **settings), start=True))

    # Time

    def tick(self, seconds=0, requests=(), outcomes=(), waking=False):
        """One tick, and those that its effects cause."""
        for _ in range(50):
            world = self._decide(seconds, requests, outcomes, waking)
            effects = [job for job in self.state.jobs.values() if type(job.effect) not in self._on_hold]
            outcomes = [effect.Outcome(job.id, self._run(job.effect)) for job in effects]
            if not (outcomes or world.events):
                return
            seconds, requests, waking = 0, (), False
        raise AssertionError(f"the rules never come to rest:\n{self.story()}")

    def wait(self, seconds, step=None):
        step = step or max(1, seconds // 12)
        while seconds > 0:
            self.tick(min(step, seconds))
            seconds -= step

    def sleep(self, seconds):
        """The machine sleeps, or no engine runs. All that is left of the state is what was stored."""
        self.state = msgspec.json.decode(msgspec.json.encode(self.state), type=State)
        self.time += seconds
        self.tick(waking=True)

    def world(self):
        render, screen = partial(prompts.render, {}), lambda agent: f"the screen of {agent.name}"
        return World(self.state, self.time, render, lambda it: adapter_for(it.spec.kind).traits, screen, self._closed)

    def _closed(self, id=None, source=None):
        found = (task for task in self.closed.values() if task.id == id or (task.source and task.source.path == source))
        return [self.closed.pop(task.id) for task in list(found)]

    def _decide(self, seconds, requests, outcomes, waking):
        self.time += seconds
        self.state.pulse.clock += seconds
        world = self.world()
        world.elapsed, world.blind, world.automatic, world.waking = seconds, self.blind, self.automatic, waking
        world.plan = self.state.settings.plan
        seen = {} if self.blind else {name: self._look(name) for name in self.panes if name in self.state.agents}
        decide(world, seen, outcomes, requests)
        self.events += world.events
        self.tallies += world.tallies
        self.replies |= world.replies
        self.closed |= {task.id: task for task in world.archived}
        return world

    def _look(self, name):
        pane = self.panes[name]
        entries, pane.entries = tuple(pane.entries), []
        seen = (pane.generation, pane.reading, f"%{name}", pane.process, pane.session, entries, Cursor(live=True))
        return Observation(*seen, pane.output, pane.own_draft, pane.clean_exit, pane.doubtful, pane.folder_gone)

    # Effects

    def _run(self, it):
        self.effects.append(it)
        return self.answers.get(type(it), lambda it: None)(it)

    def _start(self, it):
        name, number = it.target.name, next(self._numbers)
        session = Session(it.target.conversation if it.resume else f"c{number}")
        self.panes[name] = Pane(it.target.generation, Process(number, self.time), self.first_screen, session)
        folder = f"/trees/{name}" if it.target.spec.worktree else "/shop"
        return effect.Started(f"%{name}", folder, it.instructions, session.conversation)

    def _open(self, it):
        return work.Opened(
            replace(it.work, branch=f"orcui-task/{it.work.task}" if it.in_worktree else None, base="base")
        )

    def candidate(self, it, files=("cart.py",), refusals=(), **more):
        commit = f"commit {next(self._numbers)}"
        return work.Candidate(Receipt(commit, it.work.base, files, refusals, accepted=it.accepted), **more)

    def _stop(self, it):
        self.panes.pop(it.target.name, None)

    def _type(self, it):
        name, pane = it.target.name, self.panes[it.target.name]
        if it.interrupt and pane.reading.state == "busy":
            self._end_turn(name, end="interrupted")
        self.heard.setdefault(name, []).append(it.text)
        pane.entries.append(Heard(self.time, it.text))
        pane.reading = Reading("busy", accepts_text=True)
        if name in self.habits:
            self._end_turn(name, self.habits[name])
        return effect.Delivery(True, submitted=True)

    def hold(self, *kinds):
        self._on_hold |= set(kinds)

    def release(self, *kinds):
        self._on_hold -= set(kinds)
        self.tick()

    def waiting(self, kind):
        return [job.effect for job in self.state.jobs.values() if isinstance(job.effect, kind)]

    def answer(self, kind, result):
        """End the oldest effect of that kind, and return it."""
        job = next((job for job in self.state.jobs.values() if isinstance(job.effect, kind)), None)
        assert job, f"no {kind.__name__} is under way:\n{self.story()}"
        self.effects.append(job.effect)
        self.tick(1, outcomes=[effect.Outcome(job.id, result)])
        return job.effect

    def review(self, advice="Look at cart.py."):
        """Returns the reviewer's prompt."""
        return self.answer(effect.Review, effect.Advice(advice)).prompt

    def verify(self, run=None, *, before=None, notices=(), **facts):
        """`before` is the base's run."""
        assert self.waiting(work.Examine), f"no check is under way:\n{self.story()}"
        if before:
            old = tuple(name for name in run.failures if name in before.failures)
            facts |= {"old_failures": old, "base_passed": before.passed}
        receipt = replace(self.waiting(work.Examine)[0].receipt, run=run, **facts)
        return self.answer(work.Examine, work.Examined(receipt, notices))

    def verdict(self, word="APPROVE", text=""):
        """A word that is no verdict is the reviewer's whole answer."""
        given = Verdict(word, text) if word in ("APPROVE", "CHANGES", "NEEDS HUMAN") else None
        return self.answer(work.AskVerdict, work.Opinion(given, effect.Advice(f"{word}\n{text}")))

    # What agents and the human do

    def do(self, given, by=None, generation=None):
        """Give a command, as the human or an agent, and return its latest reply."""
        agent = self.state.agents[by] if by else None
        request = command.Request(
            next(self._numbers), given, agent and command.Caller(agent.id, generation or agent.generation)
        )
        self.last_request = request.id
        self.tick(requests=[request])
        return self.replies[request.id]

    def must(self, given, by=None):
        reply = self.do(given, by)
        assert reply.ok, reply.text
        return reply

    def add(self, text="Fix the cart", **fields):
        return self.must(command.AddTask(text, **fields)).data["id"]

    def assign(self, task="Fix the cart", name="ann", by=None, **fields):
        return self.must(command.Assign(task, name, **fields), by).data["id"]

    def show(self, name, state, **fields):
        fields.setdefault("accepts_text", state in ("idle", "busy", "limited", "error") and not fields.get("choices"))
        self.panes[name].reading = Reading(state, **fields)
        self.tick()

    def _end_turn(self, name, text="", **fields):
        self.panes[name].entries.append(Turn(self.time, f"turn{next(self._numbers)}", text, **fields))
        self.panes[name].reading = Reading("idle", accepts_text=True)

    def says(self, name, text, notice="", **fields):
        """It ends its turn, a second from now."""
        self.tick(1)
        self._end_turn(name, text, **fields)
        self.show(name, "idle", notice=notice)

    def fails(self, name, state, **fields):
        self._end_turn(name, end="failed")
        self.show(name, state, **fields)

    def records(self, name, entry):
        self.panes[name].entries.append(entry)
        self.tick()

    def human_types(self, name, text):
        self.panes[name].reading = Reading("busy", accepts_text=True)
        self.records(name, Heard(self.time, text))

    def crash(self, name, *, clean=False, last_words=""):
        if last_words:
            self._end_turn(name, last_words)
        self.panes[name].clean_exit = clean
        self.show(name, "exited", why="its process is gone")

    def claims(self, name):
        self.says(name, f"[DONE] {self.agent(name).task}: it works")

    def finishes(self, name):
        self.claims(name)
        self.verify(check_run() if self.state.settings.check else None)

    def gives_up_for_good(self, name):
        for attempt in range(1, 6):
            self.says(name, GIVES_UP)
            if attempt <= 3:
                self.review()

    def adopt(self, name, *, role=None, team=None, **facts):
        process = Process(next(self._numbers), self.time)
        facts = {"in_shell": True, "foreign": False, "is_pm": role == "pm", **facts}
        taken = effect.Taken(f"%{name}", "work", name, "claude", process, "/theirs", ("claude",), **facts)
        self.answers[effect.TakePanes] = lambda it: (taken,)
        self.panes[name] = Pane(1, process, self.first_screen, Session("theirs"))
        return self.do(command.Adopt(f"%{name}", name, role, team))

    # What came of it

    def agent(self, name):
        return self.state.agents[name]

    def task(self, id="t1"):
        return self.tasks[id]

    @property
    def tasks(self):
        return dict(sorted((self.closed | self.state.tasks).items(), key=lambda item: item[1].number))

    def status(self, id="t1"):
        task = self.task(id)
        return f"{task.status} ({task.reason})" if task.reason else task.status

    def rungs(self, id="t1"):
        return [(rung.attempt, rung.cause) for rung in self.task(id).ladder.rungs]

    @property
    def team(self):
        return self.state.teams["main"]

    @property
    def attention(self):
        return [item.key for item in self.state.attention.values()]

    def told(self, name):
        return self.heard.get(name, [])

    def last(self, name):
        return self.told(name)[-1]

    def logged(self, kind):
        return [event for event in self.events if event.kind == kind]

    def ran(self, kind):
        return [it for it in self.effects if isinstance(it, kind)]

    def story(self):
        return "\n".join(
            f"{event.time % 100_000:.0f} {event.kind} {event.agent}: {event.text}" for event in self.events[-60:]
        )
