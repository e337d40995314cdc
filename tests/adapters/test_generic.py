"""A CLI that is known by its patterns, and a user's own loop script."""

import sys
from datetime import UTC, datetime

import pytest

from orcui.adapters.generic import ADAPTER
from orcui.model.observation import Heard, Screen, Turn
from orcui.model.settings import AgentSpec, Patterns
from tests.support.pane import Pane
from tests.support.sandbox import until

PATTERNS = Patterns(idle=r"^>\s*$", busy="Working", waiting=r"\[y/n\]")


def read(text, patterns=PATTERNS, **facts):
    """The cursor is at the `_`."""
    above = text.partition("_")[0].split("\n")
    screen = Screen(text.replace("_", ""), cursor_x=len(above[-1]), cursor_y=len(above) - 1, **facts)
    return ADAPTER.read_screen(screen, datetime.now(UTC), AgentSpec(kind="generic", command="cli", patterns=patterns))


@pytest.mark.parametrize(
    ("text", "state", "draft"),
    [
        ("Welcome\n> _\n\n", "idle", ""),
        ("> half a li_", "idle", "half a li"),
        ("> _half a line", "idle", "half a line"),
        ("> " + "x" * 78 + "\nyz_", "idle", "x" * 78 + "yz"),
        ("> go\nWorking\n_", "busy", ""),
        ("> go\nWorking\nAll done.\n> _", "idle", ""),
        ("⠋ Working\n> _", "busy", ""),
        ("⠋ Working\nTip: read the manual\n───\n> _\n───\nmodel", "busy", ""),
        ("> go\nRun it? [y/n] _", "waiting", ""),
        ("Run it? [y/n]\nThis cannot be undone.\n> _", "waiting", ""),
        ("Run it? [y/n] y\nRan it.\n> _", "idle", ""),
        (">\n> go\n_", "unknown", ""),
        (">\nPassword: _", "unknown", ""),
        (">\nBye.\n$ _", "unknown", ""),
        ("_", "unknown", ""),
    ],
)
def test_only_a_live_prompt_accepts_text(text, state, draft):
    reading = read(text)
    assert (reading.state, reading.draft, reading.accepts_text) == (state, draft, state == "idle" and not draft)


@pytest.mark.parametrize(
    ("idle", "text", "state", "draft"),
    [
        ("^> $", "> _", "idle", ""),
        ("^>$", "> _", "idle", ""),
        ("^>", "> go\n_", "unknown", ""),
        ("agent", "agent> _", "idle", ""),
        ("^READY$", "READY\n_", "idle", ""),
        ("for help", "│ > _     │\n? for help", "idle", ""),
        ("for help", "│ > mine_ │\n? for help", "idle", "mine"),
    ],
)
def test_an_idle_pattern_may_be_written_in_several_ways(idle, text, state, draft):
    reading = read(text, Patterns(idle=idle))
    assert (reading.state, reading.draft) == (state, draft)


def test_the_reply_is_neither_a_banner_nor_the_echo_of_a_message():
    assert read("I cannot do everything.\n> _").last_reply is None
    reading = read("> old\nOld.\n> [orcui m1] " + "x" * 67 + "\ngive up\nFixed.\n> _")
    assert (reading.last_prompt[:10], reading.last_reply) == ("[orcui m1]", "Fixed.")


def test_with_no_patterns_it_is_watched_for_life_only(tmp_path):
    reading = read("> _", Patterns())
    assert (reading.state, reading.accepts_text) == ("unknown", False)
    assert not ADAPTER.post(AgentSpec(kind="generic", command="cli"), tmp_path, "m1", "text")


