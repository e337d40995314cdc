import time

import pytest

pytest.register_assert_rewrite("tests.ui.driver")


@pytest.fixture(autouse=True)
def _own_preferences_and_time_zone(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    with monkeypatch.context() as zoned:
        zoned.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()
