"""Running each effect in a thread of its own."""

import logging
import queue
import threading
import time
from collections.abc import Callable

from orcui.engine.context import Context, Host
from orcui.engine.effects import perform
from orcui.host.run import CancelledError
from orcui.model.effect import Deliver, Failed, Outcome
from orcui.model.job import Job
from orcui.model.settings import Settings

_TYPING_GRACE_S = 3
_CANCEL_GRACE_S = 5
_log = logging.getLogger(__name__)


class ThreadRunner:
    def __init__(self, host: Host, on_finish: Callable[[], object]) -> None:
        self._host, self._on_finish = host, on_finish
        self._running: dict[str, tuple[Job, threading.Thread, threading.Event]] = {}
        self._outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()

    def launch(self, job: Job, settings: Settings, *, repeated: bool) -> None:
        ctx = Context(self._host, settings, threading.Event(), repeated)
        thread = threading.Thread(target=self._run, args=(job, ctx), name=job.id, daemon=True)
        self._running[job.id] = job, thread, ctx.cancel
        thread.start()

    def _run(self, job: Job, ctx: Context) -> None:
        steps, result = perform(job.effect, ctx), None
        try:
            while not ctx.cancel.wait(next(steps)):
                pass
            steps.close()
            return
        except StopIteration as end:
            result = end.value
        except CancelledError:
            return
        except Exception as error:
            _log.exception("%s failed", type(job.effect).__name__)
            result = Failed(f"a fault in orcui ({type(error).__name__}); see {self._host.paths.engine_log}")
        self._outcomes.put(Outcome(job.id, result))
        self._on_finish()

    def cancel(self, job: str) -> None:
        if running := self._running.pop(job, None):
            running[2].set()

    def finished(self) -> list[Outcome]:
        return [self._outcomes.get() for _ in range(self._outcomes.qsize())]

    def close(self) -> None:
        """What is cut off stays stored, and the next engine repeats it. Half a message is better not left."""
        running = list(self._running.values())
        _join([thread for job, thread, _ in running if isinstance(job.effect, Deliver)], _TYPING_GRACE_S)
        for _, _, cancel in running:
            cancel.set()
        _join([thread for _, thread, _ in running], _CANCEL_GRACE_S)


def _join(threads: list[threading.Thread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
