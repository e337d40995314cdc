"""Reaching a user who is away from the screen."""

import html
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from orcui.host import push
from orcui.host.run import run, words
from orcui.model.errors import OrcuiError
from orcui.model.settings import NotifySettings
from orcui.model.text import clip, gist, plain

TIMEOUT_S = 20
INSTALL_APPRISE = "Install orcui with its notify extra, or add apprise to its environment."
_BODY_CHARS = 4000
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


@dataclass(frozen=True)
class _Channel:
    name: str
    argv: list[str]
    stdin: str = ""
    env: dict[str, str] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)  # what an exit status means


def notify(settings: NotifySettings, title: str, body: str, cwd: Path | None = None) -> None:
    """Try every channel at once, then raise for those that failed. `cwd` is where the user's command runs."""
    channels = _channels(settings, gist(plain(title)), clip(plain(body), _BODY_CHARS))
    with ThreadPoolExecutor(max(1, len(channels))) as pool:
        faults = [fault for fault in pool.map(lambda channel: _send(channel, cwd), channels) if fault]
    if faults:
        raise OrcuiError(" ".join(faults))


def desktop_program() -> str | None:
    if sys.platform == "darwin":
        return shutil.which("osascript")
    # A server often has the program and no desktop to show it on.
    has_desktop = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    return shutil.which("notify-send") if has_desktop else None


def has_apprise() -> bool:
    return find_spec("apprise") is not None


def _channels(settings: NotifySettings, title: str, body: str) -> list[_Channel]:
    channels = []
    if settings.command:
        env = {"ORCUI_TITLE": title, "ORCUI_BODY": body}
        channels.append(_Channel("notify.command", words(settings.command), f"{title}\n{body}\n", env))
    faults = {
        push.NO_APPRISE: f"needs apprise. {INSTALL_APPRISE}",
        push.BAD_URL: "is not a URL that apprise knows. Correct it in orcui.toml.",
        push.NOT_SENT: "was not reached, or refused the message. Check the URL and the network.",
    }
    for number, url in enumerate(settings.urls, 1):
        argv = [sys.executable, "-P", "-m", push.__name__]
        channels.append(_Channel(f"Item {number} of notify.urls", argv, json.dumps([url, title, body]), faults=faults))
    if settings.desktop and (program := desktop_program()):
        if sys.platform == "darwin":
            argv = [program, "-e", _APPLESCRIPT, "--", title, body]
        else:
            # notify-send reads markup and backslash escapes in a body.
            argv = [program, "--app-name=orcui", "--", title, html.escape(body, quote=False).replace("\\", "\\\\")]
        channels.append(_Channel("notify.desktop", argv))
    return channels


def _send(channel: _Channel, cwd: Path | None) -> str:
    """The fault, if any. It leaves out the program's output, which may repeat a URL or a token."""
    try:
        done = run(channel.argv, timeout_s=TIMEOUT_S, cwd=cwd, env=channel.env, stdin=channel.stdin)
    except OrcuiError as error:
        return f"{channel.name}: {error}"
    if done.cut:
        return f"{channel.name} did not end within {TIMEOUT_S:g}s, or printed without end."
    if done.status:
        return f"{channel.name} {channel.faults.get(done.status, f'exited with status {done.status}.')}"
    return ""
