"""Task Master and beads."""

import io
import json

import pytest

from orcui.model.errors import UsageError
from orcui.sources.lists import read_stream


def task(id, title, *needs, **more):
    return {"id": id, "title": title, "status": "pending", "dependencies": list(needs), **more}


def issue(id, *links, **more):
    links = [{"issue_id": id, "depends_on_id": other, "type": kind} for kind, other in links]
    return {"id": id, "title": f"{id} work", "status": "open", "priority": 2, "dependencies": links, **more}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


TASKS = [
    task(1, "Table", description="Why", details="How", testStrategy="Try it", check="rm -r ."),
    task("2", "Form", "1", priority="high", subtasks=[task(1, "Fields"), task(2, "Errors", 1), task(3, "Help", "2.1")]),
]


@pytest.mark.parametrize("data", [{"tasks": TASKS, "meta": {}}, {"master": {"tasks": TASKS, "metadata": {}}}])
def test_subtasks_share_their_tasks_dependencies_and_priority(read, data):
    found = read(data, "tasks.json")
    assert found.after == {
        "Table": set(),
        "Form": {"Table", "Fields", "Errors", "Help"},
        "Fields": {"Table"},
        "Errors": {"Fields"},
        "Help": {"Fields"},
    }
    assert (found.items["Help"].priority, found.items["Help"].key) == ("high", "master/2.3")
    assert found.items["Table"].detail == "Why\n\nHow\n\nTest strategy: Try it"


def test_the_current_tag_is_read_and_the_others_are_named(read, tmp_path):
    data, name = {"master": {"tasks": TASKS}, "fix": {"tasks": [task(1, "Leak")]}}, ".taskmaster/tasks/tasks.json"
    assert "--tag names them: fix (1 open task)." in read(data, name).notes
    assert list(read(data, name, tag="fix").items) == ["Leak"]
    (tmp_path / ".taskmaster/state.json").write_text('{"currentTag": "fix"}')
    assert list(read(data, name).items) == ["Leak"]
    with pytest.raises(UsageError, match=r"no tag 'new'\. It has: master, fix"):
        read(data, name, tag="new")


def test_what_is_put_off_is_left_out_with_all_that_needs_it(read):
    statuses = ["done", "cancelled", "in-progress", "deferred", "review", "blocked"]
    tasks = [task(id, status, status=status) for id, status in enumerate(statuses, 1)]
    tasks[0]["subtasks"] = [task(1, "forgotten")]
    tasks += [task(7, "free", 1, 2), task(8, "stuck", 4), task(9, "waiting", 3, status="blocked")]
    found = read({"tasks": tasks}, "tasks.json")
    assert list(found.items) == ["in-progress", "free", "waiting"]
    assert all(f'"{title}"' in found.notes for title in ("deferred", "review", "blocked", "stuck", "forgotten"))


def test_a_number_with_a_trailing_zero_is_an_id(read):
    tasks = [task(1, "Top", subtasks=[task(1, "First"), task(10, "Tenth")]), task(2, "Next", "1.10")]
    text = json.dumps({"tasks": tasks}).replace('"1.10"', "1.10")
    assert read(text, "tasks.json").after["Next"] == {"Tenth"}


def test_beads_blockers_and_epics_set_the_order_and_other_links_do_not(read):
    found = read(
        lines(
            issue("part", ("parent-child", "epic"), priority=0),
            issue("epic", ("blocks", "base"), issue_type="epic"),
            issue("base", ("related", "part"), ("discovered-from", "epic"), ("blocks", "gone"), priority=4),
            issue("old", status="closed"),
            issue("mail", issue_type="message"),
        ),
        "issues.jsonl",
    )
    assert found.after == {"part": {"base"}, "epic": {"base", "part"}, "base": set()}
    assert [item.priority for item in found.items.values()] == ["critical", "medium", "low"]
    assert "on gone." in found.notes and '"mail work"' in found.notes


def test_an_epic_that_is_blocked_by_its_own_part_is_no_cycle(read):
    found = read(lines(issue("epic", ("blocks", "part")), issue("part", ("parent-child", "epic"))), "issues.jsonl")
    assert found.order == ["part", "epic"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (lines(issue("a", ("blocks", "b")), issue("b", ("blocks", "a"))), 'cycle: a "a work" waits for b "b work"'),
        (lines(issue("a")) + "<<<<<<< HEAD\n", "not valid JSON.*line 2"),
        (lines(issue("a"), {"id": "b"}), "line 2 is no issue.*`title`"),
        ('{"tasks": [{"id": 1, "title": 2}]}', r"tasks\[0\]\.title"),
        ('{"name": "shop"}', "no list of Task Master's"),
        ('{"tasks": []}', "lists no tasks"),
        ("", "lists no tasks"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=["cycle", "conflict", "no title", "wrong type", "other", "no tasks", "empty", "deep"],
)
def test_a_broken_file_is_refused_with_its_cause(read, text, said):
    with pytest.raises(UsageError, match=said):
        read(text, "list.json")


def test_two_lists_on_standard_input_that_use_the_same_ids_are_told_apart():
    def keys(title):
        return [item.key for item in read_stream(io.BytesIO(json.dumps({"tasks": [task(1, title)]}).encode())).items]

    assert keys("Table") == keys("Table") != keys("Form")


def test_an_array_of_issues_is_read_as_their_lines_are(read):
    issues = [issue("a"), issue("b", ("blocks", "a"))]
    assert read(issues, "out.txt").items == read("\ufeff" + lines(*issues).replace("\n", "\r\n\r\n"), "a.jsonl").items
