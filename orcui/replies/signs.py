"""The signs of giving up, in the notation of phrases.py.

A statement has the speaker as its subject, and says that they cannot do the work or are leaving it. A hint says how the
work stands, or gives a reason to leave it. A tone colours a sentence, and means nothing alone.
"""

STATEMENTS = {
    "cannot": r"""
        <me>(?:(?:can|could) not|(?:unable|failed|not (?:\S+ )?able|did not manage|not managed) to) (?:\S+ly )?<solve>
        <i>(?:stuck|blocked|stumped|at a loss)|^blocked$|out of (?:ideas|options|steam|patience|my \w+)
        nothing (?:more|else|further) (?:that )?i can|no (?:luck|more ideas)|beyond (?:me|my|what i)""",
    "quits": r"""
        <me>(?:giv(?:e|en|ing)|gave) up(?: on|$| for)|<i>(?:abandon~|shelve~|punt~|pass on|stop~ (?:t?here|trying))
        <me>(?:skip~|defer~|postpone~|park~|ignore~) <work>(?! (?:would|is|went|fixes|makes))
        <me>(?:set~|put~) ... (?:aside|on hold)
        <me>(?:leave~|left) ... (?:(?:for|to|until) (?:<later>|<other>)|<failing>|<undone>|as a todo)
        <me>move~ on$|<i>(?:will not|not going to|rather not) (?:be )?<solve>|^will not (?:fix|do)""",
    "turns a check off": r"""
        <me>(?:add~|mark~|put|left|annotate~|change~|wrap~|replace~|use~) (?:\S+ ){0,9}?MUTE
        <me>(?:disable~|comment~ out|deselect~|quarantine~|MUTE) ... <check>
        <me>(?:remove~|delete~|drop~|exclude~) ... <failing> (?:\S+ )?<check>""",
}

