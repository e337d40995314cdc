"""Durations as people write them, and as orcui prints them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orcui.model.durations import format_duration, parse_duration

SPELLINGS = {
    1: ("s", "sec", "secs", "second", "seconds"),
    60: ("m", "min", "mins", "minute", "minutes"),
    3600: ("h", "hr", "hrs", "hour", "hours"),
    86400: ("d", "day", "days"),
}
UNITS = [(word, seconds) for seconds, words in SPELLINGS.items() for word in words]
GAPS = st.sampled_from(["", " ", "  "])


@given(st.lists(st.tuples(st.integers(0, 9999), GAPS, st.sampled_from(UNITS), GAPS), min_size=1), st.booleans())
def test_the_parts_of_a_duration_add_up_however_they_are_spelled(parts, shouted):
    text = "".join(f"{count}{gap}{word}{after}" for count, gap, (word, _), after in parts)
    expected = sum(count * seconds for count, _, (_, seconds), _ in parts)
    assert parse_duration(text.upper() if shouted else text) == expected


@given(st.integers(0, 10**8))
def test_a_printed_duration_reads_back_short_by_less_than_its_last_unit(seconds):
    last_unit = 1 if seconds < 3600 else 60 if seconds < 86400 else 3600
    assert 0 <= seconds - parse_duration(format_duration(seconds)) < last_unit


@given(st.text(alphabet="0123456789.-+e smhdinf_\n", max_size=12) | st.text())
def test_any_text_is_a_finite_duration_or_is_refused_with_an_example(text):
    try:
        assert 0 <= parse_duration(text) < float("inf")
    except ValueError as error:
        assert '"1h30m"' in str(error)


@pytest.mark.parametrize("text", ["", "3", "-3m", "m", "3 months", "1e3s", "3m 4"])
def test_what_is_not_plainly_a_duration_is_refused(text):
    with pytest.raises(ValueError, match="is not a duration"):
        parse_duration(text)
