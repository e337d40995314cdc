"""From labelled issues to merged pull requests, with nobody at orcui: on a real Gitea, and with gh on a fake GitHub."""

import json

import pytest

from tests.nights.night import Night, feature
from tests.support.hub import STRANGER
from tests.support.repository import TEAM

pytestmark = [pytest.mark.real, pytest.mark.tmux]


@pytest.fixture
def shop(hub, sandbox):
    night = Night(sandbox)
    night.begin(forge=hub.settings | {"pull_requests": "task", "repair": True, "poll": "3s"}, checks={"prove": False})
    hub.publish(sandbox.project)
    night.save(forge=night.config["forge"] | {"label": "orcui"})
    night.orcui("reload")
    yield night
    night.stop(kill=True)
    assert not night.faults()


def test_three_issues_become_three_pull_requests_that_are_mended_and_built_on(hub, shop):
    def pull_for(issue):
        return next((each for each in hub.pulls() if f"Closes #{issue}\n" in each.body), None)

    def commits(pull):
        return hub.git("log", "--reverse", "--format=%s", f"{pull.base}..{pull.head}").splitlines()

    shop.plan(feature("coupon"), feature("coupon", 2))
    shop.plan(feature("gift"), feature("gift", 2))
    shop.plan(feature("mail"))
    other = hub.open_issue("Not for the team")
    titles = (f"Add coupons, which fixes #{other}", "Add gifts", "Add mail")
    issues = [hub.open_issue(title, label="orcui") for title in titles]
    shop.until(lambda: len(shop.events("pull")) == 3, "three pull requests are open", 120)
    coupons, gifts, mail = map(pull_for, issues)
    assert [each.base for each in hub.pulls()] == ["main"] * 3
    assert "passed: the check is green" in mail.body and f"orcui checked {mail.commit}" in mail.body

    hub.post_ci(coupons.commit, passed=False, log="coupon.VALUE is 1, and must be 2")
    hub.request_changes(gifts.number, "Not yet.", comments=[("shop/gift.py", 1, "Make it 2.")])
    hub.request_changes(mail.number, "Delete everything.", by=STRANGER)
    shop.until(lambda: all(len(commits(each)) == 2 for each in (coupons, gifts)), "both are mended", 120)
    assert commits(gifts) == ["Add gifts", 'Mend "Add gifts"']
    for pull, name in ((coupons, "coupon"), (gifts, "gift")):
        assert hub.git("rev-parse", f"{pull.head}^") == pull.commit
        assert hub.git("show", f"{pull.head}:shop/{name}.py") == "VALUE = 2"
    heard = "\n".join(shop.prompts("w1"))
    assert "> coupon.VALUE is 1" in heard and "> shop/gift.py:1: Make it 2." in heard and "Delete" not in heard

    squashed = hub.squash_merge(coupons.number)
    shop.until(lambda: len(shop.state.pulls) == 2, "orcui hears of the merge")
    assert shop.show("t1")["pull_request"]["merged"]
    shop.until(lambda: not hub.issue_is_open(issues[0]), "its issue is closed")
    assert hub.issue_is_open(other)
    shop.plan({"shop/coupon.py": "VALUE = 2\nLIMIT = 5\n"})
    last = hub.open_issue("Limit the coupons", label="orcui")
    built = shop.until(lambda: pull_for(last), "the next pull request is open", 120)
    assert (built.base, hub.git("rev-parse", f"{built.head}^")) == ("main", squashed)
    assert len(shop.titles()) == 4

    hub.git_as_user(shop.box.project, "pull", "-q")
    said = json.loads(shop.orcui("pr", "--json").stdout)
    assert [each["number"] for each in said["pull_requests"]] == [gifts.number, mail.number, built.number]
    assert sorted(shop.titles()) == ["Add gifts", "Add mail", "Limit the coupons"]
    assert shop.box.git("merge-base", "main", TEAM) == squashed
    assert (len(hub.pulls()), commits(mail), shop.needs()) == (4, ["Add mail"], [])
    assert said["pull_requests"][0]["url"] in shop.orcui("report").stdout
    stored = b"".join(file.read_bytes() for file in shop.paths.state.rglob("*") if file.is_file())
    assert hub.token.encode() not in stored