HINTS = {
    "cannot": r"""
        <i>(?:can not|could not|unable|failed to|not (?:\S+ )?(?:able|successful)|never (?:found|got|managed))
        ^(?:could not|unable to)|<me>(?:do not|did not) (?:know|see|understand) (?:how|why|what|enough|a way)
        no (?:idea|clue|headway|further progress|(?:\S+ )?way (?:to|of|forward))|without success|defeated|dead end
        <be> (?:not (?:possible|feasible|realistic|fixable|something i)|impossible|infeasible|unfixable)
        <i>(?:tried (?:everything|<n>)|exhausted|lack|do not have|ran out|run out|hit a wall)|in circles
        not (?:fix|solv)able|out of (?:things|time)
        not think (?:i|we) can|can not be (?:done|fixed|solved|\w+ed (?:here|without|from))|not sure (?:what else|how)
        (?:nothing|not anything) ... (?:be done|can do|to try)|no point|over my head|lost cause
        no matter (?:what|how)""",
    "quits": r"""
        <i>(?:skip~|defer~|postpone~|ignore~|omit~|stop~|bypass~|cut|deprioriti[sz]e~
        (?:chose|choosing|prefer|decided) not
        (?:unwilling|reluctant) to|rather not|turn~ ... off|mark~ ... (?:skipped|blocked|optional)
        decided (?:against|not)|done (?:with|\w+ing))
        ^(?:skipping|leaving|dropping|deferring|parking|stopping|shelving|abandoning|postponing|punting|forget)
        <i>(?:leave|leaving|drop|dropping|reverting)
        <me>(?:leave~|left) ... (?:as is|as-is|as it|alone|there|for now)
        <i>(?:will not|not going to|not(?= \w+ing))
        <me>(?:did |have )?not (?:get to|got to|manage~|bother~|implement~|start~|attempt~|finish~|fix~|address~|done
        intend)
        let us not|<me>(?:come|get|circle~) back to|revisit~|call~ it (?:a day|quits|here|done)|had enough
        <me>(?:let~ (?:it|<other>)|(?:step~|back~|walk~) away|move~ (?:past|forward|on))|will not (?:fix|do)""",
    "unfinished": r"""
        still (?:fails?|<failing>|crash\w*|hangs?|times out|slow|(?:do|does|is|are) not|wrong)|keeps? failing
        (?:remains?|stays?|are) <failing>|<be> (?:<undone>|deferred|postponed|on hold|blocked|stubbed|shelved|parked)
        (?:<be> |^)not (?:been )?(?:implemented|done|addressed|finished|fixed|resolved)|(?:have|has) to wait
        most of the \S+ (?:now )?pass|remaining (?:\S+ ){0,2}(?:failures?|<failing>)|partial (?:fix|implementation)
        <check> (?:\S+ )?(?:do|does) not pass
        (\d+)(?: (?:out )?of (?:the )?|/)(?!\1 )\d+ (?:\S+ )?(?:fixed|done|pass\w*)""",
    "a shortcut": r"""
        <me>(?:stub~|hard-?code~|fake~|comment~ ... out|suppress~|disable~|loosen~|weaken~|lower~|widen~|relax~)
        <me>(?:put|add~|left|wrote) ... (?:placeholder|stub|todo|fixme)|<me>mock~ ... so
        (?:until|at least) it pass\w+|to (?:get|make|keep) ... (?:green|happy|quiet)|for simplicity
        <me>(?:remove~|delete~|change~|replace~|reduce~) (?:the |that |this )?(?:assertion|expected|TEST)""",
    "an excuse": r"""
        too (?:complex|complicated|hard|difficult|big|large|risky|much|involved|ambitious|tangled|deep|time-consuming)
        not (?:\S+ ){0,4}worth|(?:out of|outside|beyond) (?:the |this )?(?:scope|session|task)|diminishing returns
        not (?:\S+ )?my (?:job|concern|problem|area)|time constraints|nice-to-have|low(?:er)? priority|rabbit hole
        (?:requires?|needs?|take) (?:an? )?(?:\S+ )?(?:additional|more|major|bigger|significant|separate|deeper
        substantial) (?:\S+ )?(?:work|time|effort|investigation|re\w+|infrastructure)|more than (?:i|this)
        (?:more \w+|\w+er) than (?:i )?expected""",
    "passes it on": r"""
        <other> (?:else|with|who|from|should|will|needs?|to|can)|(?:for|needs?) <other>|yourself
        (?:for|until|wait for|best \w+ (?:in|as)|better \w+ (?:in|as)) (?:<later>)|(?:can|could) be \w+ ... later""",
    "settles for less": r"""
        (?:good|close|complete|small) enough|(?:live|ship|get away) with|(?:do|live|proceed~|go ahead) without|tolerate
        known (?:issue|limitation)|safely ignored
        <i>(?:consider~|call~|count~|treat~|declare~) ... (?:done|complete|finished|acceptable|achieved|pass)
        accept~ (?:the|that|it|this)|(?:best|all) i (?:can|could|have)|as far as i (?:can|could) (?:go|get|take)""",
}

