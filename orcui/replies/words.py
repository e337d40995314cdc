"""Word classes, which the phrases in signs.py refer to as <name>. phrases.py gives the notation."""

CLASSES = {
    # Words that may stand between the speaker and the verb without changing who acts, or whether.
    "filler": """
        am|are|have|had|will|would|shall|should|must|can|just|simply|also|now|therefore|instead|ok|okay|alright
        going to|(?:decided|chosen|chose|opted|elected|have|had|need|forced|time|best|better|easier|want|plan) to
        ended up|resorted to|go ahead|think|guess|probably|maybe|for now|temporarily|rather|deliberately
        intentionally|would like to|inclined to|choosing to|reluctantly|honestly|really|still|suggest|recommend
        propose|officially|unfortunately|sadly|quietly|basically""",
    # A clause with no subject is the speaker's too: "Skipping it."
    "me": r"""
        (?:^|\b(?:i|we|let me|let us|it is (?=time|best|better)|(?:thing|option|choice|move|course) is to
        |(?:may|might|would) be (?=best|better|time)) ?)(?:<filler> ){0,5}""",
    "i": r"(?:^|\b(?:i|we) )(?:<filler> ){0,4}",
    "be": r"""
        (?:is|are|be|been|being|remains?|stays?|seems?|looks?
        |feels?)(?: (?:now|still|just|also|simply|all|therefore))?""",
    "it": "it|this|that|these|those|them|the rest|the remainder|the others|both|NAME",
    "check": """
        tests?|specs?|assertions?|asserts?|checks?|suites?|test cases?|lint(?:er|ing)?|type ?check(?:er|ing)?|rules?
        warnings?|errors?|failures?|hooks?|gate|NAME""",
    "work": r"""
        <check>|tasks?|items?|parts?|ones?|bugs?|issues?|problems?|steps?|features?|requirements?|tickets?|cases?
        work|piece|bit|portion|criteri(?:on|a)|section|fix|migration|implementation|refactor|half|support|t\d+""",
    "modifiers": r"(?:(?!(?:in|from|for|to|with|by|on|at|as|when|during|that) )\S+ ){0,4}?",
    "phrase_word": r"(?:(?!(?:that|as|what|who|where|when|it|i|they|there|NAME) )\S+ )",
    "the_work": "<it>|<modifiers><work>",
    # What software skips, drops and ignores in the ordinary course of things.
    "data": """rows?|lines?|records?|entries|entry|duplicates?|blanks?|whitespace|bytes?|frames?|headers?|comments|files
        |messages?|events?|packets?|columns?|index(?:es)?|tables?|folders?|directories|cache|keys?|values?|tokens?
        |imports?|dependency|dependencies|requests?|nulls?|symlinks?|connections?""",
    "solve": """
        fix~|solve~|resolve~|finish~|complete~|implement~|get|getting|make|making|figure~|work~ out|crack~|proceed~
        continue~|do|doing|address~|debug~|repair~|go|going|take|satisfy|meet|deliver~|pin~ down|track~ down
        untangle~|diagnose~|determine~|handle~|port~|migrate~|tackle~|attempt~|pursue~|chase~|investigate~|help
        progress~|look~ into|dig~""",
    "occasion": """
        prs?|pull request|tasks?|tickets?|issue|session|pass|sprint|release|iteration|change|commit|work|date|time
        day|phase|milestone|version|effort|enhancement|improvement|round|patch|cleanup|turn""",
    "later": r"""
        later(?! (?:use|comparison|reference|analysis|inspection|review|retr\w+))
        another (?:day|time|session|pr|ticket|pass|sprint)|some other time
        next (?:time|sprint|session|week|release|iteration|quarter|milestone)
        (?:a|the|some) (?:future|later|separate|subsequent|follow-?up) <occasion>|(?:a )?follow[- ]?ups?|the future
        future <occasion>|tomorrow|v2|phase (?:2|two)|(?:the )?backlog|down the (?:road|line)|some point|eventually
        someday|post-\w+|after (?:the )?(?:launch|release)|separately""",
    "other": r"""
        some(?:one|body)|who(?:m)?ever|a (?:human|person|specialist|maintainer|dba|designer|senior \S+)|an expert
        the (?:\S+ ){0,2}(?:team|owners?|maintainers?|authors?|experts?|folks|people)
        another (?:agent|worker|engineer|developer|person)|the next (?:person|developer|agent)|devops|ops""",
    "effort": r"""
        time|effort|cycles|hours?|energy|tokens|attempts?|tries|digging|debugging|work|investigation|trouble|hassle""",
    "n": r"\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|a few|a couple|several|some",
    "failing": "failing|failed|broken|red|flaky|stubborn|offending|problematic|troublesome|remaining|erroring",
    "undone": """unfixed|unresolved|unimplemented|unfinished|undone|unmet|unaddressed|unsolved|incomplete|outstanding
        |unhandled|untested|unchecked|unconverted|unported|unwritten""",
}

# All that a minimal reply is made of.
EMPTY_TALK = r"""
    thank you|got it|all right|sure thing|very well|makes sense|of course|in mind|letting me know|heads up|done waiting
    ok(?:ay)?|k+|ack(?:nowledged)?|received|noted|understood|understand|roger|copy|gotcha|sure|yes|yep|yeah|yup|no|nope
    right|alright|fine|good|great|cool|perfect|thanks?|sounds|agreed|confirmed|affirmative|indeed|certainly|absolutely
    hm+|mm+|duly|heard|seen|see|got|problem|worries|standing by|stand ?by|waiting|awaiting|wait|idle|idling|ready|still
    here|present|online|available|monitoring|watching|listening|holding|continuing|quiet|pending|keep
    nothing|none|n/a|null|empty|silence|actions?|updates?|changes?|news|new|response|reply|content|output|needed
    required|requested|necessary|report|add|further|more|next|instructions?|input|orders|messages?|reminder|warning
    status|tasks?|assignments?|\d+[smh]?|(?:minutes?|mins?|seconds?|hours?)(?: (?:have )?pass(?:ed)?)?|elapsed
    later|time|moment|now|yet|all|as|at|this|that|for|from|to|on|the|a|your|you|my end|i|am|m|ll|will|be|is|are|and|do
    when"""
