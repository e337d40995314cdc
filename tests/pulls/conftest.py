from functools import partial

import pytest

from tests.support.shipping import Shipping


@pytest.fixture
def shipping(inside, monkeypatch):
    return partial(Shipping, inside, monkeypatch)
