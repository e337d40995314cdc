"""Putting a bulletin on the phone, and taking it off. A repeat takes the place of the first."""

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from orcui.engine.context import Context, Steps
from orcui.engine.effects.aside import aside
from orcui.model.effect import Publish, Published, Withdraw
from orcui.model.errors import OrcuiError

if TYPE_CHECKING:
    from orcui.phone.topic import Topic

SUMMARY_S = 24 * 3600


def publish(effect: Publish, ctx: Context) -> Steps[Published]:
    def send(topic: "Topic") -> Published:
        access = topic.access() if effect.buttons or effect.hint else None
        answerable = bool(access and access.text)
        parts = (_headline(ctx) if effect.headline else "", effect.body, effect.hint if answerable else "")
        buttons = effect.buttons if access and access.buttons else {}
        body = "\n\n".join(filter(None, parts))
        return Published(topic.publish(effect.bulletin, effect.title, body, buttons, quiet=effect.quiet), answerable)

    return _aside(send, effect.key, ctx)


def withdraw(effect: Withdraw, ctx: Context) -> Steps[Published]:
    return _aside(lambda topic: Published(topic.withdraw(effect.bulletin)), effect.key, ctx)


def _headline(ctx: Context) -> str:
    from orcui.client.reader import StoreReader
    from orcui.client.report import build_report

    with closing(StoreReader(ctx.host.paths)) as reader:
        return build_report(reader, ctx.host.time() - SUMMARY_S).headline


def _aside(call: Callable[["Topic"], Published], key: str, ctx: Context) -> Steps[Published]:
    from orcui.phone.topic import Topic  # HTTP and TLS are slow to load, and large

    if not (url := ctx.settings.phone.url):
        raise OrcuiError("phone.url is no longer set.")
    return (yield from aside(lambda: call(Topic(url, key))))
