"""What only the human can settle, oldest first, each with its remedy."""

from orcui.model.text import gist
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, spread
from orcui.ui.symbols import age


def attention_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    items = [(source, item) for source in context.sources for item in source.state.attention.values()]
    rows = []
    for source, item in sorted(items, key=lambda each: each[1].time):
        if not matches(search_text, item.text, item.kind, item.agent, item.task, source.label):
            continue
        left = (("◆ ", "warn"), (context.prefix(source), "bold"), (gist(item.text, 400), ""))
        right: Line = ((item.command + " ", "accent"),) if width >= 110 and item.remedy else ()
        right += ((f"{age(source.now - item.time, 10):>4}", "muted"),) if width >= 60 and item.time else ()
        target = ActionTarget(source, item.agent, item.task, item.team, item=item)
        rows.append(Row(spread(left, right, width), target, (source.label, item.key)))
    foot = context.offers("warn", attention="next", remedy="settle", open="why")
    return PaneContent("Needs you", rows, note=((str(len(items)), "bold warn"),), foot=foot, tone="warn")
