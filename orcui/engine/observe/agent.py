"""Following one generation of an agent from tick to tick: its process, its files and its screen."""

import dataclasses
import os
import re
import zlib

from msgspec.structs import replace

from orcui.adapters.base import Running
from orcui.engine.context import Host
from orcui.engine.observe import conversation
from orcui.engine.observe.pane import has_terminal, read
from orcui.engine.observe.pane import running as running_of
from orcui.engine.observe.sources import TurnSources
from orcui.host.tmux import Pane
from orcui.model.agent import Agent
from orcui.model.effect import Target
from orcui.model.observation import Observation, Process, Reading, Screen, Session
from orcui.model.state import State
from orcui.model.text import is_shell

SWEEP_S = 30  # a quiet pane is looked at about this often all the same
BUSY_FILES_S = 15  # while its screen stays busy, its status files are read only this often
_MARKS_A_STALL = 40
_MOVING = re.compile(r"\x1b\[[\d;:]*m|\d+(?:\.\d+)?[hms]\b|\W+")
_NEEDS_TWO_LOOKS = ("idle", "unknown", "limited", "error")


class AgentObserver:
    def __init__(self, host: Host, agent: Agent) -> None:
        self.generation = agent.generation
        self.pane: Pane | None = None
        self.screen = Screen("")
        self._suspected = ""  # a state that only one look has shown
        self._host, self._adapter = host, host.adapter(agent.spec.kind)
        self._sweep_s = SWEEP_S * (0.5 + zlib.crc32(agent.id.encode()) % 100 / 100)  # so that they do not fall together
        self._sweep_due = self._files_due = self._marked = 0.0
        self._running: Running | None = None
        self._sources = TurnSources(self._adapter)

    def is_due(self, agent: Agent, pane: Pane | None, recent: int, now: float) -> bool:
        active = pane.activity >= recent if pane else agent.seen.state != "exited"
        return (
            active
            or now >= self._sweep_due
            or pane != self.pane
            or bool(self._suspected or agent.cycle)
            or lost_folder(agent)
        )

    def observe(self, state: State, agent: Agent, pane: Pane | None, screen: Screen | None, now: float) -> Observation:
        self.pane, self.screen, self._sweep_due = pane, screen or self.screen, now + self._sweep_s
        target, live = state.target(agent), pane if pane and not pane.dead else None
        if agent.cycle and agent.cycle.step == "ready":
            over = live is None or self._is_back_at_shell(agent, live)
            process = self._identify(agent, live) if live and not over else None
            if live and process is None and not over:
                return Observation(agent.generation, Reading("starting", "it is being launched"), live.id)
            target, self._running = replace(target, process=process), None
        running = self._running = self._running or running_of(self._host, target)
        process = target.process
        if process is None or not ((live and live.pid == process.pid) or self._host.processes.alive(process)):
            self._suspected = ""
            return self._of_gone(agent, process, running)
        budget = state.settings.budget
        if budget.hard and (budget.dollars or budget.task_dollars or budget.weekly_percent):
            self._files_due = now  # they hold what it has spent
        seen = self._of_living(agent, target, running, now)
        if seen.reading.state == "busy" and not seen.entries:
            if now - self._marked >= state.settings.timing.stall / _MARKS_A_STALL:
                self._marked = now
                return replace(seen, output_mark=f"{_still_mark(self.screen)}:{agent.observed.cursor.offset}")
        return seen

    def _identify(self, agent: Agent, pane: Pane) -> Process | None:
        """Under a wrapper that hides the CLI's name, the nearest program that is neither a shell nor our launcher."""
        ours = [(each, argv) for each, argv in self._host.processes.tree(pane.pid) if argv and not _is_scaffold(argv)]
        named = (process for process, argv in ours if self._adapter.recognises(argv, agent.spec))
        plain = (process for process, argv in ours if agent.spec.kind == "generic" or not is_shell(argv[0]))
        return next(named, None) or next(plain, None) or next((process for process, _ in ours), None)

    def _is_back_at_shell(self, agent: Agent, pane: Pane) -> bool:
        root = next(self._host.processes.tree(pane.pid), None) if agent.lifecycle.in_shell else None
        return bool(root and root[1] and is_shell(root[1][0]))

    def _of_gone(self, agent: Agent, process: Process | None, running: Running) -> Observation:
        pane, session = self.pane, agent.observed.session
        # Not if another process has its pid, and so perhaps its files.
        if process and agent.seen.state != "exited" and not self._host.processes.details(process.pid):
            left = self._adapter.last_session(running)
            session = left if left.conversation not in (None, session.conversation) else session
        entries, cursor = conversation.from_transcript(self._adapter, session.transcript, agent)
        if pane is None:  # the user's own pane was theirs to close
            why, clean = "its pane has gone", agent.adopted
        elif pane.dead:
            why = f"exit status {pane.exit_status}" if pane.exit_status else "ended by a signal"
            clean = pane.exit_status == "0"
        else:
            why, clean = (
                "its process has gone",
                agent.lifecycle.in_shell and self._adapter.left_cleanly(running, self.screen),
            )
        facts = (pane.id if pane else None, process, session, tuple(entries), cursor)
        return Observation(agent.generation, Reading("exited", why), *facts, clean_exit=clean)

    def _of_living(self, agent: Agent, target: Target, running: Running, now: float) -> Observation:
        adapter, session = self._adapter, agent.observed.session
        steady = agent.seen.state == "busy" and now < self._files_due and session.status != "idle"
        reading = self._read(target, None, now) if steady else None
        if reading is None or reading.state != "busy":
            reading, session = None, self._session(agent, running, now)
        entries, cursor = conversation.from_transcript(adapter, session.transcript, agent)
        reading = reading or self._read(target, session, cursor.failed or now)
        if not adapter.takes_posts(agent.spec):
            reading, cursor, ends = self._sources.settle(reading, session.status, cursor, self.screen, now)
            entries += ends
            self._sweep_due = now if self._sources.disagree else self._sweep_due
        if self._is_unconfirmed(agent, reading, session):
            reading = replace(agent.seen, accepts_text=False)
        elif not cursor.live and not adapter.takes_posts(agent.spec):
            shown, cursor = conversation.from_screen(reading, cursor, now)
            entries += shown
        if reading.state == "limited" and cursor.failed is None:
            cursor = replace(cursor, failed=now)
        elif reading.state == "busy" and cursor.failed is not None and not entries:
            cursor = replace(cursor, failed=None)
        own_draft = bool(reading.draft and agent.conversation.last_sent) and adapter.owns(
            reading.draft, agent.conversation.last_sent
        )
        facts = (self.pane.id if self.pane else None, target.process, session, tuple(entries), cursor)
        return Observation(
            agent.generation, reading, *facts, agent.observed.output_mark, own_draft, doubtful=bool(self._suspected)
        )

    def _session(self, agent: Agent, running: Running, now: float) -> Session:
        known, self._files_due = agent.observed.session, now + BUSY_FILES_S
        own = self._adapter.session(
            dataclasses.replace(running, conversation=known.conversation, transcript=known.transcript)
        )
        return own if own.conversation or own.transcript else replace(known, status=own.status)

    def _read(self, target: Target, session: Session | None, now: float) -> Reading:
        if self.pane is None or self.pane.dead:
            return Reading("unknown", "its process lives, but its pane has gone")
        if not has_terminal(self._host, target, self.pane, self.screen):
            return Reading("unknown", "its process lives, but another program has the terminal")
        return read(self._adapter, target.spec, self.screen, session.status if session else None, now)

    def _is_unconfirmed(self, agent: Agent, reading: Reading, session: Session) -> bool:
        new, doubtful = reading.state, needs_second_look(agent.seen, reading)
        settled = self._suspected == new or (session.status == "idle" and new != "unknown")
        self._suspected = new if doubtful and not settled else ""
        return bool(self._suspected)


def needs_second_look(was: Reading, new: Reading) -> bool:
    """A screen caught in the middle of a redraw must not end a turn. OpenCode's looks cut off as a turn begins."""
    ends = new.state == "idle" or (was.state == "busy" and new.state in _NEEDS_TWO_LOOKS)
    return (ends and new.state != was.state) or (new.interrupted and not was.interrupted)


def lost_folder(agent: Agent) -> bool:
    """Whether its worktree has newly gone."""
    made = agent.in_worktree and agent.folder is not None and agent.process is not None
    return made and not agent.observed.folder_gone and not os.path.isdir(agent.folder or "")


def _is_scaffold(argv: list[str]) -> bool:
    is_launcher = any(word.endswith("host/launcher.py") for word in argv[:4])
    return is_launcher or argv[0].rpartition("/")[2] in ("sleep", "tmux")


def _still_mark(screen: Screen) -> str:
    """Of a screen without its spinners and timers. Only a stall depends on it, so it is seldom made."""
    still = "".join(line for line in screen.screen.split("\n") if "…" not in line and "esc to" not in line)
    return f"{zlib.crc32(_MOVING.sub('', still).encode()):x}"
