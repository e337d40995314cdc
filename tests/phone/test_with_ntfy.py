"""A running engine, stand-in agents and a real ntfy server."""

import json
import socket
import subprocess
import sys

import pytest

from tests.support.ntfy import TOKEN, Ntfy

pytestmark = [pytest.mark.slow, pytest.mark.tmux]
QUESTION = "Which port?\n1. 8080\n2. 9090"
SECRET = "sk-dummy-0123456789"


@pytest.fixture
def ntfy(sandbox):
    with Ntfy(sandbox) as server:
        yield server


def asks(crew, question, name="ann"):
    crew.script(name, now={"run": ["orcui", "send", "human", question], "reply": "I have asked."})


def block(crew, id, why):
    crew.orcui("task", "add", "Fix the cart")
    crew.orcui("task", "block", id, why)


def replies(crew):
    return [event.text for event in crew.events("phone")]


def drain(crew, ntfy):
    """Replies are read in order, so those before this one have had their effect."""
    crew.until(lambda: crew.state.meta.phone.heard, "something has been sent")
    before = len(replies(crew))
    ntfy.write("t999 nothing")
    crew.until(lambda: "wrote: t999 nothing" in replies(crew)[before:], "the text is read")


def test_a_question_is_answered_by_a_button_and_by_text_and_neither_works_twice(crew, ntfy):
    crew.stand_in("ann", env={"KEY": SECRET})
    crew.start(phone={"url": ntfy.url})
    asks(crew, f"With {SECRET}. {QUESTION}")
    note = ntfy.until_shown("Which port?", crew.story)
    assert [each["label"] for each in note["actions"]] == ["1. 8080", "2. 9090", "Pause all"]
    first = note["actions"][0]
    for body in ("", "yes", first["body"][:-32], first["body"][:-32] + "0" * 32, first["body"].replace(" 1 ", " 3 ")):
        ntfy.request(first["url"], body)
    ntfy.request(ntfy.url, "another program's news", token=TOKEN, Title="Backup")
    ntfy.press(note, "2.")
    ntfy.press(note, "2.")
    crew.until(lambda: not ntfy.shown("Which port?"), "it is withdrawn")
    crew.until(lambda: "2. 9090" in str(crew.prompts("ann")), "ann is answered")

    asks(crew, "Which host?\n1. a\n2. b")
    ntfy.until_shown("Which host?", crew.story)
    crew.stop(kill=True)
    ntfy.press(note, "1.")
    ntfy.write("neither, use c")
    crew.start()
    crew.until(lambda: "neither, use c" in str(crew.prompts("ann")), "ann is answered again")

    asks(crew, "Which user?")
    ntfy.until_shown("Which user?", crew.story)
    crew.stop(kill=True)
    crew.start()
    drain(crew, ntfy)
    assert replies(crew) == ["pressed 2. 9090", "wrote: neither, use c", "wrote: t999 nothing"]
    assert {event.actor for event in crew.events("phone")} == {"phone"}
    assert len(ntfy.shown("Which user?")) == 1
    sent = json.dumps(ntfy.history())
    assert SECRET not in sent and TOKEN not in sent


def test_what_came_up_while_the_server_was_down_arrives_with_the_summary(crew, ntfy):
    crew.stand_in("ann", {"on": [{"match": "t2", "turns": [{"run": "orcui task done t2 fixed", "reply": "Done."}]}]})
    ntfy.stop()
    crew.start(phone={"url": ntfy.url})
    block(crew, "t1", "no key")
    crew.orcui("task", "add", "Fix the till")
    crew.until_task("t2", "done")
    crew.until(lambda: crew.state.meta.phone.failures, "a try fails")
    ntfy.start()
    assert "Blocked work needs you: 1 done" in ntfy.until_shown("summary", crew.story)["message"]
    ntfy.press(ntfy.until_shown("no key", crew.story), "Unblock t1")
    crew.until_task("t1", "in_progress")


def test_a_server_that_hangs_holds_up_neither_commands_nor_the_end(crew):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        crew.start(phone={"url": f"http://127.0.0.1:{silent.getsockname()[1]}/shop"})
        block(crew, "t1", "no key")
        with silent.accept()[0]:
            crew.orcui("task", "add", "Fix the till")
            crew.stop()
            crew.orcui("task", "add", "Fix the door")
            assert list(crew.state.tasks) == ["t1", "t2", "t3"]
            assert crew.state.meta.phone.failures == 0  # the first request has not even timed out


def test_an_open_topic_only_notifies(crew, sandbox):
    with Ntfy(sandbox, everyone=["shop:read-write", "shop-replies:write-only"]) as ntfy:
        crew.stand_in("ann")
        crew.start(phone={"url": ntfy.url})
        asks(crew, QUESTION)
        note = ntfy.until_shown("Which port?", crew.story)
        assert "actions" not in note and "To answer" not in note["message"]
        crew.until(lambda: crew.state.meta.phone.heard, "it is known to be sent")
        ntfy.request(ntfy.url, "a stranger's answer")
        ntfy.stop()
        ntfy.everyone = ["shop-replies:write-only"]
        ntfy.start()
        drain(crew, ntfy)
        assert crew.agent("ann").conversation.question
        assert not any("stranger" in each for each in crew.prompts("ann"))


def test_the_tokens_reach_nothing_that_orcui_runs_or_keeps_and_the_address_no_watcher(crew, ntfy):
    box, forge = crew.box, "forge-dummy-0123456789"
    box.env["ORCUI_FORGE_TOKEN"] = forge
    seen = {name: box.root / f"{name}.env" for name in ("agent", "check", "setup", "hook", "reviewer")}
    box.git("init")
    box.git("commit", "--allow-empty", "-m", "Start")
    hook = box.project / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nenv > {seen['hook']}\n")
    hook.chmod(0o755)
    turn = [{"run": ["sh", "-c", f"env > {seen['agent']}; echo a > cart.py"]}, {"run": "orcui task done t1 fixed"}]
    crew.stand_in("ann", {"on": [{"match": "t1", "turns": [turn]}]}, worktree=True)
    crew.start(
        phone={"url": ntfy.url},
        check=f"env > {seen['check']}",
        setup=f"env > {seen['setup']}",
        git={"hooks": True},
        review={"when": "always", "command": ["sh", "-c", f"env > {seen['reviewer']}; echo APPROVE"]},
    )
    crew.orcui("task", "add", "Fix the cart")
    ntfy.until_shown("summary", crew.story)
    argv = [sys.executable, "-P", "-m", "orcui", "watch", "--json"]
    with subprocess.Popen(argv, cwd=box.project, env=box.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as watch:
        stream = b""
        while b'"phone"' not in stream:
            line = watch.stdout.readline()
            assert line
            stream += line
        watch.terminate()
    assert ntfy.server.encode() not in stream
    files = [*seen.values(), *(each for each in crew.paths.state.rglob("*") if each.is_file())]
    for text in (stream, box.tmux("show-environment", "-g").encode(), *(file.read_bytes() for file in files)):
        assert TOKEN.encode() not in text and forge.encode() not in text
