import json

import pytest


@pytest.mark.tmux
def test_after_a_rename_a_second_import_adds_nothing_and_the_list_is_still_ticked(sandbox):
    (sandbox.project / "TODO.md").write_text("- [ ] One\n- [ ] Two\n")
    sandbox.git("init", "-q")
    sandbox.orcui("task", "import", "TODO.md", "--sync")
    sandbox.orcui("task", "cancel", "t1")
    sandbox.project = sandbox.project.rename(sandbox.root / "store")
    assert "Added 0 of 2" in sandbox.orcui("task", "import", "TODO.md").stdout
    sandbox.orcui("task", "accept", "t2")
    assert (sandbox.project / "TODO.md").read_text() == "- [ ] One\n- [x] Two\n"
    assert [task["status"] for task in json.loads(sandbox.orcui("status", "--json").stdout)["tasks"]] == [
        "cancelled",
        "done",
    ]
