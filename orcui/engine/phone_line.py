"""Putting the phone's replies in the inbox, for as long as an engine supervises."""

import time
from typing import TYPE_CHECKING

from orcui.host.engine_lock import ring
from orcui.host.paths import Paths
from orcui.model.command import Command
from orcui.model.state import Meta
from orcui.store.store import Store

if TYPE_CHECKING:
    from orcui.phone.listener import Listener


class PhoneLine:
    def __init__(self, paths: Paths, store: Store) -> None:
        self._paths, self._store = paths, store
        self._url: str | None = None
        self._listener: Listener | None = None

    def hold(self, meta: Meta | None) -> None:
        """There is nothing to reply to until something has been sent."""
        phone = meta.phone if meta else None
        if (url := phone.url if phone and phone.heard else None) == self._url:
            return
        if self._listener:
            self._listener.stop()
        self._url, self._listener = url, None
        if meta and phone and url:
            from orcui.phone.listener import Listener  # HTTP and TLS are slow to load, and large
            from orcui.phone.topic import Topic

            # A button may have been pressed just before the latest text, and not yet have been read.
            since = min([phone.heard, *(each.sent for each in phone.bulletins.values() if each.sent)])
            self._listener = Listener(Topic(url, meta.key), since, self._take)

    def _take(self, reply: Command) -> None:
        self._store.submit(reply, None, time.time())
        ring(self._paths)
