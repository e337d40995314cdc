"""Finding agents on the tmux server by their processes. Nothing here writes to a pane."""

from collections.abc import Iterable
from typing import NamedTuple

from orcui.adapters import CLIS
from orcui.engine.context import Host
from orcui.engine.observe import pane
from orcui.host.processes import Details
from orcui.host.tmux import NoServerError, Place
from orcui.model.observation import Found, Process
from orcui.model.settings import AgentSpec, Kind


class Sighting(NamedTuple):
    place: Place
    kind: Kind
    process: Process
    details: Details


def sightings(host: Host, places: Iterable[Place]) -> list[Sighting]:
    return [sighting for place in places if (sighting := _in(host, place))]


def _in(host: Host, place: Place) -> Sighting | None:
    for process, argv in host.processes.tree(place.pid):
        for kind in CLIS:
            if argv and host.adapter(kind).recognises(argv, AgentSpec(kind)):
                details = host.processes.details(process.pid)
                return Sighting(place, kind, process, details) if details else None
    return None


def unsupervised(host: Host) -> list[Found]:
    try:
        seen = sightings(host, (place for place in host.tmux.places() if not place.tag))
    except NoServerError:
        return []
    screens = host.tmux.capture(each.place.pane for each in seen)
    found = []
    for place, kind, process, details in seen:
        if screen := screens.get(place.pane):
            state = pane.read(host.adapter(kind), AgentSpec(kind), screen, None, host.time()).state
            found.append(Found(place.pane, kind, place.session, details.cwd, process.pid, state))
    return found
