"""Observing every agent with one list of panes and one capture of those that changed."""

import logging
import re
import zlib
from dataclasses import dataclass
from dataclasses import replace as copy

from msgspec.structs import replace

from orcui.adapters.base import Adapter, Running
from orcui.engine import conversation, looking
from orcui.engine.context import Host
from orcui.host.tmux import NoServerError, Pane
from orcui.model.agent import Agent
from orcui.model.observation import Entry, Observation, Process, Reading, Screen, Session
from orcui.model.state import State
from orcui.model.text import is_shell

SWEEP_S = 30  # a quiet pane is looked at this often all the same
WARM_S = 2  # and for this long after its last output, since its files may lag
BUSY_FILES_S = 15  # while its screen stays busy, its status files are read only this often
_MOVING = re.compile(r"\x1b\[[\d;:]*m|\d+(?:\.\d+)?[hms]\b|\W+")
_NEEDS_TWO_LOOKS = ("idle", "unknown", "limited", "error")


@dataclass
class _Known:
    """What is remembered of one generation of an agent between two ticks."""

    generation: int
    pane: Pane | None = None
    due: float = 0
    screen: Screen | None = None
    running: Running | None = None
    suspected: str = ""  # a state that one look has shown
    marked: float = 0
    files_due: float = 0


class Observer:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._known: dict[str, _Known] = {}
        self._polled = 0.0
        self.unsettled = False  # a second look soon would settle a state

    def forget(self) -> None:
        self._known = {}

    def screen(self, agent: Agent) -> str:
        known = self._known.get(agent.id)
        return known.screen.screen if known and known.screen else ""

    def observe(self, state: State) -> dict[str, Observation]:
        """Only of the agents that may have changed. Raises TmuxError, which says nothing about any of them."""
        self.unsettled = False
        watched = [agent for agent in state.agents.values() if _is_watched(agent)]
        if not watched:
            return {}
        now = self._host.time()
        try:
            panes = {pane.tag: pane for pane in self._host.tmux.panes()}
        except NoServerError:
            panes = {}
        recent, due = int(min(self._polled, now - WARM_S)), []
        for agent in watched:
            pane, known = panes.get(state.tag(agent)), self._known.get(agent.id)
            if known is None or known.generation != agent.generation:
                known = self._known[agent.id] = _Known(agent.generation)
            active = pane.activity >= recent if pane else agent.seen.state != "exited"
            if active or pane != known.pane or now >= known.due or known.suspected or agent.cycle:
                due.append((agent, pane, known))
        live = [pane.id for _, pane, _ in due if pane and not pane.dead]
        dead = [pane.id for _, pane, _ in due if pane and pane.dead]  # tmux scrolls a dead pane's top line away
        screens = self._host.tmux.capture(live) | self._host.tmux.capture(dead, history=20)
        self._polled, seen = now, {}
        for agent, pane, known in due:
            if pane and pane.id not in screens:
                continue
            known.pane, known.due = pane, now + SWEEP_S * (0.5 + zlib.crc32(agent.id.encode()) % 100 / 100)
            known.screen = screens[pane.id] if pane else known.screen
            try:
                seen[agent.name] = self._look(state, agent, pane, known, now)
            except Exception as error:  # one agent's odd screen or file must not blind orcui to the rest
                unread = Reading("unknown", f"reading it failed with {type(error).__name__}; see the engine's log")
                if agent.seen != unread:
                    logging.getLogger(__name__).exception("Reading %s failed", agent.name)
                seen[agent.name] = Observation(agent.generation, unread, agent.pane, agent.process, agent.session)
        return seen

    def _look(self, state: State, agent: Agent, pane: Pane | None, known: _Known, now: float) -> Observation:
        host, adapter = self._host, self._host.adapter(agent.spec.kind)
        target, screen, process = state.target(agent), known.screen or Screen(""), agent.process
        if agent.cycle and agent.cycle.step == "ready":
            process = self._identify(agent, adapter, pane) if pane and not pane.dead else None
            if process is None and pane and not pane.dead and not self._is_back_at_shell(agent, pane):
                return Observation(agent.generation, Reading("starting", "it is being launched"), pane.id)
            target, known.running = replace(target, process=process), None
        is_root = process is not None and pane is not None and not pane.dead and pane.pid == process.pid
        alive = is_root or (process is not None and host.processes.alive(process))
        known.running = known.running or looking.running(host, target)
        running, session = known.running, agent.session
        steady = agent.seen.state == "busy" and now < known.files_due
        if alive and not steady:
            running = copy(running, conversation=target.conversation, transcript=target.transcript)
            own, known.files_due = adapter.session(running), now + BUSY_FILES_S
            session = own if own.conversation or own.transcript else replace(session, status=own.status)
        elif not alive and process and agent.seen.state != "exited" and not host.processes.details(process.pid):
            left = adapter.last_session(running)  # not if another process has its pid, and so perhaps its files
            session = left if left.conversation not in (None, session.conversation) else session
        entries, cursor = conversation.from_transcript(adapter, session.transcript, agent.cursor, begun=agent.adopted)

        if not alive:
            reading, clean = _exit(adapter, agent, pane, running, screen)
            where = pane.id if pane else None
            return Observation(
                agent.generation, reading, where, process, session, (*entries,), cursor, "", False, clean
            )
        if pane is None or pane.dead:
            reading = Reading("unknown", "its process lives, but its pane has gone")
        elif looking.has_terminal(host, target, pane, screen):
            reading = looking.read(adapter, target, screen, None if steady else session.status, cursor.failed or now)
        else:
            reading = looking.ELSEWHERE
        if steady and reading.state != "busy":
            known.files_due = 0
            return self._look(state, agent, pane, known, now)
        if self._is_unconfirmed(agent, known, reading, session):
            reading = replace(agent.seen, accepts_text=False)
        elif not cursor.live and not adapter.takes_posts(agent.spec):
            shown, cursor = conversation.from_screen(reading, cursor, now)
            entries += shown
        if reading.state == "limited" and cursor.failed is None:
            cursor = replace(cursor, failed=now)
        elif reading.state == "busy" and cursor.failed is not None and not entries:
            cursor = replace(cursor, failed=None)
        own_draft = bool(reading.draft and agent.last_sent) and adapter.owns(reading.draft, agent.last_sent)
        mark = _mark(state, agent, known, reading, entries, now)
        where = pane.id if pane else None
        return Observation(agent.generation, reading, where, process, session, (*entries,), cursor, mark, own_draft)

    def _is_unconfirmed(self, agent: Agent, known: _Known, reading: Reading, session: Session) -> bool:
        """A screen caught in the middle of a redraw must not end a turn."""
        was, new = agent.seen.state, reading.state
        doubtful = new != was and (new == "idle" or (was == "busy" and new in _NEEDS_TWO_LOOKS))
        settled = known.suspected == new or (session.status == "idle" and new != "unknown")
        known.suspected = new if doubtful and not settled else ""
        self.unsettled |= bool(known.suspected)
        return bool(known.suspected)

    def _identify(self, agent: Agent, adapter: Adapter, pane: Pane) -> Process | None:
        """Under a wrapper that hides the CLI's name, the nearest program that is neither a shell nor our launcher."""
        tree = [(process, argv) for process, argv in self._host.processes.tree(pane.pid) if argv]
        ours = [(process, argv) for process, argv in tree if not _is_scaffold(argv)]
        if self._is_back_at_shell(agent, pane):
            return None
        named = (process for process, argv in ours if adapter.recognises(argv, agent.spec))
        plain = (process for process, argv in ours if agent.spec.kind == "generic" or not is_shell(argv[0]))
        return next(named, None) or next(plain, None) or next((process for process, _ in ours), None)

    def _is_back_at_shell(self, agent: Agent, pane: Pane) -> bool:
        root = next(self._host.processes.tree(pane.pid), None) if agent.in_shell else None
        return bool(root and root[1] and is_shell(root[1][0]))


