import json

PLAN = "## Phase 1\n- [ ] T001 Table\n- [ ] T002 Form\n## Checks\n- [ ] All pass\n"


def test_a_list_on_standard_input_is_previewed_added_in_order_and_not_doubled(sandbox):
    def given(*words):
        return sandbox.orcui("task", "import", "-", *words, stdin=PLAN).stdout.splitlines()

    note = "Left out, as checkboxes with no task id: line 5."
    assert given("--dry-run") == ["T001 Table", "T002 Form  (after T001)", note, "Would add 2."]
    assert given() == ["t1: T001 Table", "t2: T002 Form", note, "Added 2."]
    assert given("--in-order")[-1].startswith("Added 0 of 2")
    assert [task["after"] for task in json.loads(sandbox.orcui("task", "list", "--json").stdout)] == [[], ["t1"]]


def test_sync_is_refused_for_what_is_no_markdown_file(sandbox):
    (sandbox.project / "issues.jsonl").write_text('{"id": "a", "title": "Table"}\n')
    for file in ("issues.jsonl", "-"):
        refused = sandbox.orcui("task", "import", file, "--sync", stdin=PLAN, check=False)
        assert (refused.returncode, "only in a Markdown file" in refused.stderr) == (2, True)
