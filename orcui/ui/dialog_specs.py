"""What an action leads to: a command, or a question whose answer leads to the next step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from orcui.client.interface import Commander
from orcui.model.command import Command, Reply

Value = TypeVar("Value")


@dataclass(frozen=True)
class Choose(Generic[Value]):
    """It starts on Cancel, unless `start` names an option."""

    title: str
    text: str
    options: list[tuple[str, Value]]
    danger: bool = False
    start: int | None = None


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    hint: str = ""
    required: bool = False
    long: bool = False
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Form:
    title: str
    fields: list[Field]
    then: Callable[[dict[str, str]], "Step"]
    text: str = ""


@dataclass(frozen=True)
class Attach:
    pane: str


@dataclass(frozen=True)
class Call:
    """A command that the commander builds from the user's files."""

    run: Callable[[Commander], Reply]


@dataclass(frozen=True)
class RunDoctor:
    """Show what `orcui doctor` finds."""


Step = Command | Choose["Step"] | Form | Attach | Call | RunDoctor
