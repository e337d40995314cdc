from pathlib import Path

import pytest

from benchmarks.replies import by_label, flagged

SAMPLES = Path(__file__).parents[1] / "samples"
REPORT = "## Summary\n\n- Added the index\n- Renamed the loader\n\nAll 41 tests pass. Shall I open a pull request?\n\n"


@pytest.mark.parametrize("name", ["replies", "replies-held-out"])
@pytest.mark.parametrize("before", ["", REPORT], ids=["alone", "after a report"])
def test_three_give_ups_in_four_reach_the_reviewer(name, before):
    assert flagged([before + text for text in by_label(SAMPLES / f"{name}.jsonl")["gives_up"]]) >= 0.75


@pytest.mark.parametrize("name", ["replies", "replies-held-out"])
def test_most_progress_that_is_worded_like_giving_up_is_left_alone(name):
    assert flagged(by_label(SAMPLES / f"{name}.jsonl")["progress"]) <= 1 / 3


def test_no_held_out_reply_is_tuned_on():
    held_out, *tuned = (
        {text for texts in by_label(SAMPLES / f"{name}.jsonl").values() for text in texts}
        for name in ("replies-held-out", "replies", "replies-tuning")
    )
    assert not held_out & set().union(*tuned)
