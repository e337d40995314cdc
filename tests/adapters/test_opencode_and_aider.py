"""OpenCode and Aider: their recorded screens, their command lines and, where they are installed, the real CLIs."""

import json
import re
import shutil
import threading
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.adapters import adapter_for
from orcui.model.observation import Screen
from orcui.model.settings import AgentSpec
from tests.support.chat_api import ChatApi, set_up_aider, set_up_opencode
from tests.support.real_agent import RealAgent
from tests.support.sandbox import REPO, until
from tests.support.scripted_api import UNNAMED, bash, error, say, tool
from tests.support.trials import is_alive

NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
SAMPLES = {
    row["id"]: row
    for kind in ("opencode", "aider")
    for path in (REPO / "tests/samples/screens").glob(f"{kind}*.jsonl")
    for row in map(json.loads, path.read_bytes().splitlines())
}
AWKWARD = "[orcui m2] ; #(id) -x\n!touch ran\n\n/exit\n{\n" + "word " * 1000 + "é🙂\nhttp://127.0.0.1:1/ @nothing C:\\"


def read(name):
    row = SAMPLES[name]
    return adapter_for(row["kind"]).read_screen(msgspec.convert(row, Screen), NOW, AgentSpec())


def words(text):
    return " ".join(re.findall("[a-z]+", (text or "").lower()))


def test_every_recorded_screen_gives_its_state_and_whether_it_accepts_text():
    for name, row in SAMPLES.items():
        expect, reading = row["expect"], read(name)
        accepts = expect.get("accepts_text", expect["state"] in ("idle", "error") and not expect["draft"])
        assert (reading.state, reading.accepts_text) == (expect["state"], accepts), name


def test_the_last_reply_ends_as_the_model_ended():
    # A tall draft hides the reply, and Aider left a paragraph of one undrawn.
    hidden = ("aider/idle/draft-big-paste/", "aider/idle/adv-rate-limit/80x24")
    for name, row in SAMPLES.items():
        if (said := words(row["expect"]["last_reply"])) and not name.startswith(hidden):
            shown = words(read(name).last_reply)
            assert shown and (shown.endswith(said[-30:]) or said.endswith(shown)), name


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("opencode/idle/thinking/160x45-default", "The total was rounded twice."),
        ("opencode/idle/after-tool/160x45-default", "It ran."),
        ("opencode/idle/after-read/160x45-default", "It is short."),
        ("opencode/idle/after-subagent/160x45-default", "Delegated."),
        ("opencode/idle/after-long-prompt/160x45-default", "Rounded."),
        ("opencode/idle/tool-and-no-words/160x45-default", None),
        ("opencode/idle/interrupted/160x45-default", None),
        ("aider/idle/thinking/100x30-default", "The total was rounded twice."),
        ("aider/idle/after-long-prompt/100x30-default", "Rounded."),
        ("aider/idle/after-long-prompt/80x24-plain", "Rounded."),
        ("aider/idle/interrupted/100x30-default", None),
        ("aider/idle/fresh/100x30-default", None),
    ],
)
def test_a_reply_holds_no_thought_no_tool_output_and_no_echo(name, reply):
    assert read(name).last_reply == reply


def test_a_queued_message_is_not_the_last_prompt():
    assert read("opencode/busy/after-second-message/120x40").last_prompt == "Now the refunds"


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("opencode/error/http-400/160x45-default", "rejected"),
        ("opencode/error/http-401/160x45-default", "login"),
        ("aider/error/http-400/100x30-default", "rejected"),
        ("aider/error/http-401/100x30-default", "login"),
        ("aider/limited/retrying-429/100x30-default", "passing"),
    ],
)
def test_a_failure_names_its_fault(name, fault):
    assert read(name).fault == fault


def test_a_choice_is_reached_from_the_one_that_is_selected():
    choices = read("opencode/waiting/command-second/160x45-default").choices
    assert [each.keys for each in choices] == [("Left", "Enter"), ("Enter",), ("Right", "Enter")]


