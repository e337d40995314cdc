"""What would stop each CLI at a dialog in the night, as far as its options and its own files tell.

Those files are undocumented and are only read. One that is missing or unreadable counts as empty.
"""

import json
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from orcui.adapters.argv import Options, invocation
from orcui.host.paths import main_checkout

_OPTIONS = Options(
    valued={"--permission-mode", "--settings", "--approval-mode", "--ask-for-approval", "-a", "--config", "--profile"},
    optional={"-c", "-p"},
)


class Stall(NamedTuple):
    topic: Literal["permissions", "trust"]
    text: str
    remedy: str


@dataclass(frozen=True)
class Setup:
    argv: list[str]
    folder: Path  # where it starts, or the same place in the main checkout
    worktrees: Path | None  # the folder that holds its worktree, if it gets one
    env: Mapping[str, str]

    def has(self, *names: str) -> bool:
        return _OPTIONS.has(invocation(self.argv).args, names)

    def values(self, *names: str) -> list[str]:
        return _OPTIONS.values(invocation(self.argv).args, names)

    def home(self, variable: str, below_home: str = "") -> Path:
        return Path(self.env.get(variable) or Path(self.env.get("HOME") or Path.home()) / below_home)

    @property
    def trusting_folders(self) -> list[Path]:
        """Trust reaches down from a parent, but not into a repository."""
        checkout = main_checkout(self.folder)
        return [
            each for each in (self.folder, *self.folder.parents) if not checkout or each.is_relative_to(checkout[0])
        ]


def _parse(source: Path | str, loads: Callable[[str], Any] = json.loads) -> Any:
    try:
        return loads(source.read_text("utf-8-sig") if isinstance(source, Path) else source)
    except (OSError, ValueError):
        return None


def _dig(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _first(layers: list[Any], *keys: str) -> Any:
    return next((found for layer in layers if (found := _dig(layer, *keys)) is not None), None)


def _asks(when: str, args: str) -> Stall:
    return Stall("permissions", f"will wait for you {when}.", f"To run it unattended, add {args} to its args.")


def _untrusted(program: str, folder: Path) -> Stall:
    return Stall("trust", f"will ask whether to trust {folder}.", f"Run `{program}` there once, and answer.")


def _claude(setup: Setup) -> Iterator[Stall]:
    given = [text if text.lstrip().startswith("{") else setup.folder / text for text in setup.values("--settings")[-1:]]
    project = [setup.folder / ".claude" / name for name in ("settings.local.json", "settings.json")]
    layers = [_parse(each) for each in (*given, *project, setup.home("CLAUDE_CONFIG_DIR", ".claude") / "settings.json")]
    mode = [_first(layers, "permissions", "defaultMode"), *setup.values("--permission-mode")][-1]
    one_shot = setup.has("-p", "--print")
    if setup.has("--dangerously-skip-permissions") or mode == "bypassPermissions":
        if os.geteuid() == 0 and not setup.env.get("IS_SANDBOX"):
            yield Stall("permissions", "refuses to skip permissions as root.", "Run orcui as another user.")
    elif one_shot:
        if mode not in ("acceptEdits", "auto") and not setup.has("--allowedTools", "--allowed-tools"):
            remedy = 'Add "--permission-mode", "acceptEdits" to its args, and "--allowedTools" for its commands.'
            yield Stall("permissions", "cannot ask in a loop, so edits and most commands will be denied.", remedy)
    elif mode in ("manual", "default", "plan", "acceptEdits"):
        yield _asks(f"before commands, in permission mode {mode}", '"--permission-mode", "auto"')
    projects = _dig(_parse(setup.home("CLAUDE_CONFIG_DIR") / ".claude.json"), "projects")
    if not one_shot and not any(_dig(projects, str(each), "hasTrustDialogAccepted") for each in setup.trusting_folders):
        yield _untrusted("claude", setup.folder)


def _codex(setup: Setup) -> Iterator[Stall]:
    if "exec" in invocation(setup.argv).args:
        return
    home = setup.home("CODEX_HOME", ".codex")
    profiles = [home / f"{name}.config.toml" for name in setup.values("-p", "--profile")]
    files = [setup.folder / ".codex/config.toml", *profiles, home / "config.toml"]
    layers = [_parse(file, tomllib.loads) for file in files]
    pairs = (each.partition("=") for each in setup.values("-c", "--config"))
    overrides = [value.strip("\"' ") for key, _, value in pairs if key.strip() == "approval_policy"]
    policy = [_first(layers, "approval_policy"), *overrides, *setup.values("-a", "--ask-for-approval")][-1]
    unasked = setup.has("--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo")
    if policy != "never" and not unasked:
        yield _asks("when a command needs more than its sandbox allows", '"--ask-for-approval", "never"')
    if not any(_first(layers, "projects", str(each), "trust_level") for each in setup.trusting_folders):
        yield _untrusted("codex", setup.folder)


def _gemini(setup: Setup) -> Iterator[Stall]:
    if not setup.has("-y", "--yolo") and setup.values("--approval-mode")[-1:] != ["yolo"]:
        yield _asks("before commands", '"--approval-mode", "yolo" (which approves everything)')
    home = setup.home("GEMINI_CLI_HOME") / ".gemini"
    asks = _dig(_parse(home / "settings.json"), "security", "folderTrust", "enabled") is not False
    if not asks or setup.has("--skip-trust") or setup.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    rules = _parse(Path(setup.env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home / "trustedFolders.json"))
    # Its trust goes by path alone, so a repository's does not reach a worktree. The longest rule wins.
    folder, level = (setup.worktrees or setup.folder).resolve(), None
    for path in sorted(rules if isinstance(rules, dict) else (), key=len):
        if folder.is_relative_to(os.path.realpath(Path(path).parent if rules[path] == "TRUST_PARENT" else path)):
            level = rules[path]
    if level not in ("TRUST_FOLDER", "TRUST_PARENT"):
        yield Stall("trust", f"does not trust {folder} yet.", 'If you trust it, add "--skip-trust" to its args.')


def _opencode(setup: Setup) -> Iterator[Stall]:
    for folder in (*setup.trusting_folders, setup.home("XDG_CONFIG_HOME", ".config") / "opencode"):
        file = folder / "opencode.json"
        if (rules := _dig(_parse(file), "permission")) is not None:
            if '"ask"' in json.dumps(rules):
                yield Stall("permissions", f"will wait for you where {file} says ask.", "Make those allow or deny.")
            return


def _aider(setup: Setup) -> Iterator[Stall]:
    files = [folder / ".aider.conf.yml" for folder in (*setup.trusting_folders, setup.home("HOME"))]
    saved = any("yes-always: true" in (_parse(file, str.splitlines) or ()) for file in files)
    if not (saved or setup.has("--yes-always", "--yes") or setup.env.get("AIDER_YES_ALWAYS", "").lower() == "true"):
        yield _asks("before it adds or creates a file", '"--yes-always"')


CLIS: dict[str, Callable[[Setup], Iterator[Stall]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "aider": _aider,
}


def stalls(setup: Setup) -> list[Stall]:
    """Nothing for a program that is not known here, such as a wrapper script, which may set options of its own."""
    judge = CLIS.get(invocation(setup.argv).name)
    return list(judge(setup)) if judge else []
