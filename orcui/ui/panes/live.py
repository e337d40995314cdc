"""The selected agent's screen."""

import re

from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, has_words, joined, rewrap, text_of
from orcui.ui.symbols import state_span

TIGHT_BELOW = 18  # rows: in so few, an agent's input box and the gaps around it would leave no room for its work
_WITH_A_FOOTER = ("claude", "codex", "gemini", "opencode")
_FOOTER_LINES = 8
_INPUT = re.compile(r"[│ ]{0,3}(?:[❯›>!*](?:\s+(?!\s|\d+\.\s)|$)|╹▀)")
_BOX_TOP = re.compile(r"\s*[╭─▄▀]{8}")


def has_footer(subject: ActionTarget | None) -> bool:
    """Whether its screen ends in an empty input box and hints at keys, and in nothing that the human must see."""
    if subject and (agent := subject.agent):
        return agent.spec.kind in _WITH_A_FOOTER and not (agent.seen.at_dialog or agent.seen.draft) and agent.alive
    return bool(subject and (found := subject.found) and found.kind in _WITH_A_FOOTER and found.state != "waiting")


def without_footer(lines: list[Line]) -> list[Line]:
    texts = [text_of(line) for line in lines]
    last = reversed(range(max(0, len(texts) - _FOOTER_LINES), len(texts)))
    cut = next((at for at in last if _INPUT.match(texts[at])), None)
    if cut is None:
        return lines
    if "╹" in texts[cut]:  # a box that is open at its top
        while cut and texts[cut - 1].lstrip().startswith("┃"):
            cut -= 1
        return lines[:cut]
    top = next((at for at in reversed(range(max(0, cut - 4), cut)) if _BOX_TOP.match(texts[at])), None)
    return lines if top is None and "›" not in texts[cut] else lines[: cut if top is None else top]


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