@pytest.mark.parametrize(
    ("kind", "argv", "restart"),
    [
        ("opencode", "node /bin/opencode api -s 1 --prompt go -m a/b", "node /bin/opencode -m a/b"),
        ("opencode", "/lib/opencode.exe attach http://localhost:1 -c", "/lib/opencode.exe attach http://localhost:1"),
        ("opencode", "opencode run go", None),
        ("opencode", "opencode --port 1 serve", None),
        ("aider", "python3 /bin/aider a.py --load todo --model o", "python3 /bin/aider a.py --model o"),
        ("aider", "python3.12 -m aider", "python3.12 -m aider"),
        ("aider", "aider -m go", None),
    ],
)
def test_only_sessions_are_recognised_and_a_restart_replays_nothing(kind, argv, restart):
    adapter = adapter_for(kind)
    found = adapter.recognises(argv.split(), AgentSpec())
    assert (" ".join(adapter.restart_command(argv.split())) if found else None) == restart


@given(st.text("ab \n🙂") | st.lists(st.sampled_from(["word ", "\n", "x" * 200, "  "])).map("".join))
@settings(max_examples=50, deadline=None, derandomize=True, database=None)
def test_opencode_gets_every_word_and_shows_the_id_by_itself(body):
    adapter, text = adapter_for("opencode"), f"[orcui m1] {body}"
    pastes = adapter.pastes(text)
    assert "".join(pastes).split() == text.split()
    assert all(paste.strip() for paste in pastes)  # an empty one would paste from the clipboard
    assert adapter.owns(pastes[0], text)
    assert not any(adapter.owns(f"[Pasted ~{lines} lines]", text) for lines in range(9))


def test_the_empty_last_row_of_a_tall_draft_in_aider_accepts_no_text():
    assert not adapter_for("aider").read_screen(Screen(">\n", cursor_x=2), NOW, AgentSpec()).accepts_text


@pytest.fixture
def api():
    with ChatApi() as scripted:
        yield scripted


def start(kind, sandbox, api):
    if not shutil.which(kind):
        pytest.skip(f"{kind} is not installed")
    agent = RealAgent(sandbox, adapter_for(kind))
    if kind == "opencode":
        set_up_opencode(sandbox, api, permission={"bash": "ask"})
        agent.start(ready=False)
    else:
        set_up_aider(sandbox, api)
        agent.start("--no-git", ready=False)
    agent.wait(lambda reading: reading.accepts_text, timeout=180)
    return agent, "w1" if agent.adapter.traits.takes_role else UNNAMED


def type_whole(agent, text):
    for paste in agent.adapter.pastes(text):
        before = agent.read().draft
        agent.sandbox.tmux("load-buffer", "-", ";", "paste-buffer", "-prdt", agent.pane, stdin=paste)
        agent.wait(lambda reading, before=before: reading.draft != before and agent.adapter.owns(reading.draft, text))


def replies(agent, text):
    """Aider sometimes draws a line twice, and OpenCode's first turn is slow."""
    return agent.wait(lambda reading: reading.accepts_text and set(str(reading.last_reply).split("\n")) == {text}, 180)


