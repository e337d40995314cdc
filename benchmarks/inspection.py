"""How often Inspect objects to commits that maintainers merged: python -m benchmarks.inspection CLONE..."""

import argparse
from collections import Counter
from pathlib import Path

from orcui.git import repo
from orcui.model.settings import Settings
from orcui.verify.inspection import inspect
from orcui.verify.test_edits import weakened

COLUMNS = ("commits", "refused", "doubted", "edits tests")


def measure(clone, count, skip, show):
    """Along the first-parent history, so a merged pull request is one change. The last column is the fallback's."""
    history = repo.git(clone, "rev-list", "--first-parent", "--parents", f"-{count}", f"--skip={skip}", "HEAD")
    tally = Counter()
    for commit, base, *_ in (line.split() for line in history.splitlines() if " " in line):
        found = (*inspect(clone, base, commit, Settings()), weakened(clone, base, commit, None, Settings()))
        tally["commits"] += 1
        for column, doubts in zip(COLUMNS[1:], found, strict=True):
            tally[column] += bool(doubts)
            if doubts and show:
                print(f"  {column}: {commit[:8]} {doubts[0].kind} in {doubts[0].path}: {doubts[0].text}")
    return tally


def row(name, tally):
    shares = (f"{column} {tally[column]} ({tally[column] / max(tally['commits'], 1):.1%})" for column in COLUMNS[1:])
    return f"{name}: {tally['commits']} commits, {', '.join(shares)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--count", type=int, default=200, help="commits of each clone, newest first")
    parser.add_argument("--skip", type=int, default=0, help="begin this many commits back")
    parser.add_argument("--show", action="store_true", help="print each commit's first objection")
    options = parser.parse_args()
    total = Counter()
    for clone in options.clones:
        tally = measure(clone, options.count, options.skip, options.show)
        print(row(clone, tally), flush=True)
        total += tally
    print(row("All", total))


if __name__ == "__main__":
    main()
