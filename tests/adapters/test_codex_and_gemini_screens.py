"""Screens recorded from the real CLIs. Labels come from the script that drove the API, with model-labelled fixes."""

import json
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.adapters import adapter_for
from orcui.adapters.api_errors import classify
from orcui.model.observation import Choice, Screen
from orcui.model.settings import AgentSpec
from tests.support.sandbox import REPO

NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
KINDS = ("codex", "gemini")
SAMPLES = {
    row["id"]: row
    for kind in KINDS
    for path in sorted((REPO / "tests/samples/screens").glob(f"{kind}*.jsonl"))
    for row in map(json.loads, path.read_bytes().splitlines())
}


def read(name, swap=None, **changes):
    row = SAMPLES[name] | changes
    if swap:
        assert swap[0] in row["screen"]
        row["screen"] = row["screen"].replace(*swap)
    return adapter_for(row["kind"]).read_screen(msgspec.convert(row, Screen), NOW, AgentSpec())


def test_every_recorded_screen_gives_its_state_and_draft():
    seen = {name: ((reading := read(name)).state, bool(reading.draft)) for name in SAMPLES}
    assert seen == {name: (row["expect"]["state"], row["expect"]["draft"]) for name, row in SAMPLES.items()}


def test_text_is_accepted_by_an_empty_box_at_rest_and_by_nothing_else():
    def is_open(name, expect):
        at_rest = expect["state"] in ("idle", "error", "limited") and not name.startswith("gemini/limited")
        return expect.get("accepts_text", at_rest and not expect["draft"])

    accepting = {name for name in SAMPLES if read(name).accepts_text}
    assert accepting == {name for name, row in SAMPLES.items() if is_open(name, row["expect"])}


def test_the_last_reply_is_the_end_of_what_the_model_said():
    def letters(text):
        return "".join(filter(str.isalpha, text))

    for name, row in SAMPLES.items():
        if row["expect"]["state"] == "idle" and row["expect"]["last_reply"]:
            assert letters(row["expect"]["last_reply"]).endswith(letters(read(name).last_reply)), name


@pytest.mark.parametrize("scene", ["fresh", "cleared", "after-clear", "interrupted", "declined", "approval-declined"])
def test_an_older_reply_or_a_tools_output_is_no_last_reply(scene):
    assert {read(name).last_reply for name in SAMPLES if f"/idle/{scene}" in name} == {None}


@pytest.mark.parametrize("kind", KINDS)
def test_a_failure_names_its_fault(kind):
    assert read(f"{kind}/error/401/47x20").fault == "login"
    assert read(f"{kind}/error/http-400/80x24").fault == "rejected"
    assert read(f"{kind}/idle/adv-rate-limit/120x40").fault is None


@pytest.mark.parametrize(
    ("notice", "meaning"),
    [
        ("You’ve hit your usage limit. Try again later.", ("limited", None)),
        ("Your workspace is out of credits.", ("limited", "credit")),
        ("exceeded retry limit, last status: 429 Too Many Requests", ("limited", "passing")),
        ("Codex ran out of room in the model's context window.", ("error", "context")),
        ("Your access token could not be refreshed.", ("error", "login")),
        ("stream disconnected before completion", ("error", "passing")),
    ],
)
def test_an_errors_wording_gives_its_meaning(notice, meaning):
    assert classify(notice) == meaning


def test_a_limit_gives_its_reset_and_says_whether_the_cli_goes_on_by_itself():
    quota, cooling = read("codex/limited/quota/200x50"), read("gemini/limited/retrying-http-429/200x50")
    assert quota.resets_at > NOW.timestamp()
    assert 0 < cooling.resets_at - NOW.timestamp() < 600
    assert (quota.resumes_itself, cooling.resumes_itself) == (False, True)


def test_a_dialog_gives_what_it_asks_about_and_the_keys_for_each_choice():
    assert read("gemini/limited/quota-dialog/80x24").choices == (
        Choice("Keep trying", ("Enter",)),
        Choice("Stop", ("Down", "Enter")),
    )
    for name in (name for name in SAMPLES if "/approve-moved" in name and SAMPLES[name]["height"] > 20):
        reading = read(name)
        assert "git push" in reading.question, name
        assert [choice.keys for choice in reading.choices[:2]] == [("Up", "Enter"), ("Enter",)], name


@pytest.mark.parametrize("above", ["", "me@box:~/shop$ gemini\n", "✦ An earlier run.\n$ gemini --yolo\n"])
def test_geminis_box_accepts_nothing_before_it_has_initialised(above):
    box = f"{above}\n\n{'─' * 80}\n Shift+Tab to accept edits\n\n >   Type your message or @path/to/file\n\n shop\n\n\n"
    reading = read("gemini/idle/after-answer/80x24", screen=box)
    assert (reading.state, reading.accepts_text) == ("starting", False)


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_shell_means_that_it_has_exited(kind):
    name = f"{kind}/idle/after-answer/80x24"
    assert [read(name, command=command).state for command in ("node", kind, "-zsh")] == ["idle", "idle", "exited"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_screen_that_no_rule_knows_is_unknown(kind):
    reading = read(f"{kind}/idle/after-answer/80x24", screen="A new look\n> \n  ready")
    assert (reading.state, reading.accepts_text) == ("unknown", False)


def test_a_busy_screen_or_a_dialog_caught_half_drawn_accepts_nothing():
    for name, row in SAMPLES.items():
        if row["expect"]["state"] in ("busy", "waiting") and row["width"] <= 80:
            rows = row["screen"].split("\n")
            assert not any(read(name, screen="\n".join(rows[:cut])).accepts_text for cut in range(len(rows))), name


@st.composite
def damaged_screens(draw):
    """Two recorded screens spliced, with rows cut short or replaced, under any title, size and cursor."""
    upper, lower = (SAMPLES[draw(st.sampled_from(sorted(SAMPLES)))] for _ in range(2))
    rows = upper["screen"].split("\n")[: draw(st.integers(0, 50))]
    rows += lower["screen"].split("\n")[draw(st.integers(0, 50)) :]
    noise = st.text(st.sampled_from(" \t\n\r\x1b[m;1.?!*>›•■✦ℹ✕⠋─│╭╰▄█\xa0")) | st.text()
    for at in draw(st.lists(st.integers(0, len(rows) - 1), max_size=6)) if rows else ():
        rows[at] = rows[at][: draw(st.integers(0, 12))] + draw(noise)
    size = st.integers(0, 60)
    title = draw(st.sampled_from([upper["title"], lower["title"], ""]))
    view = (draw(st.booleans()), draw(size), draw(size), draw(st.booleans()))
    return Screen("\n".join(rows), draw(size), draw(size), title, "node", *view)


@settings(max_examples=200, deadline=None)
@given(damaged_screens() | st.builds(Screen, st.text()))
def test_no_screen_makes_a_reader_raise(screen):
    for kind in KINDS:
        reading = adapter_for(kind).read_screen(screen, NOW, AgentSpec())
        assert reading.why
        assert not reading.accepts_text or (reading.state in ("idle", "error", "limited") and not reading.draft)
