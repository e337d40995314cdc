import json
import subprocess
import sys

import psutil
import pytest

from tests.cli.shell import REPORTS, WORKS_ON, as_agent, facts, has_offset, lines, refusal
from tests.support.trials import is_alive

pytestmark = pytest.mark.tmux
slow = pytest.mark.slow


def test_status_and_log_have_their_promised_shapes(crew):
    crew.stand_in("pm", role="pm")
    crew.stand_in("ann", WORKS_ON, role="backend")
    crew.start()
    assert facts(crew, "assign", "Fix the cart", "ann")["id"] == "t1"
    status = crew.status()
    pm, ann = status["agents"]
    wanted = {"name": "ann", "kind": "claude", "role": "backend", "team": "main", "generation": 1, "task": "t1"}
    assert ann.items() >= (wanted | {"permanent": True, "role_context": None}).items()
    assert (pm["id"] != ann["id"], pm["state"], ann["pane"][0]) == (True, "idle", "%")
    assert any("ann.json" in word for word in psutil.Process(ann["pid"]).cmdline())
    assert (status["engine"]["running"], status["attention"]) == (True, [])
    assert status["teams"][0].items() >= {"name": "main", "goal": None, "strikes": 0}.items()
    task = {"id": "t1", "title": "Fix the cart", "status": "in_progress", "reason": None, "assignee": "ann"}
    assert status["tasks"][0].items() >= task.items()

    events = lines(crew, "log", "--json")
    assert [each["seq"] for each in events] == list(range(1, len(events) + 1))
    assert all(
        each.keys() >= {"kind", "actor", "agent", "task", "text"} and has_offset(each["time"]) for each in events
    )
    assert {"human", "rule"} <= {each["actor"] for each in events}


@slow
def test_talking_goals_and_who_may_do_what(crew):
    crew.stand_in("pm", role="pm")
    crew.stand_in("ann")
    crew.start()
    ann, pm = as_agent(crew, "ann"), as_agent(crew, "pm")
    assert facts(crew, "send", "ann", "-", stdin="two\nlines")["status"] in ("delivered", "queued")
    crew.orcui("send", "ann", "-x is --not an option")
    crew.until(lambda: len(crew.prompts("ann")) == 2, "both arrive")
    assert [each["text"] for each in facts(crew, "inbox", env=ann)] == ["two\nlines", "-x is --not an option"]

    crew.orcui("note", "Learned a lot", env=ann)
    crew.orcui("send", "human", "Which key?", env=ann)
    assert "from ann (n1, unread, open question):\nWhich key?" in crew.orcui("inbox").stdout
    (item,) = crew.status()["attention"]
    assert (item["agent"], item["task"], "Which key?" in item["text"]) == ("ann", None, True)
    assert crew.orcui("status", "--line").stdout.startswith("orcui: 1 needs you, ")
    assert "orcui send ann TEXT" in crew.orcui("status").stdout
    assert [(e["kind"], e["actor"]) for e in lines(crew, "log", "--json", "--agent", "ann")].count(("note", "ann")) == 1

    crew.orcui("goal", "Ship", "the", "cart")
    assert crew.state.teams["main"].goal == "Ship the cart"
    assert "Only a PM" in refusal(crew, 1, "goal", "--done", env=ann)
    crew.orcui("goal", "--done", env=pm)
    assert crew.state.teams["main"].goal is None
    for words in ("pause", "down", "reload", "run", "kill ann --force", "task add X --check true", "attach ann"):
        assert "Only the human" in refusal(crew, 1, *words.split(), env=pm)
    assert "no agent named 'nobody'" in refusal(crew, 1, "send", "nobody", "Hello")
    failed = crew.orcui("assign", "t9", "--json", check=False)
    assert (failed.returncode, json.loads(failed.stdout)["ok"]) == (1, False)


@slow
def test_an_answer_after_which_the_same_dialog_shows_says_so_and_is_not_sent_again(crew):
    crew.stand_in("ann", {"start": [{"permission": "rm -rf build"}] * 2})
    crew.start(ready=False)
    crew.until(lambda: crew.state.attention, "the dialog needs the human")
    assert "was not seen to close" in crew.orcui("answer", "ann", "1").stdout
    assert len(crew.recorded("ann", "answers")) == 1


