"""Count the bytes that `orcui watch` writes to its terminal. Run it as `python -m scripts.watch_output`."""

import os
import select
import subprocess
import sys
import termios
import time

from tests.support.crew import Crew
from tests.support.sandbox import Sandbox

SIZES = ((80, 24), (150, 42), (250, 70))
WORKERS = ("w1", "w2", "w3", "w4")
SETTLE_S, COUNT_S = 8, 30


def flood() -> dict[str, object]:
    """A turn that prints 30 new lines of 90 characters a second."""
    lines = (f"{number * 7919 % 10007:05} passed: " * 6 + "and so on" for number in range(3000))
    steps = [{"tool": "\n".join(three), "work": 0.1} for three in zip(lines, lines, lines, strict=True)]
    return {"on": [{"turns": [steps]}]}


def read_for(terminals: list[int], seconds: float) -> list[int]:
    counts, deadline = dict.fromkeys(terminals, 0), time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        for terminal in select.select(terminals, [], [], left)[0]:
            counts[terminal] += len(os.read(terminal, 1 << 20))
    return list(counts.values())


def watch(box: Sandbox, columns: int, rows: int) -> int:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (rows, columns))
    argv, env = [sys.executable, "-P", "-m", "orcui", "watch"], box.env | {"COLORTERM": "truecolor"}
    subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs, cwd=box.project, env=env, start_new_session=True)
    os.close(theirs)
    return ours


def measure(name: str, terminals: list[int]) -> None:
    read_for(terminals, SETTLE_S)
    for (columns, rows), count in zip(SIZES, read_for(terminals, COUNT_S), strict=True):
        print(f"{name} at {columns}x{rows}: {count / COUNT_S / 1000:.1f} kB/s", flush=True)


def main(box: Sandbox) -> None:
    crew = Crew(box)
    crew.stand_in("pm", role="pm")
    for name in WORKERS:
        crew.stand_in(name, flood())
    crew.start()
    crew.orcui("goal", "Keep the strike clock running")
    terminals = [watch(box, *size) for size in SIZES]
    measure("quiet", terminals)
    for name in WORKERS:
        crew.orcui("assign", f"Print a lot, {name}", name)
    for terminal in terminals:
        os.write(terminal, b"j")  # from the PM to a worker
    measure("busy", terminals)
    assert all(crew.agent(name).state == "busy" for name in WORKERS)


if __name__ == "__main__":
    sandbox = Sandbox()
    try:
        main(sandbox)
    finally:
        sandbox.close()