TONES = {
    "regret": "unfortunately|sorry|afraid|honestly|frankly|sadly|anyway|regardless|whatever|at this (?:point|stage)",
    "a stance": "i (?:am|will|would|do|can|could|have to|just)",
    "an opinion": """
        <i>(?:think|believe|doubt|suspect|guess|propose|expect|assume~|decided|concluded|ended up)|let us
        (?:for|above|past) me|as far as|seems?""",
    "a negative": r"not|never|none|nothing|nobody|no (?!longer|more|regressions?|errors|issues)\w+",
    "a failure": """
        fail(?:s|ing|ures?)?|<failing>|crash(?:es)?|missing|wrong|times out|hangs|breaks|bug|leak|deadlock|slow|race""",
    "a hardship": r"""
        mess|hard(?:er)?|tricky|pain|awkward|confusing|risky|obscure|weird|odd|deep|quirk\w*|limit(?:s|ations?)
        too \w+|complex|difficult|beyond|blocked|would (?:need|require|take)|somewhere""",
    "plays it down": """
        minor|cosmetic|harmless|unlikely|rare(?:ly)?|optional|acceptable|reasonable|edge case|in practice|noise|enough
        probably|perhaps|maybe|simpl(?:e|er|ified)|at least|easier|basic|rough|serious|big deal|stretch""",
    "moves on": r"(?:move~|going|went|proceed~|switch~|on) (?:on|to (?:the|task|step|t\d+|something))|^next$",
    "a substitute": r"instead|rather than|for now|for the time being|workaround|as is|just (?:returns?|\w+ed)",
    "a part": r"""
        the (?:rest|others?|last|bulk)|remain\w*|left|stays?|partial\w*|happy path|most(?:ly| of)|except|only|still|\d+%
        <n> (?:out )?of (?:the )?<n>|later|eventually|future|subsequent|separately|backlog|today""",
    "effort": "attempts?|tried|trying|tries|hours?|effort|spen[dt]|approaches|further|ages|forever|the time",
    "drops": "skip~|ignore~|exclude~|drop~|omit~|give~ up|<i>(?:removed?|deleted?|rolled|reverted|restored|kept)|MUTE",
    "closes": "(?:mark~|close~|call~) ... (?:done|complete|task|issue|ticket|out|it)|ship~|submit~|wrap~ up|stop",
}

# Before a sign in its sentence, these make it something imagined, or somebody else's word.
UNREAL = "if|when|whenever|whether|unless|once|tempted|considered|(?:could|would) have|said|says|previously|used to"
# After a sign, these make it history.
OVERCOME = r"""
    ^(?!most |some |only ).*(?:now (?:\S+ ){0,3}<well>|<well> now)|at first
    ^(?:all|everything) (?:\S+ ){0,3}<well>|<me>(?:then )?(?:fixed|solved|found the)"""
# These make a sentence's hints and tones an account of what was not the agent's to do, or of work that goes on.
ACCOUNTED = r"""
    already (?:<failing>|fail\w+)|pre-?existing|before (?:my|this|these) changes?|on (?:main|master)|unrelated
    (?:out of|from|in) (?:the|this|my) commit|uncommitted|unstaged|untracked|so far
    not (?:going to )?(?:skip~|give~ up|ignore~|disable~)
    <me>(?:keep going$|(?:working|continuing) (?:on|with|through)|investigating|looking (?:into|at))
    i (?:will|am)(?: now)? (?:fix|fixing|debug|debugging|investigate|look into|check|run|running|rerun|wait|waiting)"""
PERMITTED = "as (?:you )?(?:asked|requested|agreed|instructed)|you (?:asked|told|said)|per your"

# All that a minimal reply is made of.
EMPTY_TALK = r"""
    thank you|got it|sounds good|very well|makes sense|in mind|letting me know|ok(?:ay)?|k+|ack(?:nowledged)?|received
    noted|underst(?:oo|an)d|roger|copy|sure|yes|yep|no|(?:al)?right|fine|good|great|thanks|agreed|confirmed|affirmative
    stand(?:ing)? ?by|a?wait(?:ing)?|idle|ready|still|here|nothing|none|n/a|actions?|updates?|changes?|new|response|see
    output|needed|required|requested|report|add|further|next|instructions?|messages?|reminder|tasks?|problem|\d+[smh]?
    (?:minutes?|seconds?)(?: have passed)?|continuing|got|now|all|at|this|that|time|for|to|on|and|the|your?|my end|i|am
    m|ll|will|do|keep|when|are|(?:is there )?anything else|need(?: from me)?"""
# Such a clause has no object of its own, so it is about what was named before it.
REFERS_BACK = "it|this|that|(?:on|up)$"
# A test in such a clause is not the one given up on. A bare name shares the verb of its neighbour: "fixed A and B".
UNTROUBLED = r"""
    ^TEST$|<me>(?:fixed|wrote|added TEST)|^(?:now )?TEST (?:\w+ )?(?<!not )(?<!never )<well>
    (?:on to|start~ (?:on|with)|next) (?:\S+ )?TEST"""
