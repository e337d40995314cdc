"""Choosing the agents to look at in a tick: those whose panes have changed, and now and then the rest."""

import logging

from orcui.engine.context import Host
from orcui.engine.lookout import Lookout
from orcui.host.tmux import NoServerError, Pane
from orcui.model.agent import Agent
from orcui.model.observation import Observation, Reading, Screen
from orcui.model.state import State

WARM_S = 2  # a pane is looked at for this long after its last output, since its files may lag
_DEAD_HISTORY = 20  # tmux scrolls a dead pane's top line away


class Observer:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._lookouts: dict[str, Lookout] = {}
        self._polled = 0.0
        self.unsettled = False  # a second look soon would settle a state

    def forget(self) -> None:
        self._lookouts = {}

    def screen(self, agent: Agent) -> str:
        lookout = self._lookouts.get(agent.id)
        return lookout.screen.screen if lookout else ""

    def observe(self, state: State) -> dict[str, Observation]:
        """Only of the agents that may have changed. Raises TmuxError, which says nothing about any of them."""
        self.unsettled = False
        watched = [(agent, self._lookout(agent)) for agent in state.agents.values() if _is_watched(agent)]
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
        placed = ((agent, lookout, by_tag.get(state.tag(agent))) for agent, lookout in watched)
        due = [(agent, lookout, pane) for agent, lookout, pane in placed if lookout.is_due(agent, pane, recent, now)]
        screens = self._complete(screens, [pane for _, _, pane in due if pane])
        self._polled, seen = now, {}
        for agent, lookout, pane in due:
            if pane is None or pane.id in screens:
                seen[agent.name] = _guarded(lookout, state, agent, pane, screens[pane.id] if pane else None, now)
                self.unsettled |= seen[agent.name].doubtful
        return seen

    def _lookout(self, agent: Agent) -> Lookout:
        lookout = self._lookouts.get(agent.id)
        if lookout is None or lookout.generation != agent.generation:
            lookout = self._lookouts[agent.id] = Lookout(self._host, agent)
        return lookout

    def _complete(self, screens: dict[str, Screen], panes: list[Pane]) -> dict[str, Screen]:
        live = self._host.tmux.capture([pane.id for pane in panes if not pane.dead and pane.id not in screens])
        return screens | live | self._host.tmux.capture([pane.id for pane in panes if pane.dead], _DEAD_HISTORY)


def _is_watched(agent: Agent) -> bool:
    if agent.cycle and agent.cycle.step in ("start", "ready"):
        return agent.cycle.step == "ready"
    return agent.process is not None and (agent.pane is not None or agent.want != "stopped")


def _guarded(
    lookout: Lookout, state: State, agent: Agent, pane: Pane | None, screen: Screen | None, now: float
) -> Observation:
    """One agent's odd screen or file must not blind orcui to the rest."""
    try:
        return lookout.observe(state, agent, pane, screen, now)
    except Exception as error:
        unread = Reading("unknown", f"reading it failed with {type(error).__name__}; see the engine's log")
        if agent.seen != unread:
            logging.getLogger(__name__).exception("Reading %s failed", agent.name)
        return Observation(agent.generation, unread, agent.pane, agent.process, agent.session)
