import os

import pytest
from pytest_textual_snapshot import SVGImageExtension

from tests.support.crew import Crew
from tests.support.gitea import GiteaHub, GiteaServer
from tests.support.sandbox import REPO, Sandbox
from tests.support.trees import Trees

SVGImageExtension.dirname = classmethod(lambda cls, *, test_location: str(REPO / "snapshots" / test_location.basename))


@pytest.fixture
def sandbox():
    box = Sandbox()
    yield box
    box.close()


@pytest.fixture
def crew(sandbox):
    team = Crew(sandbox)
    yield team
    if team.engine:
        team.stop(kill=True)
    assert not team.faults()


@pytest.fixture
def inside(sandbox, monkeypatch, pytestconfig):
    """The sandbox, with this process moved into it, for tests that call orcui's code directly."""
    for key in list(os.environ):
        if not key.startswith("PYTEST_"):
            monkeypatch.delenv(key)
    for key, value in sandbox.env.items():
        monkeypatch.setenv(key, value)
    # Or the checks of each test would compile pytest and the standard library anew.
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(pytestconfig.rootpath / ".pytest_cache" / "bytecode"))
    monkeypatch.chdir(sandbox.project)
    return sandbox


@pytest.fixture(scope="session")
def gitea():
    with GiteaServer() as server:
        yield server


@pytest.fixture(params=["gitea", "github"])
def hub(request, sandbox):
    """For tests marked `real`. Ask for it before `inside`, which copies the environment."""
    from tests.support.github import GitHubHub  # its validator is slow to load

    made = GitHubHub(sandbox) if request.param == "github" else GiteaHub(sandbox, request.getfixturevalue("gitea"))
    yield made
    made.close()


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    return Trees(tmp_path_factory.mktemp("trees"))


@pytest.fixture(autouse=True)
def _real_tests_see_only_loopback(request):
    if request.node.get_closest_marker("real"):
        assert os.environ.get("ORCUI_TEST_OFFLINE") == "1", "run real tests through .ci/offline"
        with open("/proc/net/route") as routes:
            assert len(routes.readlines()) <= 1, "this network namespace has a route out"
