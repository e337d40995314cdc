"""Where a project is, and where orcui keeps its files for it."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from orcui.model.errors import UsageError

CONFIG_NAME = "orcui.toml"


@dataclass(frozen=True)
class Paths:
    root: Path
    state: Path
    roster: Path

    @property
    def config(self) -> Path:
        return self.root / CONFIG_NAME

    @property
    def database(self) -> Path:
        return self.state / "store" / "orcui.db"  # a folder of its own: it is all that a sandboxed agent may write

    @property
    def doorbell(self) -> Path:
        return self.database.with_name("doorbell")

    @property
    def program(self) -> Path:
        """The `orcui` that agents run."""
        return self.state / "bin" / "orcui"

    @property
    def engine_log(self) -> Path:
        return self.state / "engine.log"

    @property
    def artifacts(self) -> Path:
        return self.state / "artifacts"

    @property
    def checks(self) -> Path:
        return self.state / "checks"

    @property
    def worktrees(self) -> Path:
        return self.state / "worktrees"

    def home(self, agent_id: str) -> Path:
        """An agent's launch files."""
        return self.state / "agents" / agent_id


def user_config() -> Path:
    return platformdirs.user_config_path("orcui")


def projects_folder() -> Path:
    return platformdirs.user_state_path("orcui") / "projects"


def private(folder: Path) -> Path:
    """Make a folder, and those missing above it, for this user alone."""
    for each in reversed([folder, *folder.parents]):
        if not each.is_dir():
            each.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_private(path: Path, data: str | bytes | Iterator[bytes], mode: int = 0o600) -> None:
    """Replace a file in one step, so that no reader sees half of it."""
    draft = private(path.parent) / f".{path.name}.{os.urandom(4).hex()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.writelines([data.encode()] if isinstance(data, str) else [data] if isinstance(data, bytes) else data)
        draft.replace(path)
    except OSError:  # half of a large file would keep a full disk full
        draft.unlink(missing_ok=True)
        raise


def git_dir(top: Path) -> Path:
    link = top / ".git"
    return link if link.is_dir() else (top / link.read_text().removeprefix("gitdir:").strip()).resolve()


def main_checkout(folder: Path) -> tuple[Path, Path] | None:
    """The checkout that holds a folder, and the main one that it belongs to. They differ for a worktree."""
    for top in (folder, *folder.parents):
        dot_git = top / ".git"
        if (dot_git / "HEAD").is_file():
            return top, top
        if dot_git.is_file():
            own = git_dir(top)
            linked = own.parent.name == "worktrees" and own.parent.parent.name == ".git"
            return top, own.parents[2] if linked else top
    return None


def find_root(start: Path) -> Path:
    checkout = main_checkout(start)
    here = checkout[1] / start.relative_to(checkout[0]) if checkout else start
    configured = (folder for folder in (here, *here.parents) if (folder / CONFIG_NAME).is_file())
    return next(configured, checkout[1] if checkout else start)


def short_name(root: Path) -> str:
    """Safe in a path and in tmux."""
    return re.sub(r"[^A-Za-z0-9_-]+", "-", root.name).strip("-")[:30] or "project"


def paths_for(root: Path) -> Paths:
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:10]
    name = f"{short_name(root)}-{digest}"
    return Paths(root, projects_folder() / name, user_config() / "projects" / name / "roster.toml")


def locate(project: Path | None = None) -> Paths:
    """The project named by `--project`, else the one that started this agent, else the one around this folder."""
    if project is None and "ORCUI_PROJECT" in os.environ:
        paths = paths_for(Path(os.environ["ORCUI_PROJECT"]))
        return replace(paths, state=Path(os.environ.get("ORCUI_STATE", paths.state)))  # its HOME may differ
    if project is not None and not project.is_dir():
        raise UsageError(f"--project {project} is not a folder.")
    return paths_for(find_root((project or Path.cwd()).resolve()))
