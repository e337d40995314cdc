"""The selected agent's screen."""

from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, has_words, joined, rewrap, text_of
from orcui.ui.symbols import state_span

TIGHT_BELOW = 14  # rows: in so few, an agent's input box and the gaps around it would leave no room for its work


def live_rows(lines: list[Line], width: int, *, tight: bool) -> list[Row]:
    rows, gap = [], True
    for line in lines:
        blank = not text_of(line).strip()
        if has_words(line) if tight else not (blank and gap):
            rows += [Row(part) for part in rewrap(line, width)]
        gap = blank
    return rows


def live_content(
    context: RoomContext, subject: ActionTarget | None, rows: list[Row], fault: str, *, frozen: bool
) -> PaneContent:
    if context.summary:
        return PaneContent("Live output")
    agent, found = (subject.agent, subject.found) if subject else (None, None)
    if subject and agent:
        name, note = agent.name, [state_span(agent.state), (agent.spec.kind, "muted"), (agent.task or "", "muted")]
    elif subject and found:
        name, note = found.pane, [state_span(found.state), (found.kind, "muted"), ("not supervised", "special")]
    else:
        return PaneContent("Live output", empty="The selected agent's screen appears here.")
    foot = (("scrollback", "bold warn"), (f" {context.keys['bottom']} follows again", "muted")) if frozen else ()
    empty = fault or ("Nothing is on its screen yet." if subject.pane else f"{name} has no pane.")
    return PaneContent(context.titled(subject.source, name), rows, joined(note), foot, empty, prose=True, tail=True)
