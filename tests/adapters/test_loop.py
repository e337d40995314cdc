"""orcui's own loop, around a stand-in command and around the real `claude -p`."""

import json
import threading
import time

import pytest

from orcui.adapters.loop import ADAPTER
from orcui.adapters.loop.output import RunOutput
from orcui.adapters.loop.prompt import Recap
from orcui.model.observation import Heard, Spent, Turn
from orcui.model.settings import AgentSpec
from tests.support.anthropic_api import AnthropicApi, bash, error, say, tool, usage_limit
from tests.support.claude_cli import set_up_claude
from tests.support.pane import Pane
from tests.support.sandbox import until
from tests.support.trials import is_alive

# It keeps its prompt, and obeys the last word of it.
COMMAND = """
cat > prompt; echo >> runs
case $(tail -n 1 prompt) in
*hang) (trap '' TERM; exec sleep 600) & echo $! > child; echo '■ loop idle'; wait ;;
*limit) echo "You've hit your usage limit. Try again in 2 hours." >&2; exit 1 ;;
*) echo warming up >&2; echo All; printf done. ;;
esac
"""


def start(sandbox, pause=0, **spec):
    pane = Pane(sandbox, AgentSpec(kind="loop", pause=pause, **spec))
    pane.becomes("idle")
    return pane


def hanging_child(sandbox):
    path = sandbox.project / "child"
    return int(until(lambda: path.exists() and path.read_text()))


@pytest.mark.tmux
def test_each_batch_of_messages_is_one_run_and_one_turn(sandbox):
    pane = start(sandbox, command=["sh", "-c", COMMAND])
    assert pane.recognised() == [pane.process]
    assert not (sandbox.project / "runs").exists()
    pane.post("m1", "[TASK] t1: $(touch ran); é\nthen hang")
    child = hanging_child(sandbox)
    assert pane.becomes("busy", lambda reading: reading.last_reply).last_reply == "■ loop idle"
    for message, body in (("m2", "Read cart.py"), ("m2", "Read cart.py"), ("m3", "and go on")):
        pane.post(message, body)
    pane.keys(*ADAPTER.interrupt_keys)
    first, second = pane.wait_for(Turn, 2)
    assert (first.end, second.end, second.reply) == ("interrupted", "finished", "All\ndone.")
    assert first.id != second.id
    assert not is_alive(child)
    assert [each.text[:10] for each in pane.entries(Heard)] == ["[orcui m1]", "[orcui m2]", "[orcui m3]"]
    prompt = (sandbox.project / "prompt").read_text()
    assert prompt.startswith("You are w1,") and "t1: $(touch ran); é" in prompt
    assert prompt.endswith("New since then:\n\n[orcui m2] Read cart.py\n\n[orcui m3] and go on\n")
    reading = pane.becomes("idle")
    assert (reading.last_prompt, reading.accepts_text) == ("[orcui m3] and go on", False)

    pane.keys("C-c", "stray keys", "Enter")
    pane.post("m4", "limit")
    assert pane.becomes("limited").resets_at == pytest.approx(time.time() + 7200, abs=120)
    assert pane.entries(Turn)[-1].end == "failed"
    assert (sandbox.project / "runs").read_text() == "\n" * 3


@pytest.mark.tmux
@pytest.mark.slow
def test_runs_are_a_pause_apart_and_end_with_the_pane(sandbox):
    pane = start(sandbox, pause=1, command=["sh", "-c", COMMAND])
    pane.post("m1", "go")
    (turn,) = pane.wait_for(Turn, 1)
    pane.post("m2", "hang")
    child = hanging_child(sandbox)
    assert pane.wait_for(Heard, 2)[1].time - turn.time >= 1
    sandbox.tmux("kill-pane", "-t", pane.pane)
    until(lambda: not is_alive(child))


@pytest.mark.tmux
@pytest.mark.parametrize(
    "flood", ["yes 'one more module' | head -c 5000000", "head -c 20000000 /dev/zero | tr '\\0' x"]
)
def test_a_flood_of_output_keeps_its_two_ends_and_is_not_all_drawn(sandbox, flood):
    sandbox.tmux("start-server", ";", "set", "-g", "exit-empty", "off", ";", "set", "-g", "history-limit", "400000")
    pane = start(sandbox, command=["sh", "-c", f"echo Begun; {flood}; echo; echo '[DONE] t1: built'"])
    pane.post("m1", "go")
    (turn,) = pane.wait_for(Turn, 1)
    assert turn.reply.startswith("Begun\n") and turn.reply.endswith("\n[DONE] t1: built")
    pane.becomes("idle")
    shown = "\n".join(line.rstrip() for line in pane.text().split("\n"))  # tmux 3.2 pads them
    assert "[DONE] t1: built\n■ loop idle" in shown and len(shown) < 2_500_000


