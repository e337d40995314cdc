"""SIGKILL of the engine. ORCUI_TEST_KILLS and ORCUI_TEST_SEED set the random test's length and seed."""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from orcui.host.engine_lock import ring
from orcui.model.command import Assign, Reset, Send
from orcui.model.message import message_ids
from orcui.store.store import Store
from tests.support.trials import copies, drained, give, is_alive, launch, outlast, until_generation, upsets

pytestmark = [pytest.mark.tmux, pytest.mark.slow]
KILLS = int(os.environ.get("ORCUI_TEST_KILLS", "15"))
SEED = int(os.environ.get("ORCUI_TEST_SEED", "1"))
BACKLOG = 3  # messages for one agent; more would only wait behind these
WORKER = {
    "on": [
        {"match": r"TASK\] (t\d+)", "turns": [{"work": 0.3, "run": "orcui task done {1} Painted", "reply": "Done."}]},
        {"turns": ["Noted, and all 12 tests pass."]},
    ]
}
TALKER = {"on": [{"turns": [{"work": 0.2, "reply": "Noted, and all 12 tests pass."}]}]}
SCREEN_ONLY = {"status_file": False, "transcript": False, "hooks": False}


def heard(crew):
    """Every prompt that a model had. One that was still in a CLI's queue when that was reset is not among them."""
    lines = [line for path in crew.box.home.glob(".claude/projects/*/*.jsonl") for line in path.open()]
    contents = [row["message"]["content"] for row in map(json.loads, lines) if row["type"] == "user"]
    return [content for content in contents if isinstance(content, str)] + crew.prompts("bare")


def load(dice, number):
    kind = dice.random()
    if kind < 0.03:
        return Reset(dice.choice(["w1", "talker"]))
    if kind < 0.13:
        return Assign(f"Paint fence <{number}>", dice.choice(["w1", "w2"]))
    filler = "Count the apples.\n" * dice.choice([0, 0, 3, 60])
    return Send(dice.choice(["w1", "w2", "talker", "talker", "bare", "bare"]), f"{filler}Say <{number}>")


@pytest.mark.timeout(300 + 15 * KILLS)
def test_nothing_accepted_is_lost_or_doubled_by_kills_at_random_moments(crew):
    dice, given = random.Random(SEED), {}
    for name, script in {"w1": WORKER, "w2": WORKER, "talker": TALKER, "bare": TALKER | SCREEN_ONLY}.items():
        crew.stand_in(name, script)
    crew.start(check="true")
    with closing(Store(crew.paths.database, write=True)) as store:
        cut = Counter()
        for _ in range(KILLS):
            # Some engines live long enough to finish what they inherit, and some do not.
            time.sleep(dice.choice([0, dice.uniform(2, 3.5)]))
            for _ in range(dice.randint(1, 4)):
                command = load(dice, len(given))
                backlog = sum(message.to == command.name for message in crew.state.messages.values())
                if backlog < BACKLOG or not isinstance(command, Send):
                    given[store.submit(command, None, time.time())] = command
                ring(crew.paths)
                time.sleep(dice.uniform(0, 0.15))
            crew.stop(kill=True)
            cut.update(type(job.effect).__name__ for job in crew.state.jobs.values())
            crew.start(ready=False)

        def settled():
            state = crew.state
            busy = state.messages or state.jobs or state.meta.waits or store.requests()
            return not busy and all(task.status == "done" for task in state.tasks.values())

        crew.until(settled, "all the work is finished", timeout=120 + KILLS)
        outlast(crew, 2)
        replies = {id: store.reply(id) for id in given}

    accepted = [command for id, command in given.items() if replies[id].ok]
    print(f"{KILLS} kills, seed {SEED}: accepted {Counter(type(each).__name__ for each in accepted)}, cut off {cut}")
    assert all(reply.final for reply in replies.values())
    assert all(isinstance(command, Reset) for id, command in given.items() if not replies[id].ok), replies
    prompts = heard(crew)
    sent = [each for each in accepted if isinstance(each, Send)]
    arrivals = [(each.name, each.text[-12:], sum(f"] {each.text}" in prompt for prompt in prompts)) for each in sent]
    assert [each for each in arrivals if each[2] != 1] == []
    counts = Counter(id for prompt in prompts for id in message_ids(prompt))
    assert set(counts.values()) == {1}, counts
    assert counts == Counter(event.ref for event in crew.events("delivered"))
    titles = [each.task for each in accepted if isinstance(each, Assign)]
    assert [task.title for task in crew.state.tasks.values()] == titles
    for name, agent in crew.state.agents.items():
        launches = crew.recorded(name, "launches")
        assert [each["generation"] for each in launches] == sorted({each["generation"] for each in launches})
        assert [each["pid"] for each in launches if is_alive(each["pid"])] == [agent.process.pid]
    assert len(crew.box.tmux("list-panes", "-a").splitlines()) == 4
    assert not upsets(crew), crew.story()


