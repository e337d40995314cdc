"""What the control room is handed. It can do only what these allow."""

from collections.abc import Callable
from typing import Protocol, Unpack

from orcui.client.timeline import Lanes
from orcui.model.command import Command, Configure, Reply
from orcui.model.errors import RefusedError
from orcui.model.event import Event, EventFilter, Tally
from orcui.model.finished import ReviewList
from orcui.model.profile import Profile
from orcui.model.state import Snapshot
from orcui.model.task import Task
from orcui.model.work import Rejection


class Reader(Protocol):
    """Calls may block, and raise OrcuiError. They are safe from any thread."""

    def snapshot(self) -> Snapshot: ...

    def events(self, **wanted: Unpack[EventFilter]) -> list[Event]:
        """The newest `limit` that match, oldest first."""

    def closed_tasks(self, since: float) -> list[Task]:
        """Those that were closed since then, and that a snapshot may lack."""

    def tallies(self, since: float) -> list[Tally]: ...

    def lanes(self, since: float) -> Lanes:
        """The stretches of each agent's time that were recorded after then."""

    def output(self, pane: str, history: int = 0) -> str:
        """A pane's screen with colour codes, after that many lines of scrollback."""

    def diff(self, task: str) -> str: ...

    def check_output(self, task: str) -> str: ...

    def finished(self) -> ReviewList:
        """The tasks that the human has yet to keep or to merge."""

    def profile(self, agent: str) -> Profile:
        """An agent's role file and its journal."""


class UnapprovedError(RefusedError):
    """The project's file has commands that the human has not seen. `command` reads that very file, and approves it."""

    def __init__(self, command: Configure, new: list[str], known: list[str]) -> None:
        super().__init__("orcui.toml has new commands, so it was not read.")
        self.command, self.new, self.known = command, new, known


class Commander(Protocol):
    def submit(self, command: Command, on_receipt: Callable[[Reply], None] | None = None) -> Reply:
        """Blocks until the final reply. A slow command first gives a receipt that says what is under way."""

    def reload(self) -> Reply:
        """It may raise UnapprovedError."""

    def import_tasks(self, path: str, sync: bool, in_order: bool = False, team: str | None = None) -> Reply: ...

    def import_issues(self, label: str, in_order: bool, team: str | None) -> Reply: ...

    def rejection(self, task: str) -> Rejection: ...

    def examine(self) -> str:
        """What `orcui doctor` prints."""

    def show_diff(self, task: str, patch: str, *, in_editor: bool) -> None:
        """In the user's pager or editor, which takes the terminal."""

    def attach(self, pane: str) -> None:
        """Show a pane to the human. Outside tmux it takes the terminal, and returns when they detach."""

    @property
    def attach_takes_terminal(self) -> bool: ...
