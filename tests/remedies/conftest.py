import pytest

from orcui.host.paths import locate, private
from tests.remedies.printed import Prompt


@pytest.fixture
def prompt(inside, monkeypatch, capsys):
    private(locate(None).database.parent)
    return Prompt(monkeypatch, capsys)
