"""The README's recipe for one worker and a list."""

import tomllib
from contextlib import closing

import pytest

from orcui.client.reader import StoreReader
from tests.cli.shell import TASK, facts

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def test_the_check_is_shown_live_the_users_list_is_ticked_and_merge_brings_the_work(crew):
    box, go = crew.box, crew.box.root / "go"
    (box.project / "TODO.md").write_text("- [ ] Write the notes\n")
    box.git("init")
    box.git("add", ".")
    box.git("commit", "-m", "Start")
    crew.orcui("init", "--solo")
    written = tomllib.loads((box.project / "orcui.toml").read_text())
    turn = {"write": {"notes.md": "Notes\n"}, "run": "orcui task done {task} written", "reply": "Written."}
    script = {"on": [{"match": TASK, "turns": [turn]}]}
    crew.stand_in("worker", script, env={"KEY": "a-long-Secret-1"}, **written["agents"]["worker"])
    crew.save(check=f'echo "watching with $KEY"; until test -e {go}; do sleep 0.1; done', git=written["git"])
    crew.orcui("task", "import", "TODO.md", "--sync")
    crew.start()

    with closing(StoreReader(crew.paths)) as reader:
        crew.until(lambda: "watching with •••" in reader.check_output("t1"), "the check's output shows")
        shown = crew.orcui("task", "show", "t1").stdout
        assert "Check running for: " in shown and "watching with •••" in shown
        assert facts(crew, "task", "show", "t1")["running_check"]["log"] in shown
        crew.stop(kill=True)
        assert "Check running for" not in crew.orcui("task", "show", "t1").stdout
        go.touch()
        crew.start()
        crew.until_task("t1", "done")
        assert reader.check_output("t1") == "watching with •••\n"

    crew.until(lambda: (box.project / "TODO.md").read_text() == "- [x] Write the notes\n", "the list is ticked")
    (hours,) = facts(crew, "report")["hours"]
    assert hours["seconds"]["checking"] > 0
    print(crew.orcui("report").stdout)
    assert not (box.project / "notes.md").exists()
    crew.orcui("down")
    crew.orcui("merge")
    assert (box.project / "notes.md").read_text() == "Notes\n"
    assert (box.project / "TODO.md").read_text() == "- [x] Write the notes\n"
