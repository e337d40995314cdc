"""A status file, a transcript and a screen that disagree about a turn."""

import json
import os
import subprocess
from datetime import UTC, datetime
from itertools import count
from types import SimpleNamespace

import pytest

from orcui.adapters import adapter_for
from orcui.adapters.readings import CUT_OFF
from orcui.engine.observe import conversation
from orcui.engine.observe.agent import needs_second_look
from orcui.engine.observe.sources import STILL_S, TurnSources
from orcui.host import engine_lock
from orcui.model.agent import Agent
from orcui.model.observation import Reading, Screen, Turn
from orcui.model.settings import AgentSpec

IDLE, BUSY = Reading("idle", accepts_text=True), Reading("busy", accepts_text=True)
ASKED = {"type": "user", "message": {"content": "Go."}}
OVER = {"type": "system", "subtype": "turn_duration"}
_IDS = count()


def said(text, *more, **fields):
    content = [{"type": "text", "text": text}, *({"type": kind} for kind in more)]
    return {"type": "assistant", "message": {"id": f"m{next(_IDS)}", "content": content}, **fields}


class Watched:
    def __init__(self, folder):
        self.agent, self.path, self.now = Agent("a1", "w1", AgentSpec()), folder / "talk.jsonl", 1_800_000_000
        self.sources, self.turns = TurnSources(adapter_for("claude")), []

    def writes(self, *rows):
        stamp = datetime.fromtimestamp(self.now, UTC).isoformat()
        with self.path.open("a") as file:
            file.writelines(json.dumps(row | {"timestamp": stamp}) + "\n" for row in rows)

    def look(self, reading, status=None, seconds=1, moving=False):
        for _ in range(seconds):
            self.now += 1
            entries, cursor = conversation.from_transcript(adapter_for("claude"), str(self.path), self.agent)
            screen = Screen(str(self.now * moving))
            settled, self.agent.observed.cursor, ends = self.sources.settle(reading, status, cursor, screen, self.now)
            self.turns += [each for each in (*entries, *ends) if isinstance(each, Turn)]
        return settled


@pytest.fixture
def cli(tmp_path):
    return Watched(tmp_path)


def test_a_turn_that_looks_cut_off_needs_a_second_look_though_it_was_never_seen_to_run():
    assert needs_second_look(IDLE, CUT_OFF) and needs_second_look(BUSY, CUT_OFF)
    assert not needs_second_look(CUT_OFF, CUT_OFF) and not needs_second_look(IDLE, BUSY)


def test_a_spinner_that_is_not_recognised_ends_no_turn(cli):
    cli.writes(ASKED, said("Let me see.", "tool_use"))
    assert cli.look(IDLE, seconds=60, moving=True).state == "busy" and not cli.turns
    cli.writes(said("Done."), OVER)
    assert cli.look(IDLE).state == "idle" and [each.reply for each in cli.turns] == ["Done."]


@pytest.mark.parametrize("status", [None, "idle"])
def test_a_footer_that_is_taken_for_a_spinner_holds_a_turn_only_until_the_screen_has_stood_still(cli, status):
    cli.writes(ASKED, said("Done."), OVER)
    assert cli.look(BUSY, status, seconds=60, moving=True).state == "busy"
    assert cli.look(BUSY, status, seconds=STILL_S).state == "busy"
    assert cli.look(BUSY, status).state == cli.look(BUSY, status, moving=True).state == "idle"
    cli.writes(ASKED)
    assert cli.look(BUSY, status).state == "busy" and len(cli.turns) == 1


def test_a_screen_that_stood_still_while_the_machine_slept_is_still_busy(cli):
    cli.writes(ASKED, said("Done."), OVER)  # and then it compacts, which begins no turn
    cli.look(BUSY, seconds=2)
    cli.now += 600
    assert cli.look(BUSY).state == cli.look(BUSY, seconds=60, moving=True).state == "busy"


