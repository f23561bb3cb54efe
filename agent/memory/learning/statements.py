"""What users plainly say about themselves, found by rule. It costs no model call, and works with no model."""

import re

from gofer.agent.memory.card_codes import without_named_codes
from gofer.agent.memory.index.words import sentences
from gofer.agent.secrets.codes import CODE_WORD, holds_secret

_LEAD_IN = re.compile(
    r"^(?:(?:hi|hello|hey|oh|ok|okay|and|also|btw|fyi|by the way|for the record|just so you know|note that)\b\W*)+",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"""(?:my|our)\s+(?:(?!and\b|but\b|that\b|which\b)[\w'’&.-]+\s+){1,5}(?:is|are)\s+
        (?!(?:not|still|in\s+(?:my|the)|wrong|missing|attached|late|broken|due|that|what|whether|here|there|\w+ing)\b)\S
    | (?:i|we)(?:['’]ve|\s+have)?\s+(?:(?:just|now|also|recently)\s+)?
        (?:live|moved\s+to|work\s+(?:at|for|as|in)|bank\s+with|prefer|always|usually|never\s+(?!\w+ed\b|got\b)|speak|drive)
    | i(?:['’]m|\s+am)\s+(?:an?\s+)?(?:allergic|vegetarian|vegan|diabetic|left-handed|based\s+in|member\s+of)
    | call\s+me\s+(?-i:[A-Z])""",
    re.IGNORECASE | re.VERBOSE,
)
# What is happening to a thing, or is so only for now. "Based in Ely" and "called Rex" say what it is.
_PASSING = re.compile(
    r"""\b(?:is|are)\s+(?:(?:\w+ly|now|already|just|very|so|too|almost|all|a\s+bit|\S+\s+(?:minute|hour|day|week)s?)\s+)*
        (?-i:(?!(?:called|named|based|located|registered|insured|married|retired|spelled|reserved|employed|parked)\b)
            [a-z]{2,}[a-df-z]ed(?=\W*$|\s+(?:by|until|for|at|in|on|to|and|but|so|because|since)\b)
          | (?:late|early|overdue|down|out|off|over|up|gone|lost|stuck|stolen|dead|flat|full|empty|low|slow|ready|busy
              |sick|ill|away|on\s+(?:time|hold|its\s+way|the\s+way))(?![\w-]))
    | (?-i:\b(?:today|tonight|tomorrow|yesterday|right\s+now|for\s+now|at\s+the\s+moment|again
        |(?:this|next)\s+(?:morning|afternoon|evening|week|weekend)|in\s+\S+\s+(?:minute|hour|day)s?)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_CORE = re.compile(
    r"^(?:my|(?:the )?user['’]s) (?:(?:(?:full|first|preferred|legal) )?name|time ?zone)(?: is\b|:)"
    r"|^(?:call me|(?:the )?user is (?:called|named)) (?-i:[A-Z])",
    re.IGNORECASE,
)


def statements(message: str) -> list[str]:
    plain = (_LEAD_IN.sub("", sentence) for sentence in sentences(message[:5000]))
    return [
        sentence
        for sentence in plain
        if _STATEMENT.match(sentence) and len(sentence) <= 200 and "?" not in sentence
        if not (holds_secret(without_named_codes(sentence)) or CODE_WORD.search(sentence) or _PASSING.search(sentence))
    ][:6]


def is_core(text: str) -> bool:
    """The user's name or time zone."""
    return len(text) <= 120 and bool(_CORE.match(text))
