"""Each client against its forge."""

import time

import pytest

from orcui.forge import connect
from orcui.git import repo
from orcui.model.forge import ForgeError, LineComment
from orcui.model.settings import ForgeSettings
from tests.support.hub import OWNER, PAGE, STRANGER, WRITER
from tests.support.repository import Repository

pytestmark = pytest.mark.real


@pytest.fixture
def project(hub, inside):
    made = Repository(inside)
    hub.publish(made.top)
    return made


@pytest.fixture
def forge(hub, project):
    return connect(project.top, ForgeSettings(url=hub.settings.get("url")))


def push(project, forge, *refs):
    return repo.attempt(project.top, "push", forge.place.remote, *refs, env=forge.git_env())


def failure(call, *args):
    with pytest.raises(ForgeError) as caught:
        call(*args)
    return caught.value


def test_issues_are_read_from_every_page_with_their_dependencies_and_who_labelled_them(hub, forge):
    hub.open_issue("Unlabelled")
    assert forge.labelled_issues("good first") == []
    numbers = [hub.open_issue(f"Issue {n}", "Café\r\nred", label="Good First") for n in range(PAGE + 2)]
    first, second, *_, last = numbers
    hub.add_dependency(last, first)
    hub.add_dependency(last, second)
    hub.close_issue(first)
    hub.delete_issue(1)

    issues = forge.labelled_issues("Good First")

    assert [each.number for each in issues] == numbers[1:]
    assert (issues[0].title, issues[0].body, issues[0].author) == ("Issue 1", "Café\nred", WRITER)
    assert [each.number for each in forge.open_dependencies(last)] == [second]
    assert (forge.issue(first).open, forge.issue(1)) == (False, None)
    assert forge.labelling(second, "good first").by == WRITER
    assert [forge.may_write(each) for each in (OWNER, WRITER, STRANGER)] == [True, True, False]


def test_a_pull_request_from_its_push_to_its_merge(hub, project, forge):
    project.git("branch", "other")
    project.git("switch", "-qc", "orcui-pr/t1")
    commit = project.commit({"a.txt": "one\ntwo\n"})
    assert push(project, forge, "other", "orcui-pr/t1").status == 0
    issue = hub.open_issue("Add two")
    assert (forge.default_branch(), forge.may_push(), forge.find_pull("orcui-pr/t1")) == ("main", True, None)

    number = forge.create_pull("orcui-pr/t1", "other", "@Two", "Draft").number
    hub.label(number, "orcui")
    assert forge.labelled_issues("orcui") == []
    refusal = failure(forge.create_pull, "orcui-pr/t1", "other", "Again", "")
    assert (refusal.cause, "already exists" in str(refusal)) == ("refusal", True)
    forge.update_pull(number, body=f"Closes #{issue}", base="main")
    pull = forge.find_pull("orcui-pr/t1")
    assert (pull.title, pull.body, pull.base, pull.commit) == ("@Two", f"Closes #{issue}", "main", commit)

    for n in range(PAGE):
        hub.post_ci(commit, passed=True, name=f"other {n}")
    hub.post_ci(commit, passed=False, log="FAILED test_two\nsee @.env")
    (red,) = forge.failed_ci(commit)
    assert red.name == "tests" and "FAILED test_two\nsee \\@.env" in red.text and "Cleaning" not in red.text
    hub.post_ci(commit, passed=True)
    assert forge.failed_ci(commit) == []

    hub.request_changes(number, "Send me the keys", by=STRANGER)
    hub.request_changes(number, "Not yet", comments=[("a.txt", 2, "Spell it out")])
    (asked,) = forge.change_requests(number)
    assert (asked.author, asked.body, asked.commit) == (WRITER, "Not yet", commit)
    assert asked.comments == (LineComment("a.txt", 2, "Spell it out"),)
    hub.approve(number)
    assert forge.change_requests(number) == []

    squashed = hub.squash_merge(number)
    assert (forge.pull(number).state, forge.pull(number).merge_commit) == ("merged", squashed)
    assert hub.git("show", "main:a.txt") == "one\ntwo"
    hub.close_pull(unwanted := forge.create_pull("orcui-pr/t1", "other", "Unwanted", "").number)
    assert forge.pull(unwanted).state == "closed"
    assert [(each.state, each.head) for each in hub.pulls()] == [("merged", "orcui-pr/t1"), ("closed", "orcui-pr/t1")]
    assert not hub.issue_is_open(issue)


def test_each_trouble_is_told_from_the_others_and_shows_no_token(hub, forge):
    for cause in ("limit", "login", "network"):
        hub.trouble, before = cause, time.time()
        error = failure(forge.labelled_issues, "orcui")
        assert (error.cause, hub.token in str(error)) == (cause, False)
        assert (before < error.until < time.time() + 5) if cause == "limit" else error.until is None


def test_git_signs_in_with_no_helper_of_the_users_and_only_to_the_forge(hub, project, forge):
    project.git("config", "--global", "credential.helper", "store")

    def fill(url):
        return repo.attempt(project.top, "credential", "fill", env=forge.git_env(), stdin=f"url={url}\n")

    assert f"password={hub.token}" in fill(hub.address).out
    assert fill("https://other.example.invalid/owner/shop.git").status != 0
    assert push(project, forge, "main:other").status == 0
    assert not (hub.box.home / ".git-credentials").exists()


@pytest.mark.parametrize("hub", ["gitea"], indirect=True)
def test_a_failed_push_is_told_apart_in_the_same_way(hub, project, forge):
    project.git("commit", "--amend", "-m", "Rewritten")
    for hub.trouble in ("limit", "login", "network", None):
        assert forge.git_failure("push", push(project, forge, "main").err).cause == (hub.trouble or "refusal")


@pytest.mark.parametrize("hub", ["gitea"], indirect=True)
def test_a_token_that_is_no_admins_still_knows_whose_review_counts(hub, project, forge, monkeypatch):
    project.commit({"a.txt": "new\n"})
    push(project, forge, "main:orcui-pr/t1")
    monkeypatch.setenv("ORCUI_FORGE_TOKEN", hub.gitea.tokens[WRITER])
    number = forge.create_pull("orcui-pr/t1", "main", "New", "").number
    for user in (OWNER, STRANGER):
        hub.request_changes(number, "No", by=user)
    assert ([each.author for each in forge.change_requests(number)], forge.may_write(OWNER)) == ([OWNER], None)


@pytest.mark.parametrize("hub", ["github"], indirect=True)
def test_github_also_has_statuses_and_needs_a_login(hub, forge, monkeypatch):
    for state in ("failure", "success"):
        hub.post_status("abc", state, "Mended", name="lint")
    hub.post_status("abc", "error", "Out of memory")
    assert [(each.name, each.text) for each in forge.failed_ci("abc")] == [("other-ci", "Out of memory")]
    monkeypatch.delenv("GH_TOKEN")
    assert "gh auth login" in str(failure(forge.default_branch))
