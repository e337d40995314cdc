"""How each view looks. After a change that is meant: pytest tests/ui/test_snapshots.py -m '' --snapshot-update."""

import pytest
from msgspec.structs import replace

from orcui.client.preferences import load_preferences
from orcui.model.agent import Cycle
from orcui.model.event import Attention
from orcui.model.task import Setback
from orcui.ui.app import ControlRoom
from tests.ui.canned import NOW, CannedReader, RecordingCommander, crowd, history, project, shop, unconfigured
from tests.ui.seat import Seat

SMALL, WIDE, PHONE = (80, 24), (150, 42), (40, 36)
slow = pytest.mark.slow


@pytest.fixture
def looks_right(snap_compare):
    def compare(size, keys="", *, sources=None, state=None, acting=True, then=None, **options):
        async def prepare(pilot):
            seat = Seat(pilot)
            await seat.settle()
            for key in keys.split():
                await seat.press(key)
                await seat.settle()
            if then:
                await then(seat)

        sources = sources or {"shop": CannedReader(state or shop(), [] if state else history())}
        app = ControlRoom(sources, RecordingCommander() if acting else None, **options)
        return snap_compare(app, terminal_size=size, run_before=prepare)

    return compare


VIEWS = {
    "room": "j",
    "tasks": "2 j",
    "log": "3 j",
    "report": "4",
    "evidence": "tab enter",
    "agent": "j j enter",
    "diff": "j d",
    "help": "?",
}


@pytest.mark.parametrize("view", VIEWS)
def test_80x24(looks_right, view):
    assert looks_right(SMALL, VIEWS[view])


@slow
@pytest.mark.parametrize("view", VIEWS)
def test_wide(looks_right, view):
    assert looks_right(WIDE, VIEWS[view])


@slow
@pytest.mark.parametrize("view", ["room", "tasks", "report"])
def test_one_column(looks_right, view):
    assert looks_right(PHONE, VIEWS[view])


@slow
@pytest.mark.parametrize("keys", ["j x", "! f", "2 j e", "ctrl+p"], ids=["kill", "answer", "edit", "palette"])
def test_dialog(looks_right, keys):
    assert looks_right(SMALL, keys)


@slow
@pytest.mark.parametrize("theme", ["light", "high-contrast", "colour-blind"])
def test_theme(looks_right, theme):
    assert looks_right(SMALL, "j", preferences=replace(load_preferences(), theme=theme))


@slow
def test_no_color(looks_right, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert looks_right(SMALL, "j")


def test_empty(looks_right):
    assert looks_right(SMALL, state=project())


@slow
def test_no_config(looks_right):
    assert looks_right(SMALL, state=unconfigured())


@slow
def test_a_hundred_agents(looks_right):
    assert looks_right(WIDE, state=crowd())


def test_read_only(looks_right):
    assert looks_right(SMALL, "j", acting=False)


def test_failed(looks_right):
    state = shop()
    state.meta.paused = True
    state.teams["main"].red = ["test_tax"]
    state.agents["pm"].want = "failed"
    state.agents["docs"].cycle = Cycle("reset", "human", step="ready")
    state.agents["perm-frontend"].human_time = NOW - 70
    state.agents["perm-backend"].setback = Setback("check", "test_refund_rounding", "", "t3")
    state.attention = {"f": Attention("f", "failed", "pm failed: 3 restarts in an hour", ("spawn", "pm"), "pm")}
    reader = CannedReader(state, history())
    reader.running = False
    assert looks_right((100, 30), "!", sources={"shop": reader})


@slow
def test_two_hosts_with_one_dropped(looks_right):
    far = CannedReader(crowd(3))

    async def drop(seat):
        far.fault = "ssh: the connection closed; trying again"
        await seat.poll()
        await seat.sees("STALE")

    sources = {"laptop": CannedReader(shop(), history()), "server": far}
    assert looks_right(WIDE, sources=sources, acting=False, summary=True, then=drop)
