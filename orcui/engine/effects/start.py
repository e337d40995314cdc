"""Launching a generation of an agent in its pane, or in a new window if it has none."""

import json
import os
import shlex
import sys
from pathlib import Path

from orcui import prompts
from orcui.adapters.base import Plan
from orcui.config.roles import read_role
from orcui.engine.context import Context
from orcui.engine.observe.pane import base_environment
from orcui.git import worktrees
from orcui.git.containment import Containment
from orcui.host import launcher, ports
from orcui.host.ownership import short_name
from orcui.host.paths import Paths, private, write_private
from orcui.host.processes import TOKEN
from orcui.host.run import which
from orcui.host.tmux import PLACEHOLDER, Pane
from orcui.model.effect import Start, Started, Target
from orcui.model.errors import OrcuiError, PassingError
from orcui.model.profile import RoleFile
from orcui.model.team import Team
from orcui.model.text import is_shell
from orcui.verify import import_path


def write_program(paths: Paths) -> None:
    env = f"ORCUI_PROJECT={shlex.quote(str(paths.root))} ORCUI_STATE={shlex.quote(str(paths.state))}"
    write_private(paths.program, f'#!/bin/sh\n{env} exec {shlex.quote(sys.executable)} -P -m orcui "$@"\n', 0o700)


def start(effect: Start, ctx: Context) -> Started:
    host, target, spec = ctx.host, effect.target, effect.target.spec
    paths, home = host.paths, private(host.paths.home(target.id))
    folder = _folder(target, ctx)
    own = read_role(paths.root, spec.role_context) if spec.role_context else RoleFile()
    warning = own.fault and f"{target.name} starts without its role file. {own.fault}"
    role = "\n\n".join(filter(None, (effect.instructions, own.text if own.mark else prompts.role_template(spec.role))))
    pane = host.tmux.find(target.tag)
    if pane and host.tmux.last_run(pane) == target.token:
        return Started(pane.id, str(folder), role, None, warning, own.mark)

    env = base_environment(host, target) | spec.env
    env |= {TOKEN: target.token, "ORCUI_PROJECT": str(paths.root), "ORCUI_STATE": str(paths.state)}
    env |= ports.of_agent(paths, target.name, ctx.cancel)
    env["PATH"] = os.pathsep.join([str(paths.program.parent), env.get("PATH", os.defpath)])
    if spec.worktree and (top := worktrees.own_top(paths, str(folder))):
        contained = Containment(paths, ctx.settings.checks, ctx.cancel)
        env |= import_path.find(contained, spec.check or ctx.settings.check, env).env(top)
    resume = target.conversation if effect.resume else None
    places = (folder, home, paths.state, private(paths.artifacts), paths.program)
    adapter = host.adapter(spec.kind)
    _require(adapter.command(spec)[0], folder, env, target)
    support = adapter.support(spec, folder, env, ctx.cancel)
    launch = adapter.launch(Plan(target.name, spec, role, *places, env, resume, effect.deep, support))
    for path, text in launch.files.items():
        write_private(path, text)

    shell = _shell_to_return_to(target, pane, ctx, env) if target.in_shell else None
    pane = pane or host.tmux.open_window(f"orcui-{short_name(paths.root)}", target.name, target.tag)
    order = home / f"launch-{target.generation}.json"
    write_private(order, json.dumps({"argv": launch.argv, "cwd": str(folder), "env": env | launch.env, "shell": shell}))
    if not host.tmux.respawn(pane, [sys.executable, "-I", "-S", launcher.__file__, str(order)], target.token):
        raise OrcuiError(f"its pane, {pane.id}, changed meanwhile")
    return Started(pane.id, str(folder), role, launch.conversation, warning, own.mark)


def _folder(target: Target, ctx: Context) -> Path:
    paths, spec = ctx.host.paths, target.spec
    if target.adopted:
        folder = Path(target.folder or paths.root)
    elif spec.worktree:
        top = worktrees.ensure_worktree(paths, target.name, Team(spec.team).branch, ctx.settings, ctx.cancel)
        folder = top / (spec.dir or "")
    else:
        folder = paths.root / (spec.dir or "")
    if not folder.is_dir():
        raise OrcuiError(f"its folder, {folder}, does not exist. Create it, or correct dir in orcui.toml.")
    return folder


def _require(program: str, folder: Path, env: dict[str, str], target: Target) -> None:
    if not which(program, folder, env["PATH"]):
        raise OrcuiError(
            f"{program} is not installed, not executable or not on the PATH. "
            f"Mend that or its `command`, then run `orcui spawn {target.name}`."
        )


def _shell_to_return_to(target: Target, pane: Pane | None, ctx: Context, env: dict[str, str]) -> list[str]:
    """The pane is respawned, so that nothing is ever typed at a shell. That must not end what the user runs there."""
    processes = ctx.host.processes
    tree = list(processes.tree(pane.pid, fresh=True)) if pane and not pane.dead else []
    for _, argv in tree[1:] if tree and tree[0][1] == PLACEHOLDER else tree:
        helper = not argv or is_shell(argv[0]) or "gitstatusd" in argv[0] or launcher.__file__ in argv
        if not helper:
            # It may be only the shell's prompt, or its start-up file.
            raise PassingError(f"its pane now also runs {argv[0]}. End that, then run `orcui spawn {target.name}`.")
    if tree and tree[0][1] and is_shell(tree[0][1][0]):
        name, *options = tree[0][1]
        return [name.removeprefix("-"), *(["-l"] if name.startswith("-") else []), *options]
    return [env.get("SHELL", "/bin/sh")]
