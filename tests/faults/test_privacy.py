"""State files are the user's alone, and values from `env` are shown nowhere."""

import os
import stat

import pytest

from orcui.model.command import Assign, Reset, Spawn
from tests.support.trials import drained, give

pytestmark = [pytest.mark.tmux, pytest.mark.slow]
SECRET = "dummy-Key-7f3a9c1e5b"


@pytest.fixture
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def test_state_files_are_private_and_hold_no_env_value_outside_the_store(open_umask, crew):
    """The agent prints the value, repeats it in its words, and fails a check that prints it too."""
    box = crew.box
    box.git("init", "-q")
    box.git("commit", "-q", "--allow-empty", "-m", "Begin")
    leak = [
        {"run": "printenv API_KEY", "write": {"a.txt": "a"}},
        {"run": ["orcui", "note", f"The key is {SECRET}"]},
        {"run": ["orcui", "send", "human", f"Is {SECRET} right?"]},
        {"run": ["orcui", "task", "done", "t1", f"Used {SECRET}"], "reply": f"I used {SECRET}."},
    ]
    script = {"generations": {"1": {"on": [{"turns": [leak, {"permission": f"curl -u {SECRET}"}]}]}}}
    script["on"] = [{"turns": [{"run": "printenv API_KEY", "until": "never"}]}]
    crew.stand_in("w1", script, env={"API_KEY": SECRET}, worktree=True)
    told = box.root / "told"
    crew.config["notify"] = {"desktop": False, "command": ["sh", "-c", f'(echo "$@"; cat; env) >> {told}', "sh"]}
    crew.start(check=f"test ! -e a.txt || (echo key: {SECRET[:5]}''{SECRET[5:]}; exit 1)", ladder={"reviewer": "cat"})
    give(crew, Assign("Paint the fence", "w1"))
    crew.until_state("w1", "waiting")
    crew.until(lambda: told.exists() and "curl -u" in told.read_text(), "the human is notified")
    commands = ["status", "log", "report", "inbox", "task list", "task show t1"]
    shown = [crew.orcui(*words.split(), *json).stdout for words in commands for json in ([], ["--json"])]
    shown += [
        crew.orcui(*words, check=False).stdout for words in (["explain", "w1"], ["doctor"], ["watch", "--summary"])
    ]
    assert give(crew, Reset("w1")).ok
    (crew.box.project / "role.md").write_text("Be brief.")
    assert give(crew, Spawn("w2", permanent="role.md")).ok
    drained(crew)

    assert "•••" in "".join(shown)
    assert [text for text in shown if SECRET in text] == []
    assert SECRET not in repr(crew.events()) + (box.root / "engine.out").read_text() + told.read_text()
    assert not box.processes(SECRET)
    assert SECRET not in box.tmux("show-environment", "-g") + box.tmux(
        "list-panes", "-a", "-F", "#{pane_start_command}"
    )
    paths = crew.paths
    assert list(paths.artifacts.glob("w1/*.conversation.jsonl"))
    assert list(paths.checks.iterdir())
    ours = [path for top in (".local/state/orcui", ".config/orcui") for path in (box.home / top).rglob("*")]
    checkouts = {paths.worktrees, paths.state / "checkouts"}  # whose files git makes, inside a private folder
    ours = [path for path in ours if not checkouts & set(path.parents)]
    assert [path for path in ours if stat.S_IMODE(path.lstat().st_mode) & 0o077] == []
    files = [path for path in ours if path.is_file() and path.parent != paths.database.parent]
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
