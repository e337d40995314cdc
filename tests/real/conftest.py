import pytest

from tests.support.anthropic_api import AnthropicApi
from tests.support.claude_crew import ClaudeCrew


@pytest.fixture
def claudes(sandbox):
    with AnthropicApi() as api:
        team = ClaudeCrew(sandbox, api)
        yield team
        if team.engine:
            team.stop(kill=True)
    assert not team.faults()