def test_events_are_told_from_the_text_around_them_in_one_read():
    output, event = RunOutput(), {"type": "assistant", "message": {"content": [{"text": "Hello"}]}}
    lines = ["one", "", json.dumps(event), '{"type": "log"}', "{ broken", json.dumps(event), ""]
    shown = [text for _, text in output.read("\n".join(lines))]
    assert shown == ["one\n", "Hello", '{"type": "log"}\n{ broken', "Hello", ""]


@pytest.mark.tmux
def test_a_missing_program_ends_the_loop_with_its_name(sandbox):
    pane = Pane(sandbox, AgentSpec(kind="loop", command="no-such-agent -p"))
    until(lambda: "cannot run no-such-agent" in pane.text() and pane.dead(), detail=pane.text)


def test_the_recap_keeps_the_task_and_starts_anew_with_the_next():
    recap = Recap()
    recap.add(["[orcui m1] [TASK] t1: the cart"], "Stuck.")
    for number in range(2, 60):
        recap.add([f"[orcui m{number}] ultrathink {number} " + "x" * 5000], "Still stuck.")
    prompt = recap.prompt("", ["[orcui m60] Go on."])
    assert "t1: the cart" in prompt and " 59 x" in prompt and len(prompt) < 50_000
    assert prompt.count("[orcui") == 1 and "ultrathink" not in prompt
    assert recap.prompt("Role.", ["[orcui m61] [TASK] t2"]) == "Role.\n\n[orcui m61] [TASK] t2\n"


@pytest.mark.parametrize(
    ("name", "given", "rules"),
    [
        ("Bash", {"command": "cd api && CI=1 npm test 2>&1 | tail -5"}, ("Bash(npm *)", "Bash(tail *)")),
        ("Bash", {"command": "git commit -m 'a; b'"}, ("Bash(git *)",)),
        ("Write", {"file_path": "a.py"}, ("Write",)),
        ("WebFetch", {"url": "https://example.invalid/a"}, ("WebFetch(domain:example.invalid)",)),
        ("mcp__db__query", {}, ("mcp__db__query",)),
    ],
)
def test_a_denied_tool_gives_the_rules_that_would_allow_it(name, given, rules):
    output = RunOutput()
    list(output.read(json.dumps({"type": "result", "permission_denials": [{"tool_name": name, "tool_input": given}]})))
    assert output.denied == rules


@pytest.fixture
def api():
    with AnthropicApi() as scripted:
        yield scripted


@pytest.mark.real
def test_claude_has_its_role_runs_orcui_and_thinks_harder_for_one_run(sandbox, api):
    set_up_claude(sandbox, api)
    pane = start(sandbox)
    assert not api.requests()
    api.script("w1", bash("orcui task done t1 ok"), say("Reported."))
    for count, body in enumerate(["[TASK] t1: the cart", "ultrathink\n\nTry again.", "Go on."], 1):
        pane.post(f"m{count}", body)
        turns = pane.wait_for(Turn, count)
    assert (turns[0].reply, turns[0].denied) == ("Reported.", ())
    usual, reported, deep, after = api.requests("w1")
    assert "You are w1," in usual.system
    assert reported.tool_results == ["orcui answered task done t1 ok"]
    assert (deep.effort, after.effort) == ("max", usual.effort) and usual.effort != "max"
    assert "t1: the cart" in after.prompt
    assert sum(each.tokens.total for each in pane.entries(Spent)) == sum(api.tokens("w1").values())
    assert pane.becomes("idle").last_reply == "Done."
    assert pane.session().cost_usd > 0


@pytest.mark.real
def test_the_rules_reported_for_denied_tools_let_claude_use_them(sandbox, api):
    set_up_claude(sandbox, api)
    denied = ()
    for allowed in (False, True):
        api.script("w1", tool("Write", {"file_path": str(sandbox.project / "a"), "content": "a"}), bash("git init -q"))
        pane = start(sandbox, args=["--allowedTools", *denied] if allowed else [])
        pane.post("m1", "Go.")
        denied = pane.wait_for(Turn, 1)[0].denied
        assert denied == (() if allowed else ("Write", "Bash(git *)"))
        assert (sandbox.project / "a").exists() == (sandbox.project / ".git").exists() == allowed
        sandbox.tmux("respawn-pane", "-kt", pane.pane, "true")


@pytest.mark.real
def test_claude_is_interrupted_fails_and_is_limited(sandbox, api):
    set_up_claude(sandbox, api, subscription=True)
    pane = start(sandbox)
    api.script("w1", say("Never sent.", hold=threading.Event()))
    pane.post("m1", "Go.")
    until(lambda: api.requests("w1"))
    pane.keys(*ADAPTER.interrupt_keys)
    assert pane.becomes("idle").interrupted and not pane.process.children()

    api.respond("w1", lambda request: error(500))
    pane.post("m2", "Go.")
    assert pane.becomes("error").fault == "passing"

    resets_at = time.time() // 3600 * 3600 + 7200
    api.respond("w1", lambda request: usage_limit(resets_at))
    pane.post("m3", "Go.")
    assert pane.becomes("limited").resets_at == resets_at
    assert [turn.end for turn in pane.entries(Turn)] == ["interrupted", "failed", "failed"]
