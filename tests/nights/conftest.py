import pytest

from tests.nights.night import Night
from tests.support.sandbox import Sandbox


@pytest.fixture
def night():
    each = Night(Sandbox())
    yield each
    each.end()


@pytest.fixture(scope="module")
def shared_night():
    """One engine for the tests of a file, each of which leaves nothing that waits for the human."""
    each = Night(Sandbox())
    yield each
    each.end()
