"""The header and the terminal's title: both give the health function's answer."""

from orcui.client.health import ALL_CLEAR, HealthConcern, Level
from orcui.model.text import gist
from orcui.ui.actions import Keymap
from orcui.ui.content import RoomContext
from orcui.ui.spans import Line, Span, clean, width_of

Part = tuple[Line, str]  # and the action that a click on it runs

VIEWS = ("room", "tasks", "log", "report", "review", "timeline", "inbox")
_LEVELS: dict[Level, tuple[str, str]] = {
    "held": ("‖", "info"),
    "warning": ("▲", "warn"),
    "needs you": ("◆", "warn"),
    "down": ("■", "bad"),
}
_LEAST_VERDICT = 36  # cells that the tabs' names give up to it
_LOGO_FROM = 110  # columns


def _concerns(context: RoomContext) -> list[HealthConcern] | None:
    """None until there is something to judge. What a reader fails to give may hide anything."""
    sources = context.sources
    stale = [HealthConcern("down", "stale data")] * any(source.unheard for source in sources)
    if not stale and not (sources and all(source.loaded for source in sources)):
        return None
    return [*stale, *context.health.concerns]


def _project(context: RoomContext) -> str:
    sources = context.sources
    if len(sources) != 1:
        return f"{len(sources)} projects"
    return gist(sources[0].state.meta.project or sources[0].label, 24)


def title(context: RoomContext) -> str:
    concerns = _concerns(context)
    verdict = "reading" if concerns is None else ", ".join(each.text for each in concerns) or ALL_CLEAR
    return clean(f"{gist(verdict, 120)} · {_project(context)} · orcui")


def _verdict(concerns: list[HealthConcern] | None, room: int) -> Line:
    """The worst concern always, the others as far as they fit, and how many do not."""
    if not concerns:
        return (("◌ reading ", "muted"),) if concerns is None else ((f"✓ {ALL_CLEAR} ", "ok"),)
    (glyph, tone), line = _LEVELS[concerns[0].level], Line()
    for count in range(len(concerns), 0, -1):
        more = [
            (f" · {each.text}"[2 * (not at) :], _LEVELS[each.level][1]) for at, each in enumerate(concerns[1:count])
        ]
        rest = f" +{len(concerns) - count}" * (count < len(concerns))
        first = gist(concerns[0].text, max(12, room - len(rest) - 5))
        line = ((f" {glyph} {first} ", f"chip-{tone}"), *more, (rest + " " * bool(more or rest), "bold"))
        if width_of(line) <= room:
            break
    return line


def _tab(context: RoomContext, keymap: Keymap, name: str, *, current: bool, named: bool, end: str) -> Part:
    key, label = context.keys[name], keymap.actions[name].label
    unread = f" ✉{context.health.unread}" if name == "inbox" and context.health.unread else ""
    if current:
        return ((f" {key} {label}{unread} ", "bold accent on-selection"),), name
    return ((f" {key}", "accent"), (f" {label}" * named, "muted"), (unread, "bold warn"), (end, "")), name


def _size(parts: list[Part]) -> int:
    return sum(width_of(line) for line, _ in parts)


def header_parts(context: RoomContext, keymap: Keymap, view: str, width: int, *, acting: bool) -> list[Part]:
    concerns = _concerns(context)
    views = [name for name in VIEWS if name in keymap.actions]
    mode: Span = ("" if acting else "summary " if context.summary else "read-only ", "special")
    logo: Part = (((" orcui ", "chip-accent"),), "help")
    project: Part = (((f" {_project(context)} ", "bold"),), "")

    def tabs(names: list[str], *, named: bool, end: str = " ") -> list[Part]:
        return [_tab(context, keymap, name, current=name == view, named=named, end=end) for name in names]

    least = width_of((mode, *_verdict(concerns, _LEAST_VERDICT)))
    alone = tabs([name for name in views if name == view or (name == "inbox" and context.health.unread)], named=False)
    start = [logo, project] if width >= _LOGO_FROM else [project]
    choices = (  # the fullest first
        [*start, *tabs(views, named=True)],
        [*start, *tabs(views, named=True, end=""), (((" ", ""),), "")],
        [*start, *tabs(views, named=False)],
        [project, *alone],
    )
    left = next((parts for parts in choices if _size(parts) + least <= width), alone)
    room = width - _size(left) - len(mode[0])
    right: list[Part] = [((mode,), ""), (_verdict(concerns, room), "attention")]
    engine: Part = ((_engine(context, concerns),), "")
    right += [engine] * (_size([*left, *right, engine]) <= width)
    parts = [*left, (((" " * (width - _size(left + right)), ""),), ""), *right]
    return [(tuple((text, f"on-surface {style}") for text, style in line), action) for line, action in parts]


def _engine(context: RoomContext, concerns: list[HealthConcern] | None) -> Span:
    """Only what the verdict leaves unsaid."""
    states = [source.state for source in context.sources]
    if concerns is None or any(each.level == "down" for each in concerns):
        return "", ""
    if any(state.meta.paused or state.meta.dry_run for state in states):
        return "", ""
    if not any(state.agents for state in states):
        return " ○ only looking " if any(state.meta.found for state in states) else " ○ no agents ", "muted"
    return " ● supervising ", "ok"
