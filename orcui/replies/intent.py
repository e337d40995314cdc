"""What a reply wants to happen next: work handed out, or an answer."""

import re

from orcui.replies.phrases import phrase
from orcui.replies.prose import clauses, paragraphs

_WORKER = r"(?:\S+ )?(?:workers?|agents?|team|everyone|devs?|developers?|backend|frontend|\w+-\w+|[a-z]+\d+|CODE)"
_DELEGATES = rf"""
    <me>(?:(?:be|about to|start|next|then) )?(?:(?:re)?assign~|delegate~|dispatch~|distribute~|allocate~|hand~ out)
    <me>(?:be )?(?:give|giving|hand~|send~|route~|pass~) ... to {_WORKER}
    <me>(?:be )?(?:ask~|tell~|put~|get~|have|having|give|giving|brief~) {_WORKER} (?:to|on|start\w*|take|work\w*
    |t\d+|TEST|the)
    <me>(?:currently |busy )?(?:planning|plan (?:the|out|next))|planning (?:is )?(?:in progress|under ?way|now)
    <me>(?:currently )?(?:draft~|prepare~|prioriti[sz]e~|work~ (?:on|out)|put~ together|write~|create~|line~ up
    |review~)
    + ... (?:plan|tasks|assignments|backlog|tickets|batch)|<me>(?:break~|split~) ... (?:down|into tasks)
    <me>break~ down
    {_WORKER} (?:will|can|should) (?:take|handle|pick up|start on|work on)
    assignments? (?:\S+ )?(?:coming|follow|shortly)"""
_WANTS_ANSWER = r"""
    ^(?:please |kindly |just )?(?:let me know|tell me) (?:which|what|whether|how|where|who)
    please (?:confirm|advise|clarify|choose|decide|pick|specify)
    <i>(?:need|awaiting|waiting (?:for|on)) your (?:decision|answer|confirmation|approval|go-ahead)"""
_OPTION = re.compile(r"(?:[-*•+]|\(?(?:\d{1,2}|[A-Za-z])[.)]|Option \w+[:.]) ")
_AFTERTHOUGHT = re.compile(
    r"\? (?:\([^()?]{1,200}\)\.?|(?:Let me know|Thanks|Please|I'll wait|I will wait|If so|If not|Otherwise"
    r"|Either|Once you|I'd|I recommend|I lean|I can)\b[^?.]{0,200}\.?)$"
)


def promises_delegation(text: str) -> bool:
    """Whether a PM says that it is handing out work, or planning to. Whether it did is for the facts to show."""
    for clause in clauses(text):
        match = phrase(_DELEGATES).search(clause.words)
        if not match or phrase("<denial>").search(clause.words[: match.start()]):
            continue
        if not re.match(r" (?:nothing|no|to (?:wait|stop|idle))\b", clause.words[match.end() :]):
            return True
    return False


def asks(text: str) -> bool:
    """Whether the reply ends on a question, or on one followed only by its options or an afterthought."""
    lines = paragraphs(text)
    ending = [*lines[-1:]]
    while len(lines) > 1 and _OPTION.match(lines[-1]):
        lines.pop()
        ending[1:] = lines[-1:]
    if any(re.search(r"\?[\s*_)!:]{0,4}$|？$", line) or _AFTERTHOUGHT.search(line) for line in ending):
        return True
    said = clauses(ending[-1]) if ending else []
    return any(phrase(_WANTS_ANSWER).search(c.words) for c in said if c.sentence == said[-1].sentence)
