"""What an action leads to: a command, or a question whose answer leads to the next step."""

from collections.abc import Callable, Sequence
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
    """`then` may raise RefusedError. The form shows that, or the engine's refusal, and stays open."""

    title: str
    fields: list[Field]
    then: Callable[[dict[str, str]], "Step"]
    text: str = ""
    slow_to_refuse: bool = False  # the engine's receipt does not yet mean that the input was good


@dataclass(frozen=True)
class Attach:
    pane: str


@dataclass(frozen=True)
class Call:
    """Work that blocks: a command that is built from the user's files, or a question that must be prepared."""

    run: Callable[[Commander], Reply | Choose["Step"]]


@dataclass(frozen=True)
class RunDoctor:
    """Show what `orcui doctor` finds."""


@dataclass(frozen=True)
class Supervise:
    """Start an engine in this room."""


def approval(title: str, launches: Sequence[str], verb: str, then: Value, known: Sequence[str] = ()) -> Choose[Value]:
    """The question before orcui runs commands from the project's file."""
    lines = [f"$ {line}" for line in launches]
    lines += ["", "As before:", *(f"$ {line}" for line in known)] if known else []
    return Choose(title, "\n".join(lines), [(verb, then)])


Step = Command | Choose["Step"] | Form | Attach | Call | RunDoctor | Supervise
