"""How each view looks. After a change that is meant: pytest tests/ui/test_snapshots.py -m '' --snapshot-update."""

import pytest
from msgspec.structs import replace

from orcui.client.preferences import load_preferences
from orcui.model.event import Attention
from orcui.model.ladder import Setback
from orcui.model.lifecycle import Cycle
from orcui.model.phase import Advising
from orcui.ui.app import ControlRoom
from tests.ui.canned import NOW, CannedReader, RecordingCommander, crowd, history, project, shop, unconfigured
from tests.ui.driver import RoomDriver
from tests.ui.scenes import SCENES, parked_question, quiet, rung_4

SMALL, WIDE, PHONE = (80, 24), (170, 48), (40, 36)
SIZES = {"80x24": SMALL, "170x48": WIDE}
slow = pytest.mark.slow


def themed(theme):
    return replace(load_preferences(), theme=theme)


@pytest.fixture
def matches_snapshot(snap_compare):
    def compare(size, keys="", *, sources=None, state=None, acting=True, then=None, **options):
        async def prepare(pilot):
            room = RoomDriver(pilot)
            await room.settle()
            for key in keys.split():
                await room.press(key)
                await room.settle()
            if then:
                await then(room)

        sources = sources or {"shop": CannedReader(state or shop(), [] if state else history())}
        app = ControlRoom(sources, RecordingCommander() if acting else None, **options)
        return snap_compare(app, terminal_size=size, run_before=prepare)

    return compare


VIEWS = {
    "room": "j",
    "tasks": "2 j",
    "log": "3 j",
    "report": "4",
    "evidence": "3 j enter",
    "agent": "j j enter",
    "diff": "j d",
    "help": "?",
}


@pytest.mark.parametrize("view", VIEWS)
def test_80x24(matches_snapshot, view):
    assert matches_snapshot(SMALL, VIEWS[view])


@slow
@pytest.mark.parametrize("view", VIEWS)
def test_wide(matches_snapshot, view):
    assert matches_snapshot(WIDE, VIEWS[view])


@slow
@pytest.mark.parametrize("view", ["room", "tasks", "report"])
def test_one_column(matches_snapshot, view):
    assert matches_snapshot(PHONE, VIEWS[view])


@slow
@pytest.mark.parametrize("keys", ["j x", "! f", "2 j e", "ctrl+p"], ids=["kill", "answer", "edit", "palette"])
def test_dialog(matches_snapshot, keys):
    assert matches_snapshot(SMALL, keys)


@slow
@pytest.mark.parametrize("theme", ["high-contrast", "colour-blind"])
def test_theme(matches_snapshot, theme):
    assert matches_snapshot(SMALL, "j", preferences=themed(theme))


@slow
def test_no_color(matches_snapshot, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert matches_snapshot(SMALL, "j")


def test_empty(matches_snapshot):
    assert matches_snapshot(SMALL, state=project())


@slow
def test_no_config(matches_snapshot):
    assert matches_snapshot(SMALL, state=unconfigured())


@slow
@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("scene", SCENES)
def test_scene(matches_snapshot, scene, size, theme):
    keys = "" if scene == "strike-2" else "j"
    assert matches_snapshot(SIZES[size], keys, sources={"shop": SCENES[scene]()}, preferences=themed(theme))


@slow
@pytest.mark.parametrize(("size", "theme"), [("80x24", "dark"), ("170x48", "light")])
@pytest.mark.parametrize(("view", "keys"), [("timeline", "6 j h h h h"), ("inbox", "7")], ids=["timeline", "inbox"])
def test_night(matches_snapshot, view, keys, size, theme):
    reader = rung_4() if view == "timeline" else parked_question()
    assert matches_snapshot(SIZES[size], keys, sources={"shop": reader}, preferences=themed(theme))


@slow
def test_timeline_with_no_color(matches_snapshot, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert matches_snapshot(SMALL, "6 j j", sources={"shop": parked_question()})


@slow
def test_coming_back(matches_snapshot):
    reader = quiet()
    reader.now = reader.state.pulse.time = NOW - 8 * 3600

    async def come_back(room):
        reader.now = reader.state.pulse.time = NOW
        await room.poll()
        await room.settle()

    assert matches_snapshot((120, 40), sources={"shop": reader}, then=come_back)


def test_read_only(matches_snapshot):
    assert matches_snapshot(SMALL, "j", acting=False)


def test_failed(matches_snapshot):
    state = shop()
    state.meta.paused = True
    state.teams["main"].red = ["test_tax"]
    state.agents["pm"].lifecycle.want = "failed"
    state.agents["docs"].lifecycle.cycle = Cycle("reset", "human", step="ready")
    state.agents["perm-frontend"].observed.human_time = NOW - 70
    state.tasks["t3"].phase = Advising(
        worker="perm-backend", setback=Setback("check", "test_refund_rounding", "", "t3")
    )
    state.attention = {"f": Attention("f", "failed", "pm failed: 3 restarts in an hour", ("spawn", "pm"), "pm")}
    reader = CannedReader(state, history())
    reader.running = False
    assert matches_snapshot((100, 30), "!", sources={"shop": reader})


@slow
def test_two_hosts_with_one_dropped(matches_snapshot):
    far = CannedReader(crowd(3))

    async def drop(room):
        far.fault = "ssh: the connection closed; trying again"
        await room.poll()
        await room.sees("STALE")

    sources = {"laptop": CannedReader(shop(), history()), "server": far}
    assert matches_snapshot(WIDE, sources=sources, acting=False, summary=True, then=drop)
