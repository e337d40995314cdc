"""Lists as people keep them in their notes: Obsidian's signs, and checkboxes among bullets."""

import pytest

from orcui.sources.checklist import tick


def test_bullets_beside_a_checkbox_are_tasks_and_others_are_named(read):
    found = read("- [x] Old\n- Login\n  - with a link\n- Group\n  - [ ] Inner\n\n## Notes\n- Use tabs\n- Be kind\n")
    assert list(found.items) == ["Login", "Inner"]
    assert found.items["Login"].detail == "- with a link"
    assert found.notes == "Left out, as bullets that need a checkbox to be tasks: lines 8-9."


@pytest.mark.parametrize("mark", ["*", "<", "b", '"', "❌"])
def test_an_item_with_an_unusual_mark_is_open_and_can_be_ticked(read, mark):
    found = read(f"- [ ] One\n- [{mark}] Two\n")
    assert f"[{mark}] on line 2" in found.notes
    assert tick(found.path, found.items["Two"].key)
    assert found.path.read_text() == "- [ ] One\n- [x] Two\n"


@pytest.mark.parametrize("line", ["- [✅] Two", "- [✔️] Two", "- ~~Two parts~~", "- [ ] <del>Two parts</del> (Monday)"])
def test_other_ways_to_say_done(read, line):
    assert list(read(f"- [ ] One\n{line}\n").items) == ["One"]


@pytest.mark.parametrize(
    "hidden",
    ["%%\n- [ ] no\n%%", "%% - [ ] no %%", "text %%\n- [ ] no\n%%", "> - [ ] no", "| a | [ ] no |", "- [ ]", "☐ no"],
)
def test_a_checkbox_that_is_no_task_is_named_by_its_line(read, hidden):
    found = read(f"- [ ] One\n\n{hidden}\n\n- [ ] Two\n")
    line = next(number for number, text in enumerate(hidden.split("\n"), 3) if "[ ]" in text or "☐" in text)
    assert (list(found.items), found.notes.endswith(f": line {line}.")) == (["One", "Two"], True)


def test_a_box_right_before_a_bracket_does_not_become_a_link(read):
    found = read("- [ ](soon) One\n")
    assert tick(found.path, found.items["(soon)"].key)
    assert found.path.read_text() == "- [x] (soon) One\n"


def test_a_colour_code_nests_nothing(read):
    assert read("- [ ] One\n\x1b[32m- [ ] Two\x1b[0m\n").after == {"One": set(), "Two": set()}


def test_percent_signs_in_titles_hide_nothing(read):
    found = read("- [ ] Escape %% in formats\n- [ ] Two %%later%%\n- [ ] Print 50%%\n")
    assert [item.title for item in found.items.values()] == ["Escape %% in formats", "Two", "Print 50%%"]


def test_a_callout_holds_tasks(read):
    found = read(before := "- [ ] One\n> [!todo] Today\r\n> - [ ] Two\r\n>   - [ ] Three\n")
    assert found.after == {"One": set(), "Two": {"Three"}, "Three": set()}
    assert tick(found.path, found.items["Three"].key)
    assert found.path.read_bytes().decode() == before.replace("[ ] Three", "[x] Three")


def test_obsidians_priorities_and_dependencies_are_read(read):
    found = read(
        "- [ ] One 🆔 a1 ⏫ 📅 2026-01-02\n- [ ] Two [id:: b2] [priority:: low]\n- [ ] Three ⛔ a1,b2 📅 2026-01-03\n"
        "- [ ] Four ⛔ never on Fridays\n"
    )
    assert [item.priority for item in found.items.values()] == ["high", "low", "medium", "medium"]
    assert (found.after["Three"], found.after["Four"], found.notes) == ({"One", "Two"}, set(), "")


def test_in_order_each_waits_for_the_open_one_before_and_a_parent_for_its_parts(read):
    found = read("- [ ] One\n- [x] Old\n- [ ] Top\n  - [ ] Left\n  - [ ] Right\n- [ ] Last\n", in_order=True)
    assert found.order == ["One", "Left", "Right", "Top", "Last"]
    assert [found.after[name] for name in found.order] == [set(), {"One"}, {"Left"}, {"Left", "Right"}, {"Top"}]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("# Plan\n- [ ] Pay\n", "0492a9cc67fb1405-1"),
        ("# Implementation Plan\n- [ ] 2. Cards\n- [ ]* 2.3 Pay\n", "7dc6466aa1859133-1"),
        ("## Phase 1\n- [ ] T001 [P] Pay (depends on T002)\n", "e2b35994a85fc809-1"),
        ("- Pay\n- [ ] Pay\n", "723afa394daeea97-1"),
        ("- [ ] Pay %%soon%%\n", "18e5bc948bd0911b-1"),
        ("- [*] Cards\n  - [ ] Pay\n", "a02f640b86cbb927-1"),
        ("%%\n- [ ] Pay\n%%\n- [ ] Pay\n", "723afa394daeea97-2"),
    ],
)
def test_the_key_that_release_1_stored_still_finds_its_item(read, text, key):
    found = read(text)
    item = found.list.items[-1]
    assert key in (item.key, item.former_key)
    assert tick(found.path, key)
    assert found.path.read_text() == "[x]".join(text.rsplit("[ ]", 1))
