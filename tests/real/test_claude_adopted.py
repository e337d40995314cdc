"""A real Claude Code that the user started from a shell prompt, in a project with no orcui.toml."""

import psutil
import pytest

from tests.support.anthropic_api import UNNAMED, bash
from tests.support.claude_crew import artifact_named_in

pytestmark = pytest.mark.real


def test_it_is_found_adopted_reset_and_released(claudes):
    api, box = claudes.api, claudes.box
    claudes.hire({})
    claudes.write({"cart.py": "old\n"})
    pane = box.tmux("new-session", "-dP", "-x120", "-y40", "-F", "#{pane_id}", "bash", "--norc").strip()
    box.env["TMUX"] = f"{box.socket},0,0"  # orcui is run from inside that server
    claudes.save = lambda: None

    def options():
        return [box.tmux("show-options", scope, "-t", pane) for scope in ("-p", "-w", "-g")]

    def shows(words):
        claudes.until(lambda: words in box.tmux("capture-pane", "-pt", pane), f"the pane shows {words!r}")

    as_it_was = options()
    claudes.type(pane, "SHOP=open claude --model sonnet 'The word is PLUM.'", "Enter")
    claudes.hears(UNNAMED, "PLUM")
    claudes.start()
    claudes.until(
        lambda: [(each.pane, each.kind, each.state) for each in claudes.state.meta.found] == [(pane, "claude", "idle")],
        "it is found",
    )
    assert pane in claudes.orcui("status").stdout
    assert api.heard(UNNAMED) == ["The word is PLUM."]

    claudes.orcui("adopt", pane, "--name", "mine")
    claudes.stall("mine")
    claudes.orcui("assign", "Round the total", "mine")
    told = claudes.hears("mine", "[TASK] t1")
    assert "PLUM" in told.text
    assert "100% completion" in told.prompt
    assert '"[DONE] t1:' in told.prompt  # a command would stop it at a permission dialog

    asked = len(api.requests("mine"))
    api.script("mine", bash("orcui task done t1 Rounded"), "Rounded.")
    claudes.orcui("reset", "mine")
    claudes.until_task("t1", "done")
    brief = api.requests("mine")[asked]
    assert brief.user_texts == [brief.prompt]
    assert "[TASK] t1" in brief.prompt
    assert "sonnet" in brief.model
    assert artifact_named_in(brief.prompt)["conversation"]
    agent = claudes.agent("mine")
    process = psutil.Process(agent.process.pid)
    assert (agent.pane, process.cwd(), process.environ()["SHOP"]) == (pane, str(box.project), "open")

    claudes.orcui("release", "mine")
    assert not claudes.status()["agents"]
    assert options() == as_it_was
    claudes.type(pane, "Are you still there?")
    shows("Are you still there?")
    claudes.type(pane, "Enter")
    claudes.hears("mine", "Are you still there?")
    process.terminate()
    claudes.until(lambda: box.tmux("display", "-pt", pane, "#{pane_current_command}") == "bash\n", "a shell is back")
    claudes.type(pane, "echo $((6 * 7))nd", "Enter")
    shows("42nd")
    assert not (box.project / "orcui.toml").exists()
