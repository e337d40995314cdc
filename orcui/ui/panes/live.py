"""The selected agent's screen."""

import re

from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, has_words, joined, rewrap, text_of
from orcui.ui.symbols import state_span

TIGHT_BELOW = 18  # rows: in so few, an agent's input box and the gaps around it would leave no room for its work
_FOOTER_LINES = 16
_FOOTERS = {  # by kind of CLI: from the top of its input box to the end of its screen
    "claude": r"(?:.* )?─+\n[❯>!](?!\s\d+\.).*\n(?:.* )?─+(?:\n.*){,12}",
    "codex": r"(?:─+\n)?›(?!\s\d+\.).*(?:\n(?!›).*){,5}",
    "gemini": r"(?: +\? for shortcuts\n)?(?:─+(?:\n(?![✦╭│╰]).*){,6}|[╭▄][─▄]+╮?)"
    r"\n[│ ]{,2}[>!*](?: .*)?(?:\n(?!✦).*){,5}",
    "opencode": r"(?: *┃.*\n){3,5}(?! *┃).*(?:\n(?! *┃).*){,2}",
}


def footer_kind(subject: ActionTarget | None) -> str | None:
    """Its kind, if its screen ends in an empty input box and hints at keys, and in nothing that the human must see."""
    if subject and (agent := subject.agent):
        return agent.spec.kind if agent.alive and not (agent.seen.at_dialog or agent.seen.draft) else None
    return subject.found.kind if subject and subject.found and subject.found.state != "waiting" else None


def without_footer(lines: list[Line], kind: str | None) -> list[Line]:
    """All of them, where the footer is not in a form that is known."""
    end = "\n".join(text_of(line).rstrip() for line in lines[-_FOOTER_LINES:])
    found = re.search(rf"(?m)^(?:{_FOOTERS[kind]})\Z", end) if kind in _FOOTERS else None
    return lines[: -1 - found[0].count("\n")] if found else lines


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
    empty = fault or ("Nothing is on its screen yet." if subject.pane else f"{name} is not running.")
    return PaneContent(context.titled(subject.source, name), rows, joined(note), foot, empty, prose=True, tail=True)
