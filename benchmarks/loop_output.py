"""What a loop spends on a run that prints a lot: `python -m benchmarks.loop_output`."""

import subprocess
import time
from contextlib import closing

from orcui.model.observation import Turn
from orcui.model.settings import AgentSpec
from tests.support.pane import Pane
from tests.support.sandbox import Sandbox

OUTPUTS = {
    "5 MB in short lines": b"compiling one more module of the shop, as before\n" * 104_000,
    "5 MB of JSON events": b'{"type":"assistant","message":{"content":[{"text":"Reading the cart"}]}}\n' * 70_000,
    "one line of 20 MB": b"x" * 20_000_000 + b"\n",
}


def cpu_of_loop(sandbox: Sandbox) -> float:
    pane = Pane(sandbox, AgentSpec(kind="loop", pause=0, command=["cat", "output"]))
    pane.becomes("idle")
    before = sum(pane.process.cpu_times()[:2])
    pane.post("m1", "Go")
    pane.wait_for(Turn, 1)
    return sum(pane.process.cpu_times()[:2]) - before


def cpu_of_copy(sandbox: Sandbox) -> float:
    """Of reading the same pipe in Python, and keeping nothing."""
    with subprocess.Popen(["cat", "output"], cwd=sandbox.project, stdout=subprocess.PIPE, bufsize=0) as child:
        assert child.stdout
        before = time.process_time()
        while child.stdout.read(1 << 20):
            pass
        return time.process_time() - before


def main() -> None:
    for name, output in OUTPUTS.items():
        with closing(Sandbox()) as sandbox:
            (sandbox.project / "output").write_bytes(output)
            print(f"{name}: {cpu_of_loop(sandbox):.2f} s of CPU, against {cpu_of_copy(sandbox):.3f} s for a copy")


if __name__ == "__main__":
    main()
