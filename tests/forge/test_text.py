import pytest

from orcui.forge.text import without_comments


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("a<!-- one\ntwo -->b", "ab"),
        ("a\n<!-- never closed\nb", "a\n"),
        ("An open <!-- in a sentence\nis shown", None),
        ("- a\n  ~~~html\n  <!-- code -->\n  ~~~\n```\n<!-- more -->\n```", None),
    ],
)
def test_only_what_the_page_hides_is_left_out(written, seen):
    assert without_comments(written) == (seen or written)
