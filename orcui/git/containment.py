"""Running a check, a git hook or `setup` with ports of its own, and in the sandbox if that is on."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import platformdirs

from orcui.git import repo
from orcui.host import ports, sandbox
from orcui.host.paths import Paths, git_dir, user_config
from orcui.host.run import Finished, run
from orcui.host.sandbox import Grant, SandboxError
from orcui.model.settings import CheckSettings

# Where tools keep downloads outside the user's cache folder: a variable that moves it, its default, and its parts.
_CACHES = {
    "npm": ("npm_config_cache", "~/.npm", ("",)),
    "pnpm": ("PNPM_HOME", "~/.local/share/pnpm", ("store",)),
    "yarn": ("YARN_GLOBAL_FOLDER", "~/.yarn/berry", ("",)),
    "cargo": ("CARGO_HOME", "~/.cargo", ("registry", "git")),
    "go": ("GOPATH", "~/go", ("pkg",)),
}
_REFUSAL = "read-only file system"
_HINT = (
    "[orcui] This ran in a sandbox. A folder that it must write to goes in `writable`, under [checks] in orcui.toml."
)


@dataclass(frozen=True)
class Containment:
    paths: Paths
    settings: CheckSettings
    cancel: Event
    also: Sequence[Path] = ()  # more that it may write to
    stages: bool = False  # it may `git add`, as a hook does

    def run(
        self,
        argv: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        timeout_s: float,
        *,
        merge: bool = True,
        strays: bool = True,
        watch: Callable[[str, bool], None] | None = None,
    ) -> Finished:
        """Raises SandboxError, and runs nothing, if the sandbox is asked for and cannot be had."""
        argv = [*self.prefix(folder, env), *argv]
        with ports.for_one_run(self.cancel) as port:
            return run(
                argv,
                cwd=folder,
                env={**env, **port},
                timeout_s=timeout_s,
                merge=merge,
                cancel=self.cancel,
                strays=strays,
                watch=watch,
            )

    def hint(self, output: str) -> str:
        """A line to go after the output of a run that failed."""
        return f"\n{_HINT}" if self.settings.sandbox and _REFUSAL in output.lower() else ""

    def prefix(self, folder: Path, env: Mapping[str, str]) -> list[str]:
        return sandbox.prefix(self._grants(folder.resolve(), {**os.environ, **env})) if self.settings.sandbox else []

    def _grants(self, folder: Path, env: Mapping[str, str]) -> Iterator[Grant]:
        paths, top, users = self.paths, checkout_of(folder), checkout_of(self.paths.root.resolve())
        temporary = ("/tmp", "/var/tmp", tempfile.gettempdir(), env.get("TMPDIR") or "/tmp")
        yield from (Grant("write", folder / each) for each in temporary)
        # Any of these may lie in a temporary folder.
        ours = (Path.home(), users, paths.state, paths.spaceless, user_config())
        yield from (Grant("read", each) for each in ours)
        yield from (Grant("write", each) for each in (top, *_caches(env), *self.also))
        yield Grant("read", paths.config)
        # A suite that starts or ends tmux sessions gets a server of its own.
        yield Grant("scratch", Path(env.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}"))
        stated = list(map(self._stated, self.settings.writable))
        if (checkout := repo.top_of(folder)) and (project := repo.top_of(paths.root)):
            common = repo.common_dir(checkout)
            if common == repo.common_dir(project) and common not in stated:  # a clean checkout has its own
                yield from self._git_grants(checkout, common)
        yield from (Grant("write", each) for each in stated)

    def _stated(self, name: str) -> Path:
        path = (self.paths.root / os.path.expanduser(name)).resolve()
        try:
            if not path.exists():
                path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            remedy = "Correct `writable` under [checks] in orcui.toml."
            raise SandboxError(f"Cannot make {path} for the sandbox: {error.strerror}. {remedy}") from None
        return path

    def _git_grants(self, top: Path, common: Path) -> Iterator[Grant]:
        """Not the config or the hooks, which git would later run outside the sandbox, and no branch."""
        own = git_dir(top)
        if self.stages:
            yield from _with_private_stash(common)
            yield from (Grant("write", common / name) for name in ("objects", "lfs"))
        else:
            yield Grant("read", common)
        if own != common:
            yield Grant("write", own)
            links = (top / ".git", own / "commondir", own / "gitdir", own / "config.worktree")
            yield from (Grant("read", each) for each in links)


def checkout_of(folder: Path) -> Path:
    """A project in a repository of dotfiles does not get the whole home folder."""
    top = repo.top_of(folder)
    return folder if top is None or Path.home().resolve().is_relative_to(top) else top


def _with_private_stash(common: Path) -> Iterator[Grant]:
    """lint-staged, for one, fails unless it can make a stash and drop it, which takes locks beside the branches."""
    folders = [common / name for name in ("", "refs", "logs", "logs/refs") if (common / name).is_dir()]
    for folder in folders:
        yield Grant("scratch", folder)
        shown = (each for each in folder.iterdir() if each.name != "stash" and each.suffix != ".lock")
        yield from (Grant("read", each) for each in shown if each not in folders)


def _caches(env: Mapping[str, str]) -> list[Path]:
    """They are made if need be, which could not be done from inside."""
    found = [platformdirs.user_cache_path()]
    for program, (variable, usual, parts) in _CACHES.items():
        if shutil.which(program, path=env.get("PATH")):
            home = Path((env.get(variable) or usual).split(os.pathsep)[0]).expanduser()
            found += (home / part for part in parts if home.is_absolute())
    for folder in found:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
    return found
