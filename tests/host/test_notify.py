import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from orcui.host import notify as notifying
from orcui.host.notify import notify
from orcui.model.errors import OrcuiError
from orcui.model.settings import NotifySettings

TITLE, BODY = "-x $(touch ran)", 'a `touch ran`; "b" <i>\\n\nc'
RECORD = """printf '%s|' "$ORCUI_TITLE" "$ORCUI_BODY" "$@" > "$0.got"; /bin/cat >> "$0.got" """


@pytest.fixture
def program(inside, monkeypatch):
    """Writes a script into the only folder on the PATH, and returns the file in which it may record."""
    monkeypatch.setenv("PATH", str(inside.home))

    def write(name, script=RECORD):
        (inside.home / name).write_text(f"#!/bin/sh\n{script}\n")
        (inside.home / name).chmod(0o755)
        return inside.home / f"{name}.got"

    return write


def test_the_command_gets_the_text_in_its_environment_and_on_stdin_as_text(program, inside):
    got = program("tell")
    notify(NotifySettings(command="tell 'a b'"), TITLE, BODY + "\0\x1b[31m")
    assert got.read_text() == f"{TITLE}|{BODY}|a b|{TITLE}\n{BODY}\n"
    assert not list(inside.project.iterdir())


def test_a_body_too_long_for_an_environment_is_clipped(program):
    got = program("tell")
    notify(NotifySettings(command="tell"), "t", "x" * 500_000 + "end")
    assert got.read_text().endswith("xend\n")


def test_a_linux_desktop_gets_text_and_no_markup(program, monkeypatch):
    got = program("notify-send")
    monkeypatch.setattr(sys, "platform", "linux")
    notify(NotifySettings(), "t", "no desktop")
    monkeypatch.setenv("DISPLAY", ":99")
    notify(NotifySettings(desktop=False), "t", "turned off")
    assert not got.exists()
    notify(NotifySettings(), TITLE, "<i>\\n")
    assert got.read_text().endswith(f"|--|{TITLE}|&lt;i&gt;\\\\n|")


def test_a_mac_gets_the_text_as_arguments_and_not_as_script(program, monkeypatch):
    got = program("osascript")
    monkeypatch.setattr(sys, "platform", "darwin")
    notify(NotifySettings(), TITLE, BODY)
    script, _, text = got.read_text().partition("|--|")
    assert "touch" not in script
    assert text == f"{TITLE}|{BODY}|"


@pytest.mark.parametrize(
    ("script", "said"),
    [("echo token-7391 >&2; exit 7", "status 7"), ("exec /bin/sleep 600", "did not end"), (None, "Cannot run tell")],
)
def test_a_failed_command_is_reported_and_the_desktop_is_still_told(program, monkeypatch, script, said):
    monkeypatch.setattr(sys, "platform", "darwin")
    if said == "did not end":
        monkeypatch.setattr(notifying, "TIMEOUT_S", 2)
    got = program("osascript")
    if script:
        program("tell", script)
    with pytest.raises(OrcuiError, match=rf"notify\.command.*{said}") as caught:
        notify(NotifySettings(command=["tell"]), "t", "b")
    assert "7391" not in str(caught.value)
    assert got.exists()


def test_urls_without_apprise_say_how_to_get_it(program, inside, monkeypatch):
    (inside.home / "apprise.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(inside.home))
    with pytest.raises(OrcuiError, match="notify extra"):
        notify(NotifySettings(urls=["nosuch://x"]), "t", "b")


@pytest.mark.slow
def test_each_url_is_tried_and_a_failure_never_shows_it(program, capfd):
    pytest.importorskip("apprise")
    got = {}

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            got[self.path] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200 if self.path == "/good" else 403)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"json://127.0.0.1:{server.server_port}"
        with pytest.raises(OrcuiError, match=r"Item 1 .* not a URL.* Item 2 .* refused") as caught:
            notify(NotifySettings(urls=["nosuch://secret", f"{base}/secret", f"{base}/good"]), TITLE, BODY)
        server.shutdown()
    assert (got["/good"]["title"], got["/good"]["message"]) == (TITLE, BODY)
    assert "Item 3" not in str(caught.value)
    assert "secret" not in str(caught.value) + "".join(capfd.readouterr())
