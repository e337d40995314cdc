import json

import pytest

from orcui.adapters.claude import ADAPTER
from orcui.model.observation import Compacted, Heard, Spent, Tokens, Turn
from tests.support.sandbox import REPO

ROWS = [json.loads(line) for line in (REPO / "tests/samples/claude-transcript.jsonl").read_bytes().splitlines()]


def entries(kind, rows=ROWS):
    return [entry for entry in ADAPTER.read_transcript(rows, {}) if isinstance(entry, kind)]


def test_each_message_is_heard_once_and_none_of_the_clis_own():
    assert [heard.text.partition("]")[0] for heard in entries(Heard)] == [f"[orcui m{n}" for n in range(1, 20)]


def test_a_queued_message_is_not_heard_while_it_waits():
    queued = next(at for at, row in enumerate(ROWS) if row.get("operation") == "enqueue")
    assert entries(Heard, ROWS[: queued + 1])[-1].text == "[orcui m2] run it"


def test_each_turn_ends_once_with_its_last_words():
    turns = entries(Turn)
    assert [(turn.end, turn.fault or turn.reply) for turn in turns] == [
        ("finished", "Hello."),
        ("finished", "Joined."),
        ("finished", "First."),
        ("finished", "Second."),
        ("interrupted", "Partly.\nmore"),
        ("interrupted", "Sleeping."),
        ("failed", "passing"),
        ("failed", "credit"),
        ("interrupted", ""),
        ("finished", "Started."),
        ("finished", "Waiting."),
        ("finished", "It ended."),
        ("finished", "Done."),  # its answer to a `!` command
        ("finished", "Done."),
        ("finished", "Big."),
        ("finished", "After."),
        ("finished", "On it."),
        ("finished", "Audit read."),
        ("interrupted", "Slow.\nx"),
        ("finished", "Next."),
        ("finished", "Bye."),
    ]
    assert len({turn.id for turn in turns}) == len(turns)


def test_only_a_turn_that_began_background_work_says_so():
    assert [turn.reply for turn in entries(Turn) if turn.background] == ["Started.", "On it."]


def test_a_background_command_that_ended_within_its_turn_does_not_count():
    begun = next(at for at, row in enumerate(ROWS) if "backgroundTaskId" in row.get("toolUseResult", ""))
    ended = next(row for row in ROWS[begun:] if row.get("operation") == "enqueue")
    turn = entries(Turn, [ROWS[begun], ended, *ROWS[begun + 1 :]])[0]
    assert (turn.reply, turn.background) == ("Started.", False)


def test_tokens_are_counted_once_for_each_message():
    messages = {row["message"]["id"] for row in ROWS if row["type"] == "assistant" and "error" not in row}
    spent = entries(Spent)
    assert len(spent) == len(messages)
    assert spent[0].tokens == Tokens(input=120, output=42, cache_read=15000, cache_write=300)


def test_output_that_grows_between_a_messages_rows_is_added():
    row = next(row for row in ROWS if row["type"] == "assistant")
    early = row | {"message": row["message"] | {"usage": row["message"]["usage"] | {"output_tokens": 1}}}
    assert sum(spent.tokens.total for spent in entries(Spent, [early, row])) == 120 + 42 + 15000 + 300


def test_manual_and_automatic_compactions_are_both_seen():
    assert len(entries(Compacted)) == 2


@pytest.mark.parametrize("size", [1, 2, 7])
def test_it_does_not_matter_where_the_reads_are_cut(size):
    memo = {}
    pieces = [ADAPTER.read_transcript(ROWS[at : at + size], memo) for at in range(0, len(ROWS), size)]
    assert [entry for piece in pieces for entry in piece] == ADAPTER.read_transcript(ROWS, {})


def test_a_subagents_rows_count_only_for_their_tokens():
    assert ADAPTER.read_transcript([row | {"isSidechain": True} for row in ROWS], {}) == entries(Spent)


def test_tool_calls_come_with_their_results():
    use = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "pytest"}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": "1 failed"}
    running = {"type": "tool_use", "id": "b", "name": "Read", "input": {"file_path": "cart.py"}}
    rows = [*ROWS, *({"message": {"content": [block]}} for block in (use, result, running))]
    assert ADAPTER.tool_calls(rows)[-2:] == [("Bash: pytest", "1 failed"), ('Read: {"file_path": "cart.py"}', "")]
