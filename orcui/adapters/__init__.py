"""A module or folder for each kind of agent CLI."""

from functools import cache
from importlib import import_module
from typing import get_args

from orcui.adapters.argv import invocation
from orcui.adapters.base import Adapter
from orcui.adapters.readiness import Setup, Stall
from orcui.model.settings import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)
CLIS: tuple[Kind, ...] = ("claude", "codex", "gemini", "opencode", "aider")  # the kinds that are programs of that name


@cache
def adapter_for(kind: str) -> Adapter:
    adapter: Adapter = import_module(f"{__name__}.{kind}").ADAPTER
    return adapter


def stalls(setup: Setup) -> list[Stall]:
    """Nothing for a program that is not known here, such as a wrapper script, which may set options of its own."""
    name = invocation(setup.argv).name
    return list(adapter_for(name).stalls(setup)) if name in CLIS else []
