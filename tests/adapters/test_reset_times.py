from datetime import UTC, datetime, timedelta

import pytest
from dateutil import tz
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.adapters.reset_times import reset_time

BERLIN = tz.gettz("Europe/Berlin")
NOW = datetime(2026, 1, 14, 15, 0, tzinfo=BERLIN)  # a Wednesday, 14:00 UTC


def read(text, now=NOW):
    stamp = reset_time(text, now)
    return stamp and datetime.fromtimestamp(stamp, UTC).strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00")


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("You've hit your 5-hour limit · resets 7pm", "2026-01-14 18:00"),
        ("You’re out of extra usage · resets\xa08:50pm (UTC)", "2026-01-14 20:50"),
        ("5-hour limit reached ∙ resets 2am", "2026-01-15 01:00"),
        ("Claude usage limit reached. Your limit will reset at 9pm (Asia/Calcutta).", "2026-01-14 15:30"),
        ("Your limit will reset at 1pm (Etc/GMT+5).", "2026-01-14 18:00"),
        ("Claude AI usage limit reached|1768413600", "2026-01-14 18:00"),
        ("Usage limit reached · continuing automatically at 4:10pm · esc to cancel", "2026-01-14 15:10"),
        ("You've hit your weekly limit - resets Jan 15, 8am", "2026-01-15 07:00"),
        ("You've hit your Opus limit · resets Jun 26 at 5am (Europe/Berlin)", "2026-06-26 03:00"),
        ("resets Mon 12:00am", "2026-01-18 23:00"),
        ("resets Wed 9am", "2026-01-21 08:00"),
        ("resets Jan 20 (UTC)", "2026-01-20 00:00"),
        ("resets tomorrow at 16:00", "2026-01-15 15:00"),
        ("resets 2026-08-01 at 00:00 UTC", "2026-08-01 00:00"),
        ("or try again\nat 3:04\u202fPM.", "2026-01-14 14:04"),
        ("try again at Jul 22nd, 2026 10:42 AM.", "2026-07-22 08:42"),
        ("try again in 4 days 3 hours 2 minutes.", "2026-01-18 17:02"),
        ("│ Access resets at   │\n│ 3:00 AM PST.  │", "2026-01-15 11:00"),
        ("Access resets at 11:00 PM GMT+5:30.", "2026-01-14 17:30"),
        ("Your quota will reset after 19h14m47s.", "2026-01-15 09:14:47"),
        ("Please retry in 59s.", "2026-01-14 14:00:59"),
        ("Please try again in 20s.\nRetrying in 32.0 seconds...", "2026-01-14 14:00:32"),
        ("resets 11am (America/\n     New_York)", "2026-01-14 16:00"),
        ("resets 5pm (Nowhere/Land)", "2026-01-14 16:00"),
        ("resets 2:55pm", "2026-01-14 13:55"),
        ("resets 2pm", "2026-01-15 13:00"),
        ("resets 5pm. Try again later.", "2026-01-14 16:00"),
    ],
)
def test_every_wording_gives_its_reset(text, utc):
    assert read(text) == utc


@pytest.mark.parametrize(
    "text",
    [
        "You've hit your usage limit. Try again later.",
        "You've hit your monthly spend limit",
        "Your usage limit has reset · press enter to continue",
        "Rate limit of 30,000 input tokens per minute. done 10:50 AM",
        "You've used 93% of your 5-hour limit · resets…",
        "retry 3 of 10",
        "resets 25:61",
        "resets Feb 30, 8am",
    ],
)
def test_a_notice_that_names_no_real_time_has_no_reset(text):
    assert reset_time(text, NOW) is None


@pytest.mark.parametrize(
    ("now", "text", "utc"),
    [
        ("2026-12-30 12:00", "resets Jan 2, 8am", "2027-01-02 07:00"),
        ("2027-01-01 00:02", "resets Dec 31, 11:59pm", "2026-12-31 22:59"),
        ("2026-01-15 00:02", "resets 11:59pm", "2026-01-14 22:59"),
        ("2026-03-28 23:00", "resets 4am", "2026-03-29 02:00"),
        ("2026-10-24 23:00", "resets 4am", "2026-10-25 03:00"),
        ("2026-10-25 02:50", "resets 2:10am", "2026-10-25 01:10"),
    ],
)
def test_a_reset_is_found_across_midnight_new_year_and_daylight_saving(now, text, utc):
    assert read(text, datetime.fromisoformat(now).replace(tzinfo=BERLIN)) == utc


@settings(deadline=None)
@given(
    now=st.datetimes(datetime(2024, 1, 1), datetime(2032, 1, 1), timezones=st.just(UTC)),
    ahead=st.integers(0, 22 * 60),
    zone=st.sampled_from(["UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Calcutta", "Etc/GMT+5"]),
    shape=st.sampled_from(["%I:%M%p", "%H:%M", "%a %I:%M %p", "%b %d, %I:%M%p", "%Y-%m-%d at %H:%M"]),
    gap=st.sampled_from([" ", "\xa0", "\n  "]),
)
def test_a_time_that_a_cli_prints_is_read_back(now, ahead, zone, shape, gap):
    reset = (now.replace(second=0, microsecond=0) + timedelta(minutes=ahead)).astimezone(tz.gettz(zone))
    found = reset_time(f"limit · resets {reset.strftime(shape)} ({zone})".replace(" ", gap), now)
    assert found in {reset.timestamp(), reset.replace(fold=0).timestamp()}


PIECES = [
    "resets",
    "again in",
    "at",
    "Feb",
    "29",
    "0000",
    "9999-12-31",
    "12:60",
    "7pm",
    "GMT+99",
    "(a/b)",
    "(EST5)",
    "9d",
]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8))
def test_no_text_raises(pieces):
    assert isinstance(reset_time(" ".join(pieces), NOW), float | None)


ZONES = st.sampled_from(["UTC", "Europe/Berlin", "America/Los_Angeles", "Asia/Kolkata", "Australia/Lord_Howe"])
MINUTES = st.integers(int(NOW.timestamp()) // 60, int(NOW.timestamp()) // 60 + 3 * 366 * 1440)


@settings(deadline=None)
@given(MINUTES, st.integers(1, 5 * 60), ZONES, ZONES, st.sampled_from(["%-I:%M%p", "%H:%M", "%b %-d, %-I:%M%p"]))
def test_a_reset_that_is_named_in_any_zone_is_the_next_such_time_there(minute, ahead, ours, theirs, form):
    now = datetime.fromtimestamp(minute * 60, tz.gettz(ours))
    reset = datetime.fromtimestamp((minute + ahead) * 60, tz.gettz(theirs))
    stamp = reset_time(f"You've hit your limit · resets {reset.strftime(form)} ({theirs})", now)

    assert datetime.fromtimestamp(stamp, reset.tzinfo).strftime(form) == reset.strftime(form)
    # Only an hour that daylight saving repeats can be read early.
    assert stamp == reset.timestamp() or (tz.datetime_ambiguous(reset) and 0 < reset.timestamp() - stamp <= 3600)


@given(st.integers(0, 6), st.integers(0, 23), st.integers(1, 59))
def test_a_wait_counts_from_when_the_notice_appeared(days, hours, minutes):
    stamp = reset_time(f"Try again in {days} days, {hours} hours and {minutes} minutes.", NOW)
    assert stamp - NOW.timestamp() == timedelta(days=days, hours=hours, minutes=minutes).total_seconds()
