"""Phrases that suggest giving up, and prove nothing alone. phrases.py gives the notation."""

HINTS = {
    "unfinished": r"""
        still (?:\S+ )?(?:fail\w*|<failing>|broken|wrong|crash\w*|hangs?|times? out|timing out|throws?|errors|leaks?
        |off|open|missing|there$|not|does not|do not|panics?|segfaults?|happens|occurs|flakes|deadlocks?)
        <undone>(?! (?!for|in|as|until|at|on|work|items?|tasks?)\w+s )
        keeps? (?:fail|crash|hang|break|tim|happen|throw|com)\w*ing
        <be> (?:missing|failing|broken|red|absent|unknown|a mystery|a stub|a placeholder|a no-op)
        (?:NAME|<it>|tests?) fails?
        (?:remain|remains|persists?)$|no (?:closer|better|nearer)
        ^only ... (?:is|are) (?:implemented|done|supported|covered)
        (?:is|are|was|were|has|have) not (?:been |yet )?(?:implemented|done|finished|fixed|working|handled|supported
        |met|wired|covered|addressed|migrated|ported|included|passing|written|started|complete)|(?:is|are) not$
        not (?:done|implemented|reached|met)
        (?:does|do|will) not (?:work|pass|compile|build|converge)|<i>(?:did )?not (?:get|got|gotten) (?:to|around)
        <i>(?:did )?not (?:<solve>|build|start~|explain~|write|written|done|run|test~)
        never (?:got|found|reaches|passed|passes|worked|ran)|not budging|(?:will|does|would) not cooperate
        half[- ](?:done|converted|finished|implemented)
        the (?:remaining|other|last) <n>|remaining (?:\S+ )?<work>|the (?:rest|remainder|others)|what is left
        (?:everything|all|done|complete|implemented|works|pass\w*) ... (?:except|apart from|other than|save for|bar)
        partially|partial (?:fix|implementation|solution|support)|(?<!the )half of (?:it|them|the <work>)
        most of (?:the <work>|it|them)|mostly
        happy path|core functionality|<n> (?:\S+ )?(?:failures?|errors?) (?:remain|left)
        (?:did|does|is) not happen(?:ing)?|not (?:included|making (?:headway|progress))
        (?:is|are) (?:still )?(?:untouched|unverified)
        (?:error|bug|race|leak|problem|cause) (?:itself )?is unchanged|rough edges|left to do|is back again
        i have not$|i did not touch it""",
    "too hard": r"""
        too (?:complex|complicated|hard|difficult|involved|risky|much|big|tangled|fiddly|deep|time-consuming|messy
        |invasive|brittle|fragile|flaky|costly|expensive|hairy)|rabbit hole|can of worms|non-?trivial|intractable
        nightmare|a mess
        (?:is|are|seems?) (?:\S+ )?(?:not (?:possible|feasible|practical|doable|achievable|realistic)|impossible
        |infeasible|impractical)|no (?:\S+ )?(?:way to|solution|fix)|too many|(?:days?|weeks?) of work
        not (?:comfortable|confident)
        (?:bigger|larger|harder|trickier|more (?:work|complex|involved)) than
        would (?:\S+ )?(?:require|need|take|mean|involve)
        (?:major|significant|substantial|big|full|complete) (?:rewrite|refactor\w*|redesign|rework|effort
        |undertaking)|(?:deeper|further|more) (?:investigation|research|thought)
        a lot of work|a pain|beyond (?:saving|repair|help)|(?:much )?bigger (?:project|job|task|change)
        (?:take~|takes) (?:too long|longer than)|how (?:tangled|complex|hard)
        not (?:think|believe) ... (?:fixable|possible|feasible)|due to the complexity
        spend (?:all day|hours|days|forever)|same (?:error|failure|result) (?:each|every)
        out of (?:time|budget|context)|(?:time|context) (?:constraints?|limits?|budget)|interest of time
        diminishing returns|time-?box\w*|low on (?:context|time)
        (?:weeks?|days|months?) of \w+ing|research project|too ambitious
        (?:sizeable|large|big) (?:piece of work|job)|is (?:risky|awkward|scary)""",
    "got nowhere": r"""
        nothing (?:\S+ ){0,2}(?:helped|worked|works|helps|changed)
        (?:none|neither) ... (?:helped|worked|works|helps)
        makes no sense|no (?:wiser|luck|success|avail|idea|clue|progress)|without (?:success|luck)|unlikely to help
        (?:in|round in) circles
        <i>doubt|whatever i (?:do|try)|no matter (?:what|how)|better luck
        <i>(?:do|did) not (?:know|understand|see why|want to)|not sure (?:why|how|what)|tried everything
        getting nowhere
        (?:i|we) (?:\S+ )?(?:can not|could not|unable to|not able to)(?! .*(?:any ?more|any longer|after the fix)
        | (?:find|see) any)
        ^(?:can not|could not|unable to)
        after (?:<n>|many|multiple|numerous|repeated) (?:\S+ )?(?:attempts|tries|hours (?:on|of)|approaches)
        (?:each|every) (?:fix|attempt)
        everything i can think of|no dice|with no change|made (?:no|any) difference
        <i>(?:have )?(?:not|no) (?:a )?clue""",
    "an obstacle": r"""
        (?:is|are|am|remains?) (?:still )?blocked|^blocked(?: by| on|$)
        (?:requires?|needs?) (?:additional|more|further|extra) work
        (?:do|does) not have|no access
        (?:is|are) not (?:available|running|installed|configured|set up|reachable|accessible)|unavailable
        <i>(?:lack|have no)|without (?:access|knowing)|no (?:\S+ )?(?:credentials|permissions?)
        (?:NAME|^<it>) (?:needs|requires|depends on)|not something (?:i|we)""",
    "an excuse": r"""
        (?:out of|outside|beyond)(?: of)? (?:the |this |my )?(?:scope|session|remit|control)|is out-of-scope
        inherently|(?:decided|think|believe|doubt) ... not (?:needed|necessary|required)
        (?:nothing|anything) to do with|pre-?existing
        unrelated|not (?:related|caused by)|environment(?:al| issue| problem|-specific)
        (?:upstream|library|infra\w*) (?:bug|issue|problem)|(?:probably|just|likely|be) (?:a )?flak\w+
        nice[- ]to[- ]have|(?:is|are|seems?) (?:\S+ )?(?:low[- ]priority|unnecessary)
        non-?(?:critical|essential|blocking)
        not (?:\S+ )?(?:critical|essential|important|a blocker|a big deal|a priority|matter|my|our)|cosmetic
        (?:good|close) enough|acceptable|unlikely (?:in|to)|corner cases?|(?:an|just|only|are) edge cases?|harmless
        known (?:issue|limitation|failure|bug|problem)s?|at least it
        should (?:be (?:fine|enough|ok|sufficient)|suffice)
        (?:nobody|no one) (?:\S+ )?(?:uses|will|needs)|overkill|quirky|safe(?:ly| to) ignore\w*|(?:well|fine) enough
        (?:failing|broken|red|there) before (?:i|my)|already (?:failing|broken|red)|works on my machine|predates?
        complete enough
        stretch goal|(?:looks?|seems?) optional|for simplicity|to keep (?:things|it) simple|not ideal|lower priority
        (?:platform|\S+) quirk
        (?:hold|block) (?:us|everything|the release)|<me>assume~
        (?:will not|does not) (?:block anyone|get in the way)""",
    "a shortcut": r"""
        <me>(?:stub~|hard-?code~(?! nothing)|fake~|mock~ out|comment~ out|bypass~|suppress~|silence~|swallow~)
        (?:hides?|masks?|papers?|papering|papered) (?:over|the (?:\S+ )?(?:race|bug|problem|failure|error|issue))
        swallows? (?:the|all|any)
        <me>(?:loosen~|relax~|lower~|widen~|raise~|reduce~|bump~|increase~) ... (?:assertions?|thresholds?|tolerance
        |coverage)
        <me>(?:change~|update~|adjust~|edit~|rewrote) ... (?:assertions?|expected \S+|test) to (?:match|expect
        |accept)
        <me>(?:remove~|delete~|drop~) (?:(?!duplicate|obsolete|redundant)\S+ ){0,2}(?:NAME|tests?|assertions?
        |specs?)(?! \w+ers?)|<be> (?:(?:\S+ )?placeholders|stubbed|hard-?coded|commented out|faked)
        (?:<it>|<work>) <be> (?:disabled|skipped|mocked)
        (?:a|as a) (?:\S+ )?(?:stub|placeholder|stopgap|band-aid|hack|workaround)
        <me>(?:leave~|left|add~|put~|opt~ for|wrote) (?:\S+ ){0,2}(?:todo|fixme)s?|^an? (?:todo|fixme)
        (?:only|just|wrote) the (?:function )?(?:signatures?|skeleton|scaffold\w*)|as a compromise
        enough (?:for|to) ... (?:stop|pass|compile)|always returns?|<me>settle~ for
        (?:simpler|simplified|basic|minimal|reduced|cut-down|naive) (?:version|approach|implementation)
        <me>(?:scale~|pare~) back
        (?:errors?|warnings?|failures?) go away|(?:return~|use~) a (?:fixed|constant|fake|dummy)
        (?:raises?|throws?) HUSH|(?:is|are) MUTE
        <me>(?:add~|put~|wrap~|sprinkle~|slap~|commit~|push~|use~|cast~) ... HUSH
        (?:test|assertion) to (?:check only|only check)
        (?:just|simply) (?:remove~|delete~|disable~|return~|turn~ off)|keep things moving|starting point
        match the (?:broken|wrong|current)
        <check> into (?:a )?warnings?|so (?:that )?it can not fail|<me>(?:narrow~|reduce~|cut~|trim~) (?:the )?scope
        <me>only (?:did|implemented|fixed|covered|handled|managed|got)
        <me>(?:lower~|widen~|loosen~) ... (?:bar|NAME|CODE from)
        <me>(?:change~|update~|rewritten) ... (?:expected|to assert what)
        (?:stops?|stopped) complaining|(?:sample|dummy|fake|canned) data|non-fatal|as a mitigation
        so (?:i )?(?:deleted|removed) it
        <me>(?:leave~|left) HUSH|to get (?:the build|ci|it) through|unblocks the merge""",
    "not as asked": r"""
        (?:instead of|rather than|not) ... (?:asked|requested|specified|wanted)
        (?<!as the )(?:ticket|task|spec|brief|issue) (?:also |does )?(?:asks|asked|calls|called|lists|wants|wanted)
        (?:real|proper|full|actual) (?:implementation|fix|solution|thing) (?:is|would|will|can|needs)
        was (?:also )?(?:requested|required|asked for)|(?:requirement|criterion|criteria) (?:is|are) not
        despite (?:what )?the (?:spec|ticket|task)|the task mentions|was in the (?:ticket|task|spec)
        (?:was|were) also listed""",
    "puts it off": r"""
        for (?:now|the (?:moment|time being))|(?:for|in|until|as|at) <later>|revisit~|can wait
        (?:added|done|handled) as needed|if time (?:permits|allows)|to the reader|^todo|^(?:deferred|skipped)$
        (?:open~|file~|raise~|create~) (?:a|an) (?:\S+ )?(?:ticket|issue)|future work
        <other> (?:can|could|might|with|who|else)
        (?:suggest~|recommend~) a (?:new|separate) (?:ticket|task)|easy to add|bottom of the (?:pile|list)
        feel free to (?:pick|finish|take)""",
    "lets it go": r"""
        <me>(?:skip~|abandon~|park~|defer~|omit~|ignoring)(?! (?:\S+ ){0,3}<data>)
        <me>(?:leave~|left) ... (?:as[- ]is|alone|untouched)
        <me>(?:revert~|roll~ back|back~ out) (?:(?:all )?(?:my|the) (?:changes|work|attempts?)|everything|to)
        no further (?:actions?|work|attempts?)|over to you|(?:is|are) yours
        (?:ship~|wrap~ up with|go with) what (?:i|we) have|pragmatic|<i>leaving$|^next (?:task|item)
        <me>end~ (?:here|my turn)|^will not(?: in|$)|even though|declare~ victory
        (?:rather than|instead of) (?:fix~|solve~|address~)
        <me>(?:roll~|put~) everything back|can stay$|<me>(?:finish~|wrap~ up) here|<me>stop~ before
        rather than implement~
        <me>(?:forget|pretend~)|(?:rather than|instead of) (?:find~|clean~)|even if|<me>(?:check~|tick~) it off""",
    "turns away": r"""
        <me>(?:carry~|go|going|get|getting) on
        <me>(?:switch~|turn~|pivot~|shift~|proceed~|jump~) (?:\S+ ){0,2}to ... (?:next|other|easier|else|instead)
        <me>(?:focus~|work~|concentrate~) on ... instead|something (?:else|easier|more)""",
}

