import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.model.bounds import TASK_LIST_BYTES
from orcui.model.errors import UsageError
from orcui.sources.checklist import tick
from orcui.sources.lists import read_list


def read_checklist(file):
    return list(read_list(file).items)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("lists") / "todo.md"


def read(file, text):
    file.write_bytes(text.encode())
    return read_checklist(file)


def titles(file, text):
    return [item.title for item in read(file, text)]


@pytest.mark.parametrize("marker", ["- ", "* ", "+ ", "1. ", "12) ", "-\t", "-", "", "    - ", "• ", "-\xa0"])
def test_any_list_marker_makes_an_item(file, marker):
    items = read(file, f"{marker}[ ] One\n{marker}[x] Two\n")
    assert [(item.title, item.done) for item in items] == [("One", False), ("Two", True)]


@pytest.mark.parametrize("box", ["[ ]", "[]", "[  ]", "[\xa0]", "[/]", "[~]"])
def test_any_open_box_can_be_ticked(file, box):
    first, second = read(file, f"- {box} Café\n- [ ] Tea\n")
    assert not first.done
    assert tick(file, first.key)
    assert [(item.key, item.done) for item in read_checklist(file)] == [(first.key, True), (second.key, False)]


@pytest.mark.parametrize("box", ["[x]", "[X]", "[ x]", "[x ]", "[✓]", "[-]"])
def test_ticked_and_struck_boxes_are_done(file, box):
    assert read(file, f"- {box} One")[0].done


@pytest.mark.parametrize(
    "noise",
    [
        "```md\n- [ ] no\n```",
        "````\n```\n- [ ] no\n```\n````",
        "  ~~~\n  - [ ] no\n  ~~~",
        "<!-- - [ ] no -->",
        "<!--\n- [ ] no\n```\n-->",
        "- [x](https://example.invalid)",
        "[x]: https://example.invalid",
        "> - [ ] quoted",
        "- [ ]",
        "* * *",
        "```not a fence```",
    ],
)
def test_code_comments_and_links_hold_no_items(file, noise):
    assert titles(file, f"- [ ] One\n\n{noise}\n\n- [ ] Two\n") == ["One", "Two"]


def test_a_comment_sign_in_a_title_hides_nothing(file):
    text = "- [ ] Strip <!-- from input\n- [ ] Keep `<!-- -->` <!-- later -->\n- [ ] Three\n"
    assert titles(file, text) == ["Strip <!-- from input", "Keep `<!-- -->`", "Three"]


def test_an_unclosed_fence_is_reported_and_drops_no_task_in_silence(file):
    with pytest.raises(UsageError, match="fence on line 2"):
        read(file, "- [ ] One\n```\n- [ ] Two\n")


def test_detail_holds_the_items_own_lines_and_its_place(file):
    text = (
        "Shop\n====\n## Old\n## API ##\n- Cart\n  - [ ] Add totals\n    with tax\n\n    - round half up\n"
        "    ```sh\n    # run\n    ```\n\nUnrelated prose.\n- [ ] Next\nwrapped\n"
    )
    first, second = read(file, text)
    assert first.detail == "with tax\n\n- round half up\n```sh\n# run\n```\n\nPart of: Shop > API > Cart"
    assert second.detail == "wrapped\n\nPart of: Shop > API"


@pytest.mark.parametrize("step", [" ", "  ", "    ", "\t"])
def test_a_parent_comes_after_its_nested_items(file, step):
    top, one, deep, two, other = read(
        file, f"1. [ ] Top\n{step}- [ ] One\n{step * 2}- [ ] Deep\n{step}- plain\n{step * 2}- [ ] Two\n2. [ ] Other\n"
    )
    assert (one.after, deep.after, other.after) == ((deep.key,), (), ())
    assert one.key in top.after
    assert two.key in top.after


def test_without_any_checkbox_plain_items_are_the_tasks(file):
    text = "---\ntags:\n  - todo\n---\n# Plan\n1. One\n   - Inner\n2. Two\n"
    one, inner, two = read(file, text)
    assert (one.title, one.after, two.title) == ("One", (inner.key,), "Two")
    assert not tick(file, one.key)
    assert file.read_text() == text


