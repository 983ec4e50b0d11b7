"""What the English around a formula says of it. All of this is heuristic."""

import re
from collections.abc import Sequence

from boundcalc.symbolic.proofreading.passages import Sentence

_REACH_OF_ABSURDITY = 4  # sentences


def _cue(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w])(?:{words})(?![\w])", re.IGNORECASE)


_SUPPOSES = _cue(
    r"let(?:ting)?|suppos\w+|assum(?:e|es|ing)|if|defin\w+|denot\w+|such that|s\.t|satisf\w+|set"
    r"|setting|choos\w+|pick\w*|provided|whenever|as long as|subject to|fix"
)
_NEEDS_MAIN_CLAUSE = re.compile(r"\W*(?:\w+\W+){0,3}?(?:for|if|when|whenever|given)\b", re.I)
_ENDS_MAIN_CLAUSE = re.compile(r"\W*(?:$|(?:holds|since|because|by|so|which|and (?:so|hence))\b)")
_ABSURD = _cue(r"contradict\w+|absurd\w*|impossible|contrary|suppose not|violat\w+")

QUALIFIES = _cue(
    r"for|forall|with|when|where|given|take|taking|case|at(?! most| least)|put|write|consider"
)
CONCLUDES = _cue(
    r"then|thus|hence|so|therefore|have|get|obtain\w*|gives?|yields?|note|follows|implies|since"
    r"|because|see|find|conclude|shows?|holds|know|observe|recall|us(?:e|ed|ing)|fact|becomes"
)
CITES = _cue(r"(?:eq|c|auto)?ref|cite\w*|lemma|theorem|proposition|assumptions?|hypothesis|choice")

# A relation that need not hold for all values. The words of a wish count only just before it.
POSES = _cue(
    r"solv\w+|solutions?|roots?|equat(?:e|ing)|the equation|balanc\w+|iff|only if|equivalent\w*"
    r"|conditions?|constraints?|whether|contradict\w+|false|wrong|fails?|incorrect|fixed point"
    r"|update|recurrence|recursion|modulo|until|(?:long)?(?:left)?rightarrow|stationar\w+|to zero"
    r"|impossible|exists?|for some|(?:not|never) (?:hold|true|happen|possible|be)"
    r"|in (?:distribution|law)|replacing|characteristic"
)
WISHES = _cue(r"need\w*|requir\w+|want|suffic\w+|ensure|not|cannot|never|no|some")
ANNOUNCES = _cue(r"claim|show|prove|verify|check")
DENIES = _cue(r"(?:(?:not true|not the case|false) that|(?:can)?not have|unless)$")
OR = _cue(r",? ?or")
UNSURE = _cue(
    r"(?:whether|or|(?:not|never|without) (?:assum|requir|suppos)\w+(?: that)?)$|^,? ?or,"
)
# What follows these words is where a claim is tight, or what it amounts to, and no hypothesis.
EXTREME_CASE = _cue(
    r"(?:equal(?:ity|s)?|attain\w+|achiev\w+|tight|sharp|(?:max|min)im\w+)\W(?:.*\W)?(?:if|when|at)"
    r"|iff|only (?:if|when)|(?:exactly|precisely) (?:if|when)"
)

# The cases of an argument. One that opens in passing lasts only while the text draws on it.
OPENS_CASE = _cue(r"case|suppos\w+|assum(?:e|ing)")
OPENS_IN_PASSING = _cue(r"if|when|whenever")
DRAWS_ON = re.compile(
    r"\W*(?:then|thus|hence|so|therefore|this|it|in (?:this|that)|we(?! now)|by|since)\b", re.I
)
OTHERWISE = _cue(r"otherwise|if not|instead")
GENERALLY = _cue(r"in general|general case|conversely|(?:either|any|both|all) cases?")
TURNS = _cue(r"case \w+:|(?:other|remaining|second|last|next) case|a contradiction(?!,? that)|but")
SETTLED = _cue(r"are done|trivial|nothing to (?:prove|show)")
INDUCTION = _cue(r"induct\w+")

# What a letter stands for.
DESCRIPTION = re.compile(r"(be|is|are|denotes?) ((?:(?!\b(?:of|with|in|on|for|that)\b)[^,.;$])*)")
ARRAYS = _cue(r"matrix|matrices|vectors?|operators?|linear maps?")
NO_NUMBERS = _cue(r"(?:sub)?sets?|balls?|(?:sub)?spaces?|cones?|projections?|orthogonal")
FUNCTIONS = _cue(r"functions?|forms?|even|odd|convex|concave")
NUMBERS = _cue(
    r"(?P<sign>positive|non-?negative)? ?"
    r"(?:(?P<whole>integers?)|(?:real )?numbers?|reals?|constants?)"
)
EVENTUALLY = _cue(r"(?:sufficiently|arbitrarily) (?:large|small)|(?:large|small) enough")

# Conventions of a whole paper.
CHANGING_CONSTANTS = _cue(r"line to line|one line to")
GENERIC_CONSTANTS = _cue(r"(?:universal|absolute|generic|numerical) constants?")
OTHER_LOGARITHMS = _cue(r"logarithms [^.]{0,40}base\W+(?:2|two|10)")


def is_supposed(words: str, was_supposed: bool, is_display: bool) -> bool:
    """Whether what follows these words is a hypothesis or a definition, by the last that tells."""
    clause = re.split(r"[,;]", words)[-1]
    nearest = " ".join(clause.split()[-3:])
    last = {
        cue: max((found.end() for found in cue.finditer(clause)), default=0)
        for cue in (_SUPPOSES, CONCLUDES)
    }
    if last[_SUPPOSES] > last[CONCLUDES]:
        return True
    if QUALIFIES.search(nearest) and not CONCLUDES.search(nearest):
        return True
    is_listed = "and" in clause.split() or (not is_display and words.strip() == ",")
    return was_supposed and is_listed and not CONCLUDES.search(words)


def is_main_clause(sentence: Sentence, at: int) -> bool:
    """Whether a passage is the second formula of "For all $x > 0$, $...$."."""
    before, after = sentence.passages[at].before, sentence.after(at)
    is_last = at + 1 == len(sentence.passages) or bool(re.search(r"\w", after))
    opening = sentence.passages[0].before
    return (
        before.strip() == ","
        and is_last
        and bool(_NEEDS_MAIN_CLAUSE.match(opening) and _ENDS_MAIN_CLAUSE.match(after))
        and not any(CONCLUDES.search(passage.before) for passage in sentence.passages[1:at])
    )


def hypothetical(sentences: Sequence[Sentence]) -> set[int]:
    """Those that may lie within an argument by contradiction."""
    found = set[int]()
    for at, sentence in enumerate(sentences):
        for step in (1, -1) if _ABSURD.search(sentence.words) else ():
            for other in range(at, at + step * _REACH_OF_ABSURDITY, step):
                if not 0 <= other < len(sentences):
                    break
                found.add(other)
                if sentences[other].follows_break and (step < 0 or other > at):
                    break
    return found
