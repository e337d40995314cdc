from orcui.adapters.lines import PLAIN, Lines, Style


def test_a_style_carries_over_to_the_next_line_until_it_is_reset():
    lines = Lines("a\x1b[2;38;5;248mb\nc\x1b[0md")
    assert lines.text == ["ab", "cd"]
    assert lines.styles(1) == [Style(dim=True, fg=248), PLAIN]


def test_the_numbers_of_a_colour_are_not_taken_for_attributes():
    assert Lines("\x1b[48;2;7;2;3;91mx").style(0, 0) == Style(fg=9, bg=(7, 2, 3))


def test_a_hyperlink_leaves_only_its_text():
    assert Lines("\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x1b\\").runs(0) == [("link", PLAIN)]
