"""SIGKILL of the engine inside verifying, landing, parking, rejecting and pushing.

ORCUI_TEST_KILLS and ORCUI_TEST_SEED set the length and the seed.
"""

import os
import random
import time
from collections import Counter
from contextlib import closing

import pytest

from orcui.host.engine_lock import ring
from orcui.model.command import AddTask, AnswerTask, RejectTask
from orcui.model.message import message_ids
from orcui.store.store import Store
from tests.nights.night import Night, feature, writing
from tests.support.repository import TEAM
from tests.support.trials import upsets

pytestmark = [pytest.mark.real, pytest.mark.tmux]
KILLS = int(os.environ.get("ORCUI_TEST_KILLS", "8"))
SEED = int(os.environ.get("ORCUI_TEST_SEED", "1"))
STORIES = ("rejected at once", "asks", "rejected", "rejected at once", "lies", "plain")
# The chance that a run of each effect is cut off. The rare ones get more, and none so much that it never ends.
CHANCES = {"SaveTask": 0.7, "RemoveTask": 0.7, "LandTasks": 0.5, "Examine": 0.35, "SyncPull": 0.35, "Propose": 0.3}
OPEN_TASKS = 3


class Human:
    """Keeps the workers supplied, answers what is parked, and rejects some finished work once."""

    def __init__(self, night, store):
        self.night, self.store = night, store
        self.stories, self.requests, self.answered = {}, [], set()

    def give(self, command):
        self.requests.append(self.store.submit(command, None, time.time()))
        ring(self.night.paths)

    def add(self):
        story, name = STORIES[len(self.stories) % len(STORIES)], f"f{len(self.stories) + 1}"
        question = writing({f"notes/{name}.txt": "begun"}) + "orcui send human 'Which value?'; exit\n"
        first = {"asks": [question], "plain": []}
        first["rejected"] = first["rejected at once"] = [feature(name, 1)]
        first["lies"] = [feature(name, 2) | {f"shop/{name}.py": "VALUE = 0\n"}]
        self.stories[self.night.plan(*first[story], feature(name, 2))] = story
        self.give(AddTask(f"Add {name}"))

    def act(self, state):
        """Returns the tasks that are not yet finished for good."""
        done = {task.id for task in self.store.closed_tasks()} | {id for id, t in state.tasks.items() if not t.open}
        pushed = {id for pull in state.pulls.values() if pull.number for id in pull.tasks}
        unfinished = set(self.stories) - done
        for id, story in self.stories.items():
            if id in self.answered:
                continue
            if story == "asks" and id in state.tasks and state.tasks[id].parked:
                self.answered.add(id)
                self.give(AnswerTask(id, "Two."))
            elif story.startswith("rejected"):
                unfinished.add(id)
                if id in done and (id in pushed or story == "rejected at once"):
                    self.answered.add(id)
                    self.give(RejectTask(id, "It must be two."))
        return unfinished


class Killer:
    """Picks a moment in some runs of an effect, from its start to a little past its usual end."""

    def __init__(self, dice):
        self.dice, self.usual, self.began, self.due = dice, {}, {}, {}

    def is_time(self, jobs):
        now = time.monotonic()
        for id in self.began.keys() - jobs.keys():
            kind, began = self.began.pop(id)
            self.usual[kind] = now - began
        for id in jobs.keys() - self.began.keys():
            kind = type(jobs[id].effect).__name__
            self.began[id] = kind, now
            if self.dice.random() < CHANCES.get(kind, 0.1):
                self.due[id] = now + self.dice.uniform(0, 1.1 * self.usual.get(kind, 0.3))
        return any(moment <= now for moment in self.due.values())

    def forget(self):
        self.began, self.due = {}, {}


@pytest.mark.timeout(400 + 30 * KILLS)
def test_no_work_is_lost_doubled_or_wrongly_verified(hub, sandbox):
    night, killer, cut = Night(sandbox), Killer(random.Random(SEED)), Counter()
    forge = hub.settings | {"pull_requests": "task", "poll": "1h"}
    night.begin(workers=2, forge=forge, timing={"park": "0.5s"}, review={"when": "never"})
    hub.publish(sandbox.project)
    start = sandbox.git("rev-parse", "main")
    with closing(Store(night.paths.database, write=True)) as store:
        human = Human(night, store)
        for _ in range(KILLS):
            deadline = time.monotonic() + 300
            while not killer.is_time((state := store.load()).jobs):  # faster than `until`: some effects are brief
                assert time.monotonic() < deadline, night.story()
                if len(human.act(state)) < OPEN_TASKS:
                    human.add()
                time.sleep(0.02)
            night.stop(kill=True)
            cut.update({type(job.effect).__name__ for job in store.load().jobs.values()} or ["nothing"])
            killer.forget()
            night.start(ready=False)

        def settled():
            final = all((reply := store.reply(id)) and reply.final for id in human.requests)
            state = store.load()
            return not human.act(state) and final and not (state.jobs or state.messages or store.requests())

        night.until(lambda: settled() and all_pushed(hub, human.stories), "all the work is pushed", 300)
        replies = [store.reply(id) for id in human.requests]
    night.stop(kill=True)
    print(f"{KILLS} kills, seed {SEED}: {Counter(human.stories.values())}, cut off {cut}")

    assert [reply.text for reply in replies if not reply.ok] == []
    assert not night.faults() and not upsets(night), night.story()
    assert night.needs() == []
    titles = sorted(f"Add f{id[1:]}" for id in human.stories)
    assert sorted(night.titles()) == sorted(pull.title for pull in hub.pulls()) == titles
    assert (sandbox.git("rev-parse", "main"), sandbox.git("status", "--porcelain")) == (start, "")
    assert hub.git("log", "--all", "--oneline", "-SVALUE = 0") == ""
    heard = Counter(id for name in ("w1", "w2") for prompt in night.prompts(name) for id in message_ids(prompt))
    assert set(heard.values()) == {1}, heard
    rungs = Counter(event.task for event in night.events("rung"))
    assert rungs == {id: 1 for id, story in human.stories.items() if story == "lies"}, night.story()
    pulls = {pull.title: pull for pull in hub.pulls()}
    for id, story in human.stories.items():
        task, name = night.task(id), f"f{id[1:]}"
        assert (task.status, task.result) == ("done", "proven"), id
        for commit in (task.receipt.commit, TEAM):
            assert sandbox.git("show", f"{commit}:shop/{name}.py") == "VALUE = 2"
        assert (f"notes/{name}.txt" in night.files()) == (story == "asks")
        subjects = hub.git("log", "--format=%s", f"main..{pulls[f'Add {name}'].head}").splitlines()
        # A mend that is quick enough takes the place of the revert.
        assert len(subjects) in {"rejected": (2, 3), "rejected at once": (1, 2, 3)}.get(story, (1,)), subjects


def all_pushed(hub, tasks):
    heads = hub.git("for-each-ref", "--format=%(refname)", "refs/heads/orcui-pr").split()
    return len(hub.git("grep", "-l", "VALUE = 2", *heads, "--", "shop").splitlines()) == len(tasks)
