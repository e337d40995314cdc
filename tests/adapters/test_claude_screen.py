import json
import re
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.adapters.claude import ADAPTER
from orcui.adapters.lines import Lines
from orcui.model.observation import Choice, Screen
from orcui.model.settings import AgentSpec
from tests.support.sandbox import REPO

NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
SAMPLES = {
    row["id"].removeprefix("claude/"): row
    for path in (REPO / "tests/samples/screens").glob("claude*.jsonl")
    for row in map(json.loads, path.read_bytes().splitlines())
}
MISREAD = [json.loads(line) for line in (REPO / "tests/samples/claude-misread-screens.jsonl").read_bytes().splitlines()]


def named(pattern):
    names = [name for name in SAMPLES if re.search(pattern, name)]
    assert names
    return names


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
    elsewhere = named(
        "transcript-view|shell-mode|history-search|seven-day|weekly-(?!dismissed)|-selected|subagent-(viewed|addressed)"
    )

    def is_open(name, expect):
        return expect["state"] in ("idle", "busy", "error", "limited") and not expect["draft"] and name not in elsewhere

    accepting = {name for name in SAMPLES if read(name).accepts_text}
    assert accepting == {name for name, row in SAMPLES.items() if is_open(name, row["expect"])}


def test_a_screen_that_is_misread_errs_on_the_safe_side():
    for row in MISREAD:
        reading, expect = ADAPTER.read_screen(msgspec.convert(row, Screen), NOW, AgentSpec()), row["expect"]
        assert (expect["state"], reading.state) != ("busy", "idle"), row["id"]
        assert not (reading.accepts_text and (expect["draft"] or expect["state"] == "waiting")), row["id"]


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
    assert {name for name in SAMPLES if read(name).interrupted} == {*named("/interrupted(?!-before-token)|refused")}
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


def test_a_warning_that_a_limit_is_near_counts_in_the_footer_and_not_in_a_reply():
    warning = "Approaching your 5-hour usage limit"
    name = next(name for name in SAMPLES if read(name).last_reply and "? for shortcuts" in SAMPLES[name]["screen"])
    warned = read(name, ("? for shortcuts", warning))
    assert (warned.state, warned.notice) == ("idle", warning)
    assert read(name, (read(name).last_reply.split()[0], warning)).notice == ""


def test_after_the_reset_it_still_resumes_by_itself():
    reading = read("limited/subscription-five-hour/50x20", swap=("automatically at 12:55pm", "shortly"))
    assert "Continuing shortly" in reading.notice
    assert reading.resumes_itself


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


def test_a_dead_agents_screen_and_title_under_a_shell_are_exited():
    readings = [read(name, command="bash") for name in SAMPLES]
    assert {(reading.state, reading.accepts_text) for reading in readings} == {("exited", False)}


def test_a_tall_status_line_in_a_narrow_pane_hides_no_spinner():
    for name in named("busy/first-token-(statusline/47x|tall-bar)"):
        assert read(name).state == "busy"
        # Without its colours and the footer's hint, only the spinner is left to tell.
        plain = re.sub(" · esc.*", "", re.sub(r"\x1b\[[\d;]*m", "", SAMPLES[name]["screen"]))
        assert read(name, screen=plain).why == "a spinner is above the input box"


def test_a_status_line_that_looks_like_the_clis_own_marks_changes_nothing():
    name = "idle/dev-server-tall-bar/51x26"
    assert all(mark in SAMPLES[name]["screen"] for mark in ("◯", "✻", "❯"))
    assert (read(name).state, read(name).accepts_text) == ("idle", True)


def test_an_empty_prompt_is_busy_under_a_subagent_and_idle_under_a_dev_server():
    assert {read(name).state for name in named("busy/subagent")} == {"busy"}
    servers = [read(name) for name in named("idle/(background-shell(-classic)?/|dev-server)")]
    assert {(reading.state, reading.background) for reading in servers} == {("idle", True)}


@pytest.mark.parametrize("title", ["⠂ Fix the cart", "✶ Working…"])
def test_an_old_spinner_in_the_title_leaves_an_idle_prompt_idle(title):
    assert {read(name, title=title).state for name in named("^idle/answer")} == {"idle"}


def test_words_of_failure_and_quoted_dialogs_in_a_reply_or_tool_output_mean_nothing():
    readings = [read(name) for name in named("^idle/(mentions-|quotes-|tool-says-error|giving-up)")]
    assert {reading.state for reading in readings} == {"idle"}
    assert not any(reading.notice or reading.question or reading.interrupted for reading in readings)
    assert {read(name).state for name in named("streams-dialog|tool-output")} == {"busy"}


def test_a_box_that_addresses_a_subagent_accepts_nothing():
    for name in named("subagent-viewed"):
        rows = SAMPLES[name]["screen"].split("\n")
        box = next(at for at, row in enumerate(rows) if "❯\xa0" in row)
        assert not read(name, cursor_x=2, cursor_y=box).accepts_text


def test_a_named_sessions_dialog_gives_its_choices():
    labels = [choice.label for choice in read("waiting/fetch-verbose/47x17").choices]
    assert labels[:2] == ["Yes", "Yes, and don't ask again for example.invalid"]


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


def test_skipping_overridden_colours_changes_no_style():
    for name in named("^busy/"):
        screen = SAMPLES[name]["screen"]
        lines, as_one_row = Lines(screen), Lines(screen.replace("\n", ""))
        assert [style for row in range(len(lines.text)) for style in lines.styles(row)] == as_one_row.styles(0), name


PIECES = [
    *"─▔╌❯!●⏺∷✻*◯⎿…·↑↓ \xa0\n\t\x1b界",
    *("❯\xa0", "❯ ", "  ❯ 1. ", "\n─\n", "\n  ", " ─", " ▔", "─ ↑ 2 ", "  ⎿ ", "esc to cancel", "Showing det"),
    *("Send or clear your message to answer", "You've hit your limit · resets ", "31:99pm", "Feb 30", "(No/Zone)"),
    *("\x1b[7m", "\x1b[2m", "\x1b[0m", "\x1b[38;5;248m", "\x1b[38m", "\x1b[38;2m", "\x1b[;:m", "\x1b]8;;", "\x1b\\"),
]
NOISE = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@st.composite
def damaged(draw):
    """A recorded screen with rows lost, cut or overwritten."""
    rows = SAMPLES[draw(st.sampled_from(sorted(SAMPLES)))]["screen"].rstrip("\n").split("\n")
    for _ in range(draw(st.integers(0, 4))):
        at = -draw(st.integers(1, len(rows)))
        rows[at] = rows[at][: draw(st.integers(0, 40))] + draw(NOISE)
    return "\n".join(rows[draw(st.integers(0, len(rows))) :])


@settings(max_examples=300, deadline=None)
@given(st.text() | NOISE | damaged(), st.integers(0, 300), st.integers(0, 60), st.integers(0, 60))
def test_no_screen_makes_the_reader_raise_or_accept_text_against_its_own_reading(text, width, x, y):
    reading = ADAPTER.read_screen(Screen(text, width=width, cursor_x=x, cursor_y=y), NOW, AgentSpec())
    assert reading.why
    assert not reading.accepts_text or (reading.state in ("idle", "busy", "limited", "error") and not reading.draft)
