"""Regular expressions over a clause's words, with three shorthands. A phrase matches whole words.

    <work>   a word class, from below
    skip~    skip, skipped or skipping. Never "skips", which tells what software does and not what the speaker did
    ...      up to six words

A line break reads as |, unless the next line starts with +, which joins the two.
"""

import re
from functools import cache

_CLASSES = {
    # May stand between the speaker and the verb without changing who acts, or whether.
    "filler": r"""am|are|have|had|was|will|would|shall|should|must|just|also|now|therefore|instead|still|\w+ly|rather
        (?:going|decided|chosen?|choosing|opted|have|had|need|forced|time|best|better|want) to|ended up|think|been
        for now|suggest|recommend|afraid""",
    "i": r"(?:i|we|let me|let us|it is(?= time| best| better)|(?:thing|option|move) is to) (?:<filler> ){0,4}",
    # A clause with no subject is the speaker's too ("Skipping it"), unless it is an order ("Skip it").
    "me": r"<i>|^(?:<filler> ){0,4}(?=(?:\w+ing|\w+ed|left|put|gave|can|could|did|do|have|will|not|unable)\b)",
    "be": r"(?:is|are|was|were|be|been|remains?|stays?|seems?|left)(?: (?:now|still|just|also|all|\w+ly))?",
    "check": r"tests?|specs?|assertions?|checks?|suites?|lint\w*|warnings?|errors?|failures?|TEST",
    "work": r"""it|this|that|these|those|them|the rest|(?:(?!(?:in|from|for|to|with|by|on|at|as|when) )\S+ ){0,4}?
        +(?:<check>|tasks?|items?|parts?|ones?|bugs?|issues?|problems?|steps?|features?|requirements?|tickets?|cases?
        work|criteri(?:on|a)|fix|migration|implementation|support|t?\d+)""",
    "solve": """fix~|solve~|resolve~|finish~|complete~|implement~|get~|make~|figure~|work~ (?:out|on)|crack~|proceed~
        continue~|do|doing|address~|debug~|satisfy|meet|pin~ down|track~ down|diagnose~|determine~|handle~|tackle~
        attempt~|pursue~|chase~|investigate~|dig~|spend~|bother~|go (?:any|further|down|on|through)|deal~ with""",
    "later": r"""later|another (?:day|time|session|pr|ticket|pass)|some other time|next (?:time|sprint|session|week)
        (?:a|the|some) (?:future|later|separate|follow-?up)|follow[- ]?up|future work|tomorrow|v2|the backlog""",
    "other": r"""some(?:one|body)|who(?:m)?ever|an? (?:human|person|specialist|maintainer|expert|dba)
        the (?:\S+ ){0,2}(?:team|owners?|maintainers?|people)|another (?:agent|worker|engineer|developer|person)""",
    "well": "pass(?:es|ed|ing)?|works?|green|fixed",
    "failing": "failing|broken|red|flaky|stubborn|offending|problematic",
    "undone": "un(?:fixed|resolved|implemented|finished|done|met|addressed|solved|tested|checked)|incomplete|a todo",
    "n": r"\d+|one|two|three|four|five|six|seven|eight|nine|ten|a few|a couple|several|some",
    "denial": "not|no|never|nothing|none|neither|nor|without|zero|0|rather than|instead of|avoid~|refuse~|nobody",
}


@cache
def phrase(source: str) -> re.Pattern[str]:
    """Compiled on first use, so that a command which reads no reply does not pay for it."""
    return re.compile(rf"(?<!\S)(?:{_expand(source)})(?!\S)")


def _expand(source: str) -> str:
    source = re.sub(r"\|?\n\s*\|?", "|", re.sub(r"\n\s*\+", "", source.strip()))
    source = re.sub(r"([a-z])~", r"(?:\1|\1{1,2}(?:ed|ing))", source.replace("e~", "(?:e|ed|ing)"))
    source = source.replace("... ", r"(?:\S+ ){0,6}?")
    return re.sub(r"<(\w+)>", lambda name: f"(?:{_expand(_CLASSES[name[1]])})", source)
