"""What an error from OpenAI's or Google's API means, on a screen and in a transcript alike."""

import re
from datetime import datetime

from orcui.adapters.reset_times import reset_time
from orcui.model.observation import Fault, Reading, Seen, Turn

_STATUS = r"(?:status|code)\W{1,4}"
# The first that fits wins.
_WORDINGS: tuple[tuple[str, Seen, Fault | None], ...] = (
    (r"out of credits|credits are depleted|insufficient_quota|^quota exceeded\. check|spend cap", "limited", "credit"),
    (r"usage limit|(daily|your) quota|exhausted your|exceeded your current quota|quota increase", "limited", None),
    (rf"{_STATUS}429|too many requests|rate.limit|resource.{{1,10}}exhausted|quota exceeded", "limited", "passing"),
    (r"context.(window|length)|token count.*exceeds", "error", "context"),
    (rf"{_STATUS}40[13]|api.key|unauthenticated|(log|sign) ?in again|access token", "error", "login"),
    (rf"{_STATUS}4(?!08|09|99)\d\d|invalid.(request|argument|prompt)|flagged|not supported", "error", "rejected"),
)


def classify(notice: str) -> tuple[Seen, Fault | None]:
    fits = ((state, fault) for words, state, fault in _WORDINGS if re.search(words, notice, re.IGNORECASE))
    return next(fits, ("error", "passing"))


def failed(notice: str, why: str, now: datetime) -> Reading:
    state, fault = classify(notice)
    resets_at = reset_time(notice, now) if state == "limited" else None
    return Reading(state, why, notice=notice, fault=fault, resets_at=resets_at)


def failed_turn(time: float, id: str, notice: str) -> Turn:
    state, fault = classify(notice)
    return Turn(time, id, notice, "failed", fault=fault, limited=state == "limited")