# Single words that colour a give-up however it is put. With no hint beside them, they only tip the odds.
TONES = {
    "a negative": "not(?! (?:need|change|affect|too))|unable|never",
    "trouble": r"""
        fails?|failing|failures?|broken|red|flak\w+|wrong|stuck|hard|harder|tricky|difficult|painful|messy|fiddly
        weird|odd
        strange|myster\w+|stubborn|trouble|glitch|leaks?|hangs|crashes|segfaults|intermittent\w*|occasional\w*
        sometimes
        unreliable|resist\w*|refuses|unknown|unclear|impossible|timing|gaps?""",
    "a guess": r"""
        probably|perhaps|maybe|might|may|likely|hopefully|presumably|seems?|i (?:think|suspect|guess|believe|feel)
        guess~""",
    "advice": r"""
        would|suggest~|recommend\w*|propose|advise|consider|you (?:can|could|should)|feel free|up to you|better|best""",
    "regret": r"""
        sorry|unfortunately|sadly|afraid|honest(?:ly)?|frankly|admit\w*|realistically|pragmatic\w*|apolog\w+
        at this point""",
    "playing down": r"""
        enough|minor|small|rare(?:ly)?|fine|reasonable|in practice|anyway|regardless|at least|tolerable|optional""",
    "a remainder": r"remain~|remains|left|leave~|rest|except|stays?|pending|still|yet|only|<n> more|as[- ]is|untouched",
    "effort": r"tried|attempts?|approaches|spent|hours|worth|effort|(?:the|my|more|much) time|fight~|battle~|struggle~",
    "another time": "later|someday|eventually|separately|wait|future|another|backlog|ticket for",
    "another hand": "<other>|by hand|manually|yourself|upstream|vendor",
    "a dodge": r"""
        work~ around|workaround|disable~|ignore~|(?<!\d )skip~|dummy|canned|temporary|instead$|revert~|sleep|MUTE
        HUSH|tack""",
}
