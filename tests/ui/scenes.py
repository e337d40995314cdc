"""One team after a night's work, in each of the states that the room must make plain."""

from orcui.model.checks import CheckRun
from orcui.model.event import Attention, Event, Tally
from orcui.model.ladder import Ladder
from orcui.model.observation import Session
from orcui.model.phase import Assigned, Checking, Claim, Done, Parked, Working
from orcui.model.receipt import Receipt
from orcui.model.state import UnreadNote
from orcui.model.task import Task
from orcui.model.team import Mark, Strikes, Team
from tests.ui.canned import ADVICE, NOW, SCREEN, CannedReader, agent, crowd, project, rungs

NIGHT_S = 10 * 3600
RULE = "─" * 100
FOOTER = f"{RULE}\n❯ \n{RULE}\n  auto mode on (shift+tab to cycle) · esc to interrupt\n"
RESTING = "\x1b[38;5;246m> [orcui m41] Is there anything left to do?\x1b[39m\n\n● Noted.\n\n"
TITLES = ["Add the orders table", "Port the tax rules", "Validate addresses", "Cache the catalogue", "Sign webhooks"]
# Minutes of each use, oldest first. A lane ends now.
BUSY, CHECK, IDLE, LIMIT, PARK = "busy:working", "idle:checking", "idle:idle", "limited:limited", "idle:idle:parked"
LANES = {
    "pm": [("busy", 12), ("idle", 130), ("busy", 10), ("idle", 250), ("busy", 14), ("idle", 184)],
    "backend": [(BUSY, 110), (CHECK, 20), (IDLE, 30), (BUSY, 170), (CHECK, 22), (IDLE, 68), (BUSY, 180)],
    "frontend": [(BUSY, 60), (PARK, 120), (BUSY, 140), (CHECK, 20), (IDLE, 110), (BUSY, 150)],
    "tester": [(IDLE, 40), (BUSY, 90), (LIMIT, 200), (BUSY, 120), (CHECK, 20), (IDLE, 130)],
    "docs": [(BUSY, 80), (CHECK, 15), (IDLE, 25)],
}


def spans(lanes):
    tallies = []
    for name, lane in lanes.items():
        end = NOW - 60 * sum(minutes for _, minutes in lane)
        for use, minutes in lane:
            end += 60 * minutes
            tallies.append(Tally(end, name, f"time:{use}", 60 * minutes))
    return tallies


def event(minutes_ago, kind, text, name, task=None, ref=None, **evidence):
    return Event(NOW - 60 * minutes_ago, kind, name if kind == "letter" else "rule", text, name, task, ref, evidence)


def night():
    note = "The tax table for Norway is from 2019. I used it as it is."
    landings = [(470, "backend"), (260, "frontend"), (248, "backend"), (130, "tester"), (25, "docs")]
    return [
        event(540, "parked", "t2 parked (question)", "frontend", "t2"),
        event(465, "strike", "strike 1: team main has been idle for 3m", "pm", ref="m9", rule="idle for 3m; due at 3m"),
        event(380, "rung", "gave up on test_postcode: attempt 1", "backend", "t3", "r8", reply="Skipping it."),
        event(330, "rung", "gave up on test_postcode: attempt 2", "backend", "t3", "r9", result=ADVICE),
        event(270, "letter", note, "frontend", "t2", "n1", sent=note),
        event(225, "reset", "planned reset: 2h since its last start", "backend", ref="a2.2", rule="2h since its start"),
        *(event(ago, "done", f"t{n} done: proven", name, f"t{n}") for n, (ago, name) in enumerate(landings, 1)),
    ]


def member(number, name, state, since, context, tasks_done=0, **fields):
    fields = {"role": name, "permanent": True, "started_at": NIGHT_S - 900 * number} | fields
    session = Session(context_percent=context)
    return agent(number, name, state, since, session=session, tasks_since_start=tasks_done, **fields)


def team():
    landed = Done(result="proven", verified=True)
    state = project(
        [
            member(1, "pm", "idle", 11_040, 31),
            member(2, "backend", "busy", 42, 58, 3, task="t6"),
            member(3, "frontend", "busy", 310, 44, 1, task="t7"),
            member(4, "tester", "idle", 7800, 12, kind="codex"),
            member(5, "docs", "idle", 1500, None, role="worker", permanent=False),
        ],
        [
            *(Task(f"t{n}", title, phase=landed, changed=NOW - 9000 + n) for n, title in enumerate(TITLES, 1)),
            Task("t6", "Round refunds to the cent", phase=Working(worker="backend")),
            Task("t7", "Date picker for the checkout", phase=Working(worker="frontend")),
            Task("t8", "Email the receipt", phase=Assigned(worker="backend")),
        ],
        [Team("main", "Ship the checkout", standing="the team is working")],
    )
    state.pulse.clock = NIGHT_S
    return state


