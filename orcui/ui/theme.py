"""A theme file as Textual's theme, and as the styles that spans name."""

import math
from functools import lru_cache

from msgspec.structs import asdict
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from orcui.client.preferences import Scheme
from orcui.ui.spans import Line, clean, fit

LEAST_CONTRAST = 0.4  # in brightness, from 0 to 1
_TINT = 0.2  # of a colour, in a background on which it can still be read


class SpanStyles:
    """For each colour NAME there are the styles `NAME`, `on-NAME`, `tint-NAME` and `chip-NAME`."""

    def __init__(self, scheme: Scheme) -> None:
        colours = scheme.colors
        self._base = Style(color=colours.text, bgcolor=colours.background)
        self._words: dict[str, Style] = {}
        self._styles: dict[str, Style] = {}
        for name, colour in asdict(colours).items():
            self._words[name] = Style(color=colour)
            self._words[f"on-{name}"] = Style(bgcolor=colour)
            self._words[f"chip-{name}"] = Style(color=colours.background, bgcolor=colour, bold=True)
            tint = Color.parse(colours.background).blend(Color.parse(colour), _TINT)
            self._words[f"tint-{name}"] = Style(bgcolor=tint.rich_color)

    def strip(self, line: Line, width: int) -> Strip:
        segments = [Segment(text, self._style(style)) for text, style in fit(line, width, "") if text]
        return Strip(segments, width).simplify()

    def text(self, line: Line, click: str = "") -> Text:
        """For Textual's own widgets, which would read a string as markup. `click` names an action of the room."""
        text = Text.assemble(*((clean(words), self._style(style)) for words, style in line if words), end="")
        return text.on(click=f"screen.act({click!r})") if click else text

    def _style(self, style: str | Style) -> Style:
        if isinstance(style, Style):
            return _readable(self._base, style)
        if style not in self._styles:
            words = (self._words.get(word) or Style.parse(word) for word in style.split())
            self._styles[style] = Style.chain(self._base, *words)
        return self._styles[style]


@lru_cache(1024)
def _readable(base: Style, printed: Style) -> Style:
    """An agent chose its colours for a terminal that may be dark where the theme is light."""
    colour, ground = (None if each and each.is_default else each for each in (printed.color, printed.bgcolor))
    style = base + printed.without_color + Style.from_color(colour, ground)
    if any(each and each.is_system_defined for each in (colour, ground)):  # Textual suits these to the theme
        return style
    front, back = Color.from_rich_color(style.color), Color.from_rich_color(style.bgcolor)
    lack = LEAST_CONTRAST - abs(front.brightness - back.brightness)
    if lack <= 0:
        return style
    away = Color(0, 0, 0) if back.brightness > 0.5 else Color(255, 255, 255)
    wanted = back.brightness + math.copysign(LEAST_CONTRAST, away.brightness - back.brightness)
    share = (wanted - front.brightness) / (away.brightness - front.brightness)
    return style + Style.from_color(front.blend(away, share).rich_color)


def textual_theme(name: str, scheme: Scheme) -> Theme:
    colours = scheme.colors
    return Theme(
        name,
        primary=colours.accent,
        secondary=colours.info,
        accent=colours.special,
        warning=colours.warn,
        error=colours.bad,
        success=colours.ok,
        foreground=colours.text,
        background=colours.background,
        surface=colours.surface,
        panel=colours.surface,
        dark=scheme.dark,
        variables={
            "text-muted": colours.muted,
            "border-blurred": colours.border,
            "footer-key-foreground": colours.accent,
            "block-cursor-background": colours.accent,
            "block-cursor-foreground": colours.background,
            "block-cursor-blurred-background": colours.selection,
        },
    )
