"""Replay a real project's history through `orcui verify`, to see what it makes of work that was merged.

python -m benchmarks.replay CLONE --check 'go test ./...' --commits 40 > pflag.jsonl
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import tomli_w


def git(folder, *args):
    return subprocess.run(["git", "-C", folder, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def replay(clone, tip, count, settings):
    """A receipt for each commit on the first-parent line, oldest first. The clone is only read."""
    commits = git(clone, "rev-list", "--first-parent", "--reverse", f"--max-count={count}", tip, "--").split()
    with tempfile.TemporaryDirectory(prefix="orcui-replay-") as scratch:
        project = Path(scratch, clone.resolve().name)
        git(scratch, "clone", "--quiet", "--shared", clone.resolve(), project)
        (project / "orcui.toml").write_text(tomli_w.dumps(settings))
        env = {**os.environ, "XDG_STATE_HOME": f"{scratch}/state"}
        for commit in commits:
            argv = [
                sys.executable,
                "-P",
                "-m",
                "orcui",
                "verify",
                commit,
                "--no-review",
                "--json",
                "--project",
                project,
            ]
            done = subprocess.run(argv, env=env, capture_output=True, text=True)
            error = {"result": "error", "commit": commit, "notes": [done.stderr[-2000:]]}
            subject = git(project, "log", "-1", "--format=%s", commit).strip()
            yield {**json.loads(done.stdout or json.dumps(error)), "subject": subject}


def summary(receipts):
    def share(count):
        return f"{count} ({count / len(receipts):.0%})"

    results = Counter(receipt["result"] for receipt in receipts)
    return [
        f"commits: {len(receipts)}",
        *(f"{result}: {share(count)}" for result, count in results.most_common()),
        f"with a doubt: {share(sum(bool(receipt.get('doubts')) for receipt in receipts))}",
        f"refused: {share(sum(bool(receipt.get('refusals')) for receipt in receipts))}",
        f"full runs a commit: {sum(receipt.get('runs', 0) for receipt in receipts) / len(receipts):.2f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--check", required=True, help="the project's own suite, as a shell line")
    parser.add_argument("--setup", help="what a fresh clone needs first")
    parser.add_argument("--tip", default="HEAD", help="the last commit to replay")
    parser.add_argument("--commits", type=int, default=40)
    args = parser.parse_args()
    if args.commits < 1:
        parser.error("--commits must be at least 1")
    settings = {"check": args.check} | ({"setup": args.setup} if args.setup else {})
    receipts = []
    for receipt in replay(args.clone, args.tip, args.commits, settings):
        receipts.append(receipt)
        print(json.dumps(receipt), flush=True)
    print(*summary(receipts), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
