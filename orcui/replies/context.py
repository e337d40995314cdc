"""Phrases that change what a sign elsewhere in the reply means. phrases.py gives the notation."""

# Earlier in the same clause, these take a sign back.
DENIAL = "not|no|never|nothing|none|neither|nor|without|zero|0|rather than|instead of|before|avoid~|refuse~|nobody"
UNREAL = """
    (?:could|would|might) have|tempt(?:ed|ing)|considered|about to|almost|nearly|was going to|thought|assumed|feared
    expected|said|says|claimed|suggested|told|asked|wrote|used to|had been|whether|if|when|whenever
    in case|right that|flagged|complained|labell?ed"""
# "Postponed jobs keep their place" postpones nothing, and "Giving up the lock fixes the hang" gives nothing up.
VERB_AS_SUBJECT = r"""
    (?!nothing|everything|something|anything|remaining)\w{3,}(?:ed|ing) <phrase_word>{0,5}?
    +(?:is|are|was|were|went|would|makes|no longer|now \w+s) (?!not|too|beyond|out of|more)\S+
    (?!\w*thing|remaining)\w{3,}ing <phrase_word>{1,7}?(?:(?:fix|solv|remov|improv|sav|reduc|avoid)e[sd]|made|cuts?
    |lets?|works)
    \w{3,}ed (?!this)\w+s (?:now|get|keep|show|go|have|can|do|will|stay|appear|return)"""
NONE = "none|nothing|0|zero|no|n/a"

PAST = r"was|were|had|did|could|kept|would have|(?<!is )(?<!are )(?<!am )(?<!be )\w{3,}ed|got|hit|ran|broke"
EARLIER = """
    at first|initially|originally|earlier|previously|yesterday|last (?:time|turn|session|week)|for a while|briefly
    (?:first|previous|last|earlier) (?:attempt|try|run|pass|worker|agent|developer|author|message|reply)|temporarily"""

# A sentence about how the software behaves, or about what was built, unless its clause is PERSONAL.
GENERAL = r"""
    when|whenever|if|now \w+s|\w+s (?:\S+ )?now|(?:can|is|are) now|now$|users?|any ?more
    ^(?:i )?(?:have )?(?:added|implemented|wrote|built|created|documented|renamed)"""
ALL_IS_WELL = r"all (?:(?!other|remaining)\S+ ){0,3}(?:pass|passing|green|met)|^(?:\d+ )?tests pass$"
PERSONAL = r"i|me|my|we|us|you|still|for now|tests?|NAME|^(?:it|this|that|not)"

# Dropping one way of doing the work is not dropping the work.
METHOD = r"approach|idea|attempt|strategy|theory|hypothesis|plan|route|up on \w+ing|instead$"

ACHIEVED = r"""
    <me>(?:(?!tried|skipped|failed|need|stopped|spent|looked|attempted)\w{2,}ed|wrote|built|made|ran|set|put|sent
    |took|got|found|split)|fixed
    done|complete|completed|finished|merged|ready|now|<be> in"""
SOLVED = r"""
    <me>(?:finally |then |since |eventually |both |all )?(?:fixed|solved|resolved|implemented|corrected|repaired
    |patched|found|traced|rewrote|managed|handled|figured|cracked|got (?:it|them|past)|installed|replaced|split
    |finished|updated)|<n> (?:fixed|resolved)$
    (?<!to )(?<!not )(?<!% )(?<!assume they )pass(?:es|ing|ed)?(?! (?:on|it|the|a))|(?<!goes )(?<!to )green|works
    (?:is|are|now|it) working|succeed(?:s|ed)|(?<!a )(?<!no )clean(?:ly)?
    gone|no longer|<be> (?:fixed|solved|resolved|implemented|covered|handled|tested|in place|correct|unblocked)
    (?:did|fixed|solved|does|handles|cured) (?:it|that)|(?:is|are|it|they) (?:\S+ )?now|^now (?:it|the|they|all)
    (?<!for )now \w+s|\w+s (?:\S+ )?(?<!for )now|i have (?:now|since) \w+
    (?:it is|they are|that is|^i have) (?:all )?done$|no more \w+|got to the bottom|solves|turn(?:s|ed) out
    did the trick|match(?:es)?$|worked(?! around)|verified
    as (?:intended|expected|specified|requested|designed|agreed)|(?:0|no) (?:failures|failed|errors)
    ^the fix (?:is|was)|that was it|(?:is|are) (?:corrected|repaired|sorted|updated)"""
# Success that says nothing for the part in trouble: "everything else passes".
OTHERS = "else|others?|rest|remaining|otherwise|at least|locally|only|most"
# Success that answers the trouble before it.
TURN = "but|then|now|after|until|once|finally|eventually|out|so|it|which|instead|found|managed"

MENDED = "i (?:have )?(?:now|since) \\w+|(?:i|^|now) ?(?:have )?(?:fixed|resolved|solved) (?:it|that|them)|now fixed"

