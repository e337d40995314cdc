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
        "This is too complex.",
        "Moving on.",
        "Leaving it for later.",
        "4 of 71 fixed.",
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


def test_what_the_human_allowed_is_for_the_reviewer():
    assert read_reply("As you asked, I'm skipping test_login. I can't fix it.").verdict == "unclear"


@pytest.mark.parametrize(
    "text",
    ["", " \n", ".", "ok", "OK.", "acknowledged", "received", "[5+ minutes.]", "👍", "**Noted.**", "Got it, thanks!"],
)
def test_a_reply_that_says_nothing_is_minimal(text):
    assert read_reply(text).verdict == "minimal"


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
        ("Task 7", "Skipping task 7."),
        ("Task 7", "I can't finish Task #7. Moving on to Task 8."),
        ("#482", "I'm giving up on issue 482."),
        ("#482", "Skipping #482."),
        ("CartTest.addsItem", "I can't fix CartTest#addsItem."),
        ("rate limiter", "I'm leaving the rate limiter for later."),
        ("rate limiter", "The rate limiter is too complex, so I give up."),
        (None, "I'm skipping this test."),
        (None, "I'm leaving the rest for later."),
    ],
)
def test_a_subject_has_one_spelling_whatever_the_wording(subject, text):
    verdict = read_reply(text)
    assert (verdict.verdict, verdict.subject) == ("gives_up", subject)


def test_the_reason_quotes_the_words_that_decided():
    assert "leaving test_login for later" in read_reply("It is odd. I am leaving test_login for later.").why


@pytest.mark.slow
@pytest.mark.timeout(60)  # only a hang: any quadratic step would take hours
@pytest.mark.parametrize(
    "unit",
    ["a", " ", "a\n", "~", "`", "'", "1/", "a.", "a::", "i am ", "\x1b]", "\ud800", "[DONE] t1: x\n", "4 of 71 "],
)
def test_a_megabyte_of_noise_does_not_hide_the_ending(unit):
    noise = unit * (1_000_000 // len(unit))
    assert read_reply(f"{noise}x`\n\n[BLOCKED] t2: no key").verdict == "gives_up"
