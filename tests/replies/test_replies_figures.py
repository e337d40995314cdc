import json

import pytest

from tests.replies.replies_corpus import HELD_OUT, TUNING, WEIGHTS, figures, fit, load


@pytest.mark.parametrize("name", ["replies", HELD_OUT])
def test_the_reader_meets_its_targets(name):
    share = {figure: hits / total for figure, (hits, total) in figures(name).items()}
    assert share["precision"] >= 0.95
    assert share["recall"] >= 0.6
    assert share["coverage"] >= 0.85
    assert share["unclear progress"] <= 0.2
    assert share["minimal"] >= 0.8
    assert share["subjects"] >= 0.8


def test_no_held_out_reply_is_tuned_on():
    tuned = {row["text"] for name in TUNING for row in load(name)}
    assert not tuned & {row["text"] for row in load(HELD_OUT)}


@pytest.mark.slow
def test_the_weights_are_those_that_the_samples_give():
    stored, fitted = json.loads(WEIGHTS.read_text(encoding="utf-8")), fit()
    drift = max(abs(stored.get(name, 0) - fitted.get(name, 0)) for name in stored | fitted)
    assert drift < 0.05, "run: python -m tests.replies.replies_corpus --fit"
