import json
import time
from contextlib import closing
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orcui.cli.report import read_since, report
from orcui.client.reader import StoreReader
from orcui.client.report import build_report
from orcui.client.usage import break_even, condense
from orcui.host.paths import locate
from orcui.model.errors import UsageError
from orcui.model.event import Attention, Event, Tally
from orcui.model.observation import Tokens
from orcui.model.phase import Blocked, Cancelled, Done, Parked, Preempted
from orcui.model.task import Task
from tests.client.stores import save, team_of

SINCE = 1000


@pytest.fixture
def report_of(project):
    def build(state, events=(), tallies=()):
        save(locate(), state, events, tallies)
        with closing(StoreReader(locate())) as reader:
            return build_report(reader, SINCE)

    return build


def done(id, changed=2000, verified=True):
    return Task(id, f"Title of {id}", phase=Done(worker="w1", verified=verified), changed=changed)


def story(*steps):
    """Each step is `kind agent task ref`, with - for none."""
    rows = [[None if word == "-" else word for word in step.split()] for step in steps]
    return [Event(2000 + 10 * n, kind, "rule", kind, *rest) for n, (kind, *rest) in enumerate(rows)]


def generation(number, start, costs, upkeep=0):
    rows = [Tally(start, "w1", "time:starting", 1, None, number)]
    rows.append(Tally(start + 1, "w1", "tokens:cache_write", upkeep, None, number, "reset"))
    for n, (task, cost) in enumerate(costs.items(), 2):
        rows.append(Tally(start + n, "w1", "tokens:input", 100, task, number))
        rows.append(Tally(start + n, "w1", "tokens:cache_write", cost - 100, task, number))
        rows.append(Tally(start + n, "w1", "tokens:cache_read", 999_999, task, number))
    return rows


def test_it_lists_tasks_done_in_the_period_and_all_that_wait_for_the_human(report_of):
    tasks = [
        done("t1", changed=10),
        done("t2"),
        done("t3", verified=False),
        Task("t4", "Stuck", phase=Blocked(reason="retries"), changed=10),
        Task("t5", "Paused", phase=Preempted()),
        Task("t6", "Dropped", phase=Cancelled(), changed=2000),
    ]
    made = report_of(team_of("w1", tasks=tasks))
    assert [(task.id, task.verified) for task in made.done] == [("t2", True), ("t3", False)]
    assert [task.id for task in made.blocked] == ["t4"]
    assert made.headline == "Blocked work needs you: 2 done (1 unverified), 1 blocked, 1 open."


def test_work_is_never_complete_while_the_check_fails_or_a_goal_is_open(report_of):
    state = team_of("w1", tasks=[done("t1")])
    assert report_of(state).standing == "complete"
    state.teams["main"].goal = "Ship"
    assert report_of(state).standing == "open"
    state.teams["main"].red = ["test_total"]
    made = report_of(state)
    assert (made.standing, made.red) == ("failing", {"main": ["test_total"]})
    assert "complete" not in made.headline


def test_time_tokens_and_cost_add_up_for_each_agent_and_the_reviewer(report_of):
    tallies = [
        Tally(900, "w1", "tokens:input", 7777),
        Tally(1600, "orcui", "time:asleep", 7200),
        Tally(2000, "w1", "time:busy", 60),
        Tally(2100, "w1", "time:busy", 30),
        Tally(2200, "w1", "time:waiting", 100),
        Tally(2200, "gone", "time:limited", 200),
        *(Tally(2000, "w1", f"tokens:{field}", n) for n, field in enumerate(Tokens.__struct_fields__, 1)),
        Tally(2001, "w1", "tokens:input", 10, "t1"),
        Tally(2000, "reviewer", "tokens:output", 50),
        Tally(2000, "reviewer", "cost", 0.25),
    ]
    made = report_of(team_of("w1", "zed"), tallies=tallies)
    gone, w1, zed, reviewer = made.agents
    assert (w1.busy, w1.tokens, w1.cost_usd) == (90, Tokens(11, 2, 3, 4), None)
    assert (gone.limited, zed.tokens.total, reviewer.cost_usd) == (200, 0, 0.25)
    assert made.total.tokens == Tokens(11, 52, 3, 4)
    assert (made.lost.sleep, made.lost.dialogs, made.lost.limits) == (600, 100, 200)


