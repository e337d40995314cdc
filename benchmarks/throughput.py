"""`python -m benchmarks.throughput`: how fast a team lands independent tasks, beside release 1."""

import argparse
import time

from tests.release_1.installation import Installation
from tests.support.repository import TEAM, write
from tests.support.sandbox import Sandbox

WORKS = {
    "match": r"\[TASK\] (?P<task>t\d+)",
    "turns": [{"write": {"{task}.txt": "done\n"}, "reply": "[DONE] {task}: ok"}],
}


def measure(options, *, today):
    """The runs of the check, and the seconds from the import of the tasks until all are on the team's branch."""
    box = Sandbox()
    try:
        orcui, runs = Installation(box), box.root / "runs"
        if today:
            orcui.upgrade()
        write(box.project, {"TASKS.md": "".join(f"- [ ] Write file {each}\n" for each in range(options.tasks))})
        for command in ("init -q", "add -A", "commit -qm Start"):
            box.git(*command.split())
        for number in range(options.workers):
            orcui.crew.stand_in(f"w{number}", {"on": [WORKS]}, worktree=True)
        checks = {"parallel": options.workers} | ({"prove": False} if today else {})
        orcui.start(check=f"echo >> {runs}; sleep {options.seconds}", checks=checks)
        orcui.until(lambda: set(orcui.agents("state").values()) == {"idle"}, "all start")

        def all_landed():
            return box.git("ls-tree", "--name-only", TEAM, check=False).count(".txt") == options.tasks

        began = time.monotonic()
        orcui.orcui("task", "import", "TASKS.md")
        orcui.until(all_landed, "all land", timeout=options.tasks * (options.seconds + 10) * 4)
        seconds = time.monotonic() - began
        if options.log:
            print(orcui.orcui("log", "--last", "0"))
        return len(runs.read_text()), seconds
    finally:
        box.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=6)
    parser.add_argument("--tasks", type=int, default=12)
    parser.add_argument("--seconds", type=float, default=10, help="for how long the check sleeps")
    parser.add_argument("--log", action="store_true", help="also print what happened")
    options = parser.parse_args()
    (runs, seconds), (old_runs, old_seconds) = (measure(options, today=today) for today in (True, False))
    print(f"| Runs of the check | {runs}, and {old_runs} in release 1 | 16 |")
    print(f"| Time | {seconds:.0f} s, {seconds / old_seconds:.2f} of release 1's {old_seconds:.0f} s | 0.6 |")


if __name__ == "__main__":
    main()