class Screens(CannedReader):
    """Each agent's screen suits its state."""

    def output(self, pane, history=0):
        super().output(pane, history)
        shown = next(each for each in self.state.agents.values() if each.pane == pane)
        task = self.state.task_of(shown)
        if shown.state != "busy":
            return RESTING + FOOTER.replace(" · esc to interrupt", "")
        return SCREEN.replace("t3: Round refunds to the cent", f"{task.id}: {task.title}") + FOOTER


def reader(state, *events, lanes=LANES):
    log = sorted([*night(), *events], key=lambda each: each.time)
    for seq, each in enumerate(log, 1):
        each.seq = seq
    canned = Screens(state, log)
    canned.spans = spans(lanes)
    return canned


def put_down(state, name):
    """The worker is idle, and its task is on the board again."""
    worker = state.agents[name]
    state.agents[name] = member(int(worker.id[1:]), name, "idle", 594, worker.observed.session.context_percent, 1)
    state.tasks[worker.task] = Task(worker.task, state.tasks[worker.task].title)


def ending(use, minutes, *names):
    """The night's lanes, with those ending so."""
    changed = {name: [*lane[:-1], (lane[-1][0], lane[-1][1] - minutes), (use, minutes)] for name, lane in LANES.items()}
    return {name: (changed if name in names else LANES)[name] for name in LANES}


def quiet():
    return reader(team())


def strike_2():
    state = team()
    put_down(state, "backend")
    put_down(state, "frontend")
    state.tasks["t8"] = Task("t8", "Email the receipt")
    main = state.teams["main"]
    main.standing, main.strikes = "", Strikes(594, 2, warned=360)
    main.marks = [Mark("strike 1", NOW - 414, 180, "m40"), Mark("strike 2", NOW - 234, 360, "m41")]
    return reader(
        state,
        event(6.9, "strike", "strike 1: team main has been idle for 3m", "pm", ref="m40", rule="idle for 3m"),
        event(3.9, "strike", "strike 2: team main has been idle for 6m", "pm", ref="m41", rule="idle for 6m"),
        lanes=ending("idle:idle_with_work", 10, "backend", "frontend", "tester", "docs"),
    )


def rung_4():
    state = team()
    task = state.tasks["t6"]
    task.ladder = Ladder(rungs("test_refund_rounding", 4))
    task.receipt = Receipt(run=CheckRun("pytest -q", "failed", passed=182, total=183))
    state.agents["backend"].observed.fill_context(74)
    state.agents["tester"].lifecycle.role_file = "changed"
    state.agents["frontend"] = member(3, "frontend", "idle", 20, 44, 1, task="t7")
    state.tasks["t7"].phase = Checking(worker="frontend", claim=Claim("done", "Added.", 0), step="check")
    climbs = (
        event((NOW - each.time) / 60, "rung", f"gave up on {each.subject}: attempt {n}", "backend", "t6", each.ref)
        for n, each in enumerate(task.ladder.rungs, 1)
    )
    return reader(state, *climbs)


def parked_question():
    state, asked = team(), "Should a range that ends before it starts be swapped, or refused?"
    note = "The staging database has two orders with no customer. I left them alone."
    put_down(state, "frontend")
    state.tasks["t7"].phase = Parked(worker="frontend", reason="question", waits_for="your answer", question=asked)
    remedy = ("task", "answer", "t7", "TEXT")
    item = Attention(
        "question:t7", "question", f"frontend asks: {asked}", remedy, "frontend", "t7", "main", NOW - 2400, note="n3"
    )
    state.attention[item.key] = item
    state.meta.notes = [
        UnreadNote("n2", NOW - 8400, "tester", "t4", note),
        UnreadNote("n3", NOW - 2400, "frontend", "t7", asked),
    ]
    return reader(
        state,
        event(140, "letter", note, "tester", "t4", "n2", sent=note),
        event(40, "letter", asked, "frontend", "t7", "n3", sent=asked),
        event(30, "parked", "t7 parked (question)", "frontend", "t7"),
        lanes=ending(PARK, 30, "frontend"),
    )


def hundred():
    state = crowd()
    for number, each in enumerate(state.agents.values()):
        each.observed.fill_context(5 + number * 37 % 64)
    canned = Screens(state)
    canned.spans = spans(
        {name: [(IDLE, 20 + n % 9), (BUSY, 30), (IDLE, n % 13)] for n, name in enumerate(state.agents)}
    )
    return canned


SCENES = {
    "quiet": quiet,
    "strike-2": strike_2,
    "rung-4": rung_4,
    "parked-question": parked_question,
    "hundred": hundred,
}
