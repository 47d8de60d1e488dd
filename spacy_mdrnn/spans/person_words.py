"""English pronouns and titles, by what they say of whom they stand for."""

MALE, FEMALE = 1, -1

# The pronouns of one group can stand for the same thing. Groups are numbered from 1.
PRONOUN_GROUPS = [
    "i me my mine myself",
    "we us our ours ourselves",
    "you your yours yourself yourselves thou thee thy ye",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
    "this that",
    "these those",
]
FIRST_PERSON, SECOND_PERSON, THIRD_PERSON = (1, 2), (3,), (4, 5, 6, 7)
GROUP_GENDERS, NEUTER = {4: MALE, 5: FEMALE}, 6


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


POSSESSIVES = _words("my mine our ours your yours thy his hers its their theirs")
# Nobody has two of these at once: Mrs. Bennet is not Miss Bennet.
RANKS = _words("mr mrs miss sir lord lady king queen captain colonel")
_MEN = _words("mr sir lord master monsieur herr uncle king prince brother")
_WOMEN = _words(
    "mrs miss ms lady dame madame madam mademoiselle frau aunt queen princess sister"
)
TITLE_GENDERS = dict.fromkeys(_MEN, MALE) | dict.fromkeys(_WOMEN, FEMALE)
# Words that may stand before a name with a capital, and are no part of it.
EPITHETS = _words("the a this that my poor dear old young little good former")
TITLES = _words(
    *_MEN | _WOMEN | EPITHETS - {"a"},
    "dr doctor prof professor rev reverend father captain capt colonel col major general gen",
    "lieutenant lt sergeant sgt president senator sen rep governor gov mayor minister prime",
    "chancellor secretary judge justice inspector",
)
CONJUNCTIONS = ("and", "&", "or")


def name_words(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A name's titles and its other words, in lower case and without their stops."""
    plain = [stripped for word in words if (stripped := word.lower().strip("._ \r\n"))]
    count = next((n for n, word in enumerate(plain) if word not in TITLES), len(plain))
    return tuple(plain[:count]), tuple(plain[count:])
