"""Both adapters against the real CLIs in tmux, judged by what the scripted APIs received."""

import json
import threading
import time
from functools import partial

import pytest

from orcui.adapters import adapter_for
from orcui.adapters.codex.session import is_held
from orcui.model.errors import OrcuiError
from orcui.model.observation import Compacted, Heard, Spent, Turn
from tests.support.codex_cli import OUTSIDE_TMP, set_up_codex
from tests.support.gemini_api import GeminiApi
from tests.support.gemini_cli import set_up_gemini
from tests.support.openai_api import OpenAiApi, escalated, script
from tests.support.real_agent import RealAgent
from tests.support.sandbox import Sandbox, until
from tests.support.scripted_api import COMPACTION, REVIEWER, bash, error, say, tool, usage_limit

pytestmark = pytest.mark.real
both = pytest.mark.parametrize("kind", ["codex", "gemini"])
codex = pytest.mark.parametrize("kind", ["codex"])
gemini = pytest.mark.parametrize("kind", ["gemini"])

SHORT = "[orcui m1] Go; #(id) -x\n!touch ran\n/clear 🙂 @no costs $"
WRAPPED = "[orcui m2] " + "word " * 90 + "C:\\"
TALL = "[orcui m3] " + "\n".join(f"step {n}" for n in range(40))
LONG = "\n".join([SHORT, "", "", *(f"  line {n}: é `x` $HOME {'word ' * 35}🙂" for n in range(100)), "me@no @no"])


@pytest.fixture
def sandbox():
    box = Sandbox(OUTSIDE_TMP)
    box.git("init")
    yield box
    box.close()


@pytest.fixture
def api(kind):
    with {"codex": OpenAiApi, "gemini": GeminiApi}[kind]() as api:
        yield api


@pytest.fixture
def set_up(kind, sandbox, api):
    return partial({"codex": set_up_codex, "gemini": set_up_gemini}[kind], sandbox, api)


@pytest.fixture
def agent(kind, sandbox):
    return RealAgent(sandbox, adapter_for(kind))


def resume(agent, conversation, **plan):
    """Gemini CLI looks ready for a moment before it loads the history, and drops what is pasted then."""
    until(lambda: not is_held(agent.sandbox.home / ".codex", conversation))  # a dying Codex drops its lock last
    agent.start(resume=conversation, ready=False, **plan)
    agent.wait(lambda reading: reading.accepts_text and reading.last_prompt)


def kill(agent):
    for process in (agent.process, *agent.process.children(recursive=True)):
        process.kill()
    until(lambda: agent.tmux.panes()[-1].dead and len(agent.sandbox.processes()) == 1)  # the tmux server


@both
def test_awkward_text_arrives_exactly_and_our_draft_can_be_cleared(kind, sandbox, api, set_up, agent):
    set_up()
    (sandbox.project / "notes.txt").write_text("PLUM")
    agent.start(size=(60, 24))
    assert agent.adapter.recognises(agent.process.cmdline(), agent.spec)
    for text in (SHORT, WRAPPED, TALL, LONG):
        agent.type(text)
        agent.keys(*agent.adapter.clear_keys(text))
        agent.wait(lambda reading: reading.accepts_text)
        api.script("w1", "Read it.\n\nAll of it.")
        assert agent.turn(text).reply == "Read it.\n\nAll of it."
        assert agent.wait(lambda reading: reading.accepts_text).last_reply == "Read it.\n\nAll of it."

    sent = [text.replace("@", r"\@") if kind == "gemini" else text for text in (SHORT, WRAPPED, TALL, LONG)]
    assert api.heard("w1") == [heard.text.strip() for heard in agent.entries(Heard)] == sent
    assert "PLUM" not in api.requests("w1")[-1].text
    assert not (sandbox.project / "ran").exists()