@pytest.mark.parametrize(
    ("command", "process", "argv", "counts"),
    [
        ("make loop", "implementer-loop.sh", "/bin/bash -e ./bin/implementer-loop.sh", True),
        ("make loop", "implementer-loop.sh", "make loop", False),
        ("make loop", "implementer-loop.sh", "vim implementer-loop.sh", False),
        ("make loop", "implementer-loop.sh", "sh -c ./implementer-loop.sh", False),
        ("./loop.sh", None, "/bin/sh ./loop.sh", True),
        ("./loop.sh", None, "sleep 30", False),
        ("bash loop.sh", None, "bash", False),
        ("env A=1 cli --fast", None, "node /opt/bin/cli --fast", True),
        ("sh -c 'cd api && cli'", None, "cli", True),
        ("sh -c 'cd api && cli'", None, "-sh", False),
        ("python3 cli.py", None, "python3 other.py", False),
    ],
)
def test_which_process_counts(command, process, argv, counts):
    assert ADAPTER.recognises(argv.split(), AgentSpec(kind="generic", command=command, process=process)) == counts


@pytest.mark.tmux
def test_a_message_of_many_lines_reaches_a_line_reader_as_one(sandbox):
    cli = "while True: print('Got', input('> ').split()[2:])"
    pane = Pane(sandbox, AgentSpec(kind="generic", command=[sys.executable, "-c", cli], patterns=PATTERNS))
    pane.becomes("idle")
    pane.paste("[orcui m1] one\n!two")
    assert ADAPTER.owns(pane.becomes("idle", lambda reading: reading.draft).draft, "[orcui m1] one\n!two")
    pane.keys("Enter")
    assert pane.becomes("idle", lambda reading: reading.last_reply).last_reply == "Got ['one', '!two']"


def start_script(sandbox, text, **spec):
    """Its agent prints a line, and ends when the test lets it."""
    agent = 'echo "Run with: $1"; until rm go 2>/dev/null; do sleep 0.05; done; echo I give up.; exit 1'
    for name, body in (("agent", agent), ("implementer-loop.sh", text)):
        (sandbox.project / name).write_text(f"#!/bin/sh\n{body}\n")
        (sandbox.project / name).chmod(0o755)
    return Pane(sandbox, AgentSpec(kind="generic", **{"command": "./implementer-loop.sh", **spec}))


@pytest.mark.tmux
def test_a_script_lives_through_its_sleep_and_each_run_is_a_turn(sandbox):
    loop = 'while :; do ./agent "$(cat "$ORCUI_ADVICE_FILE")"; sleep 30; done'
    pane = start_script(sandbox, loop, process="implementer-loop.sh", command="sh -c './implementer-loop.sh; exit'")
    assert not pane.becomes("busy").accepts_text
    script = pane.recognised()[0]
    assert script.cmdline() == ["/bin/sh", "./implementer-loop.sh"]
    (sandbox.project / "go").touch()
    pane.becomes("idle")
    pane.post("m1", "Read $(cart).py")
    pane.post("m1", "Read $(cart).py")
    assert not pane.entries(Heard)
    (sleep,) = script.children()
    sleep.send_signal(2)
    pane.wait_for(Heard, 1)
    (sandbox.project / "go").touch()
    replies = [turn.reply for turn in pane.wait_for(Turn, 2)]
    assert replies == ["Run with: \nI give up.", "Run with: [orcui m1] Read $(cart).py\nI give up."]
    assert script in pane.recognised()
    script.kill()
    until(pane.dead)


@pytest.mark.tmux
@pytest.mark.slow
@pytest.mark.parametrize("loop", ["while :; do ./agent; done", "while :; do ./agent; sleep 0.5; done | tee log"])
def test_runs_are_told_apart_with_no_sleep_or_behind_a_pipe(sandbox, loop):
    pane = start_script(sandbox, loop)
    for count in (1, 2, 3):
        pane.becomes("busy")
        (sandbox.project / "go").touch()
        turns = pane.wait_for(Turn, count)
    assert [turn.reply.count("I give up.") for turn in turns] == [1, 1, 1]
    assert len({turn.id for turn in turns}) == 3