@pytest.mark.parametrize(
    ("steps", "outcomes"),
    [
        (["strike pm - a", "delivered pm - a", "cleared pm - -"], ["delivered, then cleared"]),
        (["strike pm - a", "dropped pm - a", "cleared pm - -"], ["dropped"]),
        (["strike pm - a", "cleared other - -"], ["no outcome recorded"]),
        (
            ["strike pm - a", "strike pm - b", "replace pm - c", "ready pm - c"],
            ["then another strike", "then replace", "ready"],
        ),
        (
            ["rung w1 t1 a", "delivered w1 t1 a", "done w2 t2 -", "rung w1 t1 b", "blocked w1 t1 -"],
            ["delivered, then another rung", "then t1 blocked"],
        ),
        (["restart w1 t1 a", "ready w1 - a", "done w2 t1 -"], ["ready, then t1 done"]),
        (["restart w1 - a", "failed w1 - a"], ["failed"]),
        (["reset w1 - a", "ready w1 - a", "failed w1 - z"], ["ready"]),
    ],
)
def test_each_intervention_says_what_came_of_it(report_of, steps, outcomes):
    assert [each.outcome for each in report_of(team_of("pm", "w1"), story(*steps)).interventions] == outcomes


@pytest.mark.parametrize(("upkeep", "verdict"), [(1000, "keep"), (20_000, "demote")])
def test_break_even_weighs_upkeep_against_the_cold_starts_saved(report_of, upkeep, verdict):
    tallies = generation(1, 2000, {"t1": 14_000, "t2": 3000, "t3": 2000}, upkeep)
    tallies += generation(2, 3000, {"t4": 12_000, "t5": 4000, "t6": 90_000}, upkeep)
    state = team_of("pm", "w1", "temp", tasks=[done(f"t{n}") for n in range(1, 6)])
    state.agents["temp"].spec.permanent = False
    (row,) = report_of(state, tallies=tallies).break_even
    assert (row.name, row.cold_tasks, row.warm_tasks) == ("w1", 2, 3)
    assert (row.cold_start, row.saved, row.upkeep, row.verdict) == (10_000, 30_000, {"reset": 2 * upkeep}, verdict)


def test_a_generation_that_began_before_the_period_gives_no_cold_task():
    tallies = generation(4, 2000, {"t1": 500, "t2": 500})[1:] + generation(5, 3000, {"t3": 9000, "t4": 500, "t5": 500})
    row = break_even("w1", tallies, {"t1", "t2", "t3", "t4", "t5"})
    assert (row.verdict, row.cold_tasks, row.warm_tasks, row.saved) == ("too little data", 1, 3, None)


@given(st.lists(st.tuples(st.integers(1, 50), st.sampled_from(["time:busy", "time:idle", "tokens:input"]))))
def test_tallies_condensed_by_a_far_host_are_not_changed_by_condensing_again(rows):
    now, tallies = SINCE - 20, []
    for amount, what in rows:
        now += amount
        tallies += [Tally(now, "w1", what, amount)] * (now >= SINCE)
    once = condense(tallies, SINCE)
    assert condense(once, SINCE) == once


def test_since_is_a_duration_or_a_time():
    assert read_since("1h30m", 10_000) == 4600
    assert read_since("1970-01-01T02:00+01:00", 10_000) == 3600
    assert read_since("999999d", 10_000) == 0
    for bad in ("yesterday", "8", "2999-01-01"):
        with pytest.raises(UsageError, match="--since"):
            read_since(bad, 10_000)


def test_the_command_prints_plain_text_and_json_with_offsets(project, capsys):
    now = time.time()
    task = done("t1", changed=now)
    task.title = "Fix \x1b[31m[bold]totals"
    events = [Event(now, "nudge", "rule", "Asked w1 to report", "w1", "t1"), Event(now, "done", "w1", "", "w1", "t1")]
    save(locate(), team_of("w1", tasks=[task]), events, [Tally(now, "w1", "tokens:input", 1234)])
    report()
    text = capsys.readouterr().out
    for part in ("t1  verified  w1  Fix [bold]totals", "Asked w1 to report → then t1 done", "1,234", "too little data"):
        assert part in text
    report(json=True)
    data = json.loads(capsys.readouterr().out)
    for stamp in (data["until"], data["done"][0]["time"], data["interventions"][0]["time"]):
        assert stamp[-6] in "+-" and abs(datetime.fromisoformat(stamp).timestamp() - now) < 300
    assert data["agents"][0]["tokens"]["input"] == 1234


