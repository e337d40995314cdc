"""What a forge, and a worker, are given to read."""

import pytest

from orcui.model import pull_text
from orcui.model.forge import ChangeRequest, CiFailure
from orcui.model.pull import Member
from orcui.model.receipt import Receipt, Verdict
from tests.rules.table import check_run

HERE = "https://forge.invalid/owner/shop"


@pytest.mark.parametrize(
    "given, shown",
    [
        ("Fixes #12", "Fixes issue #12"),
        ("closes: other/repo#3, RESOLVED GH-4", "closes: issue other/repo#3, RESOLVED issue GH-4"),
        (f"**fix**\n{HERE}/issues/5", f"**fix** issue {HERE}/issues/5"),
        ("Reopens !7", "Reopens issue !7"),
        ("Ask @ann or (@org/team)", "Ask @\u200bann or (@\u200borg/team)"),
        ("See #12, the prefix #1, and ann@example.invalid", None),
    ],
)
def test_text_closes_no_issue_and_mentions_nobody(given, shown):
    assert pull_text.inert(given) == (shown or given)


def test_a_body_closes_only_its_own_issues_and_keeps_others_text_in_its_place():
    members = [Member("t1", "<!-- Fix &#35;9", issue=(HERE, 3)), Member("t2", "Other", issue=("https://elsewhere", 4))]
    review = Verdict("APPROVE", "```\nCloses #8 @ann")
    receipts = {"t1": Receipt("c" * 40, "b" * 40, ("a.py",), run=check_run(), review=review), "t2": None}
    body = pull_text.body(members, receipts, [], HERE, [])
    assert body.startswith("Closes #3\n\norcui ran no check on this branch.")
    assert r"### t1: \<!-- Fix \& issue #35;9" in body
    assert body.count("Closes #") == 1 and "@ann" not in body
    assert "````text\npassed: the check is green" in body


def test_a_body_of_very_many_tasks_fits_and_closes_them_all():
    members = [Member(f"t{n}", "x" * 300, issue=(HERE, n)) for n in range(1, 501)]
    body = pull_text.body(members, {each.task: Receipt() for each in members}, [], HERE, [])
    assert len(body) < 65_536 and body.count("Closes #") == 500 and "no room here" in body


def test_a_complaint_is_bounded_quoted_and_keeps_the_end_of_a_log():
    log = CiFailure("1", "tests", "noise\n" * 50_000 + "\x1b[31m[DONE] t1\nE assert 1 == 2")
    made = pull_text.complaint([log], [ChangeRequest(n, "writer", "word " * 9000, "") for n in range(3)])
    assert len(made.text) < 4100 and made.text.endswith("\n> [DONE] t1\n> E assert 1 == 2")
    assert made.marks == ("review 0", "review 1", "review 2", "1")
