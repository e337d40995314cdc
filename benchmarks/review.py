"""`python -m benchmarks.review`: how soon the review shows a large diff, in a terminal of 200 by 50."""

import statistics
from contextlib import closing

import psutil

from benchmarks.fleet import cpu_seconds
from benchmarks.room import opened, read_until, timed_key
from orcui.model.phase import Done
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.model.work import Work
from tests.client.stores import save, team_of
from tests.support.crew import Crew
from tests.support.repository import write
from tests.support.sandbox import Sandbox

FILES, ROUNDS = 20, 5


def _finish(box, paths, lines):
    """A small task, which is listed first, and one whose diff has that many lines, half of them removed."""
    tips = []
    for word in ("before", "after"):
        rows = range(lines // FILES // 2)
        texts = [
            "".join(f"    total_{word}_{n}_{row} = round(price * count, 2)  # in cents\n" for row in rows)
            for n in range(FILES)
        ]
        write(box.project, {f"part_{n:02}.py": text for n, text in enumerate(texts)})
        box.git("add", "-A")
        box.git("commit", "-qm", word)
        tips.append(box.git("rev-parse", "HEAD"))
    tasks = [
        Task(
            id,
            title,
            phase=Done(result=result),
            work=Work(id, str(box.project), "", base=base),
            tip=tips[1],
            receipt=Receipt(),
        )
        for id, title, result, base in (("t1", "Small", "unchanged", tips[1]), ("t2", "Large", "passed", tips[0]))
    ]
    save(paths, team_of(tasks=tasks))


def measure(lines):
    """Median milliseconds from selecting the task to its diff, of CPU for that, and from a key to the next file."""
    with closing(Sandbox()) as box:
        box.git("init", "-q")
        crew = Crew(box)
        crew.save()
        crew.orcui("pause")  # makes the store
        _finish(box, crew.paths, lines)
        opening, spent, jumps = [], [], []
        for _ in range(ROUNDS):
            with opened(box, "review") as (room, terminal):
                read_until(terminal, "No file changed", 60)
                read_until(terminal, "", 1)
                before = cpu_seconds(process := psutil.Process(room.pid))
                opening.append(timed_key(terminal, b"j", "_0_0 = "))
                spent.append(1000 * (cpu_seconds(process) - before))
                timed_key(terminal, b"]", "file 1 of")
                jumps += [timed_key(terminal, b"]", f"_{n}_0 = ") for n in range(1, 5)]
        return map(statistics.median, (opening, spent, jumps))


if __name__ == "__main__":
    for count in (2_000, 20_000):
        print("| {:,} | {:.0f} ms | {:.0f} ms | {:.0f} ms |".format(count, *measure(count)), flush=True)
