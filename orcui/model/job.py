"""An effect that is stored until it has run."""

from typing import TYPE_CHECKING, Union

from msgspec import Struct

from orcui.model.effect import Effect
from orcui.model.pull import SyncPull  # noqa: F401  # for the union below
from orcui.model.work import LandTasks

if TYPE_CHECKING:
    AnyEffect = Effect
else:  # the decoder needs every member
    AnyEffect = Union[*Effect.__subclasses__()]


class Job(Struct):
    id: str
    effect: AnyEffect
    actor: str = "rule"
    agent: str | None = None
    task: str | None = None
    request: int | None = None  # the command that waits for it

    @property
    def tasks(self) -> list[str | None]:
        """A landing is of several."""
        return [each.work.task for each in self.effect.arrivals] if isinstance(self.effect, LandTasks) else [self.task]
