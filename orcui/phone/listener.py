"""Holding a connection open for the phone's replies, in a thread of its own."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from orcui.model.command import Command, PhoneText
from orcui.model.errors import OrcuiError
from orcui.phone.topic import Topic

FIRST_RETRY_S, LAST_RETRY_S = 1, 60
TRUST_S = 2  # a check for each reply of a backlog would run into the server's limit on requests


class Listener:
    """It may hand a reply over more than once: the engine knows which it has had."""

    def __init__(self, topic: Topic, since: int, take: Callable[[Command], None]) -> None:
        self._topic, self._since, self._take = topic, since, take
        self._stopped, self._taking = threading.Event(), threading.Lock()
        self._retry_s = FIRST_RETRY_S
        threading.Thread(target=self._run, name="phone", daemon=True).start()

    def stop(self) -> None:
        """Nothing is handed over after this. The thread ends when the server next speaks, which nobody waits for."""
        with self._taking:
            self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            with suppress(OrcuiError):  # the server keeps the replies, and sending is what reports a fault
                self._listen()
            self._stopped.wait(self._retry_s)
            self._retry_s = min(2 * self._retry_s, LAST_RETRY_S)

    def _listen(self) -> None:
        if not (access := self._topic.access()).text:
            return
        began = checked = time.monotonic()
        for reply in self._topic.replies(self._since, buttons=access.buttons):
            if reply and time.monotonic() - checked > TRUST_S:  # the topic may have been opened meanwhile
                if not self._topic.access().text:
                    self._since = reply.time + 1 if isinstance(reply, PhoneText) else self._since
                    return
                checked = time.monotonic()
            with self._taking:
                if self._stopped.is_set():
                    return
                if reply:
                    self._take(reply)
            if isinstance(reply, PhoneText):
                self._since = reply.time
            if time.monotonic() - began > LAST_RETRY_S:  # only a connection that lasts shows that all is well
                self._retry_s = FIRST_RETRY_S
                if not access.buttons:  # they may have been set up since
                    return
