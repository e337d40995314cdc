"""`orcui init`."""

from pathlib import Path
from typing import Annotated

import typer

from orcui.cli.options import ProjectOption
from orcui.model.errors import OrcuiError, RefusedError

_TEAM_ROLES = ("frontend", "backend")
_HEAD = "# Every key is optional. After a change, run `orcui reload`; `orcui doctor` checks this file.\n"
_KINDS = '# kind = "claude"  # or codex, gemini, opencode, aider, loop, generic\n# args = ["--model", "sonnet"]\n'
_GATES = """
[review]
when = "always"  # a model reads each task's change before it lands; "doubt" asks it less often

[git]
hooks = true  # each task's commit goes through your pre-commit and commit-msg hooks
"""
_PM = f"""
[strikes]
profile = "production"  # an idle PM is warned at 3 and 6 minutes, and replaced at 10; "research" waits longer

# Agents listed here are permanent: orcui starts them and keeps them running.
[agents.pm]
role = "pm"
{_KINDS}"""
_SOLO = f"""
# With no PM, orcui itself hands this worker each ready task.
[agents.worker]
role = "worker"
{_KINDS}"""


def init(
    project: ProjectOption = None,
    solo: Annotated[bool, typer.Option("--solo", help="One worker and no PM.")] = False,
) -> None:
    """Write a starting orcui.toml."""
    from importlib.resources import files

    from orcui.config.project_detection import find_plan, find_stacks, has_commit
    from orcui.host.paths import locate

    paths = locate(project)
    refusal = RefusedError(f"{paths.config} already exists, and was left as it is. Edit it, or move it aside first.")
    if paths.config.exists() or paths.config.is_symlink():
        raise refusal
    worktrees = not solo and has_commit(paths.root)
    stacks = find_stacks(paths.root, worktrees=worktrees)
    check, setup = stacks[0] if stacks else (None, None)

    text = _HEAD + "\n" + _line("check", check, "pytest -q", "must pass before a task counts as done")
    text += "".join(_line("check", None, other.check, "also found here") for other in stacks[1:])
    if worktrees:
        text += _line("setup", setup, "npm ci", "run in each new worktree")
    if solo:
        text += _GATES + _SOLO
    else:
        text += _line("plan", find_plan(paths.root), "docs/plan.md", "named to the PM") + _GATES + _PM
        for role in _TEAM_ROLES:
            text += f'\n[agents.perm-{role}]\nrole = "{role}"\nrole_context = "roles/{role}.md"\n'
            text += "worktree = true  # a folder of its own, and a branch for each task\n" if worktrees else ""
            file = paths.root / "roles" / f"{role}.md"
            wrote = _create(file, (files("orcui") / "prompts/roles" / file.name).read_text("utf-8"))
            typer.echo(f"{'Wrote' if wrote else 'Kept your'} {file}")
    # Last, so that an init that failed can be run again.
    if not _create(paths.config, text):
        raise refusal
    typer.echo(f"Wrote {paths.config}")
    typer.echo(f"Check: {check}" if check else "No tests were found. Set check, or done tasks will be unverified.")
    if not solo and not worktrees:
        typer.echo("The workers will share this folder. Once git has a commit here, give each worktree = true.")
    _print_next_steps(solo)


def _line(key: str, found: str | None, example: str, meaning: str) -> str:
    import tomli_w

    return f"{'' if found else '# '}{tomli_w.dumps({key: found or example}).strip()}  # {meaning}\n"


def _create(path: Path, text: str) -> bool:
    """False if something already has that name."""
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.parent.is_dir():
            return False
        raise OrcuiError(f"Cannot write {path}: {error.strerror}. Make {path.parent} a writable folder.") from None
    return True


def _print_next_steps(solo: bool) -> None:
    work = (
        ("orcui task import TODO.md", "hand over a Markdown checklist")
        if solo
        else ('orcui goal "Ship the cart"', "tell the PM what to work toward")
    )
    typer.echo("\nRead it through, then:")
    for command, purpose in (("orcui doctor", "check the setup"), work, ("orcui", "start, in the control room")):
        typer.echo(f"  {command:<28}{purpose}")