def _is_watched(agent: Agent) -> bool:
    if agent.cycle and agent.cycle.step in ("start", "ready"):
        return agent.cycle.step == "ready"
    return agent.process is not None and (agent.pane is not None or agent.want != "stopped")


def _is_scaffold(argv: list[str]) -> bool:
    return argv[0].rpartition("/")[2] in ("sleep", "tmux") or any(
        word.endswith("host/launcher.py") for word in argv[:4]
    )


def _exit(adapter: Adapter, agent: Agent, pane: Pane | None, running: Running, screen: Screen) -> tuple[Reading, bool]:
    if pane is None:  # the user's own pane was theirs to close
        return Reading("exited", "its pane has gone"), agent.adopted
    if pane.dead:
        how = f"exit status {pane.exit_status}" if pane.exit_status else "ended by a signal"
        return Reading("exited", how), pane.exit_status == "0"
    return Reading("exited", "its process has gone"), agent.in_shell and adapter.left_cleanly(running, screen)


def _mark(state: State, agent: Agent, known: _Known, reading: Reading, entries: list[Entry], now: float) -> str:
    """Of a busy agent's output without its spinners and timers. Only a stall depends on it, so it is seldom made."""
    if reading.state != "busy" or entries or now - known.marked < state.settings.timing.stall / 40 or not known.screen:
        return agent.output_mark
    known.marked = now
    still = "".join(line for line in known.screen.screen.split("\n") if "…" not in line and "esc to" not in line)
    return f"{zlib.crc32(_MOVING.sub('', still).encode()):x}:{agent.cursor.offset}"
