import pytest


@pytest.fixture
def project(inside):
    (inside.project / "orcui.toml").touch()
    return inside.project
