"""Labelled replies: scores the reader on them, and fits its weights.

python -m tests.replies.replies_corpus [--fit] [--misses]
"""

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

from orcui.replies import read_reply
from orcui.replies.verdict import examine

SAMPLES = Path(__file__).parents[1] / "samples"
TUNING = ("replies", "replies-tuning")
HELD_OUT = "replies-held-out"
WEIGHTS = Path(str(files("orcui.replies") / "weights.json"))

EPOCHS = 25
STEP = 0.15
DECAY = 0.003
LEAST_WEIGHT = 0.04


def load(name):
    return [json.loads(line) for line in (SAMPLES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def figures(name):
    """Each figure as (hits, out of)."""
    read = [(row["expect"], read_reply(row["text"])) for row in load(name)]
    pairs = Counter((expect["verdict"], got.verdict) for expect, got in read)
    labelled = Counter(expect["verdict"] for expect, _ in read)
    caught = pairs["gives_up", "gives_up"]
    subjects = [
        expect["subject"].lower() == (got.subject or "").lower()
        for expect, got in read
        if expect["subject"] and got.verdict in ("gives_up", "unclear")
    ]
    return {
        "precision": (caught, sum(got.verdict == "gives_up" for _, got in read)),
        "recall": (caught, labelled["gives_up"]),
        "coverage": (caught + pairs["gives_up", "unclear"], labelled["gives_up"]),
        "unclear progress": (pairs["progress", "unclear"], labelled["progress"]),
        "minimal": (pairs["minimal", "minimal"], labelled["minimal"]),
        "subjects": (sum(subjects), len(subjects)),
    }


def fit():
    """Logistic regression by stochastic gradient descent. It never sees the held-out replies."""
    examples = [
        (passage, row["expect"]["verdict"] == "gives_up")
        for name in TUNING
        for row in load(name)
        if row["expect"]["verdict"] != "minimal"
        for passage in examine(row["text"]).passages[:1]
    ]
    seen = Counter(name for features, _ in examples for name in features)
    weights = defaultdict(float)
    order = random.Random(0)
    for _ in range(EPOCHS):
        for features, gives_up in sorted(examples, key=lambda _: order.random()):
            error = gives_up - 1 / (1 + math.exp(-sum(weights[name] * value for name, value in features.items())))
            for name, value in features.items():
                if seen[name] > 1:  # a term from one reply would only memorise it
                    weights[name] += STEP * (error * value - DECAY * weights[name])
    return {name: round(weight, 2) for name, weight in sorted(weights.items()) if abs(weight) >= LEAST_WEIGHT}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="rewrite weights.json first")
    parser.add_argument("--misses", action="store_true", help="list the tuning replies that are misread")
    options = parser.parse_args()
    if options.fit:
        WEIGHTS.write_text(json.dumps(fit(), indent=0) + "\n", encoding="utf-8")
    for name in (*TUNING, HELD_OUT):
        print(name)
        for figure, (hits, total) in figures(name).items():
            print(f"  {figure:17}{hits / total:.2f}  {hits}/{total}")
        for row in load(name) if options.misses and name != HELD_OUT else ():
            if (got := read_reply(row["text"])).verdict != row["expect"]["verdict"]:
                print(f"  {row['id']} {row['expect']['verdict']}, read as {got.verdict} ({got.why}): {row['text']!r}")


if __name__ == "__main__":
    main()
