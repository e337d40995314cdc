"""What Claude Code's first prompt shows of dialogs that will come only once a model is at work."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from orcui.adapters.claude import config
from orcui.adapters.claude.layout import find_box
from orcui.adapters.lines import Lines
from orcui.adapters.readiness import Setup, Stall
from orcui.model.observation import Screen

_ASKING_MODE = re.compile(r"⏸ (\w+) mode on")
_OWN_API = "api.anthropic.com"
_OTHER_MODE = 'or add "--permission-mode", "acceptEdits" to its args, and "--allowedTools" for its commands.'


def stalls_shown(screen: Screen, setup: Setup) -> Iterator[Stall]:
    lines = Lines(screen.screen)
    if not (box := find_box(lines, screen)):
        return
    around = "\n".join([*lines.text[max(box.top - 1, 0) : box.top], *lines.text[box.bottom :]])
    if mode := _ASKING_MODE.search(around):
        if not any(stall.topic == "permissions" for stall in config.stalls(setup)):
            text = f"starts in {mode[1]} mode, and will wait for you before commands. Not every model has auto mode."
            yield Stall("permissions", text, f'Give it another "--model", {_OTHER_MODE}')
    elif "auto mode on" in around and (host := _gateway(setup)):
        text = (
            f"is in auto mode, whose safety check must get through {host}. "
            "If it does not, the first command stops at a dialog."
        )
        yield Stall("permissions", text, f"Watch it run one command before you leave, {_OTHER_MODE}")


def _gateway(setup: Setup) -> str | None:
    name = "ANTHROPIC_BASE_URL"
    url = str(config.setting({}, setup.folder, setup.env, "env", name) or setup.env.get(name, ""))
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return None
    return None if host == _OWN_API else host
