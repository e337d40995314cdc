"""`python -m benchmarks`: the figures of docs/cost.md."""

import argparse
import statistics

from benchmarks import engine, room
from benchmarks.fleet import fleet


def show(measure, figure, target=""):
    print(f"| {measure} | {figure} | {target} |", flush=True)


def costs(seconds):
    with fleet(100) as crew:
        cpu, sweep = engine.cpu_ms_a_second(crew, seconds), engine.libtmux_sweep_ms(crew)
        show(
            "Engine CPU at 100 agents", f"{cpu:.1f} ms a second, 1/{sweep / cpu:.1f} of a {sweep:.0f} ms sweep", "1/20"
        )
        first_frame, percent, key = room.measure(crew, seconds)
        show("Control room: CPU", f"{percent:.1f}% of a core", "6%")
        show("Control room: key to redraw, median", f"{key:.0f} ms", "50 ms")
        show("Control room: first frame", f"{first_frame:.2f} s", "1 s")
        for edge, delay in zip(("start", "end"), engine.notice_seconds(crew), strict=True):
            show(f"From the {edge} of a turn to the engine knowing, 95th percentile", f"{delay:.2f} s", "1 s")
        show("`status` and `send`, median", "{:.0f} ms and {:.0f} ms".format(*engine.command_ms(crew)), "250 ms")
        engine.add_events(crew, 1_000_000)
        show("The same with 1,000,000 events", "{:.0f} ms and {:.0f} ms".format(*engine.command_ms(crew)), "250 ms")
        show("Engine memory at 100 agents", f"{engine.memory_mb(crew):.0f} MB", "100 MB")
    with fleet(500) as crew:
        large = engine.cpu_ms_a_second(crew, seconds)
        show("Engine CPU at 500 agents", f"{large:.1f} ms a second, {large / cpu:.1f} times that at 100", "5 times")


def closed_tasks(seconds):
    """Two fleets that differ in their closed tasks are measured in turn, so that the machine's drift cancels out."""
    measures = {
        "A tick": (10, lambda crew: engine.tick_ms(crew, seconds / 10)),
        "`status`": (301, lambda crew: engine.cpu_ms_of(crew, "status")),
        "`status --json`": (301, lambda crew: engine.cpu_ms_of(crew, "status", "--json")),
        "Control room": (10, lambda crew: room.measure(crew, seconds / 10)[1]),
    }
    with fleet(100) as plain, fleet(100) as full:
        engine.add_closed_tasks(plain, 0)
        engine.add_closed_tasks(full, 20_000)
        for name, (rounds, measure) in measures.items():
            pairs = [(measure(plain), measure(full)) for _ in range(rounds)]
            none, many = map(statistics.median, zip(*pairs, strict=True))
            change = statistics.median(second / first for first, second in pairs) - 1
            figure = f"{none:.1f}, then {many:.1f}: {change:+.1%}"
            show(f"{name}: CPU with 0 and 20,000 closed tasks", figure, "+10%")


def open_tasks(seconds):
    """Five agents at work, with a short board and then a long one."""
    with fleet(5) as crew:
        for count in (50, 5_000):
            engine.fill_board(crew, count)
            percent = room.board_percent(crew, seconds)
            show(f"Control room: CPU in the Tasks view, {count:,} open tasks", f"{percent:.1f}% of a core", "6%")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for how long each CPU figure is measured")
    parser.add_argument("--soak", type=int, metavar="MINUTES", help="measure only memory, for this long")
    parser.add_argument("--closed", action="store_true", help="measure only what closed tasks cost")
    parser.add_argument("--open", action="store_true", help="measure only what open tasks cost the room")
    options = parser.parse_args()
    if options.soak is None:
        chosen = [closed_tasks] * options.closed + [open_tasks] * options.open
        for part in chosen or (costs, closed_tasks, open_tasks):
            part(options.seconds)
        return
    with fleet(100) as crew:
        samples = engine.soak(crew, options.soak)
        show("Engine memory at each minute, in MB", " ".join(f"{each:.1f}" for each in samples), "level")


main()
