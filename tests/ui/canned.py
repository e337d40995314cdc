"""Canned projects, a reader that serves them, and a commander that records what it is given."""

import copy
import threading
from collections import Counter

from orcui.client.timeline import lanes_of
from orcui.model.checks import CheckRun
from orcui.model.command import Reply
from orcui.model.conversation import Note
from orcui.model.errors import OrcuiError
from orcui.model.event import Attention, Event, Tally
from orcui.model.ladder import Ladder, Rung
from orcui.model.message import Message
from orcui.model.observation import Choice, Found, Process, Reading
from orcui.model.phase import Blocked, Done, Working
from orcui.model.profile import Profile
from orcui.model.receipt import Doubt, Receipt
from orcui.model.settings import AgentSpec
from orcui.model.state import Meta, Pulse, Snapshot, State
from orcui.model.task import Task
from orcui.model.team import Mark, Strikes, Team
from tests.support.records import agent_with

NOW = 1_780_000_000.0
QUESTION = "Bash command\nnpm install date-fns\nDo you want to proceed?"
ADVICE = """The fixture freezes the clock in UTC but refund() reads local time.
1. Open billing/refund.py:88
2. Run pytest -k refund -x"""
SCREEN = (
    "\x1b[38;5;246m> [orcui m41] [TASK] t3: Round refunds to the cent\x1b[39m\n\n"
    "\x1b[32m●\x1b[39m \x1b[1mRead\x1b[0m(billing/refund.py)\n  └ Read 142 lines\n\n"
    "\x1b[32m●\x1b[39m \x1b[1mUpdate\x1b[0m(billing/refund.py)\n"
    "  \x1b[31m88 -    day = datetime.now().date()\x1b[0m\n  \x1b[32m88 +    day = datetime.now(UTC).date()\x1b[0m\n\n"
    "\x1b[38;5;174m* Running the tests… \x1b[38;5;246m(12s · esc to interrupt)\x1b[0m\n\n\n"
)
DIFF = """diff --git a/billing/refund.py b/billing/refund.py
--- a/billing/refund.py
+++ b/billing/refund.py
@@ -86,4 +86,4 @@ def refund(order):
     total = order.total
-    day = datetime.now().date()
+    day = datetime.now(UTC).date()
     return Refund(total, day)
"""


def agent(number, name, state="idle", since=200, role="worker", team="main", permanent=False, kind="claude", **fields):
    fields.setdefault("seen", Reading(state, why="the input box is empty and no spinner runs"))
    fields.setdefault("process", Process(number, NOW))
    spec = AgentSpec(kind=kind, role=role, team=team, permanent=permanent)
    return agent_with(f"a{number}", name, spec, pane=f"%{number}", generation=1, since_time=NOW - since, **fields)


def project(agents=(), tasks=(), teams=(), attention=(), **meta):
    for team in teams:
        team.closed = dict(Counter(task.status for task in tasks if task.team == team.name and not task.open))
    return State(
        Meta(root="/home/me/shop", **meta),
        Pulse(5000, NOW, 1, True),
        agents={each.name: each for each in agents},
        tasks={each.id: each for each in tasks},
        teams={each.name: each for each in teams},
        attention={each.key: each for each in attention},
    )


def rungs(subject, count):
    return [
        Rung(subject, n, NOW - 900 + 100 * n + 100 * (5 - count), "gave up", "Skipping it.", ADVICE, f"r{n}")
        for n in range(1, count + 1)
    ]


