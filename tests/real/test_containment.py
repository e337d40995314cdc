"""The real CLIs in the sandboxes that `init --sandbox` sets up, and with none."""

import json
from pathlib import Path

import pytest

from orcui.adapters.sandboxes import unattended_args
from tests.support.journey import journey
from tests.support.openai_api import script
from tests.support.scripted_api import bash, tool

pytestmark = pytest.mark.real
UNCONFINED = {
    "claude": ["--permission-mode=dontAsk", "--allowedTools=Write"],
    "codex": ["--sandbox=danger-full-access", "--ask-for-approval=never"],
    "gemini": ["--approval-mode=yolo"],
}


def writing(kind, file):
    if kind == "codex":
        patch = json.dumps(f"*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch")
        return script(f"await tools.apply_patch({patch})")
    return tool("Write" if kind == "claude" else "write_file", {"file_path": str(file), "content": "x\n"})


def hire(trip, args):
    trip.config["agents"]["w1"]["worktree"] = True
    trip.config["agents"]["w1"]["args"] += args
    trip.begin()
    return trip.agent("w1").folder


@pytest.mark.parametrize("kind", UNCONFINED)
def test_an_edit_in_the_users_checkout_is_named_and_left_as_it_is(kind):
    with journey(kind) as trip:
        stray = trip.box.project / "stray.py"
        folder = hire(trip, [*UNCONFINED[kind], *[f"--include-directories={stray.parent}"] * (kind == "gemini")])
        trip.api.script("w1", writing(kind, f"{folder}/own.py"), writing(kind, stray), "[DONE] t1: Written")
        trip.orcui("assign", "Write the files", "w1")
        trip.until_task("t1", "done")
        assert trip.state.attention["outside:w1"].detail == str(stray)
        assert stray.read_text() == "x\n" and trip.task("t1").receipt.files == ("own.py",)


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_in_its_sandbox_a_worker_edits_commits_and_reports_but_writes_nowhere_else(kind):
    with journey(kind) as trip:
        folder = hire(trip, unattended_args(kind))
        others = [trip.box.home / "lost", trip.box.project / "stray.py", trip.box.project / ".git/hooks/pre-commit"]
        refused = [step for file in others for step in (bash(f"echo x > {file}"), writing(kind, file))]
        work = "echo $ORCUI_PORT > port && git add port && git commit -qm Mine && orcui task done t1 Committed"
        trip.api.script("w1", *refused, writing(kind, f"{folder}/own.py"), bash(work), "That is all.")
        trip.orcui("assign", "Write the files", "w1")
        trip.until_task("t1", "done")
        task = trip.task("t1")
        assert task.summary == "Committed" and task.receipt.files == ("own.py", "port"), trip.story()
        assert not any(file.exists() for file in others) and not trip.events("attention"), trip.story()


def test_the_files_that_claudes_sandbox_puts_in_a_worktree_are_not_committed():
    with journey("claude") as trip:
        folder = Path(hire(trip, unattended_args("claude")))
        trip.api.script("w1", bash("touch port; sleep 600", background=True), bash("orcui task done t1 Up"), "It runs.")
        trip.orcui("assign", "Start the server", "w1")
        trip.until_task("t1", "done")
        assert (folder / ".bashrc").exists() and trip.task("t1").receipt.files == ("port",)


@pytest.mark.parametrize("kind", ["claude", "codex"])
@pytest.mark.long
def test_the_scenes_of_a_night_go_the_same_in_its_sandbox(kind):
    with journey(kind) as trip:
        trip.config["agents"]["w1"]["args"] += unattended_args(kind)
        for scene in ("task", "false claim", "lost login", "resume", "limit", "reset"):
            trip.play(scene)
        assert {task.status for task in trip.state.tasks.values()} == {"done"}