@pytest.mark.parametrize(("status", "rows"), [("busy", [ASKED, said("Done."), OVER]), (None, [ASKED]), (None, [])])
def test_a_turn_that_hangs_or_has_no_files_stays_busy(cli, status, rows):
    cli.writes(*rows)
    assert cli.look(BUSY, status, seconds=60).state == "busy"


@pytest.mark.parametrize("status", [None, "idle"])
def test_a_turn_with_no_last_row_ends_once_with_what_was_said(cli, status):
    cli.writes(ASKED, said("[DONE] t1: it works"))
    assert cli.look(IDLE, status, seconds=STILL_S + 1).state == "idle"
    cli.writes(OVER)
    cli.look(IDLE, status, seconds=STILL_S + 1)
    assert [each.reply for each in cli.turns] == ["[DONE] t1: it works"]


@pytest.mark.parametrize("shown", [Reading("waiting"), Reading("unknown"), Reading("limited")])
def test_no_file_makes_a_screen_safe_to_type_into(cli, shown):
    cli.writes(ASKED, said("Done."), OVER)
    assert cli.look(shown, "idle", seconds=60) == shown
    assert not cli.look(Reading("busy"), "idle", seconds=60).accepts_text


@pytest.mark.parametrize(
    ("text", "error", "state", "fault"),
    [
        ("Image was too large", "invalid_request", "error", "rejected"),
        ("Something new went wrong", "unknown", "error", "passing"),
        ("Please run /login · API Error: 401", "authentication_failed", "error", "login"),
        ("You've hit your weekly limit · resets 10pm (UTC)", "rate_limit", "limited", None),
        ("Slow down", "rate_limit", "limited", "passing"),
    ],
)
def test_a_failure_that_the_screen_does_not_show_counts_until_someone_types(cli, text, error, state, fault):
    cli.writes(ASKED, said(text, isApiErrorMessage=True, error=error), OVER)
    reading = cli.look(IDLE, "idle", seconds=30)
    assert (reading.state, reading.fault, reading.notice, reading.accepts_text) == (state, fault, text, True)
    assert (reading.resets_at is not None) == ("resets" in text)
    cli.look(Reading("idle", draft="/login"), "idle")
    assert cli.look(IDLE, "idle").state == "idle"


def test_each_reply_that_ended_a_stop_is_kept_and_none_that_went_with_a_tool(cli):
    feedback = {"type": "user", "isMeta": True, "message": {"content": "Stop hook feedback: say goodbye"}}
    cli.writes(ASKED, said("[DONE] t1 soon", "tool_use"), said("[DONE] t1: it works"), feedback, said("Bye."), OVER)
    cli.look(IDLE)
    assert [(each.earlier, each.reply) for each in cli.turns] == [(("[DONE] t1: it works",), "Bye.")]


def test_a_turns_hook_leads_to_several_early_ticks_and_then_to_the_usual_ones(monkeypatch):
    pipe, ringer = os.pipe()
    now, rings = [0.0], [os.write(ringer, b"t")]

    def select(readers, writers, others, timeout):
        now[0] += 0 if rings else timeout
        return [readers if rings and rings.pop() else []]

    monkeypatch.setattr(engine_lock, "select", SimpleNamespace(select=select))
    monkeypatch.setattr(engine_lock, "time", SimpleNamespace(monotonic=lambda: now[0]))
    doorbell = engine_lock.Doorbell(pipe)
    ticks = [doorbell.wait(1.5) or round(now[0], 1) for _ in range(7)]
    assert ticks == [0.4, 0.8, 1.2, 1.6, 2.0, 3.5, 5.0]


def test_the_hook_rings_a_doorbell_and_without_an_engine_does_nothing(tmp_path):
    pipe = tmp_path / "it's a doorbell"

    def hook():
        done = subprocess.run(["sh", "-c", engine_lock.turn_hook(pipe)], capture_output=True, timeout=60)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")

    hook()
    assert not pipe.exists()
    os.mkfifo(pipe)
    hook()
    with open(os.open(pipe, os.O_RDWR | os.O_NONBLOCK), "rb", buffering=0) as held:
        hook()
        engine_lock.Doorbell(held.fileno()).wait(3600)
        assert held.read() is None