def shop():
    """A team with a little of every kind of trouble."""
    dialog = Reading(
        "waiting", "a permission dialog", question=QUESTION, choices=(Choice("Yes", ("1",)), Choice("No", ("2",)))
    )
    run = CheckRun("pytest -q", "failed", passed=116, total=183, failures=("test_refund_rounding",), seconds=14)
    marks = [Mark("replaced", NOW - 2400, 600, "s0"), Mark("strike 1", NOW - 75, 180, "s1")]
    state = project(
        [
            agent(1, "pm", since=255, role="pm", permanent=True),
            agent(2, "perm-backend", "busy", 42, "backend", permanent=True, task="t3"),
            agent(3, "perm-frontend", since=130, role="frontend", permanent=True, seen=dialog, task="t4"),
            agent(4, "docs", "limited", 1500, kind="codex", resets_time=NOW + 4380),
        ],
        [
            Task(
                "t1",
                "Add the orders table",
                phase=Done(worker="perm-backend", result="proven", verified=True),
                changed=NOW - 3000,
            ),
            Task(
                "t2",
                "Port the tax rules",
                phase=Blocked(reason="retries"),
                summary="The rates file is missing.",
                ladder=Ladder(rungs("the task", 5)),
            ),
            Task(
                "t3",
                "Round refunds to the cent",
                "Half a cent goes to the customer.",
                phase=Working(worker="perm-backend"),
                priority="high",
                assigned_by="pm",
                ladder=Ladder(rungs("test_refund_rounding", 2)),
                receipt=Receipt(run=run, doubts=(Doubt("skipped test", "tests/test_refund.py", "@pytest.mark.skip"),)),
            ),
            Task("t4", "Date picker for the checkout", phase=Working(worker="perm-frontend")),
            Task("t5", "Email the receipt", order=5),
            Task("t6", "Document the refund API", order=6, after=["t3"]),
        ],
        [Team("main", "Ship the checkout", Strikes(255, 1), "", marks)],
        [
            Attention(
                "d",
                "dialog",
                "perm-frontend asks to run npm install date-fns",
                ("answer", "perm-frontend", "CHOICE"),
                "perm-frontend",
                time=NOW - 130,
            ),
            Attention(
                "b", "blocked", "t2 is blocked after 5 attempts", ("task", "unblock", "t2"), task="t2", time=NOW - 100
            ),
        ],
    )
    state.messages["m7"] = Message("m7", "perm-frontend", "pm", "Use the design tokens.", why="a dialog is up")
    return state


def crowd(count=100):
    states = ["busy", "idle", "idle", "idle", "idle"]
    teams = ["api", "web", "data", "infra"]
    agents = [
        agent(
            n,
            f"{teams[n % 4]}-{n}",
            states[n % 5],
            70 * n + 60,
            "pm" if n < 4 else "worker",
            teams[n % 4],
            n < 8,
            task=None if n % 5 else f"t{n}",
        )
        for n in range(count)
    ]
    tasks = [
        Task(each.task, f"Migrate module {each.id}", team=each.spec.team, phase=Working(worker=each.name))
        for each in agents
        if each.task
    ]
    return project(agents, tasks, [Team(name, standing="workers are busy") for name in teams])


def unconfigured():
    return project(
        found=[
            Found("%3", "claude", "work", "/home/me/shop", 301, "busy"),
            Found("%4", "codex", "work", "/home/me/shop/api", 302, "waiting"),
            Found("%9", "gemini", "blog", "/home/me/blog", 303, "idle"),
        ]
    )


def history():
    strike = {
        "rule": "The whole team was idle for 3m with 1 task ready; strike 1 falls at 3m.",
        "reply": "ok",
        "sent": "2 workers are idle. Assign work, or say that you are planning.",
        "screen": "\x1b[1m●\x1b[0m ok\n\n> ",
    }
    events = [
        Event(NOW - 3000, "done", "rule", "t1 is done and verified", "perm-backend", "t1"),
        Event(NOW - 2400, "replace", "rule", "pm was replaced after 10m", "pm", ref="s0"),
        Event(
            NOW - 500,
            "rung",
            "rule",
            "perm-backend gave up on test_refund_rounding: attempt 1",
            "perm-backend",
            "t3",
            "r1",
            {"reply": "Skipping it."},
        ),
        Event(
            NOW - 400,
            "rung",
            "rule",
            "perm-backend gave up on test_refund_rounding: attempt 2",
            "perm-backend",
            "t3",
            "r2",
            {"sent": ADVICE},
        ),
        Event(NOW - 130, "attention", "rule", "perm-frontend waits at a dialog", "perm-frontend"),
        Event(NOW - 75, "strike", "rule", "Strike 1 for pm", "pm", ref="s1", evidence=strike),
        Event(
            NOW - 73, "delivered", "rule", "m40 reached pm", "pm", ref="s1", evidence={"result": "The model has it."}
        ),
    ]
    for seq, event in enumerate(events, 1):
        event.seq = seq
    return events