def test_a_reset_that_is_cut_off_at_each_step_is_finished_by_the_next_engine(crew):
    """The agent is slow to stop and to start, so that those steps are sure to be caught."""
    busy = {"on": [{"turns": [{"until": "never"}]}], "ignore_term": True}
    crew.stand_in("w1", busy | {"generations": {"2+": {"start_after": 2, "deaf": 2}}})
    crew.start(timing={"stop": "1s"})
    give(crew, Assign("Paint the fence", "w1"))
    crew.until_task("t1", "in_progress")
    crew.stop(kill=True)
    with closing(Store(crew.paths.database, write=True)) as store:
        request = store.submit(Reset("w1"), None, time.time())

        def step():
            state = store.load()
            cycle = state.agents["w1"].cycle
            return cycle.step if cycle else "brief" if state.messages else None

        cut = [step()]
        while cut[-1] != "brief":
            launch(crew)
            deadline = time.monotonic() + 60
            while step() == cut[-1]:  # faster than `until`, since a step may last a few milliseconds
                assert time.monotonic() < deadline, crew.story()
                time.sleep(0.001)
            crew.stop(kill=True)
            cut.append(step())
        crew.start()
        drained(crew)
        assert crew.until(lambda: store.reply(request).final and store.reply(request)).ok

    assert {"stop", "ready", "brief"} <= set(cut)
    old, new = crew.recorded("w1", "launches")
    assert (is_alive(old["pid"]), is_alive(new["pid"])) == (False, True)
    assert copies(crew, "w1", "t1: Paint the fence") == 2
    assert crew.task("t1").status == "in_progress"
    assert len(list(crew.paths.artifacts.glob("w1/*-g1.json"))) == 1


def test_a_message_taller_than_the_pane_is_not_repeated_with_no_transcript_to_consult(crew):
    """The screen freezes at Enter, so the engine dies before it knows that the message was taken."""
    crew.stand_in("bare", SCREEN_ONLY | {"freeze": 3})
    crew.start()
    with closing(Store(crew.paths.database, write=True)) as store:
        store.submit(Send("bare", "\n".join(f"Count the apples in row {n}." for n in range(80))), None, time.time())
    crew.until(lambda: crew.prompts("bare"), "Enter is pressed")
    crew.stop(kill=True)
    crew.start()
    drained(crew)

    assert "[orcui" not in crew.screen("bare")
    assert len(crew.prompts("bare")) == 1


def test_a_command_whose_engine_dies_under_it_finishes_by_itself(crew):
    crew.stand_in("w1", {"ignore_term": True})
    crew.start(timing={"stop": "2s"})
    argv = [sys.executable, "-P", "-m", "orcui", "reset", "w1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(argv, cwd=crew.box.project, env=crew.box.env, **pipes) as command:
        crew.until(lambda: crew.agent("w1").cycle, "the reset begins")
        crew.stop(kill=True)
        said = command.communicate(timeout=90)[0]

    assert (command.returncode, "w1 is ready" in said, "Nothing is supervising" in said) == (0, True, True), said
    until_generation(crew, "w1", 2)


def test_a_check_dies_with_its_engine_and_is_run_again(crew):
    pids = crew.box.root / "pids"
    crew.stand_in("w1", {"on": [{"turns": ["[DONE] t1: Painted."]}]})
    crew.start(check=f"test -e {pids} || {{ sleep 600 & echo $! > {pids}; wait; }}")
    give(crew, Assign("Paint the fence", "w1"))
    pid = int(crew.until(lambda: pids.exists() and pids.read_text(), "the check runs"))
    outlast(crew, 1)
    crew.stop(kill=True)
    crew.until(lambda: not is_alive(pid), "the check ends")

    crew.start()
    crew.until_task("t1", "done")
    assert crew.task("t1").verified
