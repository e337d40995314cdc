"""The calls to tmux, against a private server."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from orcui.host.tmux import Tmux, TmuxError, connection
from tests.support.sandbox import until

pytestmark = pytest.mark.tmux


@pytest.fixture
def tmux(inside):
    return Tmux(str(inside.socket))


def windows(box, form):
    return box.tmux("list-windows", "-a", "-F", form).splitlines()


@pytest.mark.parametrize("conf", ["", "set -g window-size manual", "set -g default-size 50x10"])
def test_every_new_window_is_160_by_48(inside, tmux, conf):
    (inside.home / ".tmux.conf").write_text(conf + "\n")
    for name in ("w1", "w2"):
        tmux.open_window("shop", name, name)
    assert [pane.size for pane in tmux.panes()] == ["160x48", "160x48"]
    assert [inside.tmux("show", "-w", "-t", pane.id, "window-size") for pane in tmux.panes()] == ["", ""]


@pytest.mark.parametrize("first_call", [None, "panes", "places"])
@pytest.mark.parametrize("noise", ["no-such-command", "display hello", "display -p '%7'", "set -g no-such-option 1"])
def test_what_the_users_config_prints_is_not_taken_for_a_pane(inside, tmux, noise, first_call):
    (inside.home / ".tmux.conf").write_text(f"{noise}\n" if first_call else f"set -g window-size manual\n{noise}\n")
    if first_call:
        inside.tmux("new-session", "-d", "-s", "mine", "sleep 600")
        assert len(getattr(tmux, first_call)()) == 1
    pane = tmux.open_window("shop", "w1", "tag")
    assert f"w1 {pane.id} tag" in windows(inside, "#W #D #{@orcui}")


def test_a_session_is_found_by_its_whole_name(inside, tmux):
    inside.tmux("new-session", "-d", "-s", "shop-prod", "-n", "mine", "sleep 600")
    for name in ("w1", "w2"):
        tmux.open_window("shop", name, name)
    assert windows(inside, "#S #W") == ["shop w1", "shop w2", "shop-prod mine"]


def test_a_windows_name_stays_text_with_no_locale(inside, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    tmux, name = Tmux(str(inside.socket)), "café #(touch ran) #S;"
    tmux.open_window("shop", name, "tag")
    assert [place.window for place in tmux.places()] == [name]
    assert not list(inside.root.rglob("ran"))


def test_a_window_is_made_though_an_empty_server_leaves_as_it_is_called(tmux, monkeypatch):
    real, leaves = connection.Connection.call, [TmuxError("tmux: server exited unexpectedly")]

    def call(self, *args, script="", **options):
        if "new-session" in script and leaves:
            raise leaves.pop()
        return real(self, *args, script=script, **options)

    monkeypatch.setattr(connection.Connection, "call", call)
    pane = tmux.open_window("shop", "w1", "tag")
    assert not leaves
    assert [each.id for each in tmux.panes()] == [pane.id]


def test_a_frozen_server_is_an_error_and_never_an_empty_list(inside, tmux, monkeypatch):
    pane = tmux.open_window("shop", "w1", "tag")
    server = psutil.Process(int(inside.tmux("display", "-p", "#{pid}")))
    server.send_signal(signal.SIGSTOP)
    until(lambda: server.status() == psutil.STATUS_STOPPED)
    monkeypatch.setattr(connection, "TIMEOUT_S", 0.2)
    for call in (tmux.panes, tmux.places, lambda: tmux.last_run(pane), lambda: tmux.open_window("shop", "w2", "w2")):
        with pytest.raises(TmuxError, match="did not answer"):
            call()


def loads_libtmux(box, *args, **options):
    done = box.run(sys.executable, "-X", "importtime", "-P", *args, **options)
    assert "orcui" in done.stderr
    return "libtmux" in done.stderr


def test_status_send_and_the_hook_do_not_load_libtmux_with_an_engine_or_without(crew):
    crew.stand_in("w1")
    crew.start()
    agent = psutil.Process(crew.agent("w1").process.pid).environ()
    for word in ("apples", "pears"):
        assert not loads_libtmux(crew.box, "-m", "orcui", "status")
        assert not loads_libtmux(crew.box, "-m", "orcui", "send", "w1", f"Count the {word}")
        assert not loads_libtmux(crew.box, "-m", "orcui", "hook", "context", env=agent, stdin="{}")
        crew.until(lambda word=word: any(word in text for text in crew.prompts("w1")), "the message arrives")
        if crew.engine.poll() is None:
            crew.until_state("w1", "idle")
            crew.stop()


def test_the_room_and_its_engine_load_without_libtmux_until_the_engine_calls_tmux(inside, tmux):
    pane = tmux.open_window("shop", "w1", "tag")
    room = "import orcui.ui.app, orcui.engine.supervisor; from orcui.host.tmux import Tmux"
    for quick in (True, False):
        look = f"{room}; assert Tmux({str(inside.socket)!r}, quick_start={quick}).capture([{pane.id!r}])"
        assert loads_libtmux(inside, "-c", look) != quick


def test_projects_of_one_name_get_a_session_each(inside, tmux):
    for name, project in (("w1", "a"), ("w1", "b"), ("w2", "a"), ("w2", "b")):
        tmux.open_window("shop", name, f"{project}:{name}")
    assert windows(inside, "#S #{@orcui}") == ["shop a:w1", "shop a:w2", "shop-2 b:w1", "shop-2 b:w2"]
    inside.tmux("kill-session", "-t", "=shop")
    tmux.open_window("shop", "w3", "b:w3")
    assert set(windows(inside, "#S")) == {"shop-2"}


def test_projects_that_start_at_one_moment_get_a_session_each(inside):
    inside.tmux("new-session", "-d", "-s", "mine", "sleep 600")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda key: Tmux(str(inside.socket)).open_window("shop", "w1", f"{key}:a1"), "abc"))
    assert windows(inside, "#S") == ["mine", "shop", "shop-2", "shop-3"]


def test_a_session_of_release_1_stays_with_the_project_whose_panes_it_holds(inside, tmux):
    inside.tmux("new-session", "-d", "-s", "shop", "sleep 600", ";", "set", "-p", "@orcui", "b:a1")
    tmux.open_window("shop", "w1", "a:a1")
    tmux.open_window("shop", "w2", "b:a2")
    assert windows(inside, "#S #{@orcui}") == ["shop b:a1", "shop b:a2", "shop-2 a:a1"]
