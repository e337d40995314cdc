"""Taking over a pane that the user started, and handing it back as it was."""

import json
from pathlib import Path

from orcui.adapters import CLIS
from orcui.engine.context import Context
from orcui.engine.observe.discovery import Sighting, sightings
from orcui.engine.observe.pane import ENVIRONMENT
from orcui.host.paths import ADOPTED_IN, find_root, main_checkout, write_private
from orcui.model.effect import TagPane, Taken, TakePanes, UntagPane
from orcui.model.errors import RefusedError
from orcui.model.text import gist, is_shell


def take_panes(effect: TakePanes, ctx: Context) -> tuple[Taken, ...]:
    tmux = ctx.host.tmux
    places = tmux.places(effect.where)
    if not places:
        raise RefusedError(f"There is no pane or session {gist(effect.where, 60)!r} on {tmux.socket}. Name one as %3.")
    seen = sightings(ctx.host, (place for place in places if not place.tag))
    if not seen and (tagged := next((place for place in places if place.tag), None)):
        raise RefusedError(
            f"Pane {tagged.pane} is already supervised, by this project or another. "
            f"If that one is gone, free the pane with `tmux set -pu -t {tagged.pane} @orcui`."
        )
    if not seen:
        raise RefusedError(f"No agent runs in {effect.where}. orcui can adopt: {', '.join(CLIS)}.")
    pm = [place.pane for place in tmux.places(effect.pm)] if effect.pm else []
    if effect.pm and not any([each.place.pane] == pm for each in seen):
        raise RefusedError(f"--pm {effect.pm} is not one of the agents in {effect.where}.")
    if not pm and len(seen) > 1:
        pm = [each.place.pane for each in seen if each.place.window.lower() == "pm"][:1]
    return tuple(_taken(each, ctx, each.place.pane in pm) for each in seen)


def _taken(seen: Sighting, ctx: Context, is_pm: bool) -> Taken:
    place, kind, process, details = seen
    root = next(ctx.host.processes.tree(place.pid), None)
    # A shell with a script or a command to run ends with the agent. Only an interactive one holds the pane.
    interactive = (
        root is not None and is_shell(root[1][0]) and all(w.startswith("-") and w != "-c" for w in root[1][1:])
    )
    folder, project = Path(details.cwd), ctx.host.paths.root
    theirs, ours = main_checkout(folder), main_checkout(project)
    foreign = theirs[1] != (ours and ours[1]) if theirs else not folder.is_relative_to(project)
    command = tuple(ctx.host.adapter(kind).restart_command(details.argv))
    where = place.pane, place.session, place.window
    return Taken(*where, kind, process, details.cwd, command, interactive, foreign, is_pm, place.named)


def tag_pane(effect: TagPane, ctx: Context) -> None:
    host, target = ctx.host, effect.target
    pane = next((each for each in host.tmux.panes() if each.id == effect.pane and each.tag in ("", target.tag)), None)
    inside = pane and any(process == target.process for process, _ in host.processes.tree(pane.pid, fresh=True))
    details = host.processes.details(target.process.pid) if target.process else None
    if not pane or not inside or not details:
        raise RefusedError(f"The agent in pane {effect.pane} has gone meanwhile.")
    env = {key: value for key, value in details.env.items() if not key.startswith("ORCUI_")}
    write_private(host.paths.home(target.id) / ENVIRONMENT, json.dumps(env))
    places = [str(find_root(Path(details.cwd))), str(host.paths.root)]
    write_private(host.paths.home(target.id) / ADOPTED_IN, json.dumps(places))
    if not target.in_shell:
        host.tmux.keep_open(pane)
    if not host.tmux.tag(pane, target.tag):
        raise RefusedError(f"Pane {effect.pane} changed meanwhile.")


def untag_pane(effect: UntagPane, ctx: Context) -> None:
    host = ctx.host
    if pane := host.tmux.find(effect.target.tag):
        host.tmux.untag(pane)
    for name in (ENVIRONMENT, ADOPTED_IN):
        (host.paths.home(effect.target.id) / name).unlink(missing_ok=True)
