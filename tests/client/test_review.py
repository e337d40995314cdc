"""Which tasks the review lists, in which order, and what `review` and `task diff` print."""

import io
import json
import random
from contextlib import closing

import msgspec
import pytest
from msgspec.structs import replace

from orcui.cli.main import _run
from orcui.client import review
from orcui.client.reader import StoreReader
from orcui.client.ssh import wire
from orcui.client.ssh.stream import Stream
from orcui.model.event import Event, Tally
from orcui.model.finished import DiffSize, ReviewList, TaskCost
from orcui.model.phase import Blocked, Cancelled, Done
from orcui.model.receipt import Verdict
from orcui.model.task import Task
from tests.client.stores import save, team_of
from tests.support.repository import Repository, write
from tests.ui.canned import rungs
from tests.ui.finished import DOUBTS, finished


def listed(paths):
    with closing(StoreReader(paths)) as reader:
        return reader.finished()


def test_those_that_most_need_a_human_come_first_and_say_why():
    kept = finished(20, "", "unchecked")
    kept.task.phase = replace(kept.task.phase, kept=True)
    items = {
        "2 doubts to settle": finished(19, "", "doubted", "waiting", receipt={"doubts": DOUBTS}),
        "accepted unverified": finished(18, "", "accepted"),
        "1 old failure": finished(17, "", "old-failures", receipt={"old_failures": ("test_a",)}),
        "unchecked, 1 setback": finished(16, "", "unchecked", past_rungs=rungs("it", 1)),
        "unchecked, large": finished(15, "", "unchecked", lines=900),
        "changed nothing": finished(14, "", "unchanged", "nowhere"),
        "2 doubts settled": finished(13, "", receipt={"doubts": DOUBTS, "review": Verdict("APPROVE")}),
        "reviewer objects": finished(12, "", receipt={"review": Verdict("CHANGES"), "overruled": True}),
        "3 setbacks": finished(11, "", past_rungs=rungs("it", 3)),
        "1 setback": finished(10, "", lines=300, past_rungs=rungs("it", 1)),
        "proven": finished(9, "", lines=50, receipt={"review": Verdict("APPROVE", "Fine.")}),
        "passed": finished(8, "", "passed"),
        "unchecked": kept,
    }
    shuffled = random.Random(1).sample(list(items.values()), len(items))
    assert [each.why for each in sorted(shuffled, key=lambda each: each.rank)] == list(items)


def test_a_task_is_listed_until_nothing_is_left_to_decide(inside, monkeypatch):
    paths = Repository(inside).paths

    def task(number, phase, place="in place"):
        return replace(finished(number, "", place=place).task, phase=phase)

    tasks = [
        task(1, Blocked(reason="doubted"), "waiting"),
        task(2, Done(result="accepted", unmerged=True), "landed"),
        task(3, Done(result="unchanged"), "landed"),
        task(4, Done(result="passed")),
        task(5, Done(result="passed", kept=True)),
        task(6, Done(result="passed", follow_up="t12")),
        task(7, Done(verified=True)),  # as release 1 closed it
        task(8, Blocked(reason="retries")),
        task(9, Cancelled()),
        Task("t10", "Closed by hand, with no work", phase=Done(result="accepted")),
    ]
    save(paths, team_of("w1", tasks=tasks))
    places = [(each.task.id, each.place) for each in listed(paths).tasks]
    assert places == [("t1", "waiting"), ("t2", "own branch"), ("t3", "nowhere"), ("t4", "in place")]
    monkeypatch.setattr(review, "MOST_LISTED", 1)
    assert (listed(paths).tasks[0].task.id, listed(paths).left_out) == ("t1", 3)


@pytest.fixture
def landed(inside):
    """Two tasks that landed together."""
    repo = Repository(inside)
    repo.start("w1", "t1", {"a.txt": "a\nmore\n"})
    repo.start("w2", "t2", {"b.txt": None, "c.txt": "one\ntwo\n"})
    arrivals = [repo.arrival(id) for id in ("t1", "t2")]
    receipts = repo.land(*arrivals).landed
    done = Done(result="passed")
    tasks = [
        Task(id, f"Do {id}", phase=done, work=each.work, tip=each.receipt.commit, receipt=receipts[id])
        for id, each in zip(receipts, arrivals, strict=True)
    ]
    spent = [
        ("w1", "tokens:input", 900),
        ("w1", "cost", 0.5),
        ("w1", "time:busy:working", 50),
        ("reviewer", "time:busy", 10),
    ]
    note = Event(5, "note", "w1", "Mind…", "w1", "t1", evidence={"reply": "Mind the tax."})
    save(repo.paths, team_of("w1", tasks=tasks), [note], [Tally(5, *each, "t1") for each in spent])
    return repo


def test_a_landed_task_has_its_own_change_and_cost_here_and_in_a_watch(landed, capsys):
    def printed(*words):
        assert not _run([*words, "--project", str(landed.top)])
        return capsys.readouterr().out

    second, first = listed(landed.paths).tasks
    assert (first.size, second.size) == (DiffSize(1, 1, 0), DiffSize(2, 2, 1))
    assert (first.cost, first.notes) == (TaskCost(900, 0.5, 60, ("cost", "tokens")), ("Mind the tax.",))
    assert printed("review").splitlines()[2].split()[:6] == ["t1", "passed", "landed", "+1", "-0", "$0.50+"]
    assert [each["id"] for each in json.loads(printed("review", "--json"))["tasks"]] == ["t2", "t1"]
    assert (
        printed("task", "diff", "t2", "--stat") == "D  b.txt  +0  -1  deleted\nA  c.txt  +2  -0  new\n2 files, +2 -1\n"
    )
    landed.git("apply", stdin=printed("task", "diff", "t1"))
    assert landed.git("status", "--porcelain") == "M a.txt"

    with closing(StoreReader(landed.paths)) as reader:
        stream = Stream({"shop": reader}, out := io.BytesIO())
        stream.publish()
        stream.answer(msgspec.json.encode(wire.WatchQuestion(1, "shop", wire.ToReview())))
    assert msgspec.convert(json.loads(out.getvalue().splitlines()[-1])["result"], ReviewList).tasks == [second, first]


@pytest.mark.slow
def test_a_task_leaves_once_it_is_merged_by_hand_or_by_orcui(landed):
    landed.git("merge", "--ff-only", "orcui/main^")
    assert [each.task.id for each in listed(landed.paths).tasks] == ["t2"]
    landed.merge()
    assert listed(landed.paths).tasks == []


def test_work_in_place_has_a_size(inside):
    repo = Repository(inside)
    work = repo.open(repo.top)
    write(repo.top, {"new.txt": "one\ntwo\n"})
    task = Task("t1", "Here", phase=Done(result="passed"), work=work, tip=repo.propose().receipt.commit)
    save(repo.paths, team_of("w1", tasks=[task]))
    assert listed(repo.paths).tasks[0].size == DiffSize(1, 2, 0)
