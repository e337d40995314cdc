"""Choosing the agents to look at in a tick: those whose panes have changed, and now and then the rest."""

import logging

from msgspec.structs import replace

from orcui.engine.context import Host
from orcui.engine.observe import outside_edits
from orcui.engine.observe.agent import AgentObserver, lost_folder
from orcui.host.tmux import NoServerError, Pane
from orcui.model.agent import Agent
from orcui.model.observation import Observation, Reading, Screen
from orcui.model.state import State

WARM_S = 2  # a pane is looked at for this long after its last output, since its files may lag
_DEAD_HISTORY = 20  # tmux scrolls a dead pane's top line away


class FleetObserver:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._observers: dict[str, AgentObserver] = {}
        self._polled = 0.0
        self.unsettled = False  # a second look soon would settle a state

    def forget(self) -> None:
        self._observers = {}

    def screen(self, agent: Agent) -> str:
        observer = self._observers.get(agent.id)
        return observer.screen.screen if observer else ""

    def observe(self, state: State) -> dict[str, Observation]:
        """Only of the agents that may have changed. Raises TmuxError, which says nothing about any of them."""
        self.unsettled = False
        watched = [(agent, self._observer(agent)) for agent in state.agents.values() if _is_watched(agent)]
        if not watched:
            return {}
        now = self._host.time()
        recent = int(min(self._polled, now - WARM_S))
        # Starting tmux costs more than a capture, so the screens that are sure to be wanted come with the list.
        foreseen = [each.pane.id for agent, each in watched if each.pane and each.is_due(agent, each.pane, recent, now)]
        try:
            listed, screens = self._host.tmux.survey(foreseen)
        except NoServerError:
            listed, screens = [], {}
        by_tag = {pane.tag: pane for pane in listed}
        placed = ((agent, observer, by_tag.get(state.tag(agent))) for agent, observer in watched)
        due = [(agent, observer, pane) for agent, observer, pane in placed if observer.is_due(agent, pane, recent, now)]
        screens = self._complete(screens, [pane for _, _, pane in due if pane])
        self._polled, seen = now, {}
        for agent, observer, pane in due:
            if pane is None or pane.id in screens:
                seen[agent.name] = self._look(observer, state, agent, pane, screens[pane.id] if pane else None, now)
                self.unsettled |= seen[agent.name].doubtful
        return seen

    def _look(
        self, observer: AgentObserver, state: State, agent: Agent, pane: Pane | None, screen: Screen | None, now: float
    ) -> Observation:
        """One agent's odd screen or file must not blind orcui to the rest."""
        try:
            seen = observer.observe(state, agent, pane, screen, now)
            if seen.entries:
                seen = replace(seen, entries=tuple(outside_edits.narrowed(seen.entries, self._host.paths, agent)))
            return replace(seen, folder_gone=True) if lost_folder(agent) else seen
        except Exception as error:
            unread = Reading("unknown", f"reading it failed with {type(error).__name__}; see the engine's log")
            if agent.seen != unread:
                logging.getLogger(__name__).exception("Reading %s failed", agent.name)
            return Observation(agent.generation, unread, agent.pane, agent.process, agent.observed.session)

    def _observer(self, agent: Agent) -> AgentObserver:
        observer = self._observers.get(agent.id)
        if observer is None or observer.generation != agent.generation:
            observer = self._observers[agent.id] = AgentObserver(self._host, agent)
        return observer

    def _complete(self, screens: dict[str, Screen], panes: list[Pane]) -> dict[str, Screen]:
        live = self._host.tmux.capture([pane.id for pane in panes if not pane.dead and pane.id not in screens])
        return screens | live | self._host.tmux.capture([pane.id for pane in panes if pane.dead], _DEAD_HISTORY)


def _is_watched(agent: Agent) -> bool:
    if agent.cycle and agent.cycle.step in ("start", "ready"):
        return agent.cycle.step == "ready"
    return agent.process is not None and (agent.pane is not None or agent.want != "stopped")
