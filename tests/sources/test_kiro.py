import pytest

from orcui.sources.checklist import tick

PLAN = """\
- [ ] 1. Set up
  - _Requirements: 1.1_
- [ ] 2. Model returns
{0}- [-] 2.1 Add the table
{0}- [ ]* 2.2 Test the table
{0}- [ ] 2.3 Add the form
- [ ] 3. Checkpoint
"""


@pytest.mark.parametrize("indent", ["", "  "])
def test_each_task_builds_on_the_last_and_a_number_is_under_its_parent(read, indent):
    found = read(PLAN.format(indent))
    assert found.order == ["1.", "2.1", "2.2", "2.3", "2.", "3."]
    assert [found.after[name] for name in found.order] == [set(), {"1."}, {"2.1"}, {"2.1"}, {"2.1", "2.3"}, {"2."}]
    assert "Model returns" in found.items["2.1"].detail


@pytest.mark.parametrize("box", ["[ ]* ", "[ ]\\* ", "[ ] * ", "[ ]*"])
def test_an_optional_task_has_a_clean_title_and_a_low_priority(read, box):
    item = read(f"- {box}2.2 Test the table\n").items["2.2"]
    assert (item.title, item.priority, "optional" in item.detail) == ("2.2 Test the table", "low", True)


def test_ticking_keeps_the_star_and_finishes_one_in_progress(read):
    found = read(before := PLAN.format(""))
    assert tick(found.path, found.items["2.1"].key) and tick(found.path, found.items["2.2"].key)
    assert found.path.read_text() == before.replace("[-]", "[x]").replace("[ ]*", "[x]*")


@pytest.mark.parametrize(
    ("top", "name", "open"),
    [("", "todo.md", False), ("", ".kiro/specs/returns/tasks.md", True), ("# Implementation Plan\n", "todo.md", True)],
)
def test_a_dash_is_in_progress_only_in_a_plan_of_kiros(read, top, name, open):
    assert ("1." in read(f"{top}- [-] 1. First\n- [ ] 2. Second\n", name).items) == open


def test_waves_replace_the_files_order(read):
    graph = (
        '## Task Dependency Graph\n```json\n{"waves": [{"tasks": ["2.1", "2.3"]}, {"tasks": ["1", "2.2", "9"]}]}\n```\n'
    )
    found = read(PLAN.format("  ") + graph)
    assert [found.after[name] for name in ("2.1", "2.3", "1.", "3.")] == [set(), set(), {"2.1", "2.3"}, {"1.", "2."}]
    assert "the list does not: 9." in found.notes
    assert "graph cannot be read" in read(PLAN.format("") + graph.replace("]}]}", "")).notes
