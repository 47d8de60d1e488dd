"""The German words that our rules know."""

from .en import FEMALE, MALE

TITLE_GENDERS = dict.fromkeys(["herr", "herrn", "hr"], MALE) | dict.fromkeys(
    ["frau", "fr"], FEMALE
)
TITLES = frozenset([*TITLE_GENDERS, "dr", "prof", "dipl", "ing", "med", "familie"])
RELATIVES = frozenset(
    [
        *(
            "vater",
            "mutter",
            "sohn",
            "tochter",
            "bruder",
            "schwester",
            "ehemann",
            "ehefrau",
        ),
        *(
            "onkel",
            "tante",
            "neffe",
            "nichte",
            "cousin",
            "cousine",
            "enkel",
            "enkelin",
            "witwe",
        ),
    ]
)
