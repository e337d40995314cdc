"""Waiting for a server. A request cannot be called off, and an engine that is stopping must not wait for one."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from orcui.engine.context import Context, Steps, T

if TYPE_CHECKING:
    from orcui.forge import Forge

_POLL_S = 0.05


def aside(call: Callable[[], T]) -> Steps[T]:
    from concurrent.futures import Future

    result = Future[T]()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="request", daemon=True).start()
    while not result.done():
        yield _POLL_S
    return result.result()


def ask_forge(ctx: Context, call: Callable[["Forge"], T]) -> Steps[T]:
    from orcui.forge import connect

    return aside(lambda: call(connect(ctx.host.paths.root, ctx.settings.forge, ctx.cancel)))
