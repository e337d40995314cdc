"""The agents and commands that the config names."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from orcui.adapters import adapter_for, stalls
from orcui.adapters.readiness import Setup
from orcui.cli.doctor.finding import Diagnosis
from orcui.cli.doctor.versions import cli_version
from orcui.host.paths import Paths
from orcui.host.run import own_environment, run, which, words
from orcui.model.settings import AgentSpec, Settings


def agents(paths: Paths, settings: Settings) -> Iterator[Diagnosis]:
    ask = cache(cli_version)
    for name, spec in settings.agents.items():
        folder, env, who = paths.root / (spec.dir or ""), own_environment() | spec.env, (name,)
        if not folder.is_dir():
            yield Diagnosis("fault", "folders", f"cannot start in {folder}.", "Create it, or correct dir.", who)
        argv = adapter_for(spec.kind).command(spec)
        if not (program := which(argv[0], folder, env.get("PATH"))):
            remedy = "Install it, or give its path as command in orcui.toml."
            yield Diagnosis("fault", "agent", f"cannot start: {argv[0]} is not found, or not executable.", remedy, who)
            continue
        yield ask(program, env.get("PATH", os.defpath))._replace(agents=who)
        setup = Setup(argv, folder.resolve(), paths.worktrees if spec.worktree else None, env)
        for stall in stalls(setup):
            yield Diagnosis("warning", stall.topic, f"{Path(program).name} {stall.text}", stall.remedy, who)
        if spec.kind == "generic" and not spec.patterns.idle and not spec.process:
            remedy = "Give it patterns for idle, busy and waiting."
            yield Diagnosis("warning", "agent", "has no idle pattern, so its screen cannot be read.", remedy, who)


def workers(settings: Settings) -> dict[str, AgentSpec]:
    return {name: spec for name, spec in settings.agents.items() if spec.takes_tasks}


def sharing(settings: Settings) -> Iterator[Diagnosis]:
    folders = {
        name: Path(os.path.normpath(spec.dir or ".")) for name, spec in workers(settings).items() if not spec.worktree
    }
    names = tuple(
        name
        for name, own in folders.items()
        if any(own.is_relative_to(its) or its.is_relative_to(own) for other, its in folders.items() if other != name)
    )
    if names:
        text = "share a folder, so one's edits can fail another's check."
        yield Diagnosis("warning", "folders", text, "Give each worktree = true.", names)


def commands(root: Path, settings: Settings) -> Iterator[Diagnosis]:
    judge = cache(_shell_line)
    for name, spec in (workers(settings) or {"": AgentSpec()}).items():
        who = (name,) if name else ()
        folder, check = root / (spec.dir or ""), spec.check or settings.check
        search_path = spec.env.get("PATH", os.environ.get("PATH", os.defpath))
        if not check:
            text = "No check is set, so done tasks will be unverified."
            yield Diagnosis("warning", "check", text, 'Set one in orcui.toml, as check = "pytest -q".', who)
        elif folder.is_dir():
            prepared = spec.worktree and bool(settings.setup or (root / ".worktreeinclude").exists())
            yield judge("check", check, folder, search_path, spec.worktree, prepared)._replace(agents=who)
    if settings.setup:
        yield _shell_line("setup", settings.setup, root, os.environ.get("PATH", os.defpath), False, False)
    named = (
        ("reviewer", settings.ladder.reviewer or settings.ladder.reviewer_kind, "ladder"),
        ("reviewer", settings.review.command or settings.review.kind, "review"),
        ("notify", settings.notify.command, "notify"),
    )
    for topic, command, table in named:
        if command and not which(program := words(command)[0], root):
            remedy = f"Install it, or correct it under [{table}] in orcui.toml."
            yield Diagnosis("fault", topic, f"{program} is not found, or not executable.", remedy)


def _shell_line(topic: str, line: str, folder: Path, search_path: str, worktree: bool, prepared: bool) -> Diagnosis:
    """Only the first program is looked for, since it may make or find the others."""
    remedy = f"Install it, or correct {topic} in orcui.toml."
    if run(["/bin/sh", "-n", "-c", line], timeout_s=10).status:
        return Diagnosis("fault", topic, f"`{line}` is not valid for sh.", f"Correct {topic} in orcui.toml.")
    program = _first_program(line)
    if program is None:
        return Diagnosis("ok", topic, f"`{line}` is valid for sh; its program is known only when it runs.")
    local = "/" in program and not program.startswith("/")
    if local and prepared:
        return Diagnosis("ok", topic, f"`{line}` is valid for sh; {program} is left to the worktree's setup.")
    look = ["/bin/sh", "-c", 'command -v -- "$1"', "sh", program]  # which also knows the shell's own commands
    if "/" in program:
        found = bool(which(program, folder))
    else:
        found = run(look, cwd=folder, env={"PATH": search_path}, timeout_s=10).status == 0
    if not found:
        return Diagnosis("fault", topic, f"`{line}` cannot run: {program} is not found, or not executable.", remedy)
    in_git = ["git", "cat-file", "-e", f"HEAD:./{program}"]
    if local and worktree and shutil.which("git") and run(in_git, cwd=folder, timeout_s=10).status:
        text = f"`{line}` cannot run in a worktree, because {program} is not committed."
        return Diagnosis("fault", topic, text, "Commit it, make it with setup, or give its full path.")
    return Diagnosis("ok", topic, f"`{line}` can be run.")


def _first_program(line: str) -> str | None:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        for word in lexer:
            if word.startswith("PATH=") or re.search(r"[$`*?~(){}<>]", word):
                return None
            if not re.match(r"\w+=", word):
                return word if re.search(r"\w", word) else None
    except ValueError:
        pass
    return None