class CannedReader:
    def __init__(self, state, events=(), screen=SCREEN):
        self.state, self.log, self.screen = state, list(events), screen
        self.running, self.fault, self.scrollback, self.text = True, "", "", DIFF
        self.captured, self.threads = [], set()
        self.spans, self.now = [], NOW

    def _called(self):
        self.threads.add(threading.current_thread())
        if self.fault:
            raise OrcuiError(self.fault)

    def snapshot(self):
        self._called()
        return Snapshot(copy.deepcopy(self.state), self.now, self.running, len(self.log))

    def events(self, *, after=0, limit=200, since=0, agent=None, task=None, ref=None, kinds=()):
        self._called()
        wanted = (
            each for each in self.log if each.seq > after and each.time >= since and (not kinds or each.kind in kinds)
        )
        return [
            each
            for each in wanted
            if agent in (None, each.agent) and task in (None, each.task) and ref in (None, each.ref)
        ][-limit if limit > 0 else 0 :]

    def closed_tasks(self, since):
        return []

    def tallies(self, since):
        self._called()
        spent = {
            "pm": (600, 6600, 0, 0),
            "perm-backend": (6300, 900, 0, 0),
            "perm-frontend": (4200, 1800, 0, 1200),
            "docs": (2400, 600, 1500, 0),
        }
        tallies = []
        for name in spent.keys() & self.state.agents.keys():
            spans = ("busy", "idle" if name == "pm" else "idle:idle", "limited", "waiting")
            tallies += [Tally(NOW, name, f"time:{state}", s) for state, s in zip(spans, spent[name], strict=True)]
            tallies += [
                Tally(NOW, name, "tokens:input", spent[name][0] * 310),
                Tally(NOW, name, "cost", spent[name][0] / 1000),
            ]
        return tallies

    def lanes(self, since):
        self._called()
        return lanes_of(each for each in self.spans if each.time > since)

    def profile(self, name):
        self._called()
        notes = (Note(NOW - 600, "Money is kept in cents, as integers."),)
        return Profile(f"roles/{self.state.agent(name).spec.role}.md", "You own this part of the shop.", notes)

    def output(self, pane, history=0):
        self._called()
        self.captured.append(pane)
        return self.scrollback * bool(history) + self.screen

    def diff(self, task):
        self._called()
        return self.text

    def check_output(self, task):
        self._called()
        return "F.....\nFAILED tests/test_refund.py::test_refund_rounding\n67 failed, 116 passed in 14s"


class RecordingCommander:
    attach_takes_terminal = False

    def __init__(self):
        self.given, self.threads = [], set()
        self.reply, self.receipt = Reply(True, "Done."), None
        self.gate = threading.Event()
        self.gate.set()

    def submit(self, command, on_receipt=None):
        self.threads.add(threading.current_thread())
        self.given.append(command)
        if self.receipt:
            on_receipt(self.receipt)
        self.gate.wait()
        return self.reply

    def reload(self):
        return self.submit("reload")

    def import_tasks(self, path, sync, in_order=False, team=None):
        return self.submit(("import", path, sync, in_order))

    def import_issues(self, label, in_order, team):
        return self.submit(("issues", label, in_order))

    def examine(self):
        return "ok  tmux 3.4"

    def attach(self, pane):
        self.submit(("attach", pane))
