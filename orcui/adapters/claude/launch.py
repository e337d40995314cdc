"""Starting Claude Code with a role, and with settings that are laid over the user's without changing their files."""

import json
import re
import shlex
import sys
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from orcui.adapters.base import Launch, Plan
from orcui.adapters.claude import command_line
from orcui.adapters.claude.command_line import PICKS_CONVERSATION
from orcui.adapters.claude.config import setting
from orcui.adapters.claude.session import GAUGES
from orcui.host.engine_lock import turn_hook
from orcui.host.run import words
from orcui.model.errors import UsageError

Settings = dict[str, Any]

# Of two such options the CLI keeps only the last, so the user's is merged into ours.
_SETTINGS = "--settings"
_ROLE_FILE = "--append-system-prompt-file"


def launch(plan: Plan, program: Sequence[str]) -> Launch:
    launcher, args = command_line.split(words(plan.spec.command or program))
    args += plan.spec.args
    options = command_line.options(args)
    settings_file, role_file = plan.home / "settings.json", plan.home / "role.md"

    def theirs(option: str, ours: Path) -> str | None:
        # The command line of an agent that was released and adopted again names our own files.
        return next((value for value in reversed(options.values(args, [option])) if value != str(ours)), None)

    given = theirs(_SETTINGS, settings_file)
    settings = _with_ours(_given_settings(given, plan) if given else {}, plan)
    prompt_file = theirs(_ROLE_FILE, role_file)
    role = f"{_read(prompt_file, _ROLE_FILE, plan)}\n\n{plan.role}" if prompt_file else plan.role
    conversation = plan.resume or str(uuid.uuid4())
    ours = [
        f"{_SETTINGS}={settings_file}",
        f"{_ROLE_FILE}={role_file}",
        f"--resume={conversation}" if plan.resume else f"--session-id={conversation}",
        *(["--effort=max"] if plan.deep else []),
    ]
    dropped = {_SETTINGS, _ROLE_FILE, *PICKS_CONVERSATION, *(["--effort"] if plan.deep else [])}
    prompt = [] if plan.resume else options.positionals(args)
    return Launch(
        [*launcher, *options.without(args, dropped), *ours, *(["--", *prompt] if prompt else [])],
        files={
            settings_file: json.dumps(settings, indent=2),
            role_file: role,
            plan.home / GAUGES: json.dumps({} if plan.resume else {"total": 0}),
        },
        conversation=conversation,
    )


def _with_ours(settings: Settings, plan: Plan) -> Settings:
    orcui = shlex.quote(str(plan.orcui))
    artifacts = re.sub(r"([*?\[\]])", r"\\\1", str(plan.artifacts))
    theirs = setting(settings, plan.folder, plan.env, "statusLine")
    status_line = theirs if isinstance(theirs, dict) else {}
    script = [sys.executable, "-I", "-S", str(Path(__file__).with_name("status_line.py")), str(plan.home / GAUGES)]
    on_turn = {"hooks": [{"type": "command", "command": turn_hook(plan.state / "store" / "doorbell")}]}
    ours = {
        "permissions": {"allow": ["Bash(orcui *)", f"Bash({orcui} *)", f"Read(/{artifacts}/**)"]},
        "sandbox": {"filesystem": {"allowWrite": [str(plan.state / "store")]}},  # which does not turn it on
        "hooks": {
            "UserPromptSubmit": [on_turn],
            "Stop": [on_turn],
            "PreCompact": [{"hooks": [{"type": "command", "command": f"{orcui} hook compacting"}]}],
            "SessionStart": [
                {"matcher": "compact", "hooks": [{"type": "command", "command": f"{orcui} hook context"}]}
            ],
        },
        "statusLine": {
            **status_line,
            "type": "command",
            "command": shlex.join([*script, str(status_line.get("command", ""))]),
        },
    }
    return _merged(settings, ours)


def _merged(theirs: Settings, ours: Settings) -> Settings:
    merged = dict(theirs)
    for key, value in ours.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = _merged(old, value)
        else:
            merged[key] = old + value if isinstance(old, list) and isinstance(value, list) else value
    return merged


def _given_settings(value: str, plan: Plan) -> Settings:
    text = value if value.lstrip().startswith("{") else _read(value, _SETTINGS, plan)
    try:
        settings = json.loads(text)
    except ValueError as error:
        raise UsageError(f"{plan.name}'s {_SETTINGS} {value} is not JSON: {error}. Correct it.") from None
    if not isinstance(settings, dict):
        raise UsageError(f"{plan.name}'s {_SETTINGS} {value} must hold a JSON object. Correct it.")
    return settings


def _read(name: str, option: str, plan: Plan) -> str:
    path = plan.folder / Path(name).expanduser()
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UsageError(
            f"Cannot read {plan.name}'s {option} file {path}: {error.strerror}. Correct its args."
        ) from None
