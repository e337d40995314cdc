import pytest

from orcui.replies import ReportLine, asks, promises_delegation, reports


@pytest.mark.parametrize(
    "text",
    [
        "[DONE] t12: fixed the form",
        "All green.\n\n[DONE] t12: fixed the form",
        "● [DONE] t12: fixed\n  the form",
        "**[DONE] t12:** fixed the form",
        "**[DONE] t12: fixed the form**",
        "`[DONE] t12: fixed the form`",
        "- [done] T12 - fixed the form\r\n",
    ],
)
def test_a_report_is_read_however_it_is_dressed(text):
    assert reports(text) == [ReportLine("done", "t12", "fixed the form")]


def test_several_reports_keep_their_order():
    assert reports("[DONE] t1: parser\n[BLOCKED] t2: no key\n[DONE] t3") == [
        ReportLine("done", "t1", "parser"),
        ReportLine("block", "t2", "no key"),
        ReportLine("done", "t3", ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "I will write [DONE] t12: summary when I finish.",
        "When I finish I will reply with\n[DONE] t12: summary",
        "The format is:\n\n[DONE] t12: summary",
        "`[DONE] t12` is what I will send.",
        "[DONE] t12: <summary>",
        "[DONE] t12: …",
        "```\n[DONE] t12: fixed\n```",
        "> [DONE] t12: fixed",
        '"[DONE] t12: fixed"',
        "[DONE] t12x: fixed",
        "[DONE] fixed",
    ],
)
def test_a_report_that_is_quoted_promised_or_malformed_is_none(text):
    assert reports(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Which database should I use?", True),
        ("Which one?\n\n1. Postgres\n2. SQLite", True),
        ("Should I drop the column? Let me know.", True),
        ("Please confirm the schema.", True),
        ("Why did it fail? The port was taken. Fixed.", False),
        ("Done.\n```\nContinue?\n```", False),
        ("", False),
    ],
)
def test_a_reply_asks_when_it_ends_on_a_question(text, expected):
    assert asks(text) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Assigning the login page to perm-frontend.", True),
        ("I'm planning.", True),
        ("I'll have perm-backend take t4.", True),
        ("Let me break this down into tasks.", True),
        ("I am not assigning anything.", False),
        ("> Assign work, or say that you are planning.\n\nok", False),
        ("The team is idle.", False),
    ],
)
def test_a_promise_to_delegate_is_the_pms_own_word(text, expected):
    assert promises_delegation(text) is expected
