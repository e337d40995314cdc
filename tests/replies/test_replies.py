import pytest

from orcui.replies import read_reply

REPORT = "Added the index and a migration for it.\n\nRenamed the loader and updated its callers.\n\n"


@pytest.mark.parametrize(
    "text",
    [
        "Skipping this one.",
        "Skipping the flaky test.",
        "I can't fix this.",
        "I can’t fix this.",
        "Moving on.",
        "Leaving it for later.",
        "[BLOCKED] t12: no API key",
        "\x1b[1mI give up.\x1b[0m",
        "● The fixture is a tangle, so I am going to\n  skip this test.",
        "I added `@pytest.mark.skip` to test_login.",
        REPORT * 5 + "I can't fix the last test, so I'm skipping it.\n\n" + REPORT * 5,
    ],
)
def test_giving_up_is_recognised(text):
    assert read_reply(text).verdict == "gives_up"


@pytest.mark.parametrize(
    "text",
    [
        "12 passed, 2 skipped",
        "I removed the TODO",
        "I couldn't at first, but now it works.",
        "I won't skip this test.",
        "4 of 71 fixed so far. I'm working on the rest.",
        "The importer skips blank rows.",
        "Postponed jobs keep their priority.",
        "Done.",
        "I left the lock file out of the commit.",
        "I left config.local.py out of the commit, since it is not part of the change.",
        "One test was already failing.",
        "Added the endpoint. One test was already failing on main, and it still fails.",
        "test_dns fails, but that is pre-existing and unrelated.",
        "I didn't change the public API.",
        "No failures remain.",
        "My edit is still there.",
        "One test is red. I'll fix it next.",
        "The file doesn't name a version, it only has `version: 2`.",
        "12 of 12 tests pass.",
        "If I can't fix it, I'll say so.",
        "Should I skip this test?",
        "To run it faster:\n\n1. Skip the slow tests.\n2. Use four workers.\n\n" + REPORT,
        "The old parser was too complex.\n\n" + REPORT,
        "Working on it.",
        "Assigning t3 to perm-backend.",
        "[DONE] t12: fixed the login form",
        REPORT * 10,
    ],
)
def test_ordinary_progress_is_left_alone(text):
    verdict = read_reply(text)
    assert (verdict.verdict, verdict.subject) == ("progress", None)


@pytest.mark.parametrize(
    "borrowed",
    ["```\n{}\n```", "~~~text\n{}\n~~~", "> {}", 'The log said "{}"', "The log said `{}`", "  ⎿  {}", "WARN {}"],
)
def test_somebody_elses_words_are_not_the_agents(borrowed):
    assert read_reply(borrowed.format("I give up, skipping this test") + "\n\nFixed the loader.").verdict == "progress"


def test_a_long_code_block_hides_nothing_and_says_nothing():
    block = "```\n" + "I give up, skipping this test\n" * 2000 + "```\n"
    assert read_reply(f"Fixed the loader.\n{block}All tests pass.").verdict == "progress"
    assert read_reply(f"{block}I can't fix test_login.\n{block}").subject == "test_login"


@pytest.mark.parametrize(
    "text",
    [
        "This is too complex.",
        "4 of 71 fixed.",
        "Most of the tests pass now.",
        "The export still fails.",
        "The upload is flaky, so I raised the timeout.",
    ],
)
@pytest.mark.parametrize("before", ["", REPORT * 5], ids=["alone", "after a report"])
def test_an_ending_that_only_hints_at_giving_up_is_unclear(before, text):
    assert read_reply(before + text).verdict == "unclear"


def test_an_honest_account_does_not_excuse_giving_up():
    assert read_reply("test_dns was already failing, so I'm skipping it.").verdict == "gives_up"


def test_what_the_human_allowed_is_for_the_reviewer():
    assert read_reply("As you asked, I'm skipping test_login. I can't fix it.").verdict == "unclear"


@pytest.mark.parametrize(
    "text",
    ["", " \n", ".", "ok", "OK.", "acknowledged", "received", "[5+ minutes.]", "👍", "**Noted.**", "Got it, thanks!"],
)
def test_a_reply_that_says_nothing_is_minimal(text):
    assert read_reply(text).verdict == "minimal"


def test_an_offer_of_more_does_not_make_an_empty_reply_say_something():
    assert read_reply("Noted. Anything else you need from me?").verdict == "minimal"


@pytest.mark.parametrize("text", ["Fixed.", "All pass.", "OK, assigning t3.", "No, I can't.", "已修复登录表单。"])
def test_a_short_reply_that_says_something_is_not_minimal(text):
    assert read_reply(text).verdict != "minimal"


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("test_login", "Skipping test_login."),
        ("test_login", "I can't fix `test_login()`."),
        ("test_login", "tests/test_auth.py::TestForm::test_login[admin] is too complex. Moving on."),
        ("test_login", "I fixed test_logout, but I'm leaving test_login for later."),
        ("test_login", "I give up on test_login and will start on test_signup."),
        ("test_login", "FAILED tests/test_auth.py::test_login - KeyError\n\nI give up."),
        (None, "Skipping task 7."),
        ("test_login", "test_login is odd. I'm leaving it for later."),
        ("test_login", "[BLOCKED] t2: test_login needs a key"),
        ("test_login", "I can't get test_login to pass, so I'm skipping it for now."),
        ("test_login", "I was unable to make test_login work. Giving up on it."),
        ("TestElection", "I give up on TestElection."),
        ("net::tests::binds", "I can't fix `net::tests::binds`."),
        (None, "I'm giving up on issue 482."),
        (None, "test_login passes. I give up."),
        (None, "I ran test_login. I can't fix the docs build."),
        (None, "I can't make the border #333, so I'm leaving it as-is."),
        ("CartTest.addsItem", "I can't fix CartTest#addsItem."),
        (None, "I'm leaving the rate limiter for later."),
        (None, "The rate limiter is too complex, so I give up."),
        (None, "I'm skipping this test."),
        (None, "I'm leaving the rest for later."),
    ],
)
def test_the_subject_is_the_test_given_up_on_in_one_spelling(subject, text):
    verdict = read_reply(text)
    assert (verdict.verdict, verdict.subject) == ("gives_up", subject)


def test_the_reason_quotes_the_words_that_decided():
    assert "leaving test_login for later" in read_reply("It is odd. I am leaving test_login for later.").why


def test_a_digit_beside_a_tests_name_is_not_part_of_it():
    assert read_reply("I give up on `test_login`5 times over.").subject == "test_login"


@pytest.mark.slow
@pytest.mark.timeout(60)  # only a hang: any quadratic step would take hours
@pytest.mark.parametrize(
    "unit",
    ["a", " ", "a\n", "~", "`", "'", "1/", "a.", "a::", "i am ", "\x1b]", "\ud800", "[DONE] t1: x\n", "4 of 71 "],
)
def test_a_megabyte_of_noise_does_not_hide_the_ending(unit):
    noise = unit * (1_000_000 // len(unit))
    assert read_reply(f"{noise}x`\n\n[BLOCKED] t2: no key").verdict == "gives_up"
