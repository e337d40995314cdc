"""What Claude Code runs around a compaction. A hook that fails would disturb the agent, so these never do."""

import json
import time
from contextlib import suppress

import typer

from orcui.cli.submit import caller_of, commander_for
from orcui.host.engine_lock import ring
from orcui.host.paths import locate
from orcui.model.command import Compacting
from orcui.model.errors import OrcuiError
from orcui.store.store import stored

hook = typer.Typer()


@hook.command()
def compacting() -> None:
    """Have the artifact written first."""
    paths = locate()
    with suppress(OrcuiError):
        if (caller := caller_of(stored(paths.database))) and ring(paths, quietly=True):
            commander_for(paths, caller).submit(Compacting())


@hook.command()
def context() -> None:
    """Tell the agent its task and where the artifact is, at no cost of a turn."""
    from orcui.adapters import adapter_for
    from orcui.engine.world_setup import world_of
    from orcui.rules import briefs

    paths = locate()
    with suppress(OrcuiError):
        state = stored(paths.database)
        caller = caller_of(state)
        if caller and (agent := state.agent_with(caller.id)) and agent.generation == caller.generation:
            world = world_of(state, paths, time.time(), adapter_for, lambda _: "")
            text = briefs.after_compaction(world, agent)
            print(json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}))
