"""Who is calling, giving their command to the engine, and printing its reply."""

import json
import os
import sys
from pathlib import Path

from orcui.client.commander import UNSUPERVISED, InboxCommander
from orcui.host.engine_lock import ring
from orcui.host.paths import Paths, locate, locate_agents
from orcui.model.bounds import MESSAGE_BYTES
from orcui.model.command import Adopt, Caller, Command, Configure, Down, Reply, Request, Spawn
from orcui.model.errors import HUMAN_ONLY, RefusedError
from orcui.model.state import State
from orcui.model.text import plain
from orcui.store.store import stored


def caller_of(state: State) -> Caller | None:
    """An agent that orcui started is known by its environment, and an adopted one by its pane."""
    if token := os.environ.get("ORCUI_AGENT"):
        key, _, rest = token.partition(":")
        id, _, generation = rest.partition(":")
        return Caller(id if key == state.meta.key else token, int(generation) if generation.isdigit() else 0)
    socket, pane = os.environ.get("TMUX", "").rsplit(",", 2)[0], os.environ.get("TMUX_PANE")
    if pane and state.meta.socket and os.path.realpath(socket) == os.path.realpath(state.meta.socket):
        for agent in state.agents.values():
            if agent.adopted and agent.pane == pane and agent.process and agent.seen.state not in ("exited", "unknown"):
                return Caller(agent.id, agent.generation)
    return None


def human_only(paths: Paths) -> None:
    if caller_of(stored(paths.database)):
        raise RefusedError(HUMAN_ONLY)


def commander_for(paths: Paths, caller: Caller | None = None) -> InboxCommander:
    def serve(command: Command, id: int) -> None:
        from orcui.config.loader import load_config
        from orcui.engine.supervisor import Supervisor

        first = [] if isinstance(command, Down | Configure) else [Configure(load_config(paths))]
        Supervisor(paths, first, serving=id).run()

    return InboxCommander(paths, serve, caller)


def give(project: Path | None, command: Command, as_json: bool = False) -> None:
    show(submitted(project, command), as_json, quietly=isinstance(command, Down))


def submitted(project: Path | None, command: Command) -> Reply:
    of_an_agent = getattr(command, "name", None) and not isinstance(command, Spawn | Adopt)
    paths = locate_agents(project) if of_an_agent else locate(project)
    state = stored(paths.database)
    if (caller := caller_of(state)) and not ring(paths, quietly=True):
        from orcui.commands import permit

        permit(state, Request(0, command, caller))  # better refused now than after it has waited

    def on_receipt(receipt: Reply) -> None:
        if sys.stderr.isatty() and not receipt.data.get("status"):
            print(plain(receipt.text), file=sys.stderr)

    return commander_for(paths, caller).submit(command, on_receipt)


def show(reply: Reply, as_json: bool = False, *, quietly: bool = False) -> None:
    data = dict(reply.data)
    alone = data.pop("supervising", None) is not None
    if as_json:
        print(json.dumps({"ok": reply.ok, "text": reply.text, **data}))
    if not reply.ok:
        raise RefusedError(reply.text)
    if reply.text and not as_json:
        print(plain(reply.text))
    if alone and not quietly:
        print(UNSUPERVISED, file=sys.stderr)


def text_of(words: list[str] | None) -> str:
    """`-` is standard input."""
    if words == ["-"]:
        return sys.stdin.buffer.read(MESSAGE_BYTES + 4).decode("utf-8-sig", errors="replace")
    return os.fsencode(" ".join(words or ())).decode(errors="replace")
