"""When a usage limit ends, from the words of its notice."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from orcui.model.durations import AMOUNT, seconds_in

# Notices round to the minute and clocks differ, so a time this recent means "just now" and not "tomorrow".
_JUST_PAST_S = 15 * 60
# A date with no year that is further back than this belongs to next year.
_STALE_DATE_S = 30 * 86400

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_OFFSET_H = {
    "UTC": 0,
    "GMT": 0,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "IST": 5.5,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "AKST": -9,
    "AKDT": -8,
    "HST": -10,
}
_REGIONS = {"PT": "America/Los_Angeles", "MT": "America/Denver", "CT": "America/Chicago", "ET": "America/New_York"}

_NOTICE = re.compile(
    rf"""
    limit\ reached\ ?\|\ ?(?P<epoch>\d{{10}})
    | \b(?:resets?|again|retry(?:ing)?|automatically):?\ (?:
        (?:in|after)\ (?:about\ |~)?(?P<wait>(?:{AMOUNT},?\ ?(?:and\ )?)+)
        | (?:(?:at|on|after)\ )?
          (?:(?P<relative>today|tomorrow),?\ )?
          (?:(?P<weekday>{"|".join(_WEEKDAYS)})[a-z]*,?\ )?
          (?:
            (?P<iso>\d{{4}}-\d\d-\d\d)[\ T]?
            | (?P<month>{"|".join(_MONTHS)})[a-z]*\.?\ (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,?\ (?P<year>\d{{4}}))?,?\ ?
          )?
          (?:at\ )?
          (?:(?P<hour>\d\d?)(?=:\d\d|\ ?[ap]\.?m\b)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?
             (?:\ ?(?P<half>[ap])\.?m\b)?)?
          (?:\ ?\((?P<place>[a-z][\w/+:\ -]{{1,40}})\) | \ ?(?P<zone>(?-i:[A-Z]{{1,4}})(?:[+-]\d\d?(?::?\d\d)?)?)\b)?
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def reset_time(text: str, now: datetime) -> float | None:
    """Epoch seconds of the last reset that `text` names. `now` is aware, and is when the notice first appeared."""
    # The sides of a box are dropped, so that a sentence which wraps inside one reads on.
    line = " ".join(re.sub("[│┃]", " ", text).split())
    for notice in reversed(list(_NOTICE.finditer(line))):
        with suppress(ValueError, OverflowError):  # such as 25:00 or Feb 30
            if (moment := _moment(notice, now)) is not None:
                return moment
    return None


def _moment(notice: re.Match[str], now: datetime) -> float | None:
    if notice["epoch"]:
        return float(notice["epoch"])
    if notice["wait"]:
        return now.timestamp() + seconds_in(notice["wait"])
    if not (notice["hour"] or notice["month"] or notice["iso"]):
        return None
    zone = _zone((notice["place"] or notice["zone"] or "").replace(" ", ""), now)
    clock = _clock(notice)
    days, slack = _days(notice, now.astimezone(zone).date())
    # An hour that daylight saving repeats has two readings.
    moments = [datetime.combine(day, clock.replace(fold=fold), zone) for day in days for fold in (0, 1)]
    stamps = [each.timestamp() for each in moments if not each.fold or each.timestamp() > _first_reading(each)]
    return min((stamp for stamp in stamps if stamp >= now.timestamp() - slack), default=max(stamps, default=None))


def _first_reading(moment: datetime) -> float:
    return moment.replace(fold=0).timestamp()


def _clock(notice: re.Match[str]) -> time:
    hour = int(notice["hour"] or 0)
    if notice["half"] and hour <= 12:
        hour = hour % 12 + (12 if notice["half"].lower() == "p" else 0)
    return time(hour, int(notice["minute"] or 0), int(notice["second"] or 0))


def _days(notice: re.Match[str], today: date) -> tuple[list[date], float]:
    """The days that the notice may mean, and how far in the past its moment may lie."""
    if notice["iso"]:
        return [date.fromisoformat(notice["iso"])], _JUST_PAST_S
    if notice["month"]:
        days = []
        for year in [int(notice["year"])] if notice["year"] else range(today.year - 1, today.year + 2):
            with suppress(ValueError):
                days.append(date(year, _MONTHS.index(notice["month"].lower()) + 1, int(notice["day"])))
        return days, _STALE_DATE_S
    if notice["relative"]:
        return [today + timedelta(days=notice["relative"].lower() == "tomorrow")], _JUST_PAST_S
    week = [today + timedelta(days=ahead) for ahead in range(-1, 8)]
    if notice["weekday"]:
        week = [day for day in week if day.weekday() == _WEEKDAYS.index(notice["weekday"].lower())]
    return week, _JUST_PAST_S


def _zone(name: str, now: datetime) -> tzinfo | None:
    if name in ("", now.tzname()):
        return now.tzinfo
    if name == "Z":
        return UTC
    if name in _OFFSET_H:
        return timezone(timedelta(hours=_OFFSET_H[name]))
    # Unlike in Etc/GMT+5, the sign here means what it seems to.
    if offset := re.fullmatch(r"(?:UTC|GMT)([+-])(\d\d?):?(\d\d)?", name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    from dateutil import tz  # slow to import, and seldom needed

    return tz.gettz(_REGIONS.get(name, name)) or now.tzinfo
