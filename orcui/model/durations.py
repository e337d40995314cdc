"""Durations and moments as people write and read them."""

import re
from datetime import datetime

_UNIT_S = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
AMOUNT = r"(\d{1,9}(?:\.\d+)?)\s*(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|weeks?)(?![a-z])"


def parse_duration(text: str) -> float:
    """Seconds in `90s`, `3m`, `1h30m` or `2 hours`."""
    tidy = text.strip().lower()
    if not re.fullmatch(rf"(?:{AMOUNT}\s*)+", tidy):
        raise ValueError(f'{text!r} is not a duration; write a number and a unit, such as "90s", "3m" or "1h30m"')
    return seconds_in(tidy)


def seconds_in(text: str) -> float:
    """The sum of every amount of time in a text."""
    amounts = re.findall(AMOUNT, text.lower())
    return sum(float(number) * _UNIT_S.get(unit, _UNIT_S[unit[0]]) for number, unit in amounts)


def format_duration(seconds: float) -> str:
    """The two largest units, as `45s`, `3m`, `3m20s` or `2h5m`."""
    whole = max(0, round(seconds))
    for large, small in ("dh", "hm", "ms"):
        count, rest = divmod(whole, int(_UNIT_S[large]))
        if count:
            rest //= int(_UNIT_S[small])
            return f"{count}{large}{rest}{small}" if rest else f"{count}{large}"
    return f"{whole}s"


def moment(time: float) -> datetime:
    """In the local zone."""
    return datetime.fromtimestamp(time).astimezone()
