import pytest

from orcui.model.errors import UsageError
from orcui.sources.checklist import tick
from orcui.sources.lists import read_list

STORIES = """\
# Tasks: Returns
## Format
- **[P]**: parallel
## Phase 1: Foundational
- [ ] T001 Add the table
## Phase 2: User Story 1 - Ask for a return
### Tests for User Story 1
- [ ] T002 [P] [US1] Test the form
### Implementation for User Story 1
- [ ] T003 [P] [US1] Add the form
## Phase 3: User Story 2 - Print a label
- [ ] T004 [US2] Add the label
## Phase 4: User Story 3 - Refund
- [ ] T005 [US3] Add the refund
## Phase 5: Polish
- [ ] T006 Write the guide
"""
FLAT = "## Phase 1\n" + "".join(f"- [ ] T00{n} [P] Part\n" for n in range(1, 6))


def test_a_phase_waits_for_all_of_the_one_before_and_only_parallel_tasks_run_together(read):
    found = read(
        "## Phase 1\n- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 [P] c\n- [ ] T004 [P] d\n- [ ] T005 e\n- [ ] T006 [P] f\n"
        "## Phase 2\n- [X] T007 g\n## Phase 3\n- [ ] **T008** [P] h\n"
    )
    assert found.after == {
        "T001": set(),
        "T002": {"T001"},
        "T003": {"T002"},
        "T004": {"T002"},
        "T005": {"T003", "T004"},
        "T006": {"T003", "T004"},
        "T008": {"T005", "T006"},
    }


def test_stories_follow_each_other_unless_the_file_says_otherwise(read):
    assert list(read(STORIES).after.values()) == [set(), *({f"T00{n}"} for n in range(1, 6))]
    found = read(
        STORIES + "## Dependencies\n"
        "- **User Story 2 (P2)**: Can start after Foundational - May use US1, and is independently testable\n"
        "- **User Story 3 (P3)**: Can start after Foundational - Depends on US1\n"
    )
    assert [found.after[id] for id in ("T004", "T005", "T006")] == [{"T001"}, {"T003"}, {"T004", "T005"}]
    assert found.notes == ""


@pytest.mark.parametrize(
    ("words", "after"),
    [
        ("(depends on T001, T003)", {"T001", "T003"}),
        ("(Depends on: T001-T003)", {"T001", "T002", "T003"}),
        ("(after T001 and T002)", {"T001", "T002"}),
        ("\n  - **Dependencies**: Requires T001 (the table), T004 (the form)", {"T001", "T004"}),
        ("(does not depend on T001)", set()),
        ("in the same file as T001", set()),
    ],
)
def test_a_task_names_what_it_needs(read, words, after):
    assert read(f"{FLAT}- [ ] T006 [P] Last {words}\n").after["T006"] == after


@pytest.mark.parametrize(
    ("sentence", "pairs"),
    [
        ("T001 (types) blocks T003-T004", "31 41"),
        ("Tests (T001-T002) before the code (T005)", "51 52"),
        ("**T004 requires T001, T002 (it needs both)**", "41 42"),
        ("T002 depends on T001, T004 depends on T003", "21 43"),
        ("T001 → T002, T003 → T004", "21 31 42 43"),
        ("T003 → T001", ""),
        ("Stories need T001 to be done and the docs require T005", ""),
        ("T001 (service) before those that depend on it (T002)", "21"),
        ("T002-T004 are sequential (one file)", "32 43"),
        ("T001 cannot start until T005 is done", "15"),
        ("T001, T002 can run in parallel", ""),
    ],
)
def test_the_dependencies_section_adds_to_the_order(read, sentence, pairs):
    found = read(f"{FLAT}## Dependencies\n- {sentence}\n")
    assert sorted(id[-1] + other[-1] for id, others in found.after.items() for other in others) == pairs.split()


def test_a_named_dependency_wins_over_the_files_order_and_over_prose(read):
    found = read(
        "## Phase 1\n- [ ] T001 a (depends on T003)\n- [ ] T002 b\n- [ ] T003 c\n## Dependencies\nT001 blocks T003"
    )
    assert (found.order, found.after) == (["T003", "T001", "T002"], {"T001": {"T003"}, "T002": {"T001"}, "T003": set()})


def test_a_cycle_is_refused_and_an_unknown_id_is_named(read):
    with pytest.raises(UsageError, match="cycle: T001 waits for T002 waits for T001"):
        read("- [ ] T001 a (depends on T002)\n- [ ] T002 b (depends on T001)\n")
    assert "not in the list: T006 on T099." in read(f"{FLAT}- [ ] T006 b (depends on T099)\n").notes
    assert "the list does not: T099." in read(f"{FLAT}## Dependencies\n- T099 blocks T001\n").notes


def test_the_plans_criteria_and_notes_are_no_tasks(read):
    found = read(
        f"{FLAT}## Notes\n- [P] tasks touch other files\n## Validation\n- [ ] All have tests\n- [ ] All pass\n"
    )
    assert (len(found.items), found.notes) == (5, "Left out, as checkboxes with no task id: lines 10-11.")


def test_tasks_may_be_headings(read):
    found = read("## Phase 1\n### T001: Old ✅\n### [ ] T002: Table\n- [ ] has a key\n### T003: Form\nIn form.py\n")
    assert (found.after, found.notes) == ({"T002": set(), "T003": {"T002"}}, "")
    assert found.items["T002"].detail.startswith("- [ ] has a key")
    assert tick(found.path, found.items["T002"].key)
    assert "### [x] T002" in found.path.read_text()


def test_one_title_that_looks_like_an_id_makes_no_plan(read):
    found = read("## Phase 1\n- [ ] T100 printers\n- [ ] Scanners\n- [ ] Tills\n## Later\n- [ ] Scales\n")
    assert list(found.after.values()) == [set()] * 4


def test_a_worker_is_told_where_the_specification_is(read, tmp_path):
    path = read(FLAT, "specs/001-returns/tasks.md").path
    assert read_list(path, tmp_path).items[0].detail.endswith("The specification is in: specs/001-returns/")
