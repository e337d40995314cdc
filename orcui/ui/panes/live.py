"""The selected agent's screen."""

from orcui.ui.looks import state_span
from orcui.ui.sheet import Row, Scene, Sheet
from orcui.ui.source import Target
from orcui.ui.spans import Line, has_words, joined, rewrap, text_of

TIGHT_BELOW = 14  # rows: in so few, an agent's input box and the gaps around it would leave no room for its work


def live_rows(lines: list[Line], width: int, *, tight: bool) -> list[Row]:
    rows, gap = [], True
    for line in lines:
        blank = not text_of(line).strip()
        if has_words(line) if tight else not (blank and gap):
            rows += [Row(part) for part in rewrap(line, width)]
        gap = blank
    return rows


def live_sheet(scene: Scene, subject: Target | None, rows: list[Row], fault: str, *, frozen: bool) -> Sheet:
    if scene.summary:
        return Sheet("Live output")
    agent, found = (subject.agent, subject.found) if subject else (None, None)
    if subject and agent:
        name, note = agent.name, [state_span(agent.state), (agent.spec.kind, "muted"), (agent.task or "", "muted")]
    elif subject and found:
        name, note = found.pane, [state_span(found.state), (found.kind, "muted"), ("not supervised", "special")]
    else:
        return Sheet("Live output", empty="The selected agent's screen appears here.")
    foot = (("scrollback", "bold warn"), (f" {scene.keys['bottom']} follows again", "muted")) if frozen else ()
    empty = fault or ("Nothing is on its screen yet." if subject.pane else f"{name} has no pane.")
    return Sheet(scene.titled(subject.source, name), rows, joined(note), foot, empty, prose=True, tail=True)
