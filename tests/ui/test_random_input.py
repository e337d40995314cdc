"""Random keys, bytes, clicks and sizes in every view and form, and then the terminal closes.

ORCUI_TEST_ROOMS and ORCUI_TEST_SEED set the number of seeds and the first. An odd seed has a canned project, in which
every action applies. An even one has the real program, with an engine and stand-in agents.
"""

import json
import os
import random
import signal
import time

import pytest

from orcui.ui.actions import ACTIONS
from orcui.ui.header import VIEWS
from orcui.ui.review.keys import REVIEW_KEYS
from tests.support.repository import write
from tests.support.sandbox import REPO, until
from tests.ui.pty import Pty
from tests.ui.targets import every_form

pytestmark = [pytest.mark.slow, pytest.mark.tmux]

FIRST = int(os.environ.get("ORCUI_TEST_SEED", "1"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("ORCUI_TEST_ROOMS", "2")))
STEER = b"\x1b[201~\x1b[24~"  # F12, after the end of any paste that random bytes began
MOVES = [b"\r", b"\t", b"\x1b", b"\x7f", b"\n", b" ", *(b"\x1b[" + code for code in b"A B C D Z H F 3~ 5~ 6~".split())]
KEYS = [key.encode() for each in (*ACTIONS.values(), *REVIEW_KEYS.values()) for key in each.keys.split() if not key[1:]]
TEXTS = [
    "字é👩‍💻",
    "[/x][@click=app.quit]",
    "t1",
    "w1",
    "\u202e\u0301",
    "a " * 60,
    "\x1b[200~two\rlines\x1b[2J\x1b[201~",
]
SIZES = [(1, 1), (3, 2), (20, 5), (12, 40), (200, 3), (80, 24), (170, 48)]


def disturb(room, rng, size):
    """Returns the terminal's size."""
    kind = rng.choices(["move", "key", "text", "bytes", "sequence", "mouse", "size"], [6, 4, 2, 2, 1, 4, 2])[0]
    if kind == "size":
        room.resize(*(size := rng.choice([*SIZES, *[(rng.randint(1, 130), rng.randint(1, 45))] * 5])))
    elif kind == "mouse":
        button, x, y = rng.choice([0, 0, 0, 2, 35, 64, 65]), rng.randint(0, size[0] + 1), rng.randint(0, size[1] + 1)
        dragged = f"\x1b[<32;{(x := x + 9)};{y + 3}M" * (rng.random() < 0.2)
        room.send(f"\x1b[<{button};{x};{y}M{dragged}\x1b[<{button};{x};{y}m".encode() * rng.choice([1, 1, 2, 3]))
    elif kind == "sequence":
        numbers = ";".join(str(rng.randrange(10 ** rng.randint(1, 8))) for _ in range(rng.randint(1, 4)))
        room.send(f"\x1b[{rng.choice(['', '<', '?'])}{numbers}{rng.choice('uMm~RA')}".encode())
    else:
        drawn = {"move": MOVES, "key": KEYS, "text": [each.encode() for each in TEXTS], "bytes": [rng.randbytes(4)]}
        room.send(rng.choice(drawn[kind]))
    time.sleep(rng.choice([0, 0, 0, 0.02]))  # part of the input: with a pause, a frame is drawn in between
    return size


def plan(rng):
    """Every view and form, and a few of the other actions, each with the view to take it in."""
    views = [view for view in VIEWS if view != "review"]
    names = [*VIEWS, *dict.fromkeys(name for name, _ in every_form()), "palette", "filter"]
    names += rng.sample([name for name in ACTIONS if name not in names], 5)
    steps = [(name, rng.choice(views)) for name in names]
    steps += [(name, "review") for name in ("reject", *rng.sample(list(REVIEW_KEYS), 3))]
    return rng.sample(steps, len(steps))


def live_project(crew):
    write(crew.box.project, {"cart.py": "total = 1\n"})
    for command in ("init -q", "add -A", "commit -qm Start"):
        crew.box.git(*command.split())
    crew.stand_in("w1", {"on": [{"turns": [{"tool": "Reading cart.py", "until": "never"}]}]})
    crew.start()
    crew.orcui("assign", "Fix the totals", "w1")
    crew.stop()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_input_crashes_nothing_and_leaves_no_process(crew, seed):
    rng, folder, live = random.Random(seed), crew.box.root, seed % 2 == 0
    if live:
        live_project(crew)
    steps = rng.sample(plan(rng), 10) if live else plan(rng)
    (folder / "log").touch()
    mode = "live" if live else "canned"
    room, size = Pty(crew.box, REPO / "tests/ui/steered_room.py", mode, folder, env={"PYTHONPATH": str(REPO)}), (80, 24)
    room.sees("quit")

    def logged():
        return [json.loads(line) for line in (folder / "log").read_text().split("\n")[:-1]]

    def has_taken(number):
        assert room.process.poll() is None, f"It crashed after {logged()[-1:]}:\n{room.last_words()}"
        room.send(STEER)
        return any(line.get("number") == number for line in logged())

    def stacks():
        room.process.send_signal(signal.SIGUSR1)
        return until(lambda: logged()[-1].get("stacks"), "it says where it is", 10, room.last_words)

    for number, step in enumerate([*steps, rng.choice(steps)]):
        (folder / "next").write_text(json.dumps([number, *step]))
        (folder / "next").replace(folder / "wanted")
        until(lambda number=number: has_taken(number), f"{step} is taken", detail=stacks)
        for _ in range(rng.randint(1, 9)):
            size = disturb(room, rng, size)

    assert room.close() == 0
    assert not (faults := [line["fault"] for line in logged() if "fault" in line]), faults[0]
    if live:
        crew.orcui("down")
    else:
        assert {name for name, _ in every_form()} <= {line["name"] for line in logged() if line["applied"]}
    until(
        lambda: not crew.box.processes(),
        "no process is left",
        detail=lambda: [each.info for each in crew.box.processes()],
    )
