"""What the header and an agent's row say, read from the lines that the panes are given."""

import re
from typing import get_args

import pytest

from orcui.client.summary import SummaryReader
from orcui.model.lifecycle import Cycle, Step, Why
from orcui.model.phase import Blocked, BlockReason, Checking, CheckStep, Claim, Parked, ParkReason, Preempted
from orcui.model.resets import next_reset
from orcui.model.settings import ResetSettings
from orcui.model.state import UnreadNote
from orcui.ui.header import header_parts, title
from orcui.ui.panes.board import board_content
from orcui.ui.panes.log import event_words
from orcui.ui.panes.team import team_content
from orcui.ui.spans import text_of, width_of
from tests.ui import scenes
from tests.ui.canned import NOW
from tests.ui.driver import KEYMAP, context_of, lines


def team(reader, width=166):
    return lines(team_content(context_of(reader), width, ""), width)


def row(reader, name, width=166):
    return next(line for line in team(reader, width) if line[2:].startswith(name + " "))


def header(reader, width=80):
    parts = header_parts(context_of(reader), KEYMAP, "room", width, acting=True)
    assert sum(width_of(line) for line, _ in parts) == width
    return "".join(text_of(line) for line, _ in parts)


def paused_with_work():
    reader = scenes.strike_2()
    reader.state.teams["main"].strikes.level = 0
    reader.state.agents["backend"].paused = True
    return reader


def with_a_note():
    reader = scenes.quiet()
    reader.state.meta.notes = [UnreadNote("n1", NOW, "docs", "t5", "The licence is missing.")]
    return reader


@pytest.mark.parametrize("summary", [False, True], ids=["whole", "summary"])
@pytest.mark.parametrize(
    ("scene", "verdict", "name", "said"),
    [
        (scenes.quiet, "all clear", "backend", "+1 queued"),
        (scenes.strike_2, "pm at strike 2", "pm", "strike 2 · replaced in 6s"),
        (scenes.rung_4, "backend at rung 4", "backend", "rung 4/5"),
        (paused_with_work, "backend paused while work waits", "backend", "paused · work waits"),
        (with_a_note, "1 unread note", "docs", "idle"),
    ],
)
def test_the_header_the_title_and_the_row_agree(scene, verdict, name, said, summary):
    reader = SummaryReader(scene()) if summary else scene()
    assert title(context_of(reader)) == f"{verdict} · shop · orcui"
    assert verdict in header(reader) and verdict in header(reader, 170)
    assert ("all clear" in header(reader)) == (verdict == "all clear")
    assert said in row(reader, name, 76)


def test_the_worst_concern_and_the_unread_count_fit_at_every_width():
    reader = scenes.parked_question()
    for width in range(36, 200, 7):
        assert "1 needs you" in header(reader, width) and "✉1" in header(reader, width)
    assert "+2" in header(reader, 40) and "1 parked · 1 unread note" in header(reader, 170)


def test_a_wide_row_has_all_that_one_would_act_on():
    reader = scenes.rung_4()
    assert re.split(r"\s\s+", row(reader, "backend").strip()) == [
        *("★ backend", "backend", "claude", "● busy", "42s", "74%", "in 2 tasks or 1h30m"),
        *("rung 4/5 · t6 Round refunds to the cent · 182/183", "+1 queued"),
    ]
    assert "role changed" in row(reader, "tester", 76)
    assert "3 tasks ready" in team(scenes.strike_2())[1]


def test_columns_give_way_in_the_order_that_the_manual_states():
    context, gone = context_of(scenes.rung_4()), []
    titles = ["KIND", "FOR", "ROLE", "NEXT RESET", "CONTEXT", "STATE"]
    for width in range(130, 35, -2):
        heading, _, _, backend, *_ = lines(team_content(context, width, ""), width)
        assert not any(title in heading for title in gone)
        gone += [title for title in titles if title not in heading and title not in gone]
        assert re.search(r"●.*rung.*\+1 queued", backend)
    assert gone == titles


@pytest.mark.parametrize(
    ("fields", "triggers", "expected"),
    [
        ({"tasks_since_start": 3}, {}, ["in 2 tasks", "in 1h50m"]),
        ({"started_at": -6000}, {}, ["in 10m", "in 5 tasks"]),
        ({"tasks_since_start": 4, "task": "t1"}, {}, ["after task"]),
        ({"tasks_since_start": 5}, {}, ["due"]),
        ({"started_at": -9000}, {}, ["in 1 task"]),
        ({"count": 1}, {"after_tasks": 0, "after": 0, "after_compactions": 3}, ["in 2 compactions"]),
        ({}, {"after_tasks": 0, "after": 0}, []),
        ({"permanent": False}, {}, []),
        ({"kind": "loop"}, {}, []),
    ],
)
def test_the_next_reset_is_what_the_rule_will_decide_on(fields, triggers, expected):
    worker = scenes.agent(1, "ann", **{"permanent": True} | fields)
    assert next_reset(worker, ResetSettings(**triggers), 600) == expected


@pytest.mark.parametrize("why", get_args(Why))
def test_no_step_of_a_restart_is_shown_by_its_stored_name(why):
    reader = scenes.quiet()
    for step in get_args(Step):
        reader.state.agents["pm"].lifecycle.cycle = Cycle(why, "rule", step=step)
        said = re.split(r"\s\s+", row(reader, "pm").strip())[-1]
        assert len(said.split()) >= 3 and not {why, step} & set(re.split(r"[:,] ", said))


def test_no_step_or_reason_of_a_task_is_shown_by_its_stored_name():
    phases = {step: Checking(claim=Claim("done", "", 0), step=step) for step in get_args(CheckStep)}
    phases |= {reason: Blocked(reason=reason) for reason in get_args(BlockReason)}
    phases |= {reason: Parked(reason=reason, waits_for="") for reason in get_args(ParkReason)}
    reader = scenes.quiet()
    for name, phase in (phases | {"preempted": Preempted()}).items():
        reader.state.tasks["t8"].phase = phase
        line = next(line for line in lines(board_content(context_of(reader), 100, ""), 100) if line.startswith("t8"))
        said = line.split("Email the receipt")[1].strip()
        assert said and said != name
    assert event_words("t8 blocked (retries): no_luck") == "t8 blocked (out of attempts): no_luck"
    assert event_words("t8 in_progress") == "t8 in progress"
