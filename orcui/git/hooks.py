"""Running the user's `pre-commit` and `commit-msg` as git would."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from orcui.git import repo
from orcui.git.containment import Containment
from orcui.host.paths import git_dir
from orcui.host.run import run
from orcui.model.durations import format_duration
from orcui.model.secrets import Secrets
from orcui.model.text import clip, plain

_SHOWN_CHARS = 4000
# What launchers say of a tool that is not installed, since they do not exit with a shell's 127.
_MISSING_TOOL = re.compile(
    r"npx canceled due to missing packages|could not determine executable to run"
    r"|npm (error|ERR!) (canceled|code (E404|ENOTFOUND|EAI_AGAIN|ENOTCACHED))$"
    r"|`pre-commit` not found|No module named '?pre_commit|[Cc]ommand \"[^\"]+\" not found|Can't find lefthook",
    re.M,
)


@dataclass(frozen=True)
class HookRun:
    failure: str  # what it said, if it did not pass
    could_run: bool
    timed_out: bool
    message: str  # as it left it


@dataclass(frozen=True)
class Hooks:
    main: Path  # the user's checkout
    env: Mapping[str, str]
    contained: Containment

    @contextmanager
    def _found(self, top: Path, name: str) -> Iterator[Path | None]:
        """The checkout's own copy where it can have one, since a hook may find the files to work on by its own path."""
        # Not by `repo.git`, which turns hooks off.
        asked = run(["git", "-C", str(self.main), "config", "--path", "core.hooksPath"], timeout_s=60)
        folder = Path(asked.out.removesuffix("\n") or repo.common_dir(self.main) / "hooks")
        # Husky's runner is ignored, so a new checkout lacks it.
        runner = folder if folder.name == "_" else folder / "_"
        with ExitStack() as stack:
            if (self.main / runner / ".gitignore").is_file() and not (top / runner).exists():
                stack.callback(shutil.rmtree, top / runner, ignore_errors=True)
                shutil.copytree(self.main / runner, top / runner)
            files = (top / folder / name, self.main / folder / name)
            yield next((file for file in files if file.is_file() and os.access(file, os.X_OK)), None)

    def run(self, top: Path, name: str, message: str = "") -> HookRun | None:
        """On what is staged in a checkout. None if there is no such hook."""
        with self._found(top, name) as hook, tempfile.TemporaryDirectory(prefix="orcui-hook-") as scratch:
            if hook is None:
                return None
            # Many a hook leaves `$1` unquoted, and some look for the message in its usual place.
            file = Path(scratch, "COMMIT_EDITMSG")
            for each in (file, git_dir(top) / file.name):
                each.write_text(f"{message}\n", errors="replace")
            argv = ["sh", "-c", '"$0" "$@"', str(hook), *([str(file)] if name == "commit-msg" else [])]
            env = {**repo.identity(top), **self.env, "GIT_EDITOR": ":", "GIT_TERMINAL_PROMPT": "0"}
            done = self.contained.run(argv, top, env, self.contained.settings.timeout)
            message = file.read_text(errors="replace").strip()
        said = clip(Secrets(map(plain, self.env.values())).mask(plain(done.out)).strip(), _SHOWN_CHARS)
        said += self.contained.hint(done.out)
        if done.cut == "timeout":
            said = f"{said}\nIt was stopped after {format_duration(self.contained.settings.timeout)}.".strip()
        failure = (said or f"It exited with status {done.status}.") if done.failed else ""
        missing = done.status in (126, 127) or bool(failure and _MISSING_TOOL.search(said))
        return HookRun(failure, not missing, bool(done.cut), message)
