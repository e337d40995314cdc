"""`orcui init`."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from orcui.cli.doctor import doctor
from orcui.cli.options import ProjectOption
from orcui.cli.printing import in_terminal
from orcui.model.errors import OrcuiError, RefusedError

_TEAM_ROLES = ("frontend", "backend")
_HEAD = "# Every key is optional. After a change, run `orcui reload`; `orcui doctor` checks this file.\n"
_KINDS = '# kind = "claude"  # or codex, gemini, opencode, aider, loop, generic\n'
_ARGS = '# args = ["--model", "sonnet"]\n'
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
_WORKTREE = "worktree = true  # a folder of its own, and a branch for each task\n"


def init(
    project: ProjectOption = None,
    solo: Annotated[bool, typer.Option("--solo", help="One worker and no PM.")] = False,
    sandbox: Annotated[bool | None, typer.Option(help="Run agents and checks in sandboxes, with no dialogs.")] = None,
) -> None:
    """Write a starting orcui.toml."""
    from importlib.resources import files

    from orcui.cli import init_sandbox
    from orcui.config.project_detection import find_plan, find_stacks, has_commit
    from orcui.host.paths import locate

    paths = locate(project)
    refusal = RefusedError(f"{paths.config} already exists, and was left as it is. Edit it, or move it aside first.")
    if paths.config.exists() or paths.config.is_symlink():
        raise refusal
    worktrees = has_commit(paths.root)
    stacks = find_stacks(paths.root, worktrees=worktrees)
    others = _other_clis(worktrees)
    if sandbox is None:
        sandbox = in_terminal() and typer.confirm(init_sandbox.QUESTION)
    standbys = _standbys(others, solo, worktrees, sandbox)
    args = "".join(f"{line}\n" for line in init_sandbox.args_lines("claude")) * sandbox
    gates = _GATES + init_sandbox.checks_table(sandbox)
    check, setup = stacks[0] if stacks else (None, None)

    text = _HEAD + "\n" + _line("check", check, "pytest -q", "must pass before a task counts as done")
    text += "".join(_line("check", None, other.check, "also found here") for other in stacks[1:])
    if worktrees:
        text += _line("setup", setup, "npm ci", "run in each new worktree")
    if solo:
        text += gates + _SOLO + (args or _ARGS) + _WORKTREE * worktrees
    else:
        text += _line("plan", find_plan(paths.root), "docs/plan.md", "named to the PM") + gates + _PM + (args or _ARGS)
        for role in _TEAM_ROLES:
            text += f'\n[agents.perm-{role}]\nrole = "{role}"\nrole_context = "roles/{role}.md"\n'
            text += args + _WORKTREE * worktrees
            file = paths.root / "roles" / f"{role}.md"
            wrote = _create(file, (files("orcui") / "prompts/roles" / file.name).read_text("utf-8"))
            typer.echo(f"{'Wrote' if wrote else 'Kept your'} {file}")
    # Last, so that an init that failed can be run again.
    if not _create(paths.config, text + "".join(table for table, _ in standbys)):
        raise refusal
    typer.echo(f"Wrote {paths.config}")
    typer.echo(f"Check: {check}" if check else "No tests were found. Set check, or done tasks will be unverified.")
    for _, note in standbys:
        typer.echo(note)
    typer.echo(init_sandbox.note(sandbox, [kind for kind, wanted in others.items() if wanted]))
    if not worktrees:
        who, each = ("worker will edit in", "it") if solo else ("workers will share", "each")
        typer.echo(f"The {who} this folder. Once git has a commit here, give {each} worktree = true.")
    _print_next_steps(solo, worktrees)
    if in_terminal() and typer.confirm(
        "\nRehearse now? That starts each agent and runs the check, and calls no model."
    ):
        with suppress(typer.Exit):  # what it finds is no fault of init
            doctor(project, rehearse=True)


def _other_clis(worktrees: bool) -> dict[str, bool]:
    """Each other CLI on the PATH, and whether the user wants it as a standby."""
    from orcui.adapters import CLIS
    from orcui.model.settings import AgentSpec

    usual, can_ask = AgentSpec().kind, worktrees and in_terminal()
    return {
        kind: can_ask and typer.confirm(f"Found {kind}. Let it take over tasks when {usual} is at its usage limit?")
        for kind in CLIS
        if kind != usual and shutil.which(kind)
    }


def _standbys(others: dict[str, bool], solo: bool, worktrees: bool, sandbox: bool) -> list[tuple[str, str]]:
    """For each other CLI, its tables and a line for the user. Only their yes turns one on."""
    from orcui.cli.init_sandbox import args_lines

    offers = []
    for kind, wanted in others.items():
        lines = []
        for role in ("",) if solo else _TEAM_ROLES:
            lines += [f"[agents.standby-{kind}{role and '-'}{role}]", f'kind = "{kind}"', "standby = true"]
            lines += [f'role = "{role}"', f'role_context = "roles/{role}.md"'] if role else []
            lines += args_lines(kind) * sandbox
        if wanted:
            why, note = "Started only to take over a parked task.", f"Standby: {kind}"
        else:
            lines = [f"# {line}" for line in lines]
            when = "" if worktrees else " once git has a commit here"
            why = f"{kind} is installed. To let it take over at a usage limit, uncomment these lines{when}."
            note = f"Found {kind}. Its standby is commented out in orcui.toml, and gets no work until you uncomment it."
        offers.append(("\n".join([f"\n# {why}", *lines, ""]), note))
    return offers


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


def _print_next_steps(solo: bool, worktrees: bool) -> None:
    work = (
        ("orcui task import TODO.md", "hand over a Markdown checklist")
        if solo
        else ('orcui goal "Ship the cart"', "tell the PM what to work toward")
    )
    typer.echo("\nRead it through, then:")
    steps = [("orcui doctor --rehearse", "check the setup, and try it"), work, ("orcui", "start, in the control room")]
    for command, purpose in steps + [("orcui review", "later: read the finished work, and merge it")] * worktrees:
        typer.echo(f"  {command:<28}{purpose}")