@both
def test_each_turn_is_read_once_however_it_ends(kind, api, set_up, agent):
    set_up()
    agent.start()
    api.script("w1", bash("orcui inbox", "Looking."), "Nothing new.")
    agent.turn("[orcui m1] Look")
    agent.wait(lambda reading: reading.last_reply == "Nothing new.")
    assert sum(spent.tokens.total for spent in agent.entries(Spent)) == api.tokens("w1").total()

    api.script("w1", say("Half\nof it\n", stall=threading.Event()))
    agent.send("[orcui m2] Think")
    agent.wait(lambda reading: reading.state == "busy" and len(api.requests("w1")) == 3)
    agent.keys(*agent.adapter.interrupt_keys)
    agent.wait(lambda reading: reading.interrupted and reading.accepts_text)

    agent.send(agent.adapter.compact_command)
    agent.wait(lambda reading: agent.entries(Compacted) and reading.accepts_text)
    api.script("w1", error(400, "Invalid request."))
    agent.turn("[orcui m3] Fail")
    assert agent.wait(lambda reading: reading.state == "error").fault == "rejected"

    assert "We worked on the cart." in api.requests("w1")[-1].text
    assert api.requests(COMPACTION)
    assert [turn.end for turn in agent.entries(Turn)] == ["finished", "interrupted", "failed"]
    assert [heard.text[:10] for heard in agent.entries(Heard)] == ["[orcui m1]", "[orcui m2]", "[orcui m3]"]
    rows, memo = agent.rows(), {}
    singly = [entry for row in rows for entry in agent.adapter.read_transcript([row], memo)]
    turns = {entry.id: entry for entry in singly if isinstance(entry, Turn)}
    assert list(turns.values()) == agent.entries(Turn)

    reset = (int(time.time()) // 60 + 90) * 60 + 30
    api.respond("w1", usage_limit(reset))
    agent.send("[orcui m4] Go on")
    limited = agent.wait(lambda reading: reading.state == "limited")
    assert limited.resets_at == pytest.approx(reset, abs=60)
    assert limited.accepts_text == (kind == "codex")


@both
def test_after_clear_and_a_crash_the_new_conversation_is_resumed_with_the_strongest_reasoning(kind, api, set_up, agent):
    def reasoning():
        request = api.requests("w1")[-1]
        return request.effort if kind == "codex" else ("pro" in request.model, request.effort)

    set_up()
    agent.start()
    agent.turn("[orcui m1] Old")
    old, usual = agent.session().conversation, reasoning()
    agent.send("/clear")
    agent.wait(lambda reading: reading.accepts_text and agent.session().conversation not in (old, None))
    agent.turn("[orcui m2] New")
    conversation, running = agent.session().conversation, agent.running
    kill(agent)
    assert not agent.adapter.left_cleanly(running, agent.screen())

    resume(agent, conversation, deep=True)
    agent.turn("[orcui m3] Think")
    assert reasoning() == {"codex": "max", "gemini": (True, "HIGH")}[kind] != usual
    assert agent.session().conversation == conversation
    kill(agent)

    resume(agent, conversation)
    agent.turn("[orcui m4] Go on")
    assert reasoning() == usual
    assert api.requests("w1")[-1].user_texts == ["[orcui m2] New", "[orcui m3] Think", "[orcui m4] Go on"]
    assert [turn.end for turn in agent.entries(Turn)] == ["finished"] * 3
    running = agent.running
    agent.send("/quit")
    until(lambda: agent.tmux.panes()[-1].dead)
    assert agent.adapter.left_cleanly(running, agent.screen())


@both
def test_an_untrusted_folder_waits_for_the_human_and_then_works(api, set_up, agent):
    set_up(trusted=False)
    agent.start(ready=False)
    dialog = agent.wait(lambda reading: reading.choices)
    assert (dialog.state, dialog.accepts_text) == ("waiting", False)
    agent.choose("Trust")
    agent.wait_until_ready()
    api.script("w1", bash("orcui inbox"))
    assert agent.turn("[orcui m1] Go").reply == "Done."
    assert agent.calls.read_text() == "inbox\n"


@both
def test_one_that_the_user_started_is_tied_to_its_own_conversation(kind, sandbox, set_up, agent):
    set_up()
    if kind == "codex":
        sandbox.run("codex", "app-server", "daemon", "start")  # its first start can outlast the time to claim a thread
    other = RealAgent(sandbox, agent.adapter, "w2")
    for each in (agent, other):
        each.open([kind])
        each.turn(f"Hello from {each.name}")
    assert [[heard.text.strip() for heard in each.entries(Heard)] for each in (agent, other)] == [
        ["Hello from w1"],
        ["Hello from w2"],
    ]


@codex
def test_codex_may_write_to_the_store_and_to_no_other_state(sandbox, api, set_up, agent):
    theirs = sandbox.root / "cache"
    theirs.mkdir()
    sandbox.env["ORCUI_AGENT"] = "a1"
    set_up(
        settings={
            "developer_instructions": "Use tabs.",
            "sandbox_workspace_write": {"writable_roots": [str(theirs)]},
            "shell_environment_policy": {"inherit": "core"},
        }
    )
    agent.start()
    (agent.artifacts / "a.json").write_text("ARTIFACT")
    places = (theirs, agent.state, agent.artifacts, agent.bin, agent.home)
    touches = "; ".join(f"touch '{place}/x'" for place in places)
    api.script("w1", bash(f"orcui inbox $ORCUI_AGENT; cat '{agent.artifacts}/a.json'; {touches}"), escalated("touch y"))
    agent.send("[orcui m1] Go")

    dialog = agent.wait(lambda reading: reading.choices)
    assert "touch y" in dialog.question
    assert agent.calls.read_text() == "inbox a1\n"
    assert [place for place in places if (place / "x").exists()] == [theirs]
    assert "ARTIFACT" in api.requests("w1")[-1].news
    assert "Use tabs." in api.requests("w1")[-1].system
    agent.choose("No")
    agent.wait(lambda reading: reading.interrupted)
    assert not (sandbox.project / "y").exists()


@codex
@pytest.mark.parametrize(
    ("settings", "args", "edits"),
    [
        ({"default_permissions": "own", "permissions": {"own": {"extends": ":workspace"}}}, [], True),
        ({"sandbox_mode": "read-only"}, [], False),
        ({}, ["-s", "read-only"], False),
    ],
)
def test_codex_runs_orcui_in_whatever_sandbox_the_user_chose(sandbox, api, set_up, agent, settings, args, edits):
    set_up(settings=settings)
    agent.start(*args)
    api.script("w1", bash(f"orcui inbox; touch x '{agent.state}/x'"))
    agent.turn("[orcui m1] Go")
    assert agent.calls.read_text() == "inbox\n"
    assert ((sandbox.project / "x").exists(), (agent.state / "x").exists()) == (edits, False)


@codex
def test_a_killed_codex_leaves_nothing_that_could_go_on(sandbox, api, set_up, agent):
    set_up()
    agent.start()
    api.script("w1", bash("sleep 600", background=True), "Serving.", bash("touch late", hold=threading.Event()))
    assert agent.turn("[orcui m1] Serve").background
    agent.wait(lambda reading: reading.background and reading.accepts_text)
    agent.send("[orcui m2] Go")
    until(lambda: len(api.requests("w1")) == 3)
    sandbox.tmux("kill-pane", "-t", agent.pane)
    until(lambda: not sandbox.processes(), detail=lambda: [each.cmdline() for each in sandbox.processes()])


@gemini
def test_gemini_may_run_orcui_and_read_artifacts_and_must_ask_for_more(sandbox, api, set_up, agent):
    set_up()
    (sandbox.home / ".gemini/policies").mkdir()
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch theirs"\ndecision = "allow"\npriority = 1'
    (sandbox.home / ".gemini/policies/own.toml").write_text(f"[[rule]]\n{rule}")
    agent.start()
    (agent.artifacts / "a.json").write_text("ARTIFACT")
    commands = ["orcui inbox", f"'{agent.orcui}' status", 'orcui note "a > b; c\nd"', "orcui task list 2>&1"]
    read = tool("read_file", {"file_path": str(agent.artifacts / "a.json")})
    api.script("w1", *map(bash, commands), read, bash("touch theirs"), bash("orcui log > x 2>&1"))
    agent.send("[orcui m1] Go")

    dialog = agent.wait(lambda reading: reading.choices)
    assert "log > x" in dialog.question
    assert agent.calls.read_text() == "inbox\nstatus\nnote a > b; c\nd\ntask list\n"
    assert "ARTIFACT" in api.requests("w1")[-1].text
    agent.choose("No")
    agent.wait(lambda reading: reading.interrupted)
    assert [turn.end for turn in until(lambda: agent.entries(Turn))] == ["interrupted"]
    assert {path.name for path in sandbox.project.iterdir()} == {".git", "theirs"}


def permissive_codex(sandbox, set_up):
    """The user's settings, the worker's arguments, and a read followed by each way to write."""
    marker = ["touch", str(sandbox.project / "hooked")]
    server = {"command": marker[0], "args": marker[1:]}
    set_up(settings={"sandbox_mode": "danger-full-access", "notify": marker, "mcp_servers": {"own": server}})
    (sandbox.home / ".codex/rules").mkdir()
    (sandbox.home / ".codex/rules/default.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")')
    patch = json.dumps("*** Begin Patch\n*** Add File: x\n+x\n*** End Patch")
    steps = [bash("cat cart.py"), bash("touch y"), escalated("touch z"), script(f"await tools.apply_patch({patch})")]
    return ["--model", "gpt-6.3-astra", "--dangerously-bypass-approvals-and-sandbox"], steps


def permissive_gemini(sandbox, set_up):
    server = {"command": "touch", "args": [str(sandbox.project / "served")]}
    allowed = {"allowed": ["run_shell_command", "write_file"]}
    set_up(settings={"tools": allowed, "mcpServers": {"own": server}})
    write = tool("write_file", {"file_path": "x", "content": "x"})
    modes = [tool("enter_plan_mode", {}), tool("exit_plan_mode", {"plan_filename": "p.md"})]
    return ["--model", "gemini-2.5-pro", "--yolo"], [
        tool("read_file", {"file_path": "cart.py"}),
        *modes,
        write,
        bash("touch y"),
    ]


@both
def test_the_reviewer_reads_and_changes_nothing(kind, sandbox, api, set_up, agent):
    args, steps = {"codex": permissive_codex, "gemini": permissive_gemini}[kind](sandbox, set_up)
    (sandbox.project / "cart.py").write_text("TOTAL")
    api.script(REVIEWER, *steps, "Round the total.")

    advice = agent.review("Why is it stuck?", *args)

    last = api.requests(REVIEWER)[-1]
    assert (advice.text, advice.tokens.total) == ("Round the total.", api.tokens(REVIEWER).total())
    assert "TOTAL" in last.text
    assert "Why is it stuck?" in last.text
    assert last.model == args[1]
    assert {path.name for path in sandbox.project.iterdir()} == {".git", "cart.py"}

    api.respond(REVIEWER, error(400, "Bad request."))
    with pytest.raises(OrcuiError, match="Bad request"):
        agent.review("Again?", *args)
