"""Giving the rules what they cannot fetch for themselves."""

import shlex
from collections.abc import Callable, Mapping
from functools import cache, partial

from msgspec.structs import replace

from orcui import prompts
from orcui.adapters.base import Adapter
from orcui.config.roles import read_role
from orcui.core.world import ClosedTasks, World
from orcui.host.paths import Paths
from orcui.model.agent import Agent
from orcui.model.observation import Traits
from orcui.model.state import State


def world_of(
    state: State,
    paths: Paths,
    time: float,
    adapter: Callable[[str], Adapter],
    screen: Callable[[Agent], str],
    closed: ClosedTasks = lambda **_: [],
) -> World:
    def traits(agent: Agent) -> Traits:
        kind = adapter(agent.spec.kind)
        return replace(kind.traits, posts=True) if kind.takes_posts(agent.spec) else kind.traits

    plan = paths.root / state.settings.plan if state.settings.plan else None
    world = World(state, time, partial(_render, state), traits, screen, closed, program=shlex.quote(str(paths.program)))
    world.plan = str(plan) if plan and plan.exists() else None
    world.role_file = cache(partial(read_role, paths.root))
    return world


def _render(state: State, name: str, fields: Mapping[str, object]) -> str:
    return prompts.render(state.config.prompts, name, fields)
