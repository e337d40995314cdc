import json
from datetime import UTC, datetime

import msgspec
import pytest

from orcui.adapters.claude import ADAPTER
from orcui.model.observation import Choice, Screen
from orcui.model.settings import AgentSpec
from tests.support.sandbox import REPO

NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
SAMPLES = {
    row["id"].removeprefix("claude/"): row
    for path in (REPO / "tests/samples/screens").glob("claude*.jsonl")
    for row in map(json.loads, path.read_bytes().splitlines())
}


def read(name, swap=None, **changes):
    row = SAMPLES[name] | changes
    if swap:
        assert swap[0] in row["screen"]
        row["screen"] = row["screen"].replace(*swap)
    return ADAPTER.read_screen(msgspec.convert(row, Screen), NOW, AgentSpec())


def test_every_recorded_screen_gives_its_state_and_draft():
    seen = {name: ((reading := read(name)).state, bool(reading.draft)) for name in SAMPLES}
    assert seen == {name: (row["expect"]["state"], row["expect"]["draft"]) for name, row in SAMPLES.items()}


def test_text_is_accepted_by_an_empty_box_that_has_the_focus_and_by_nothing_else():
    def is_open(name, expect):
        elsewhere = any(view in name for view in ("transcript-view", "shell-mode", "history-search", "seven-day"))
        return expect["state"] in ("idle", "busy", "error", "limited") and not expect["draft"] and not elsewhere

    accepting = {name for name in SAMPLES if read(name).accepts_text}
    assert accepting == {name for name, row in SAMPLES.items() if is_open(name, row["expect"])}


def test_the_last_reply_is_the_end_of_what_the_model_said():
    def letters(text):
        return "".join(text.replace("`", "").split())

    covered = ("idle/draft-slash-menu/", "idle/stop-hook-cap/50x20")
    for name, row in SAMPLES.items():
        if row["expect"]["state"] == "idle" and row["expect"]["last_reply"] and not name.startswith(covered):
            assert letters(row["expect"]["last_reply"]).endswith(letters(read(name).last_reply)), name


@pytest.mark.parametrize(
    "name",
    [
        "idle/interrupted-tool-classic/80x24",
        "idle/compacted/120x40",
        "idle/cleared/50x20",
        "idle/draft-slash-menu/120x40",
        "idle/scrolled-back-coloured-bar/60x20",
    ],
)
def test_an_older_reply_or_a_tools_output_is_no_last_reply(name):
    assert read(name).last_reply is None


def test_a_reply_that_the_pane_wrapped_is_one_line_again():
    assert "Moving on to the next test" in read("idle/giving-up/50x20").last_reply


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("busy/two-queued/80x24", "[orcui m4] one"),
        ("busy/queued-message-classic/80x24", "fix the cart"),
        ("idle/joined/80x24", "[orcui m3] also this"),
        ("idle/background-shell/80x24", "start the server"),
        ("idle/mentions-proceed/50x20", "continue with the cart"),
        ("idle/answer-light/60x20", "hello"),
        ("idle/answer-ansi-vim/60x20", "hello"),
        ("idle/answer-light-ansi/60x20", "hello"),
        ("limited/credit/50x20", "continue"),
        ("waiting/permission-with-queued/80x24", None),
    ],
)
def test_the_last_prompt_is_the_newest_that_the_model_has(name, prompt):
    assert read(name).last_prompt == prompt


def test_a_prompt_keeps_its_paragraphs():
    prompt = read("idle/supervisor-echo/80x24").last_prompt
    assert prompt.startswith("[orcui] Supervisor check-in:\n")
    assert prompt.endswith('Do not reply with just "ok".')


def test_interrupts_and_background_commands_are_noticed():
    assert {name for name in SAMPLES if read(name).interrupted} == {
        name for name in SAMPLES if ("/interrupted" in name and "before-token" not in name) or "refused" in name
    }
    assert read("idle/background-shell/80x24").background
    assert not read("idle/background-shell-finished/80x24").background


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("error/401/50x20", "login"),
        ("error/500/50x20", "passing"),
        ("error/500-draft-coloured-bar/60x20", "passing"),
        ("error/context-too-long/50x20", "context"),
        ("limited/429/50x20", "passing"),
        ("limited/credit/50x20", "credit"),
        ("idle/mentions-api-error/50x20", None),
    ],
)
def test_a_failure_names_its_fault(name, fault):
    assert read(name).fault == fault


def test_a_failure_in_unknown_words_is_still_an_error():
    reading = read("error/401/50x20", swap=("Invalid API key", "Something is new"))
    assert (reading.state, reading.fault) == ("error", "rejected")
    assert reading.notice.startswith("Something is new")


@pytest.mark.parametrize(
    ("name", "reset", "resumes_itself"),
    [
        ("limited/subscription-five-hour/50x20", datetime(2026, 12, 25, 12, 55, tzinfo=UTC), True),
        ("limited/subscription-seven-day/80x24", datetime(2026, 12, 28, 22, 15, tzinfo=UTC), False),
    ],
)
def test_a_limit_gives_its_reset(name, reset, resumes_itself):
    reading = read(name)
    assert (reading.resets_at, reading.resumes_itself) == (reset.timestamp(), resumes_itself)


@pytest.mark.parametrize(
    "wording",
    [
        "You’re out of extra usage · resets 7pm",
        "You've hit your Opus limit · resets 7pm",
        "5-hour limit reached ∙ resets 7pm",
        "Claude usage limit reached. Your limit will reset at 7pm.",
    ],
)
def test_other_wordings_of_a_limit_are_read(wording):
    reading = read("error/401/120x40", swap=("Invalid API key · Fix external API key", wording))
    assert (reading.state, reading.resets_at) == ("limited", NOW.replace(hour=19).timestamp())


def test_a_dialog_gives_what_it_asks_about_and_the_keys_for_each_choice():
    reading = read("waiting/permission-bash/50x20")
    assert reading.question == "Bash command\nRebuild\nrm -rf build && make\nDo you want to proceed?"
    assert reading.choices[1].label == "Yes, and don't ask again for rm -rf build and make commands in /srv/shop"
    assert reading.choices[3] == Choice("No", ("Down", "Down", "Down", "Enter"))
    assert read("waiting/api-key-dialog/80x24").choices == (
        Choice("Yes", ("Up", "Enter")),
        Choice("No (recommended)", ("Enter",)),
    )


def test_a_dialog_behind_a_draft_offers_no_keys():
    reading = read("waiting/permission-with-draft/50x20")
    assert reading.question.endswith("Do you want to proceed?")
    assert reading.choices == ()


@pytest.mark.parametrize("command", ["node", "python3", "2.1.358", ""])
def test_only_a_shell_means_that_it_has_exited(command):
    assert read("idle/answer/50x20", command=command).state == "idle"
    assert read("idle/answer/50x20", command="-zsh").state == "exited"


def test_the_box_of_an_earlier_process_accepts_nothing():
    assert not any(read(name, command="claude").accepts_text for name in SAMPLES if name.startswith("exited/"))


def test_a_screen_that_no_rule_knows_is_unknown():
    reading = read("idle/answer/50x20", screen="A new look\n> \n  ready")
    assert (reading.state, reading.accepts_text) == ("unknown", False)


def test_a_screen_caught_half_drawn_is_never_idle_for_a_busy_agent():
    for name, row in SAMPLES.items():
        if name.startswith("busy/") and row["width"] <= 50 and "transcript-view" not in name:
            rows = row["screen"].split("\n")
            assert "idle" not in {read(name, screen="\n".join(rows[:cut])).state for cut in range(len(rows))}, name
