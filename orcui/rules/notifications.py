"""Telling a human who is away, once, with what shares a cause in one notification."""

from collections import defaultdict

from orcui.core.world import World
from orcui.model.effect import Notify
from orcui.model.text import first_of

GATHER_S = 3
MOST_LINES = 10


def run(world: World) -> None:
    meta = world.state.meta
    if not meta.news or not world.automatic or (world.clock - meta.news_at < GATHER_S and not meta.ending):
        return
    causes: dict[str, list[str]] = defaultdict(list)
    for cause, text in meta.news:
        causes[cause].append(text)
    meta.news = []
    for cause, texts in causes.items():
        send(world, cause, texts)


def send(world: World, cause: str, texts: list[str]) -> None:
    title = f"orcui: {world.state.meta.project}" + f" ({len(texts)} × {cause})" * (len(texts) > 1)
    body = "\n".join(first_of(texts, MOST_LINES))
    world.log("notify", texts[0] + f" (and {len(texts) - 1} more)" * (len(texts) > 1), sent=body)
    world.start(Notify(title, body))
