"""What the CLI says when a turn fails, on the screen and in the transcript alike."""

import re
from datetime import datetime
from typing import NamedTuple

from orcui.adapters.reset_times import reset_time
from orcui.model.observation import Fault, Reading, Seen


class Failure(NamedTuple):
    state: Seen
    fault: Fault | None


_LIMIT_OVER = r"Your usage limit has reset"
_OWN_PARTS = re.compile(r' · |^API Error: (\d+ \{"|Repeated 529|Request rejected \()|This is a server-side issue')
# Each must begin the notice. The first that fits wins.
_WORDINGS = tuple(
    (re.compile(pattern, re.IGNORECASE), failure)
    for pattern, failure in (
        (r"(API Error.*)?credit balance|You.ve hit your [\w ]*spend limit(?!.*resets)", Failure("limited", "credit")),
        (
            r"You.ve (hit|reached) your [\w .'’-]*limit|You.re out of (extra )?usage"
            rf"|(Claude (AI )?)?(usage|session|weekly|\d+-hour|Opus( weekly)?) limit reached|{_LIMIT_OVER}",
            Failure("limited", None),
        ),
        (r"API Error\W+(Request rejected \(429|429|Rate limit)", Failure("limited", "passing")),
        (
            r"Context limit reached|(API Error.*)?Prompt is too long|Error during compaction",
            Failure("error", "context"),
        ),
        (
            r"Invalid API key|Not logged in|Login expired|OAuth token|Failed to authenticate|Please run /login"
            r"|API Error\W+40[13]",
            Failure("error", "login"),
        ),
        (
            r"API Error\W+4(?!08|09)\d\d|Request too large|There.s an issue with the selected",
            Failure("error", "rejected"),
        ),
        (r"API Error|Request timed out|Unable to connect to API", Failure("error", "passing")),
    )
)


def could_be_a_reply(notice: str) -> bool:
    """A reply that begins "API Error" is drawn as a failure is. It lacks the parts that the CLI adds to its own."""
    return notice.startswith("API Error") and not _OWN_PARTS.search(notice)


def classify(notice: str) -> Failure | None:
    return next((failure for pattern, failure in _WORDINGS if pattern.match(notice)), None)


def failed(notice: str, failure: Failure, why: str, now: datetime) -> Reading:
    resets_at = None
    if failure.state == "limited":
        resets_at = now.timestamp() if re.match(_LIMIT_OVER, notice) else reset_time(notice, now)
    return Reading(failure.state, why, notice=notice, fault=failure.fault, resets_at=resets_at)
