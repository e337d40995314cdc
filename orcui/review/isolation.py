"""Keeping a candidate's own scripts, settings and instruction files from running in its review, or steering it."""

import json
import re
from pathlib import Path

_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|ruby|perl")


def isolated(kind: str, argv: list[str], project: Path, folder: Path, scratch: Path) -> tuple[list[str], Path]:
    """The command line that reviews `folder`, and where to start it. `kind` is empty for a command of the user's."""
    argv = _with_users_script(argv, project)
    match kind:
        case "claude" | "loop":
            # Safe mode still reads a project's settings, which can name another API or a command that prints its key.
            return [*argv, "--setting-sources=user"], folder
        case "codex":
            # A worktree shares the trust of its repository, and a trusted project's config can name another API.
            names = (json.dumps(str(each), ensure_ascii=False) for each in (folder, project))
            places = ",".join(f'{name}={{trust_level="untrusted"}}' for name in dict.fromkeys(names))
            return [*argv[:-1], "-c", "project_doc_max_bytes=0", "-c", f"projects={{{places}}}", argv[-1]], folder
        case "gemini":
            # It has no option to pass over the hooks, settings and .env of the folder in which it starts.
            return [*argv, f"--include-directories={folder}"], scratch
    return argv, folder


def files_always_obeyed(kind: str) -> tuple[str, ...]:
    """Instruction files that no option turns off, wherever it may read. Such a kind is given a copy without them."""
    return ("gemini.md",) if kind == "gemini" else ()


def _with_users_script(argv: list[str], project: Path) -> list[str]:
    """A relative path would name the candidate's copy of the reviewer."""
    program, *args = argv
    if args and _INTERPRETER.fullmatch(Path(program).name) and not args[0].startswith("-"):
        args[0] = str(project / args[0])
    return [str(project / program) if "/" in program else program, *args]
