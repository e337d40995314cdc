"""Old records and files go, unless something still names them."""

import os
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from orcui.checks.running import Check, run_check
from orcui.engine.pruning import KEEP_INBOX_S, KEEP_S
from orcui.model.command import Pause, Reply, Reset, WriteNote
from orcui.model.event import Event, Tally
from orcui.model.settings import CheckSettings
from orcui.store.store import Store
from tests.support.trials import drained, give

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def test_an_engine_prunes_what_is_old_and_keeps_what_is_recent_or_in_use(crew):
    crew.stand_in("w1")
    crew.start()
    for _ in range(2):
        assert give(crew, Reset("w1")).ok
        drained(crew)
    crew.stop()
    paths, now = crew.paths, time.time()
    old, recent = now - KEEP_S - 60, now - KEEP_S + 3600
    check = Check("true", {}, CheckSettings(), paths, threading.Event())
    old_log, recent_log = (Path(run_check(check, paths.root).run.log) for _ in range(2))
    logs = {old_log: old, recent_log: recent}
    for path, when in {**dict.fromkeys(paths.artifacts.glob("w1/*"), old), **logs}.items():
        os.utime(path, (when, when))
    with closing(Store(paths.database, write=True)) as store:
        answered = store.submit(Pause(), None, now - KEEP_INBOX_S - 60)
        store.submit(WriteNote("It waited for an engine"), None, old)
        events = [Event(old, "note", "human", "Old"), Event(recent, "note", "human", "Recent")]
        tallies = [Tally(old, "w1", "cost", 1), Tally(recent, "w1", "cost", 2)]
        store.record(store.load(), events, tallies, {answered: Reply(True, "")})
        crew.start()
        crew.until(lambda: not old_log.exists(), "it prunes")
        crew.until(lambda: not store.requests(), "it reads its inbox")

        assert store.reply(answered) is None
        assert [each.amount for each in store.tallies(0) if each.time < now - KEEP_INBOX_S] == [2]
    assert [event.text for event in crew.events("note")] == ["Recent", "It waited for an engine"]
    assert recent_log.exists()
    in_use = crew.agent("w1").lifecycle.artifact
    assert sorted(map(str, paths.artifacts.glob("w1/*"))) == [in_use.replace(".json", ".conversation.jsonl"), in_use]