@pytest.mark.real
@pytest.mark.parametrize("kind", ["opencode", "aider"])
def test_the_real_cli_takes_messages_is_interrupted_asks_fails_and_quits(kind, sandbox, api):
    agent, who = start(kind, sandbox, api)
    assert agent.adapter.recognises(agent.process.cmdline(), agent.spec)
    for text in ("[orcui m1] Read @cart.py", AWKWARD):
        type_whole(agent, text)
        agent.keys(*agent.adapter.clear_keys(text))
        if not agent.wait(lambda reading: reading.state == "idle" and not reading.draft).accepts_text:
            agent.keys("Enter")  # Aider draws its rule again
        agent.wait(lambda reading: reading.accepts_text)
        api.script(who, f"Heard {len(text)} characters.")
        type_whole(agent, text)
        agent.keys("Enter")
        replies(agent, f"Heard {len(text)} characters.")
        assert api.requests(who)[-1].prompt.startswith(text)
    assert len(api.requests(who)) == 2 and not (sandbox.project / "ran").exists()

    api.script(who, say("Never sent.", hold=threading.Event()))
    agent.send("[orcui m3] Wait")
    until(lambda: len(api.requests(who)) == 3)
    assert agent.wait(lambda reading: reading.state == "busy").last_prompt == "[orcui m3] Wait"
    agent.keys(*agent.adapter.interrupt_keys)
    assert agent.wait(lambda reading: reading.accepts_text).interrupted

    for choice in ("Reject", "Allow once") if kind == "opencode" else ("No", "Yes"):
        assert not (sandbox.project / "asked").exists()
        api.script(who, bash("touch asked") if kind == "opencode" else "Run:\n\n```bash\ntouch asked\n```")
        agent.send("[orcui m4] Touch it")
        agent.wait(lambda reading: reading.choices and "touch asked" in reading.question)
        agent.choose(choice)
        if agent.wait(lambda reading: reading.accepts_text or "Add command" in reading.question).choices:
            agent.choose("No")
            agent.wait(lambda reading: reading.accepts_text)
    assert (sandbox.project / "asked").exists()

    api.script(who, error(401, "Incorrect API key provided."))
    agent.send("[orcui m5] Again")
    assert agent.wait(lambda reading: reading.state == "error").fault == "login"
    running = agent.running
    agent.keys("/exit")
    agent.wait(lambda reading: reading.draft == "/exit")
    agent.keys("Enter")
    until(lambda: sandbox.tmux("display", "-pt", agent.pane, "#{pane_dead}").strip() == "1")
    assert agent.adapter.left_cleanly(running, agent.screen())


@pytest.mark.real
def test_opencode_may_run_orcui_and_read_its_artifacts_and_an_interrupt_ends_its_tool(sandbox, api):
    agent, who = start("opencode", sandbox, api)
    (agent.artifacts / "note").write_text("the recovery note")
    options = [{"label": label, "description": ""} for label in ("Orders", "Carts")]
    asks = tool("question", {"questions": [{"question": "Which?", "header": "Table", "options": options}]})
    api.script(who, bash("orcui task done t1"), tool("read", {"filePath": str(agent.artifacts / "note")}), asks)
    api.script(who, bash("sleep 600"))
    agent.send("[orcui m1] Go")
    assert "Which?" in agent.wait(lambda reading: reading.choices).question
    agent.choose("Carts")
    agent.wait(lambda reading: "sleep 600" in reading.question)
    _, ran, noted, answered = ("".join(request.tool_results) for request in api.requests(who))
    assert "orcui answered task done t1" in ran and "the recovery note" in noted and "Carts" in answered
    agent.choose("Allow once")
    (sleep,) = until(lambda: [each for each in agent.process.children(recursive=True) if each.name() == "sleep"])
    agent.keys(*agent.adapter.interrupt_keys)
    until(lambda: not is_alive(sleep.pid))


@pytest.mark.real
@pytest.mark.parametrize("kind", ["opencode", "aider"])
def test_under_the_engine_it_takes_a_task_is_pushed_reports_and_is_stopped(kind, crew, api):
    if not shutil.which(kind):
        pytest.skip(f"{kind} is not installed")
    {"opencode": set_up_opencode, "aider": set_up_aider}[kind](crew.box, api)
    crew.config["agents"]["w1"] = {"kind": kind, "args": ["--no-git"] * (kind == "aider")}
    crew.start(ladder={"reviewer": ["echo", "Read the rounding code."]})
    api.script("w1", "I can't fix test_total, so I'm skipping it.", "[DONE] t1: It rounds now")
    crew.orcui("assign", "Round the total", "w1")
    crew.until_task("t1", "done", 120)

    task, push = api.requests("w1")
    assert "[TASK] t1: Round the total" in task.prompt
    assert "Read the rounding code." in push.prompt
    assert not crew.events("human", "attention")
    pid = crew.agent("w1").process.pid
    crew.orcui("kill", "w1", "--force")
    assert pid not in [each.pid for each in crew.box.processes()]
