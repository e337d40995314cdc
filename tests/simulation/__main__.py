"""Simulate many nights, or replay one: `python -m tests.simulation --help`."""

import argparse
import sys
import time
import traceback
from collections import Counter

from tests.simulation.faults import MISHAPS, STORM
from tests.simulation.night import HOUR, simulate
from tests.simulation.referee import Violation
from tests.simulation.waiting import WAITED


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description="Run the engine on a fake machine.")
    parser.add_argument("--seed", type=int, default=0, help="of the first night")
    parser.add_argument("--nights", type=int, default=1)
    parser.add_argument("--hours", type=float, default=4, help="of faults in each night")
    parser.add_argument("--ordinary", action="store_true", help="only the agents have faults")
    parser.add_argument("--plain", action="store_true", help="only questions, limits, stalls and idle PMs")
    parser.add_argument("--no-parking", action="store_true", help="set timing.park to 0")
    parser.add_argument("--trace", action="store_true", help="print all that happens")
    options = parser.parse_args()
    counts, passed, failed = Counter(), 0, []
    for seed in range(options.seed, options.seed + options.nights):
        try:
            counts += simulate(
                seed,
                options.hours,
                spared=STORM + MISHAPS if options.plain else STORM * options.ordinary,
                trace=print if options.trace else None,
                parking=not options.no_parking,
            )
            passed += 1
        except KeyboardInterrupt:
            break
        except Exception as error:
            failed.append(seed)
            print(f"seed {seed}: {error if isinstance(error, Violation) else traceback.format_exc()}", flush=True)
    stormy, whole = (counts.pop(key, 0) / HOUR for key in ("seconds with faults", "seconds"))
    for name, count in sorted(counts.items()):
        print(f"{count / HOUR / stormy:>10.2%} {name}" if name.startswith(WAITED) else f"{count:>10,} {name}")
    seeds = f" (seeds {', '.join(map(str, failed))})" * bool(failed)
    print(f"{passed} nights passed and {len(failed)} failed{seeds}, in {time.process_time():.0f} s of CPU.")
    print(f"Those that passed made {whole:,.0f} team-hours, {stormy:,.0f} of them with faults.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