@slow
def test_one_agents_life_from_spawn_to_kill(crew):
    asks = {"match": "Clean up", "turns": [{"permission": "rm -rf build", "reply": "Cleaned."}]}
    crew.stand_in("ann", {"on": [asks]})
    crew.start()
    crew.orcui("send", "ann", "Clean up")
    crew.until_state("ann", "waiting")
    assert crew.orcui("send", "ann", "Hello").stdout.startswith("held: a dialog is up")
    why = facts(crew, "explain", "ann")
    assert (why["state"], why["accepts_text"], bool(why["why"])) == ("waiting", False, True)
    assert "\naccepts text: no\n" in crew.orcui("explain", "ann").stdout
    assert "1. Yes" in refusal(crew, 1, "answer", "ann", "maybe")
    assert crew.orcui("answer", "ann", "1").stdout == "Answered ann: Yes\n"
    crew.until(lambda: crew.agent("ann").conversation.last_reply == "ok", "the held message is answered")
    assert crew.recorded("ann", "answers")[0]["text"].startswith("Yes")

    crew.orcui("compact", "ann")
    crew.until(lambda: crew.agent("ann").compaction.count == 1, "it is compacted")
    crew.orcui("pause", "ann")
    assert "rules: leave it alone: paused" in crew.orcui("explain", "ann").stdout
    before = crew.agent("ann")
    crew.orcui("reset", "ann", "--reason", "it rambles")
    crew.orcui("resume", "ann")
    after = crew.agent("ann")
    assert (after.id, after.pane, after.generation, after.paused) == (before.id, before.pane, 2, False)
    with open(after.lifecycle.artifact) as artifact:
        assert "it rambles" in json.load(artifact)["reason"]

    assert "orcui reset ann" in refusal(crew, 1, "kill", "ann")
    assert crew.orcui("kill", "ann", "--force", "--reason", "too costly").stdout == "Stopped ann.\n"
    assert not is_alive(after.process.pid)
    assert "force-killed by human: too costly" in crew.orcui("log").stdout
    assert "has no pane" in refusal(crew, 1, "attach", "ann")

    crew.script("ann", **WORKS_ON)
    crew.orcui("spawn", "temp", "--kind", "claude", "--role", "tester", "--team", "qa", "--task", "Test the cart")
    temp = crew.status()["agents"][1]
    assert (temp["role"], temp["team"], temp["permanent"], temp["task"]) == ("tester", "qa", False, "t1")
    crew.orcui("kill", "temp")
    assert crew.task("t1").status == "pending"


@slow
def test_attach_takes_a_terminal_to_the_agents_pane(crew):
    crew.stand_in("ann")
    crew.stand_in("bob")
    crew.start()
    crew.box.tmux(
        "new-session", "-d", "-s", "mine", "-c", crew.box.project, "env", "-u", "TMUX", "orcui", "attach", "ann"
    )
    shown = crew.until(lambda: crew.box.tmux("list-clients", "-F", "#{pane_id}"), "a client attaches")
    assert shown.split() == [crew.agent("ann").pane]


@slow
def test_a_synced_list_is_worked_through_ticked_followed_and_reported(crew):
    before = b"\xef\xbb\xbf# Cart\r\n- [ ] Fix the cart\r\n  Totals are wrong.\r\n- [X] Old\r\n1. [ ] Fix the tax\r\n"
    (todo := crew.box.project / "todo.md").write_bytes(before)
    crew.stand_in("ann", REPORTS)
    crew.start(check="true")
    with open(followed := crew.box.root / "followed", "w") as out:
        argv = [sys.executable, "-m", "orcui", "log", "--follow", "--json"]
        follower = subprocess.Popen(argv, cwd=crew.box.project, env=crew.box.env, stdout=out)
    assert crew.orcui("task", "import", "todo.md", "--dry-run").stdout == "Fix the cart\nFix the tax\nWould add 2.\n"
    assert crew.state.tasks == {}
    crew.orcui("task", "import", "todo.md", "--sync")
    crew.until(lambda: todo.read_bytes() == before.replace(b"[ ]", b"[x]"), "both are ticked")
    assert "Added 0 of 3" in crew.orcui("task", "import", "todo.md").stdout
    crew.until(lambda: "2 done, 0 blocked" in followed.read_text(), "the follower prints the end")
    follower.terminate()
    follower.wait()
    assert [(each["id"], each["verified"]) for each in facts(crew, "report", "--since", "1h")["done"]] == [
        ("t1", True),
        ("t2", True),
    ]
    assert "Check: true: passed" in crew.orcui("task", "show", "t1").stdout
    assert crew.orcui("status", "--line").stdout == "orcui: 1 idle, 2/2 done\n"


@slow
def test_a_worktree_team_resolves_a_conflict_and_only_merge_moves_the_users_branch(crew):
    box, go = crew.box, crew.box.root / "go"
    for name in ("cart.txt", "notes.txt"):
        (box.project / name).write_text("old\n")
    box.git("init", "-q")
    box.git("add", "-A")
    box.git("commit", "-qm", "Start")
    start = box.git("rev-parse", "HEAD")
    (box.project / "notes.txt").write_text("my own edit\n")

    def writes(match, text, **first):
        return {
            "match": match,
            "turns": [{**first, "write": {"cart.txt": text}, "run": "orcui task done", "reply": "Done."}],
        }

    crew.stand_in("ann", {"on": [writes("TASK", "ann\n")]}, worktree=True)
    rules = [writes("conflicts", "ann and bob\n"), writes("TASK", "bob\n", until=str(go))]
    crew.stand_in("bob", {"on": rules}, worktree=True)
    crew.start(check="test -s cart.txt && ! grep -q '<<<' cart.txt")
    crew.orcui("assign", "Sign as bob", "bob")
    crew.orcui("assign", "Sign as ann", "ann")
    crew.until_task("t2", "done")
    go.touch()
    crew.until_task("t1", "done")
    assert "cart.txt" in crew.prompts("bob")[1]
    assert (crew.task("t1").verified, crew.task("t1").ladder.rungs) == (True, [])
    assert (box.git("show", "orcui/main:cart.txt"), box.git("rev-parse", "HEAD")) == ("ann and bob", start)

    (box.project / "cart.txt").write_text("half an edit\n")
    assert "cart.txt" in refusal(crew, 1, "merge")
    assert (box.project / "cart.txt").read_text() == "half an edit\n"
    (box.project / "cart.txt").write_text("old\n")
    crew.orcui("merge", "main")
    assert [(box.project / name).read_text() for name in ("cart.txt", "notes.txt")] == [
        "ann and bob\n",
        "my own edit\n",
    ]
