"""Where Gemini CLI keeps its files, which folders it trusts, and what would stall it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from orcui.adapters.gemini.command_line import OPTIONS
from orcui.adapters.readiness import Setup, Stall, asks
from orcui.adapters.settings_files import dig, folder_of, table_in

TRUST_FILE = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"


def gemini_home(env: Mapping[str, str]) -> Path:
    return folder_of(env, "GEMINI_CLI_HOME") / ".gemini"


def project_folder(env: Mapping[str, str], folder: Path) -> Path | None:
    """Where its records of work in `folder` are, once it has run there."""
    home = gemini_home(env)
    projects = table_in(home / "projects.json").get("projects", {})
    path = str(folder.resolve())
    name = projects.get(path) or projects.get(path.lower())
    return home / "tmp" / name if name else None


def trust_rules(env: Mapping[str, str]) -> dict[str, str]:
    return table_in(Path(env.get(TRUST_FILE) or gemini_home(env) / "trustedFolders.json"))


def is_trusted(folder: Path, rules: dict[str, str]) -> bool:
    """The longest rule that covers the folder decides."""
    for path in sorted(rules, key=len, reverse=True):
        covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        if folder.resolve().is_relative_to(covered.resolve()):
            return rules[path] != "DO_NOT_TRUST"
    return False


def stalls(setup: Setup) -> Iterator[Stall]:
    args, env = setup.args, setup.env
    if not OPTIONS.has(args, ("-y", "--yolo")) and OPTIONS.values(args, ["--approval-mode"])[-1:] != ["yolo"]:
        yield asks("before commands", '"--approval-mode", "yolo" (which approves everything)')
    enabled = dig(table_in(gemini_home(env) / "settings.json"), "security", "folderTrust", "enabled") is not False
    waived = "--skip-trust" in args or env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
    folder = (setup.worktrees or setup.folder).resolve()  # a repository's trust does not reach its worktrees
    if enabled and not waived and not is_trusted(folder, trust_rules(env)):
        yield Stall("trust", f"does not trust {folder} yet.", 'If you trust it, add "--skip-trust" to its args.')