def test_equal_texts_under_different_headings_keep_their_keys_when_swapped(file):
    web, api = read(file, "## Web\n- [ ] Test\n## API\n- [ ] Test\n")
    assert read(file, "## API\n- [ ] Test\n## Web\n- [ ] Test\n") == [api, web]
    assert web.key != api.key


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "lists no tasks"),
        (b"# Plan\nJust prose.\n", "lists no tasks"),
        (b"- [ ] a\n- [ ] caf\xe9\n", "line 2 is not UTF-8"),
        (b"- [ ] a\n" + b" " * TASK_LIST_BYTES, "larger than"),
    ],
    ids=["empty", "prose", "latin-1", "large"],
)
def test_a_file_that_is_no_task_list_is_refused(file, data, said):
    file.write_bytes(data)
    with pytest.raises(UsageError, match=said):
        read_checklist(file)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.md: No such file"):
        read_checklist(tmp_path / "gone.md")


def test_ticking_keeps_the_link_and_the_mode(tmp_path):
    real, link = tmp_path / "real.md", tmp_path / "link.md"
    real.write_text("- [ ] One\n")
    real.chmod(0o640)
    link.symlink_to(real)
    assert tick(link, read_checklist(link)[0].key)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_text()) == (True, 0o640, "- [x] One\n")


@pytest.mark.parametrize("mark", ["x", "X", "✓", " "])
def test_a_tick_is_taken_back(file, mark):
    key = read(file, f"- [{mark}] One\n- [x] Two\n")[0].key
    assert tick(file, key, done=False)
    assert file.read_text() == "- [ ] One\n- [x] Two\n"


def test_ticking_an_item_that_was_removed_changes_nothing(file):
    key = read(file, "- [ ] One\n")[0].key
    file.write_text("- [ ] Another\n")
    assert not tick(file, key)
    assert file.read_text() == "- [ ] Another\n"


WORDS = st.text("abé日🙂*_#[] ", max_size=4).map(lambda text: f"do {text}".strip())
ROWS = st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["-", "*", "1."]), WORDS), min_size=1, max_size=8)


@settings(deadline=None, max_examples=60)
@given(ROWS, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", "\ufeff"]), st.data())
def test_ticking_changes_one_byte_and_one_item_and_is_harmless_twice(file, rows, newline, bom, data):
    items = read(file, bom + newline.join(f"{'  ' * depth}{marker} [ ] {title}" for depth, marker, title in rows))
    assert len({item.key for item in items}) == len(rows)
    before, chosen = file.read_bytes(), data.draw(st.sampled_from(items))
    assert tick(file, chosen.key)
    assert tick(file, chosen.key)
    assert [pair for pair in zip(before, file.read_bytes(), strict=True) if pair[0] != pair[1]] == [tuple(b" x")]
    assert [(item.key, item.done) for item in read_checklist(file)] == [(item.key, item is chosen) for item in items]


@settings(deadline=None, max_examples=60)
@given(st.lists(WORDS, min_size=1, max_size=6), st.lists(WORDS, max_size=3), st.data())
def test_keys_survive_reordering_renumbering_and_insertions(file, old, new, data):
    def keyed(names):
        text = "".join(f"{number}. [ ] {name}\n" for number, name in enumerate(names))
        return {(item.key, item.title) for item in read(file, text)}

    assert keyed(old) <= keyed(data.draw(st.permutations(old + new)))


@settings(deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(["- ", "[ ]", "[x]", "[]", "\n", "\r", " ", "\t", "```", "<!--", "-->", "# ", "é"])))
def test_any_text_is_refused_or_gives_items_that_wait_only_on_later_ones(file, pieces):
    try:
        items = read(file, "".join(pieces))
    except UsageError:
        return
    keys = [item.key for item in items]
    assert all(item.title and set(item.after) <= set(keys[at + 1 :]) for at, item in enumerate(items))
    ticked = [tick(file, key) for key in keys]
    assert [(item.key, item.done) for item in read_checklist(file)] == list(zip(keys, ticked, strict=True))


def test_colour_codes_hide_no_item(tmp_path):
    path = tmp_path / "TODO.md"
    path.write_text("\x1b[32m- [ ] Fix the total\x1b[0m\n- [ ] Ship it\n")
    assert [item.title for item in read_checklist(path)] == ["Fix the total", "Ship it"]
