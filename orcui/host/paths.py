"""Where a project is, and where orcui keeps its files for it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from orcui.host import ownership
from orcui.model.errors import UsageError

CONFIG_NAME = "orcui.toml"
ADOPTED_IN = "adopted-in.json"  # in the home of an adopted agent: its project's folder, and that of the one that has it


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
    def spaceless(self) -> Path:
        """For checkouts: many a build script breaks at a space in its path, and the state folder of macOS has one."""
        for folder in (self.state, Path.home() / ".local/state/orcui/projects" / self.state.name):
            if not re.search(r"\s", str(folder := folder.resolve())):
                return folder
        shared = private(Path("/var/tmp").resolve() / f"orcui-{os.getuid()}")
        if shared.lstat().st_uid != os.getuid():
            raise UsageError(f"{shared} is another user's. Set XDG_STATE_HOME to a path with no space in it.")
        return shared / self.state.name

    @property
    def worktrees(self) -> Path:
        """Where a new one is made."""
        return self.spaceless / "worktrees"

    @property
    def worktree_folders(self) -> list[Path]:
        """Release 1 made them in the state folder, whatever its path, and they stay where they are."""
        return list(dict.fromkeys([self.state.resolve() / "worktrees", self.worktrees]))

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


def _identity(root: Path) -> tuple[Path, ownership.Owner | None]:
    checkout = main_checkout(root)
    return (checkout[0], ownership.describe(root, checkout[0], git_dir(checkout[0]))) if checkout else (root, None)


def _named(root: Path, state: Path) -> Paths:
    return Paths(root, state, user_config() / "projects" / state.name / "roster.toml")


def paths_for(root: Path) -> Paths:
    projects = projects_folder()
    return _named(root, projects / ownership.state_name(projects, root, *_identity(root)))


def claim(paths: Paths) -> None:
    """Tie the state folder to the repository where it is now, and point its worktrees there. For the engine alone."""
    me = _identity(paths.root)[1]
    if me is None or not paths.root.is_dir():
        return
    marker, state = Path(me.marker), paths.state.resolve()
    for link, folder in ownership.worktree_links(marker.parent).items():
        if link.parent.parent in paths.worktree_folders and link.is_file() and git_dir(link.parent) != folder:
            write_private(link, b"gitdir: " + os.fsencode(folder) + b"\n", 0o644)
    # Of a repository that cannot be written to, the board is found by its path.
    with suppress(OSError):
        write_private(marker, state.name, 0o644)
    write_private(state / ownership.OWNER_FILE, json.dumps(me._asdict()))


def locate_agents(project: Path | None = None) -> Paths:
    """As `locate`. But a folder with no project of its own stands for one that has adopted an agent there."""
    paths = locate(project)
    if paths.config.exists() or paths.database.exists():
        return paths
    for note in sorted(projects_folder().glob(f"*/agents/*/{ADOPTED_IN}")):
        adopted_in, supervisor = map(Path, json.loads(note.read_bytes()))
        if adopted_in == paths.root:
            return _named(supervisor, note.parents[2])
    return paths


def locate(project: Path | None = None) -> Paths:
    """The project named by `--project`, else the one that started this agent, else the one around this folder."""
    if project is None and "ORCUI_PROJECT" in os.environ:
        root = Path(os.environ["ORCUI_PROJECT"])
        if "ORCUI_STATE" not in os.environ:
            return paths_for(root)
        state = Path(os.environ["ORCUI_STATE"])  # its HOME may differ
        owner = ownership.owner_of(state)  # the project may have moved since the agent started
        return _named(Path(owner.root) if owner else root, state)
    if project is not None and not project.is_dir():
        raise UsageError(f"--project {project} is not a folder.")
    return paths_for(find_root((project or Path.cwd()).resolve()))
