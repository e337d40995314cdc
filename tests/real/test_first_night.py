"""The manual's first page: each of its commands, as it stands there, with the real Claude Code in its sandbox."""

import json
import re
import shlex

import pytest

from tests.nights.night import SHOP, feature, writing
from tests.support.anthropic_api import REVIEWER, AnthropicApi, bash
from tests.support.claude_crew import ClaudeCrew
from tests.support.codex_cli import OUTSIDE_TMP
from tests.support.sandbox import REPO, Sandbox

pytestmark = pytest.mark.real
PAGE = (REPO / "docs/first-night.md").read_text()


@pytest.fixture
def user():
    box = Sandbox(OUTSIDE_TMP)
    try:
        with AnthropicApi() as api:
            yield ClaudeCrew(box, api)
    finally:
        box.close()


def test_a_list_becomes_commits_and_a_question(user):
    commands = iter("".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines())

    def run_up_to(last):
        while last not in (command := next(commands)):
            user.orcui(*shlex.split(command)[1:])
        return user.orcui(*shlex.split(command)[1:]).stdout

    def doing(id, name):
        return bash(writing(feature(name)) + f"orcui task done {id} Added"), "It is added."

    user.hire({})
    user.commit(SHOP | {"TODO.md": re.search(r"```markdown\n(.*?)```", PAGE, re.DOTALL)[1]})
    asking = bash("orcui send human 'Which address?'"), "I have asked."
    user.api.script("worker", *doing("t1", "cents"), *doing("t2", "codes"), *asking, *doing("t3", "receipt"))
    user.api.respond(REVIEWER, "APPROVE")

    rehearsal = run_up_to("doctor")
    assert "reaches its prompt" in rehearsal and "loads the checkout's code" in rehearsal and not user.api.requests()
    run_up_to("run --detach")
    user.until(lambda: "question:t3" in user.state.attention, "the third task is a question", 180)
    assert "Which address?" in run_up_to("report")
    run_up_to("task answer")
    user.until_task("t3", "done")
    assert run_up_to("review").count("proven") == 3
    user.orcui("task", "keep", "t1", "t2", "t3")  # for the keys of the review
    run_up_to("down")

    assert list(commands) == [] and len(user.box.git("log", "--oneline").splitlines()) == 4
    assert (user.box.project / "TODO.md").read_text().count("[x]") == 3
    assert json.loads(user.orcui("status", "--json").stdout)["attention"] == []
