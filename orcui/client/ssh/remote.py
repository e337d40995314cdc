"""Projects on other machines, behind the same reader as one here."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar, Unpack

import msgspec

from orcui.client.interface import Reader
from orcui.client.ssh import wire
from orcui.client.ssh.link import Link, ssh_command
from orcui.client.timeline import Lanes
from orcui.model.bounds import CAPTURE_LINES
from orcui.model.errors import OrcuiError
from orcui.model.event import Event, EventFilter, Tally
from orcui.model.finished import ReviewList
from orcui.model.profile import Profile
from orcui.model.state import Snapshot
from orcui.model.task import Task

FIRST_CONTACT_S = 5

Shape = TypeVar("Shape")


class RemoteReader:
    def __init__(self, link: Link, project: str | None = None) -> None:
        """With no project, it reads the first that the host comes to show."""
        self._link = link
        self._named = project

    @property
    def _project(self) -> str:
        return self._named or next(iter(self._link.projects()), "")

    def snapshot(self) -> Snapshot:
        return self._link.snapshot(self._project)

    def events(self, **wanted: Unpack[EventFilter]) -> list[Event]:
        return self._ask(wire.Events(**wanted), list[Event])

    def closed_tasks(self, since: float) -> list[Task]:
        return self._ask(wire.Closed(since), list[Task])

    def tallies(self, since: float) -> list[Tally]:
        return self._ask(wire.Tallies(since), list[Tally])

    def lanes(self, since: float) -> Lanes:
        return self._ask(wire.Stretches(since), Lanes)

    def output(self, pane: str, history: int = 0) -> str:
        return self._ask(wire.Output(pane, min(history, CAPTURE_LINES)), str)

    def diff(self, task: str) -> str:
        return self._ask(wire.Diff(task), str)

    def check_output(self, task: str) -> str:
        return self._ask(wire.CheckOutput(task), str)

    def finished(self) -> ReviewList:
        return self._ask(wire.ToReview(), ReviewList)

    def profile(self, agent: str) -> Profile:
        return self._ask(wire.ProfileOf(agent), Profile)

    def _ask(self, call: wire.Call, shape: type[Shape]) -> Shape:
        try:
            return msgspec.convert(self._link.ask(self._project, call), shape)
        except msgspec.ValidationError as error:
            raise OrcuiError(f"{self._link.name}: its answer cannot be read ({error}).") from None


@contextmanager
def remote_projects(targets: Iterable[str], summary: bool) -> Iterator[dict[str, Reader]]:
    """A reader for each project of each `HOST` or `HOST:DIR`. A host that is down has one, which is stale."""
    links = [Link(target, ssh_command(target, summary)) for target in dict.fromkeys(targets)]
    with ExitStack() as stack:
        for link in links:
            link.open()
            stack.callback(link.close)
        deadline = time.monotonic() + FIRST_CONTACT_S
        readers: dict[str, Reader] = {}
        for link in links:
            link.tried.wait(deadline - time.monotonic())
            if len(projects := link.projects()) > 1:
                readers |= {f"{link.name}:{project}": RemoteReader(link, project) for project in projects}
            else:
                readers[link.name] = RemoteReader(link)
        yield readers
