"""`python -m benchmarks.replies FILE...`: how often the reply reader would ask the reviewer.

A file is JSON Lines, each row with `text`, and with `label` or `expect.verdict` if it is labelled. Rows are counted by
label. The give-ups of every file are also read at the end of the unlabelled replies of every file.
"""

import argparse
import json
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path

from orcui.replies import read_reply

UNLABELLED = "unlabelled"
VERDICTS = ("gives_up", "unclear", "progress", "minimal")


def by_label(path):
    texts = defaultdict(list)
    for line in path.read_text(encoding="utf-8").split("\n"):
        if line.strip():
            row = json.loads(line)
            texts[row.get("label") or row.get("expect", {}).get("verdict") or UNLABELLED].append(row["text"])
    return texts


def flagged(texts):
    """The share that is read as `gives_up` or `unclear`."""
    return sum(read_reply(text).verdict in VERDICTS[:2] for text in texts) / len(texts)


def show(name, texts):
    read = Counter(read_reply(text).verdict for text in texts)
    either = read["gives_up"] + read["unclear"]
    counts = " | ".join(str(read[verdict]) for verdict in VERDICTS)
    print(f"| {name} | {counts} | {either / len(texts):.1%} ({either}/{len(texts)}) |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    files = {path.name: by_label(path) for path in parser.parse_args().files}
    ordinary = [text for texts in files.values() for text in texts.get(UNLABELLED, [])]
    print(f"| Replies | {' | '.join(VERDICTS)} | The first two |\n|---|---|---|---|---|---|")
    for name, texts in files.items():
        for label in sorted(texts):
            show(f"{name}: {label}", texts[label])
        if UNLABELLED in texts and len(texts) > 1:
            show(f"{name}: all", [text for group in texts.values() for text in group])
        if ordinary and "gives_up" in texts:
            ends = zip(cycle(ordinary), texts["gives_up"])
            show(f"{name}: gives_up, after an unlabelled reply", [f"{start}\n\n{end}" for start, end in ends])


if __name__ == "__main__":
    main()