def test_a_project_with_no_store_has_an_empty_report_and_gets_no_store(project, capsys):
    report()
    assert "No task was finished" in capsys.readouterr().out
    assert not locate().state.exists()


def test_questions_come_first_and_a_parked_task_is_open_and_says_what_it_waits_for(project, capsys):
    now = time.time()
    phase = Parked(worker="w1", reason="question", waits_for="your answer", asked_time=now - 7200)
    state = team_of("w1", tasks=[done("t1", changed=now), Task("t2", "Prices", phase=phase)])
    remedy, asked = ("task", "answer", "t2", "TEXT"), "Which currency?\n1. Euro\n2. Yen"
    state.attention = {"q": Attention("q", "question", "w1 asks", remedy, "w1", "t2", time=now, detail=asked)}
    save(locate(), state)
    report()
    text = capsys.readouterr().out
    assert text.splitlines()[1:9] == [
        "Work is still open: 1 done, 0 blocked, 1 open (1 parked). Answer 1 question.",
        "",
        "Questions",
        "  w1 on t2 (parked), 2h ago:",
        *(f"    {line}" for line in asked.splitlines()),
        "  Answer with: orcui task answer t2 TEXT",
    ]
    assert "t2  question  Prices: waits for your answer" in text
    report(json=True)
    data = json.loads(capsys.readouterr().out)
    assert (data["standing"], data["blocked"], data["parked"][0]["id"]) == ("open", [], "t2")
    assert datetime.fromisoformat(data["questions"][0]["time"]).timestamp() == int(now - 7200)


def test_each_failover_says_what_it_saved_and_an_unknown_wait_is_not_zero(report_of):
    events = story("failover w2 t1", "failover w3 t1")
    tallies = [Tally(2000, "w1", "saved", 9000, "t1"), Tally(2010, "w1", "saved", 0, "t1")]
    made = report_of(team_of("w1", tasks=[done("t1")]), events, tallies)
    assert [(each.saved, each.text) for each in made.failovers] == [
        (9000, "t1 moved from w1 to w2, saving a wait of 2h30m; it is done."),
        (None, "t1 moved from w1 to w3, saving a wait of unknown length; it is done."),
    ]


def test_a_ledger_of_release_1_is_accounted_for_without_a_guess_at_why_a_worker_was_idle(report_of):
    spans = {"busy": 100, "idle": 50, "waiting": 20}
    tallies = [Tally(2000, "orcui", "time:asleep", 30), *(Tally(2000, "w1", f"time:{k}", s) for k, s in spans.items())]
    made = report_of(team_of("w1"), tallies=[*tallies, Tally(2010, "w1", "time:idle:checking", 10)])
    seconds = made.hours[0].seconds
    assert sum(seconds.values()) == pytest.approx(made.until - 1900)
    assert [seconds[use] for use in ("working", "other", "waiting", "checking", "asleep")] == [100, 50, 20, 10, 30]
    assert made.agents[0].seconds == spans | {"idle": 60}


def test_what_was_not_reported_is_unknown_and_the_total_says_so(project, capsys):
    now = time.time()
    spent = {
        "claude": {"time:busy": 60, "tokens:input": 10, "cost": 1},
        "codex": {"time:busy": 60, "tokens:input": 10},
        "aider": {"time:busy": 60},
        "rested": {"time:idle": 60},
        "reviewer": {"time:busy": 5, "tokens:input": 10, "cost": 0.5},
    }
    tallies = [Tally(now - 9, name, what, n, "t1") for name, rows in spent.items() for what, n in rows.items()]
    tallies += [Tally(now, "reviewer", "time:busy", 5, "t1"), Tally(now, "reviewer", "tokens:input", 10, "t1")]
    save(locate(), team_of(), tallies=tallies)
    report()
    text = capsys.readouterr().out
    rows = {line.split()[0]: line.split()[4::4] for line in text.partition("Time and tokens\n")[2].splitlines()[1:7]}
    assert rows == {
        "aider": ["unknown", "unknown"],
        "claude": ["10", "$1.00"],
        "codex": ["10", "unknown"],
        "rested": ["-", "-"],
        "reviewer": ["20", "$0.50+"],
        "total": ["40+", "$1.50+"],
    }
    assert "lacks unknown tokens: aider." in text and "lacks unknown dollars: aider, codex, reviewer." in text
