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
FIRST_PERSON, SECOND_PERSON = (1, 2), (3,)
GROUP_GENDERS = {4: MALE, 5: FEMALE}
POSSESSIVES = {
    *[
        "my",
        "mine",
        "our",
        "ours",
        "your",
        "yours",
        "thy",
        "his",
        "hers",
        "its",
        "their",
        "theirs",
    ]
}

# Nobody has two of these at once: Mrs. Bennet is not Miss Bennet.
FAMILY_TITLES = {"mr": MALE, "mrs": FEMALE, "miss": FEMALE}
TITLE_GENDERS = (
    FAMILY_TITLES
    | dict.fromkeys(
        ["sir", "lord", "master", "monsieur", "herr", "uncle", "king", "prince", "brother"],
        MALE,
    )
    | dict.fromkeys(
        ["ms", "lady", "dame", "madame", "madam", "mademoiselle", "frau", "aunt"], FEMALE
    )
    | dict.fromkeys(["queen", "princess", "sister"], FEMALE)
)
# Words that stand before a name with a capital, and are no part of it.
TITLES = {
    *TITLE_GENDERS,
    *[
        "dr",
        "doctor",
        "prof",
        "professor",
        "rev",
        "reverend",
        "father",
        "captain",
        "capt",
        "colonel",
        "col",
        "major",
    ],
    *[
        "general",
        "gen",
        "lieutenant",
        "lt",
        "sergeant",
        "sgt",
        "president",
        "senator",
        "sen",
        "rep",
        "governor",
    ],
    *[
        "gov",
        "mayor",
        "minister",
        "prime",
        "chancellor",
        "secretary",
        "judge",
        "justice",
        "inspector",
    ],
    *["the", "poor", "dear", "old", "young", "little", "good"],
}


def name_words(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A name's titles and its other words, in lower case and without their stops."""
    plain = [stripped for word in words if (stripped := word.lower().strip("._ \r\n"))]
    count = next((n for n, word in enumerate(plain) if word not in TITLES), len(plain))
    return tuple(plain[:count]), tuple(plain[count:])
