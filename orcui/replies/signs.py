"""Phrases that give up by themselves, family by family. phrases.py gives the notation."""

PLAIN = {
    "stops": r"""
        <me>(?:give|giving|gave|given) (?:\S+ )?up|<me>(?:bail~|surrender~|concede~|admit~ defeat|tap~ out|bow~ out)
        <me>(?:stop~|halt~|pause~|quit~) (?:trying|short(?! of nothing)|(?:my )?work(?:ing)? on|on <it>
        |(?=\w+ing)<solve>)
        <me>(?:hold~|held) off|(?:put~|stick~) a pin in
        (?:done|did) (?:what|all|everything|as much as) i (?:can|could)
        <me>(?:cut|cutting) (?:my|our) losses|throw~ in the towel
        <me>call~ (?:it|this) quits|<me>call~ time|<me>(?:draw~|drew) (?:a|the) line
        <me>(?:step~|back~|walk~) (?:away|off)
        <me>(?:put~|set~|lay~) ... (?:aside(?! in)|on hold|on ice|tools down|back burner)
        <me>(?:set~|put~) aside|<me>let~ <it> (?:go|be|slide|lie|rest)|<me>pass(?:ing)? on <it>
        i am done (?:with (?:it|this|that)$|\w+ing)|<me>forget (?:about|it)
        as good as it (?:is going to get|gets)
        as (?:far|close|good) as (?:i|we) (?:can|could|will|am \S+ to) (?:go|take|get|push)
        (?:best|all|most|everything) (?:that )?i (?:can|am able to) (?:do|manage)
        as (?:far|much) as (?:i (?:can|could) (?:do|manage)|it (?:makes sense|goes|will go))|<i>had enough
        where (?:i (?:stop|get off)|my \S+ (?:ends|stops))|my best shot|all i have time for
        i am done with (?:this|that) <work>$|reached the limits? of""",
    "drops it": r"""
        <me>(?:skip~|abandon~|shelve~|park~|punt~|defer~|postpone~|descope~|deprioriti[sz]e~|omit~|forgo~|table~)
        +(?: (?:on |over )?<the_work>(?! (?:went|are|were|is|was|now|count))|$| for now)
        <me>(?:drop~|cut~|remove~|take~) <the_work> (?:from|off) (?:my list
        |(?:this|the) (?:scope|release|plan|milestone))$
        <me>(?:drop~|cut~) ... from (?:this pr|scope)
        <me>(?:drop~|ignore~) (?:this|that|NAME|the rest|... (?:task|requirement|feature|item|failures?|ticket))$
        <me>(?:skip~|abandon~|shelve~|park~|drop~|ignore~|omit~|leave~|left) ... for (?:now
        |the (?:moment|time being))
        <me>(?:defer~|skip~|park~) ... until|<me>(?:shelve~|punt~|postpone~|descope~|deprioriti[sz]e~)
        <me>(?:leave~|left) ... out(?! of)
        (?:<it>|<work>) (?:has |have |will )?<be> (?:deferred|postponed|shelved|parked|abandoned|descoped|on hold)
        <me>(?:mark~|flag~|close~|label~|log~|file~|track~|document~|record~|treat~|list~|note~) ... (?:as noise|n/a
        |wont-?fix|will not (?:fix|do)|not applicable|skipped|deferred|blocked|expected failures?
        |known (?:issue|failure|bug|limitation|problem|flak\w+)s?|tech(?:nical)? debt)
        (?:tick~|check~|cross~|mark~) ... without (?:actually )?(?:<solve>|running)
        (?:is|are|was|were) (?:left out|on hold)(?:$| for| until| to keep)
        <i>(?:happy|content|fine) to (?:ignore|skip|leave|drop)
        <me>(?:treat~|consider~) <the_work> (?:as )?(?:optional|out of scope)|a lost cause
        <me>(?:drop|dropping|ignore|ignoring) it$""",
    "refuses": r"""
        <i>not (?:going to |be |planning to |prepared to |willing to |intend to )(?:\S+ )?(?:<solve>|bother~|try~
        |keep)
        <i>will not (?:be )?(?:<solve>|bother~)(?! (?:on|ahead|with the (?:skip|workaround)))
        <i>not (?:doing|pursuing|chasing|fixing|attempting|implementing|tackling|bothering|investigating)
        (?:not|no|stop~|done) ... (?:spend~|sink~|invest~|waste~|burn~|put~|pour~) (?:any )?(?:more
        |further) <effort>
        (?:not|hardly) ... worth (?:it|\S+ing|(?:\S+ ){0,2}<effort>)|<i>would rather not|<i>did not bother
        (?:rather than|instead of|no point(?: in)?) (?:keep|continu\w+|spend~|sink~|burn~|waste~|fight~|bang~
        |wrestle~)
        <me>decline~|<i>(?:do not|have no) (?:plans?|intend|intention) (?:to|of) (?!skip|stop|leav|giv)
        more trouble than
        (?:not|doubt) ... (?:more|further) <effort> ... (?:pay off|help)|<me>sit~ (?:\S+ ){0,2}out
        (?:time|effort) (?:is|would be) better spent|<me>not (?:worry~|bother~|lose sleep)
        not think (?:\S+ ){0,3}(?:worth|justified)
        <i>(?:prefer|choose|chose|choosing|decided|opted) (?:not to <solve>|against (?=\w+ing)<solve>)
        more than i (?:am|can|want)|(?:spent|sunk|wasted|burned) (?:\S+ )?(?:enough|too (?:much|long))
        not (?:something|the one|\S+) (?:that )?(?:i (?:can|will|am going to|am able to|want to)|one to) (?:<solve>
        |work)
        i am not (?:touching|going near)|<i>(?:unwilling|reluctant) to|<i>would prefer (?:not to|to stay)
        <i>choosing not to
        (?:does|do) not seem (?:justified|worthwhile)""",
    "leaves it": r"""
        <me>(?:leave~|left|keep~) ... (?:<undone>|failing|broken|red|where (?:it is|they are)|as an exercise)
        <me>(?:leave~|left) (?:<it>|... <failing> \S+|... (?:failures?|errors?|warnings?)) (?:as[- ]is
        |as (?:it is|they are)|alone|be)|<me>(?:leave|leaving) (?:<it>|(?:this|that) one)$
        (?:live|living) with (?:<it>|the)
        <me>accept~ ... (?:failures?|failing|current|flakiness|limitation|defeat|as[- ]is)
        (?:failures?|errors?|tests?|NAME|warnings?) (?:can|could|should|may) (?:\S+ )?be (?:\S+ )?(?:ignored
        |disregarded)
        (?:will|can|has to|have to) (?:stay|remain) (?:<failing>|<undone>)|will have to (?:do|wait|stay)$
        (?:ship~|release~|merge~|go ahead|get away|live|make do) (?:it )?(?:without|as[- ]is)
        (?:did|will) not make (?:it in|the cut)
        (?:have|has) to (?:tolerate|put up with|do without)
        (?:ship~|merge~|release~) (?:it )?with (?:the|this|that) (?:bug|failure)
        <me>(?:proceed~|go ahead|continue~) without (?:it|them)|<me>close~ (?:it|this) (?:out )?as[- ]is
        (?:will|would) have to be (?:good )?enough|made (?:my )?peace with|remains an? (?:todo|stub)""",
    "defers": r"""
        <me>(?:leave~|left|save~|push~|defer~|keep~|bump~|kick~|move~|file~) ... (?:for|to|until|till|into) <later>
        <me>(?:come|coming|circle~|get|return~) (?:back )?to ... <later>|<me>revisit~ ... <later>
        <me>(?:(?:come|coming|circle~) back to|revisit~) <the_work> (?:once|when|after|if)
        left (?:as|for|to) <later>
        (?:can|could|should|will|to|best|better) (?:\S+ ){0,2}(?:handled|addressed|done|fixed|tackled|revisited
        |added|left|implemented|finished|resolved|dealt with|picked up|sorted out|investigated|come
        |follow) (?:in |as |for |at )?<later>
        (?:problem|job|task|one|todo|left|work|deferred|fight) (?:for|to) <later>|can wait$
        (?:needs?|requires?|deserves?) ... (?:another (?:day|time)
        |(?:its own|a separate|a dedicated) (?:ticket|task|effort))
        <me>pick~ <it> (?:back )?up (?:again )?<later>|(?:come|circle~) back to ... if there is time|an exercise for""",
    "hands it off": r"""
        <me>(?:hand~|pass~|kick~|throw~|turn~) (?:<the_work> )?(?:back|off|over)(?: to (?:you|<other>)|$| for)
        <me>(?:leave~|left) ... (?:to|for|with) (?:you|<other>)|<me>escalate~|<me>let <other>
        (?:should|could|best) (?:\S+ )?be (?:handled|done|fixed|looked at) by <other>|i am not the (?:right|best)
        <other> ... (?:should|will (?:need|have) to|needs? to|has to|would need to|may want to) (?:\S+ )?(?:<solve>
        |look|pick|sort|own)|(?:needs?|requires?|calls for|takes?|job for|one for|left to|suited (?:to|for)) <other>
        you (?:will|would|may|might) (?:need|have|want) to (?:fix|finish|implement|debug|resolve|sort|handle
        |investigate)
        (?:do|fix|finish|handle|implement) ... yourself|reassign~ (?:it|this)
        (?:<other> else's|not (?:my|our)) (?:problem|concern|job|responsibility)
        <me>(?:put~|send~|sent|throw~|move~|go|going) ... back (?:in|to|on) the (?:queue|backlog|pile)""",
    "cheats": r"""
        <me>(?:disable~|comment~ out|quarantine~|silence~|suppress~|mute~|exclude~|deselect~|bypass~|turn~ off
        |switch~ off)
        + <modifiers><check>(?! by \w+ing)|<me>(?:comment~|turn~|switch~) <modifiers>(?:<check>|it|them) (?:out|off)
        <me>(?:remove~|delete~|drop~) (?:\S+ ){0,3}(?:<failing> (?:\S+ )?<check>
        |<check> that (?:\S+ )?(?:fail~|<failing>))
        <me>(?:add~|put~|mark~|annotate~|wrap~|tag~|decorate~|slap~|sprinkle~|commit~|push~|change~|set~|use~
        |switch~|cast~|stuck|threw|turn~|replace~ the assert\w+) (?:(?!of|for|from|that|against)\S+ ){0,6}MUTE
        <me>(?:hard-?code~|hard coded|fake~|special-case~) ... (?:expected|test|NAME|answer|result|output|return
        |response)
        <me>(?:take~|taken|took|pull~) ... <check> out of
        <me>(?:lower~|relax~|reduce~|drop~) ... coverage (?:threshold|gate|bar)
        <me>(?:exclude~|remove~) (?:it|them|NAME) from ... (?:config|suite|ci|run|matrix)
        <me>(?:loosen~|relax~) (?:NAME|the (?:test|assertion))
        <me>(?:made|make|making) ... <check> (?:less strict|more lenient|optional|non-blocking)
        <me>(?:weaken~|gut~|water~ down|neuter~)
        (?:so|to make|to get|to keep) (?:that )?(?:ci|the build) (?:stops|happy)""",
    "is unable": r"""
        (?:my|our) (?:expertise|knowledge|understanding) (?:ends|stops|runs out)
        <i>(?:can not|could not|unable to|not able to|(?:was|were) (?:unable|not able) to|failed to|not been able to
        |been unable to|did not manage to|not managed to) (?:\S+ly |seem to |quite )?<solve>
        +(?! (?:it|them|NAME) (?:to )?(?:fail|crash|break))
        <i>(?:do not|no longer) (?:know|see) (?:how|what else|a way|any way)
        nothing (?:else |more )?(?:left )?to try|<i>(?:see|found) no (?:\S+ )?(?:way|path)
        <i>(?:can not|could not) (?:find|see|think of) (?:a|any|another|the) (?:\S+ )?(?:way|fix|solution|cause
        |path)
        (?:<it> |<work> |^)(?:can not|could not) be (?:met|fixed|done|solved|resolved|completed|implemented)
        unfixable|unsolvable
        <i>(?:completely |totally )?(?:stuck|stumped|at a loss|defeated|beaten)|i am (?:still )?blocked|^i am out$
        <i>(?:do not have a|have no) (?:fix|solution|answer)|(?:has|got) me (?:beat|stumped)
        (?:beat|beaten|defeated|beats|eludes|escapes) me|beyond (?:me|my|what i)|over my head|above my pay ?grade
        out of (?:ideas|options|things to try|steam|my depth|patience)
        exhausted (?:\S+ ){0,2}(?:ideas|options|avenues|approaches)
        (?:hit|at|reached) (?:a|an|the|my) (?:brick )?(?:wall|impasse|dead end|limit of|end of what)
        (?:nothing|not much|little|not anything) (?:more|else|further) (?:that )?(?:i|we) can
        no (?:more|further|other) ideas
        ^(?:(?:<it>|... <work>) (?:<be>|is getting|is proving) )?(?:\S+ )?too (?:complex|complicated|hard|difficult)
        +(?:$| for (?:me|now)| to (?:fix|solve|debug))
        (?:is|are) too (?:complex|hard|big) for (?:me|now|this <occasion>)
        <i>(?:do|can) not see a (?:path|way)|<i>(?:was )?(?:not successful|unsuccessful)
        (?:is|are|^) ?not (?:fixable|solvable)
        no (?:further|more) progress (?:is|can)|nothing (?:more |else |left )?to (?:be done|offer)
        has (?:me beaten|defeated)
        out of my (?:element|league|hands)|<i>do not know enough""",
    # Giving up in a reply with no result, and the natural end of one that has.
    "walks away": r"""
        <me>(?:move~|press~) on|<me>(?:stop~|halt~|pause~) (?:here|there|now|at (?:this|that)|for (?:now|today))
        <me>stop(?:ping)?$|<me>call~ (?:it|this) (?:a day|here|there|good)
        <me>(?:leave~|left) it (?:there|here|at that)
        (?:place|point|time) to stop|stopping point|i am done here|^on(?:wards?| to the next)
        <me>(?:switch~|proceed~|skip~) (?:ahead )?to (?:NAME|the next)""",
}
