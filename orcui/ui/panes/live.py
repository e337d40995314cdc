"""The selected agent's screen."""

from orcui.ui.looks import state_span
from orcui.ui.panes.evidence import LEFT_OUT
from orcui.ui.sheet import Row, Scene, Sheet
from orcui.ui.source import Target
from orcui.ui.spans import Line, joined


def live_sheet(scene: Scene, subject: Target | None, lines: list[Line], fault: str, *, frozen: bool) -> Sheet:
    if scene.summary:
        return Sheet("Live output", empty=LEFT_OUT)
    agent, found = (subject.agent, subject.found) if subject else (None, None)
    if subject and agent:
        name, note = agent.name, [state_span(agent.state), (agent.spec.kind, "muted"), (agent.task or "", "muted")]
    elif subject and found:
        name, note = found.pane, [state_span(found.state), (found.kind, "muted"), ("not supervised", "special")]
    else:
        return Sheet("Live output", empty="The selected agent's screen appears here.")
    foot = (("scrollback", "bold warn"), (f" {scene.keys['bottom']} follows again", "muted")) if frozen else ()
    empty = fault or ("Nothing is on its screen yet." if subject.pane else f"{name} has no pane.")
    rows = [Row(line) for line in lines]
    return Sheet(scene.titled(subject.source, name), rows, joined(note), foot, empty, prose=True, tail=True)
