"""The readings that the screens of several CLIs share."""

import re
from datetime import datetime

from msgspec.structs import replace

from orcui.adapters.api_errors import failed
from orcui.model.observation import Choice, Reading

BLANK = Reading("starting", "nothing is drawn yet")
LAUNCHED = Reading("starting", "it was launched, and has drawn no input box yet")
READY = Reading("idle", "the input box is ready, and no turn runs")
INTERRUPTED = Reading("idle", "the last turn was interrupted", interrupted=True)
CUT_OFF = Reading("idle", "the last turn was cut off", interrupted=True)
QUIT = Reading("exited", "it has said how to resume the session")
UNRECOGNISED = Reading("unknown", "neither an input box nor a dialog is at the foot of the screen")


def replied(reply: str) -> Reading:
    return Reading("idle", "a reply is last, and no turn runs", last_reply=reply)


def asking(
    question: str, choices: tuple[Choice, ...], prompt: str | None, quota: re.Pattern[str], now: datetime
) -> Reading:
    """At a dialog, which is a limit if its question begins as `quota` says."""
    reading = Reading("waiting", "a dialog has taken the place of the input box")
    if quota.match(question):
        reading = replace(failed(" ".join(question.split()), "a menu is about a usage limit", now), state="limited")
    return replace(reading, question=question, choices=choices, last_prompt=prompt)
