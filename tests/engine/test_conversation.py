"""Turns from a screen and from a transcript."""

import json
from datetime import UTC, datetime

import pytest

from orcui.adapters import adapter_for
from orcui.engine.observe import conversation
from orcui.model.agent import Agent
from orcui.model.observation import Cursor, Heard, Reading, Spent, Turn
from orcui.model.settings import AgentSpec


def exchange(time, prompt, reply):
    stamp = datetime.fromtimestamp(time, UTC).isoformat()
    answer = {"id": reply, "content": [{"type": "text", "text": reply}], "usage": {"output_tokens": 7}}
    rows = [
        {"type": "user", "message": {"content": prompt}},
        {"type": "assistant", "message": answer},
        {"type": "system", "subtype": "turn_duration"},
    ]
    return "".join(json.dumps(row | {"timestamp": stamp}) + "\n" for row in rows)


def test_a_turn_that_is_drawn_before_it_is_written_ends_once_and_its_tokens_count(tmp_path):
    agent, transcript = Agent("a1", "w1", AgentSpec()), tmp_path / "talk.jsonl"
    _, agent.observed.cursor = conversation.from_screen(Reading("idle"), agent.observed.cursor, 100)
    drawn = Reading("idle", last_prompt="[orcui m1] Go.", last_reply="I give up.")
    shown, agent.observed.cursor = conversation.from_screen(drawn, agent.observed.cursor, 102)
    transcript.write_text(exchange(101, "[orcui m1] Go.", "I give up.") + exchange(103, "[orcui m2] Again.", "Done."))

    written, _ = conversation.from_transcript(adapter_for("claude"), str(transcript), agent)

    entries = [*shown, *written]
    assert [each.text for each in entries if isinstance(each, Heard)] == ["[orcui m1] Go.", "[orcui m2] Again."]
    assert [each.reply for each in entries if isinstance(each, Turn)] == ["I give up.", "Done."]
    assert sum(each.tokens.output for each in entries if isinstance(each, Spent)) == 14


@pytest.mark.parametrize(("prompt", "turns"), [(None, 0), ("[orcui m1] Go.", 1)])
def test_a_spinner_with_no_reply_is_a_turn_only_once_something_has_been_said(prompt, turns):
    cursor, entries = Cursor(), []
    for now, state in enumerate(("idle", "busy", "idle", "idle")):
        more, cursor = conversation.from_screen(Reading(state, last_prompt=prompt), cursor, now)
        entries += more
    assert sum(isinstance(each, Turn) for each in entries) == turns


def test_a_row_that_is_too_long_is_passed_over_and_one_half_written_waits(tmp_path, monkeypatch):
    monkeypatch.setattr(conversation, "ROW_BYTES", 500)
    monkeypatch.setattr(conversation, "BATCH_BYTES", 1)
    agent, transcript = Agent("a1", "w1", AgentSpec()), tmp_path / "talk.jsonl"
    text = exchange(101, "Go. " * 400, "One.") + exchange(103, "Again.", "Two.")
    replies = []
    for written in (text[:-10], text):
        transcript.write_text(written)
        entries, agent.observed.cursor = conversation.from_transcript(adapter_for("claude"), str(transcript), agent)
        replies.append([each.reply for each in entries if isinstance(each, Turn)])
    assert replies == [["One."], ["Two."]]
