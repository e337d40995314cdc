"""A module or folder for each kind of agent CLI."""

from functools import cache
from importlib import import_module
from typing import get_args

from orcui.adapters.base import Adapter
from orcui.model.settings import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)


@cache
def adapter_for(kind: str) -> Adapter:
    adapter: Adapter = import_module(f"{__name__}.{kind}").ADAPTER
    return adapter
