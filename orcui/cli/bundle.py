"""What a bug report about one agent needs, as one row of the recorded screens that the tests read."""

import json
import os
import platform
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any

import msgspec

import orcui
from orcui.adapters import adapter_for
from orcui.cli.doctor import machine
from orcui.engine.observe.conversation import last_rows
from orcui.host.paths import Paths
from orcui.host.processes import Processes
from orcui.host.tmux import Tmux
from orcui.model.durations import moment
from orcui.model.errors import OrcuiError
from orcui.model.secrets import Secrets
from orcui.model.text import plain
from orcui.store.store import Store, stored
from orcui.verify.secret_shapes import secrets_in

_ROWS = _EVENTS = 40
_LONGEST_TEXT = 160
_SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|credential|auth(?!or)")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}|(?<=://)[^\s/@]+(?=@)")
_SHOWN = re.compile(r"\x1b\[[\d;:]*m|([^\s│])")
_PART = 12  # characters of a secret in a row


def bundle(paths: Paths, name: str, facts: Mapping[str, Any], expect: str | None, now: float) -> dict[str, Any]:
    state = stored(paths.database)
    agent, tmux = state.agent(name), Tmux(state.meta.socket or "", quick_start=True)
    spec, adapter = agent.spec, adapter_for(agent.spec.kind)
    pane = tmux.find(state.tag(agent)) if agent.pane else None
    if not (pane and (screen := tmux.capture([pane.id]).get(pane.id))):
        raise OrcuiError(f"{name} has no pane, so there is no screen to report.")
    details = Processes().details(agent.process.pid) if agent.process else None
    env = details.env if details else {**os.environ, **spec.env}
    with closing(Store(paths.database, write=False)) as store:
        events = [f"{each.kind}: {each.text}" for each in store.events(agent=name, limit=_EVENTS)]
    reading = adapter.read_own_screen(screen, moment(now), spec)
    row = {
        "id": f"{spec.kind}/report/{int(now)}",
        "kind": spec.kind,
        "now": moment(now).isoformat(),
        "patterns": msgspec.to_builtins(spec.patterns),
        **msgspec.to_builtins(screen),
        "expect": {"state": expect or reading.state, "draft": bool(reading.draft)},
        "report": {
            "orcui": orcui.__version__,
            "system": f"{platform.platform()}, Python {platform.python_version()}, {machine.tmux().text}",
            "version": adapter.support(spec, Path(agent.folder or paths.root), env, Event()).version,
            "command": adapter.command(spec),
            "explain": dict(facts),
            "events": events,
        },
        "transcript": last_rows(agent.observed.session.transcript)[-_ROWS:],
    }
    named = Secrets((value for key, value in env.items() if _SECRET_NAME.search(key)), str(paths.root))
    shown, texts = plain(screen.screen), list[str]()
    each_text(row, texts.append)
    found = _shaped([shown, re.sub(r"[ │]*\n[ │]*", "", shown), *texts])
    hide = _hiding({*Secrets.of(state).values, *named.values, *found})
    masked: dict[str, Any] = each_text(row, hide)
    return masked | {"transcript": clipped(masked["transcript"])}


def write(row: Mapping[str, Any], file: Path) -> None:
    try:
        with open(file, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            out.write(json.dumps(row) + "\n")
    except OSError as error:
        raise OrcuiError(f"Cannot write {file}: {error.strerror}. Name a new file in a folder that exists.") from None


def _shaped(texts: Iterable[str]) -> Iterable[str]:
    for text in texts:
        yield from (text[each.start : each.end] for each in secrets_in(text))
        yield from _ADDRESS.findall(text)


def _hiding(secrets: set[str]) -> Callable[[str], str]:
    """Also one that is cut short, wrapped or coloured. Each character becomes an x, so a screen keeps its shape."""
    whole = ["".join(each.split()) for each in secrets]
    parts = {each[at : at + _PART] for each in whole for at in range(max(len(each) - _PART, 0) + 1)}

    def hide(text: str) -> str:
        places = [found.start() for found in _SHOWN.finditer(text) if found[1]]
        shown, hidden = "".join(text[at] for at in places), set[int]()
        for part in parts:
            for found in re.finditer(re.escape(part), shown) if part in shown else ():
                hidden.update(places[found.start() : found.end()])
        return "".join("x" if at in hidden else char for at, char in enumerate(text)) if hidden else text

    return hide


def each_text(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {change(key) or key: each_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def clipped(rows: Any) -> Any:
    """A transcript's shape shows in far less than its whole text."""
    return each_text(rows, lambda text: text[:_LONGEST_TEXT])
