"""What stops a night only on a Mac."""

import os
import sys
from collections.abc import Iterator

from orcui.cli.doctor.finding import Diagnosis
from orcui.model.settings import Settings

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


def macos(settings: Settings) -> Iterator[Diagnosis]:
    if sys.platform != "darwin":
        return
    claudes = {name: os.environ | spec.env for name, spec in settings.agents.items() if spec.kind == "claude"}
    logged_in = tuple(name for name, env in claudes.items() if not any(map(env.get, _KEYS)))
    if logged_in and "SSH_CONNECTION" in os.environ:
        text = "keeps its login in the Keychain, which a tmux server that is started over SSH cannot read."
        remedy = "Start tmux at the Mac itself, or unlock the Keychain in it with security unlock-keychain."
        yield Diagnosis("warning", "keychain", text, remedy, logged_in)
    notify = settings.notify
    if notify.desktop and not (notify.command or notify.urls or settings.phone.url):
        text = "macOS drops orcui's notifications in silence until Script Editor may show them."
        remedy = "Allow Script Editor under System Settings, Notifications, or set another way under [notify]."
        yield Diagnosis("warning", "notify", text, remedy)