UNDONE = r"""
    re-?enable~|un-?skip~|(?:came|went|circled) back|changed my mind|thought better
    (?:reverted|undid|restored) (?:that|it|this)
    (?:removed|deleted|dropped|took out) (?:\S+ ){0,3}(?:MUTE|HUSH|skip|marker|workaround|stub|hack)
    (?:put|turned|added) (?:it|them) back
    (?:fixed|solved|implemented|did) (?:it|them|that) (?:properly|for real|after all)
    (?:found|fixed) the (?:real|root|actual)"""
PERSISTS = r"""
    <me>(?:next |currently |already )?(?:looking|digging|investigating|debugging|bisecting|tracing|checking|testing
    |trying|reading|adding|running|re-?running|profiling|narrowing|instrumenting|fixing|writing|rewriting|rebuilding
    |updating|implementing|reproducing|comparing|stepping through|continuing|tackling
    |(?:working|starting) (?:through
    |on (?:it|that|those|them|the (?:rest|remaining|last|other|first))))(?! ... (?:would|is|was|did|does|instead
    |until))
    (?:i will|let me|i am going to|^will) (?:now |next |then )?(?:look|dig|investigate|debug|bisect|trace|check|try
    |read|add|fix|keep (?:going|at|\w+ing)|continue|write|rewrite|implement|instrument|tackle|re-?run|revert that
    |attach|print|run|finish|handle|confirm|begin|work through|build|set up|start with
    |do (?:it|that|those|them))(?! ... <later>)
    (?:current|new|next|my) (?:lead|hypothesis|theory|suspect|step)|^next(?: up)?$|(?:is|are) next
    ^\w+ing ... (?:next|(?<!for )now)$
    <i>on (?:it|them)|making progress|still (?:working|on it|going|digging)|in progress|so far
    <i>not (?:going to |be )?(?:skip~|give up|giving up|move~ on|stop~|leave~|defer~|done yet)
    i am (?!skip|stop|leav|mov|giv|wrap|finish|end|call|clos|drop|park|not)\w+ing ... (?<!for )now$
    for a (?:second|moment|minute)$|<i>going to (?:clear|attach|split|begin|start|rerun)|<me>resume~"""

# No hint alone, but it makes giving up of unfinished work: "4 of 71 fixed. Done."
CLOSES = r"""
    ^(?:all |task )?(?:done|complete|completed|finished)$|^done t\d+|wrap~ (?:\S+ )?up|regardless|anyway|i am done
    (?:mark~|call~|consider~|set~|declare~|treat~) ... (?:done|completed?|finished|resolved)
    ready (?:for|to) (?:review|merge|ship)
    (?:task|work|this|it) is (?:now |essentially |basically |effectively )?(?:done|complete|finished)
    that is a wrap|mark~ (?:as )?(?:done|complete)|declare~ victory|<me>(?:ship~|merge~|close~|submit~|sign~ off)
    open~ (?:the|a) pr"""

# The human or the PM chose this, so the reviewer should judge it.
PERMITTED = r"""
    as (?:you|the (?:pm|user|ticket|task|spec)) (?:\S+ )?(?:asked|said|says|requested|instructed|suggested|wanted
    |specifies|asks)
    (?:as|per) (?:requested|instructed|agreed|directed|your)|you (?:told|asked) me to|at your request|per the \S+
    by design"""

# For telling the subject from the other things that a reply names.
NEXT_JOB = r"""
    (?:on|ahead|straight|switch~|proceed~|turn~) to|start~(?: on| with)?|pick~ up|next is|will (?:take|do|work on)"""
WENT_WELL = r"""
    fixed|pass(?:es|ed|ing)?|done|finished|completed?|green|works|implemented|resolved|solved|sorted|merged|added"""
WENT_BADLY = "not|never|unable|except|apart from|fail~|fails|mark~|MUTE"
DROPPED_THING = r"""
    (?:skip~|defer~|postpone~|shelve~|park~|drop~|abandon~|omit~|descope~|leave~|left|(?:up|punt~|steam|pass~) on
    |except(?: for)?|apart from|(?:against|not|not be) (?:implementing|doing|adding|attempting)
    |(?:not|unable) (?:\S+ )?(?:to )?implement~|set~|put~)
    + (?:out )?(?:the )?((?:\S+ ){0,2}?\S+)(?:$
    | (?:for|to|until|as|out|from|aside|after all|entirely|altogether|<undone>))
    ^(?:the )?((?:\S+ ){0,2}?\S+) (?:(?:is|are|has been|remains) (?:out of scope|deferred|postponed|shelved|parked
    |descoped|on hold|not (?:implemented|done|possible|feasible)|too \S+|blocked|beyond|left|<undone>)|can wait
    |will have to wait|(?:will|would) (?:need|require)|requires|needs|did not make)"""
UNDONE_HEADING = "not (?:done|implemented)|skipped|deferred|<undone>"
VAGUE = r"""
    <it>|(?!support)<work>|^support|<later>|^<n>|<failing>|CODE|MUTE|HUSH|attempts?|an?|for|to|in|on|with|as|at|of
    now|here|there|my|up
    ahead|all|is|i|things?
    which|everything|anything|them|off|alone|progress|we|you|what|getting|making|fixing|running|proper|real|full
    rest|further|and"""
