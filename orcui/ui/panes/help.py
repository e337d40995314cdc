"""Every action on offer, with its keys, and what the glyphs mean."""

from itertools import zip_longest

from orcui.ui.actions import GROUPS, Keymap
from orcui.ui.content import Row, heading
from orcui.ui.spans import fit, wrap
from orcui.ui.symbols import STATES, rung_marks, state_span

_COLUMN = 68


def help_rows(keymap: Keymap, width: int) -> list[Row]:
    count = max(1, min(3, width // _COLUMN))
    own = width // count - 2 * (count > 1)
    blocks = []
    for title, actions in GROUPS.items():
        keys_width = 17 if own >= 60 else 10
        rows = []
        for action in (action for action in actions if action.name in keymap.actions):
            keys = " ".join(keymap.keys_of(action.name)[: 2 if own >= 60 else 1])
            for index, line in enumerate(wrap(action.help, own - keys_width)):
                label = "" if index else keys or "palette"
                rows.append(Row(((label.ljust(keys_width), "bold accent" if keys else "muted"), (line, ""))))
        blocks += [heading(title, own) + rows] if rows else []
    states, across = [state_span(state, 14) for state in STATES], max(1, own // 14)
    legend = [Row(tuple(states[start : start + across])) for start in range(0, len(states), across)]
    legend += [
        Row((("★ ", "warn"), ("permanent agent", ""))),
        Row((*rung_marks(5), ("rungs: advice, think harder, blocked", ""))),
    ]
    columns: list[list[Row]] = [[] for _ in range(count)]
    for block in [*blocks, heading("Glyphs", own) + legend]:
        min(columns, key=len).extend(block)
    lines = zip_longest(*columns, fillvalue=Row())
    return [Row(tuple(span for row in line for span in fit(row.line, width // count))) for line in lines][1:]
